from .._mlir_libs._tally import register_dialect as register_dialect
from .._mlir_libs._tally import total as total
from ._tally_ops_gen import *  # noqa: F403
