"""Compiles one file of LLVM with a precompiled header: ``pch_launcher.py FOLDER CLANG ARGUMENT...``

ccache runs this on a miss. So ccache hashes the plain command, and hits as often as without it.
A file only gets a header that it includes anyway, which keeps it right at any commit of LLVM.

It runs by itself under the build's own Python, so it may import only the standard library.
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

# A file gets the first of these that it includes, so each stands before those that it includes.
_HEADERS = (
    "mlir/Transforms/DialectConversion.h",
    "mlir/IR/PatternMatch.h",
    "mlir/IR/OpImplementation.h",
    "mlir/IR/OpDefinition.h",
    "mlir/IR/BuiltinAttributes.h",
    "clang/AST/ASTContext.h",
    "llvm/CodeGen/TargetInstrInfo.h",
    "llvm/CodeGen/MachineFunction.h",
    "llvm/IR/IRBuilder.h",
    "llvm/IR/Instructions.h",
    "llvm/IR/Function.h",
    "llvm/TableGen/Record.h",
    "llvm/Support/CommandLine.h",
    "llvm/Support/Error.h",
    "llvm/Support/raw_ostream.h",
)
_OUTPUT_OPTIONS = ("-o", "-MF", "-MT")  # Each takes a value.


def main(folder: Path, command: list[str]) -> int:
    """Return the compiler's exit code."""
    if _compile_with_header(folder, command):
        return 0
    # Whatever went wrong, the plain command's result and messages are the ones that count.
    return subprocess.call(command)


def _compile_with_header(folder: Path, command: list[str]) -> bool:
    source = command[-1]
    if not (source.endswith(".cpp") and {"-c", "-MD", *_OUTPUT_OPTIONS} <= set(command)):
        return False
    outputs = {option: command[command.index(option) + 1] for option in _OUTPUT_OPTIONS}
    dropped = {source, "-c", "-MD", *outputs, *outputs.values()}
    compiler = [word for word in command if word not in dropped]
    # Written apart, the dependency file does not name the precompiled header, which will be gone.
    if _run([*compiler, "-M", "-MF", outputs["-MF"], "-MT", outputs["-MT"], source]).returncode:
        return False
    included = Path(outputs["-MF"]).read_text("utf-8", "replace")
    header = next((name for name in _HEADERS if f"/include/{name}" in included), None)
    precompiled = _precompiled(folder, compiler, header) if header else None
    if precompiled is None:
        return False
    done = _run([*compiler, "-include-pch", str(precompiled), "-c", "-o", outputs["-o"], source])
    if done.returncode:
        return False
    sys.stderr.buffer.write(done.stderr)
    return True


def _precompiled(folder: Path, compiler: list[str], header: str) -> Path | None:
    """Return the header as compiled with these flags, which its first user has to wait for."""
    # Each library has its own include folders and its own NAME_EXPORTS. These headers use neither.
    flags = [word for word in compiler if not word.endswith("_EXPORTS")]
    shared = [word for word in flags if not word.startswith("-I")]
    name = hashlib.sha256(repr([header, shared]).encode()).hexdigest()[:16]
    source = folder / f"{name}.h"
    precompiled = folder / f"{name}.pch"
    with source.with_suffix(".lock").open("w") as lock:
        if sys.platform != "win32":
            os.lockf(lock.fileno(), os.F_LOCK, 0)
        if not source.exists():  # One that does not compile is tried only once.
            source.write_text(f'#include "{header}"\n', "utf-8")
            options = ("-fpch-instantiate-templates", "-x", "c++-header", "-c")
            _run([*flags, *options, "-o", str(precompiled), str(source)])
    return precompiled if precompiled.exists() else None


def _run(command: list[str]) -> "subprocess.CompletedProcess[bytes]":
    return subprocess.run(command, stderr=subprocess.PIPE, check=False)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
