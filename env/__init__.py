"""The toolchain specs and locks. This file lets them ship as ``wheelyard.env``."""
