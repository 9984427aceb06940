"""The scripts that a build runs as clang on macOS.

They add ccache, have links recorded, and decide where the linker looks. So every build backend
gets this search:

1. the libc++ of Apple's SDK, and nothing else of it;
2. the build's own ``-L`` folders;
3. the rest of Apple's SDK;
4. LLVM's folder.

conda's LLVM has a libc++ and a libxml2 beside it. A wheel that linked those would bundle them,
and then share a process with the system's, which every other wheel uses.
"""

import shlex
from pathlib import Path

from wheelyard._core import files

# The variables through which one build adds to every command.
LIBRARIES = "WHEELYARD_LIBRARIES"  # A folder of libraries, searched last.
LAST_FLAGS = "WHEELYARD_LAST_FLAGS"  # Flags that have to follow the build's own.
LINK_HOOK = "WHEELYARD_LINK_HOOK"  # A program that runs each link, which its arguments are.

# Each compiler, and its other name.
_NAMES = {"clang": "cc", "clang++": "c++"}
_RUNTIME = ("libc++.tbd", "libc++abi.tbd")
_SCRIPT = """\
#!/bin/sh
llvm=${libraries}
case " $* " in
  *" -march=native "* | *" -mcpu=native "*)
    echo "error: wheelyard refuses -march=native and -mcpu=native: users have other CPUs." >&2
    exit 1 ;;
  # CMake asks the linker for its own folders like this, and never writes a run path to those.
  *" -Wl,-v "*) llvm= ;;
esac
if [ -n "$llvm" ]; then
  # What links a shared library of LLVM's must start during the build. Repair removes this run path.
  # The dot sets it apart from one that the build adds or removes, since dyld refuses a repeat.
  for argument; do
    case $argument in
      -l*) [ -e "$llvm/lib${{argument#-l}}.dylib" ] || continue ;;
      "$llvm"/*.dylib) ;;
      *) continue ;;
    esac
    set -- "$@" -Xlinker -rpath -Xlinker "$llvm/."
    break
  done
  set -- "$@" {apple_sdk_option} "-L$llvm"
fi
case " $* " in
  *" -c "* | *" -E "* | *" -S "*) ;;
  *) [ -n "${link_hook}" ] && exec "${link_hook}" {command} "$@" ${last_flags} ;;
esac
exec {ccache} {command} "$@" ${last_flags}
"""


def write(folder: Path, compilers: Path, apple_sdk: Path, ccache: Path) -> None:
    """Write a script for each of the ``compilers`` into ``folder / "bin"``."""
    programs = folder / "bin"
    runtime = folder / "lib"
    programs.mkdir()
    runtime.mkdir()
    for name in _RUNTIME:
        if (apple_sdk / "usr/lib" / name).exists():
            (runtime / name).symlink_to(apple_sdk / "usr/lib" / name)
    for name, other_name in _NAMES.items():
        # A command that only compiles has no use for the folders, and would warn of them.
        command = [str(compilers / name), "-Qunused-arguments", f"-L{runtime}"]
        script = _SCRIPT.format(
            ccache=shlex.quote(str(ccache)),
            link_hook=LINK_HOOK,
            command=shlex.join(command),
            apple_sdk_option=shlex.quote(f"-L{apple_sdk / 'usr/lib'}"),
            libraries=LIBRARIES,
            last_flags=LAST_FLAGS,
        )
        files.write_script(programs / name, script)
        (programs / other_name).symlink_to(name)
