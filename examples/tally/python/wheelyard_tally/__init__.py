"""The tally dialect, with its own copy of MLIR's Python bindings."""

from . import ir as ir
