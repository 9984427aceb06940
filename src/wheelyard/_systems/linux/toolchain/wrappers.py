"""The scripts that stand for gcc and clang in a build on Linux.

They add ccache, lld and the one C++ runtime. So every build backend gets those, and no path has
to survive being cut out of ``CFLAGS``.
"""

import shlex
from collections.abc import Sequence
from pathlib import Path

from wheelyard._core import files

# Part of the cache keys of a project's builds, and not of LLVM's. Raise it when a script changes,
# or anything else in the compiler's folder of programs.
VERSION = 9
# The variables through which one build adds to every command.
LIBRARIES = "WHEELYARD_LIBRARIES"  # A folder of libraries.
LAST_FLAGS = "WHEELYARD_LAST_FLAGS"  # Flags that have to follow the build's own.
LINK_HOOK = "WHEELYARD_LINK_HOOK"  # A program that runs the linker, which is its first argument.
LTO_HOOK = "WHEELYARD_LTO_HOOK"  # A program that GCC runs in place of its lto-wrapper.

_REFUSE_NATIVE = """\
case " $* " in *" -march=native "* | *" -mcpu=native "*)
  echo "error: wheelyard refuses -march=native and -mcpu=native: users have other CPUs." >&2
  exit 1
esac"""
# lld cannot load GCC's plugin, and takes an object that holds only GCC's bytecode for an empty one.
# So GCC optimises across the objects by itself, before lld runs.
_GCC_LTO_FLAGS = (
    "-fno-use-linker-plugin",
    "-ffat-lto-objects",  # GCC then does not look into archives, so their members need code too.
    "-flinker-output=nolto-rel",  # Keeps the hidden symbols that archives and other objects use.
    "-Wno-complain-wrong-lang",  # The flag above means nothing to a compile.
)
# -flto may also come in a response file. Without it, these flags change nothing.
_GCC_LTO = f"""\
case " $* " in *" -flto"* | *" @"*)
  set -- "$@" {" ".join(_GCC_LTO_FLAGS)}
esac"""

# With no plugin, the optimiser is not told which definition the linker chooses for a name. Where
# that may not be the obvious one, the link takes the objects' ordinary code.
_LINKER_CHOOSES = (
    " --?(wrap|defsym|script|allow-multiple-definition|start-lib)[ =]| -T| -z ?muldefs ",
    r"\.o( .*\.a| (.* )?-l[^ ]+) .*\.o ",  # All optimised code would move before that archive.
    " @",  # A response file within another, which is not read here.
)
# This makes one line of all words, without the C runtime's objects, which surround every link.
_NO_LTO_IF_LINKER_CHOOSES = rf"""case "$COLLECT_GCC_OPTIONS" in *-fno-use-linker-plugin*)
  for word in "" "$@"; do
    case "$word" in @*) cat "${{word#@}}"; echo ;; *) printf '%s\n' "$word" ;; esac
  done | LC_ALL=C sed '\|/[Sgr]\{{0,1\}}crt[^/]*\.o$|d' | tr -s "\n\r\t\"'" ' ' |
    LC_ALL=C grep -Eq '{"|".join(_LINKER_CHOOSES)}' && set -- "$@" -fno-lto
esac"""
# Parallel LTO writes unquoted paths into a Makefile. With no working make, it takes one job.
_SERIAL_LTO = """case "$0$TMPDIR$PWD" in *" "*) export MAKE=false; esac"""
# Make and Ninja redo a link whenever a file in the linker's list of inputs is gone, as LTO's are.
_FORGET_LTO_OBJECTS = r"""for word; do
  case "$word" in --dependency-file=*)
    [ ! -f "${word#*=}" ] ||
      sed -i -E '/\.(ltrans[0-9]*|lto|debug\.temp)\.o(:| \\)?$/{\|/cc[^/]*$|d}' "${word#*=}"
  esac
done"""
# With LTO, collect2 links the plain objects, optimises, and links the optimised ones over the first
# result. So the linker's script skips its first call. The note is not empty while a link is owed.
_NOTE = "WHEELYARD_SKIPPED_LINK"
_START_A_NOTE = f"""case " $* " in *" -flto"*)
  {_NOTE}=$(mktemp) && export {_NOTE}
  trap 'rm -f "${_NOTE}"' EXIT
esac"""
_SKIP_FIRST_CALL = f"""if [ -n "${_NOTE}" ]; then
  [ -s "${_NOTE}" ] || {{ echo skipped > "${_NOTE}"; exit; }}
  : > "${_NOTE}"
fi"""


def write_linker(file: Path, linker: Path) -> None:
    """Write the script that the compilers run as their linker."""
    hook = f'${{{LINK_HOOK}:+"${LINK_HOOK}"}}'
    command = f'exec {hook} {shlex.quote(str(linker))} "$@"'
    files.write_script(file, f"#!/bin/sh\n{_SKIP_FIRST_CALL}\n{command}\n")


def write_collect2(file: Path, real: Path) -> None:
    """Write the script that GCC starts a link with.

    GCC hands collect2 the path of lto-wrapper with its spaces escaped, and collect2 takes it as is.
    """
    command = f'{shlex.quote(str(real))} "$@" || exit'
    lines = [
        "#!/bin/sh",
        _SERIAL_LTO,
        _NO_LTO_IF_LINKER_CHOOSES,
        f"lto_wrapper={shlex.quote(str(real.with_name('lto-wrapper')))}",
        f'export COLLECT_LTO_WRAPPER="${{{LTO_HOOK}:-$lto_wrapper}}"',
        _START_A_NOTE,
        command,
        # If no object held bytecode, the skipped call was the only one.
        f'[ ! -s "${_NOTE}" ] || {_NOTE}= {command}',
        _FORGET_LTO_OBJECTS,
    ]
    files.write_script(file, "\n".join(lines) + "\n")


def write(file: Path, command: Sequence[str], *, is_gcc: bool) -> None:
    """Write a script that runs ``command`` with the script's own arguments."""
    lines = ["#!/bin/sh", _REFUSE_NATIVE]
    if is_gcc:
        lines.append(_GCC_LTO)
    libraries = f'${{{LIBRARIES}:+"-L${LIBRARIES}"}}'
    lines.append(f'exec {shlex.join(command)} {libraries} "$@" ${LAST_FLAGS}')
    files.write_script(file, "\n".join(lines) + "\n")
