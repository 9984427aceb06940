"""`check-size` names the LLVM backends in a wheel that wheelyard did not link."""

from support.wheels import make_wheel

PASS_NAMES = [
    "X86 DAG->DAG Instruction Selection",
    "RISC-V DAG->DAG Pattern Instruction Selection",
    "AArch64 Instruction Selection",
    "SPIRV module analysis",
    "Fast Instruction Selection",  # No backend's.
]


def test_backends_are_named_with_a_setting_to_paste(project):
    strings = "".join(f"\0{name}\0" for name in PASS_NAMES).encode()
    wheel = make_wheel(project.root, {"demo/libdemo.so": b"\x7fELF" + strings})
    output = project.call("check-size", wheel)
    table = output.partition("LLVM backend\n")[2].partition("\n\n")[0]
    assert [line.split()[-1] for line in table.splitlines()] == ["RISCV", "X86", "AArch64", "SPIRV"]
    assert 'in [tool.wheelyard.shrink], targets = ["host"] (up to 6.4 MB)' in output
