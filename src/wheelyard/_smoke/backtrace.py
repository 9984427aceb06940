"""Gets a native backtrace of a crash, with names from the wheel's debug archive."""

import re
from pathlib import Path

from wheelyard._binary import elf
from wheelyard._toolchain.linux import LockedCompiler
from wheelyard._util import tarballs
from wheelyard._util.context import Context

_FRAME = re.compile(r"^wheelyard-frame (\w+) (.+)$", re.MULTILINE)
_UNKNOWN = re.compile(r" at (\?\?)?:[?0]$|^\?\?.*")
_SHOWN = 20


def catching(context: Context, compiler: LockedCompiler, folder: Path) -> dict[str, str]:
    """Build the handler in ``folder``, and return the variable that loads it."""
    source, library = Path(__file__).with_name("native") / "crash.c", folder / "libcrash.so"
    command = ["gcc", "-shared", "-fPIC", "-O1", str(source), "-ldl", "-o", str(library)]
    context.runner.run("building the crash handler", command, env=compiler.env(folder))
    return {"LD_PRELOAD": str(library)}


def frames(context: Context, compiler: LockedCompiler, output: str, debug: Path) -> str:
    """Describe the frames that the handler printed."""
    found = _FRAME.findall(output)[:_SHOWN]
    if not found:
        return "A second run gave no native backtrace."
    tool = compiler.locked.prefix / "bin" / f"{compiler.platform.triple}-addr2line"
    lines = ["Native backtrace:"]
    with context.scratch() as scratch:
        if debug.exists():
            tarballs.unpack(debug, scratch)
        for number, (offset, name) in enumerate(found):
            file, function = Path(name), ""
            if file.is_file() and (binary := elf.read(file)):
                saved = scratch / binary.debug_file
                source = saved if saved.is_file() else file
                answer = context.runner.ask([tool, "-fpsC", "-e", source, offset], env={}).strip()
                function = _UNKNOWN.sub("", answer)
            lines.append(f"  #{number} {file.name}+{offset} {function}".rstrip())
    return "\n".join(lines)
