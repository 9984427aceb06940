"""The record of a build, and the wheelhouse that holds it."""
