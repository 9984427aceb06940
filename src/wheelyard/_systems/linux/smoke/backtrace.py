"""Gets a native backtrace of a crash, with names from the wheel's debug archive."""

import re
from pathlib import Path

from wheelyard._core import tarballs
from wheelyard._core.context import Context
from wheelyard._systems.linux.binary import elf
from wheelyard._systems.linux.toolchain.compiler import LockedCompiler

_FRAME = re.compile(r"^wheelyard-frame (\w+) (.+)$", re.MULTILINE)
# How addr2line spells a line or a function that it does not know.
_UNKNOWN = re.compile(r" at (\?\?)?:[?0]$|^\?\?.*")
_FRAMES_SHOWN = 20


def handler_env(context: Context, compiler: LockedCompiler, folder: Path) -> dict[str, str]:
    """Build the crash handler in ``folder``, and return the variable that loads it."""
    source = Path(__file__).with_name("native") / "crash.c"
    library = folder / "libcrash.so"
    command = ["gcc", "-shared", "-fPIC", "-O1", str(source), "-ldl", "-o", str(library)]
    context.runner.run("building the crash handler", command, env=compiler.env(folder))
    return {"LD_PRELOAD": str(library)}


def describe(context: Context, compiler: LockedCompiler, output: str, debug: Path) -> str:
    """Describe the frames that the handler printed."""
    frames = _FRAME.findall(output)[:_FRAMES_SHOWN]
    if not frames:
        return "A second run gave no native backtrace."
    addr2line = compiler.locked.prefix / "bin" / f"{compiler.platform.triple}-addr2line"
    lines = ["Native backtrace:"]
    with context.scratch() as scratch:
        if debug.exists():
            tarballs.unpack(debug, scratch)
        for number, (offset, name) in enumerate(frames):
            file = Path(name)
            function = ""
            if file.is_file() and (binary := elf.read(file)):
                symbols = scratch / binary.debug_file
                if not symbols.is_file():
                    symbols = file
                answer = context.runner.ask([addr2line, "-fpsC", "-e", symbols, offset], env={})
                function = _UNKNOWN.sub("", answer.strip())
            lines.append(f"  #{number} {file.name}+{offset} {function}".rstrip())
    return "\n".join(lines)
