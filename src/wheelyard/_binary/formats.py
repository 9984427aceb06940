"""The three formats of binaries. What their readers have in common is enough for most rules."""

from pathlib import Path

from wheelyard._binary.malformed import MalformedBinaryError, mapped, starts_with
from wheelyard._systems.linux.binary import elf
from wheelyard._systems.macos import macho
from wheelyard._systems.windows import pe

Binary = elf.Elf | macho.MachO | pe.Pe

_LLVM_MESSAGES = (b"LLVM ERROR: ", b"<<UNKNOWN SSA VALUE>>")


def read(path: Path) -> Binary | None:
    """Read a program or a shared library. Any other file gives ``None``."""
    if not starts_with(path, elf.MAGIC, pe.MAGIC, *macho.MAGICS):
        return None
    return elf.read(path) or macho.read(path) or pe.read(path)


def require(path: Path) -> Binary:
    """Read a file that has to be a program or a shared library."""
    binary = read(path)
    if binary is None:
        raise MalformedBinaryError(path, "it is no executable or shared library")
    return binary


def holds_llvm(binary: Binary) -> bool:
    """Say whether LLVM or MLIR was linked into a binary statically, by their own messages."""
    return contains(binary, *_LLVM_MESSAGES)


def contains(binary: Binary, *texts: bytes) -> bool:
    """Say whether any of the texts is anywhere in a binary."""
    with mapped(binary.path) as data:
        return any(data.find(text) >= 0 for text in texts)
