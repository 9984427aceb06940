"""The harder conditions on Linux: the oldest glibc, and a second LLVM in the process."""

import contextlib
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from wheelyard._core import console, environment, files
from wheelyard._core.errors import CommandError
from wheelyard._smoke.test_env import Scenario, TestEnv
from wheelyard._systems.linux import policy
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.repair.tools import installed_patchelf
from wheelyard._systems.linux.toolchain import emulator, smoke_specs
from wheelyard._toolchain import inventory
from wheelyard._toolchain.locked import LockedEnv

_NEEDS_NEWER_GLIBC = re.compile(r"version `GLIBC_[\d.]+' not found \(required by (?P<file>.+?)\)")
# An older loader, when run as a program, leaves `stdin` and the like empty in a PIE.
_FIRST_TO_START_A_PIE = 19


def claimed_glibc(test_env: TestEnv) -> str:
    """Return the config's glibc, unless a wheel from elsewhere is tagged for a newer one."""
    policies = filter(None, map(policy.for_tag, test_env.installed.platform_tags))
    tagged = min((found.glibc_minor for found in policies), default=0)
    configured = int(test_env.settings.glibc.partition(".")[2])
    return f"2.{max(configured, tagged)}"


def has_oldest_glibc(test_env: TestEnv) -> bool:
    """Say whether a lock provides the wheel's glibc. A wheel from elsewhere may claim any."""
    glibc = claimed_glibc(test_env)
    if glibc == test_env.settings.glibc:
        return True
    if inventory.missing(test_env.context.root, [smoke_specs.sysroot(test_env.platform, glibc)]):
        console.detail(f"not repeated on an older glibc: env/ has no lock for glibc {glibc}")
        return False
    return True


@contextlib.contextmanager
def oldest_glibc(test_env: TestEnv) -> Iterator[Scenario]:
    """Start Python, or each tool, through the oldest glibc's loader.

    LD_LIBRARY_PATH would reach the system's programs too, which cannot run on that glibc.
    """
    context = test_env.context
    platform = test_env.platform
    glibc = claimed_glibc(test_env)
    prefix = LockedEnv(context, smoke_specs.sysroot(platform, glibc)).prefix
    glibc_libraries = prefix / platform.triple / "sysroot/lib64"
    system_libraries, system_prefix = emulator.system_libraries(context, platform)
    library_path = [glibc_libraries, system_libraries]
    if test_env.venv:
        library_path.append(test_env.venv.python.target.prefix / "lib")
    loader = next(glibc_libraries.glob("ld-linux*"))
    with contextlib.ExitStack() as stack:
        for program in _dynamic_programs(test_env):
            real = program.rename(f"{program}-itself")
            stack.callback(real.replace, program)
            if int(glibc.partition(".")[2]) >= _FIRST_TO_START_A_PIE:
                words = [str(loader), "--library-path", ":".join(map(str, library_path)), str(real)]
                start = f"exec {shlex.join(words)}"
            else:
                start = _starting_a_copy(test_env, real, loader, library_path)
            files.write_script(program, f'#!/bin/sh\n{start} "$@"\n')
        try:
            yield Scenario(
                f"with glibc {glibc}",
                "look newer functions up only with a fallback, or raise tool.wheelyard.glibc.",
                folders=[prefix, system_libraries, system_prefix],
            )
        except CommandError as error:
            reason = _other_file_that_is_too_new(test_env, error.output)
            if reason is None:
                raise
            console.warn(f"the wheel was not shown to work on glibc {glibc}: {reason}")


def _dynamic_programs(test_env: TestEnv) -> list[Path]:
    if test_env.venv:
        return [test_env.venv.interpreter]
    binaries = test_env.installed.binaries
    return [binary.path for binary in binaries if isinstance(binary, Elf) and binary.interpreter]


def _starting_a_copy(
    test_env: TestEnv, program: Path, loader: Path, library_path: Sequence[Path]
) -> str:
    """Make a copy of a program that names ``loader`` itself, and return the shell's words for it.

    Its LD_LIBRARY_PATH leads from ``$ORIGIN``, so programs in other folders find nothing there.
    """
    # A venv's bin has other packages' programs too. Python finds its venv from any such folder.
    folder = program.parent.with_name("oldest-glibc") if test_env.venv else program.parent
    folder.mkdir(exist_ok=True)
    copy = Path(shutil.copy(program, folder / f"{program.name}-copy"))
    command = [str(installed_patchelf()), "--set-interpreter", str(loader), str(copy)]
    test_env.context.runner.run(f"editing {copy.name}", command, env=environment.inherited())
    links = {f".libraries-{number}": path for number, path in enumerate(library_path)}
    for name, path in links.items():
        (folder / name).unlink(missing_ok=True)
        (folder / name).symlink_to(path)
    search = ":".join(f"$ORIGIN/{name}" for name in links)
    return f"LD_LIBRARY_PATH={shlex.quote(search)} exec {shlex.quote(str(copy))}"


def _other_file_that_is_too_new(test_env: TestEnv, output: str) -> str | None:
    """Say which file failed to load, if an older system would have had another in its place."""
    names = [found["file"] for found in _NEEDS_NEWER_GLIBC.finditer(output)]
    blamed = [(test_env.folder / name).resolve() for name in names]  # A name may be relative.
    if not (blamed and test_env.venv) or any(file in test_env.installed.files for file in blamed):
        return None
    if not all(file.is_relative_to(test_env.folder) for file in blamed):
        return None
    if blamed[0].is_relative_to(test_env.venv.site):
        return (
            f"{blamed[0].relative_to(test_env.venv.site)} belongs to another package, which was"
            " installed for this machine's newer glibc."
        )
    return f"the tests compiled {blamed[0].name} with this machine's compiler, for its newer glibc."


def second_llvm(test_env: TestEnv, order: str) -> Scenario:
    """Return the scenario in which ``hooks.py`` loads another LLVM ``before`` or ``after``."""
    context = test_env.context
    prefix = LockedEnv(context, smoke_specs.second_llvm(test_env.platform)).prefix
    libraries = [max(prefix.glob(f"lib/lib{name}.so.*.*")) for name in ("LLVM", "MLIR")]
    system_libraries, system_prefix = emulator.system_libraries(context, test_env.platform)
    env = {
        f"WHEELYARD_LOAD_{order.upper()}": ":".join(map(str, libraries)),
        # It needs a newer C++ runtime than this machine may have.
        "LD_LIBRARY_PATH": str(system_libraries),
    }
    return Scenario(
        f"with a second LLVM loaded {order} it",
        "have `wheelyard repair --llvm PREFIX` rename its LLVM symbols, or hide those of a static"
        " LLVM with -Wl,--exclude-libs,ALL. If it never shares a process with another LLVM, set"
        " smoke.second-llvm = false.",
        env,
        [prefix, system_libraries, system_prefix],
    )
