"""Builds, parses and verifies IR with the installed wheel."""

from wheelyard_tally import ir
from wheelyard_tally.dialects import tally

with ir.Context() as context, ir.Location.unknown():
    tally.register_dialect(context)
    module = ir.Module.parse("tally.mark 40")
    with ir.InsertionPoint(module.body):
        tally.MarkOp(2)

    assert isinstance(module.body.operations[0], tally.MarkOp)
    assert tally.total(module.operation) == 42

    complaint = ""
    try:
        ir.Module.parse("tally.mark 0")
    except ir.MLIRError as error:
        complaint = str(error)
    assert "needs a positive count" in complaint
