"""The builder image. This file lets it ship as ``wheelyard.docker``."""
