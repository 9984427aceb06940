"""Loads each module and library of the wheel that no earlier step has, in a process of its own."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from wheelyard._binary.formats import Binary
from wheelyard._core import console
from wheelyard._core.errors import CommandError
from wheelyard._facts.closure import Closure
from wheelyard._smoke import load_binary, passing_over
from wheelyard._smoke.surroundings import Surroundings
from wheelyard._smoke.test_env import Step, TestEnv
from wheelyard._toolchain.python import Venv
from wheelyard._wheel.split_record import MOVED_SUFFIX

_SCRIPT = "_wheelyard_load"
_FIX = (
    "correct it, or leave it out of the wheel. If it needs a library that users bring, list that in"
    " repair.exclude. If it loads only after other code, add a command that loads it to smoke.run."
)


def load_the_rest(test_env: TestEnv, venv: Venv, cwd: Path) -> list[Step]:
    """Load each binary, or say why not. Return the steps that passed, for the other scenarios."""
    site = venv.site
    shutil.copyfile(load_binary.__file__, site / f"{_SCRIPT}.py")
    around = Surroundings(test_env, site)
    for binary in test_env.installed.binaries:
        if not binary.is_program and binary not in around.own:
            _pass_over(binary, site, "is for another target")

    passed = []
    brought_in: set[Binary] = set()
    for binary in _in_order(around):
        is_module = _is_importable(binary)
        # That a module's file was loaded does not show that its import succeeded.
        if is_module and binary.path in test_env.imported_files():
            continue
        if not is_module and (binary in brought_in or binary.path in test_env.loaded_files):
            continue
        closure = around.load(binary)
        kind = "module" if is_module else "library"
        paths = map(str, [binary.path, *around.to_load_first(closure)])
        command = [str(venv.interpreter), "-m", _SCRIPT, kind, *paths]
        step = Step(f"loading {_member(binary, site)}", command, cwd, _FIX)
        if reason := _try(step, closure, test_env, around, venv):
            _pass_over(binary, site, reason)
        else:
            passed.append(step)
            brought_in.update(closure.loaded)
    return passed


def _in_order(around: Surroundings) -> Iterator[Binary]:
    """Linked libraries come last, since they may rely on the search path of what links them."""
    for binary in sorted(around.own, key=lambda binary: (binary in around.linked, binary.path)):
        # A file that a split has moved is loaded through the stand-in at its old path.
        if not binary.is_program and binary.path.suffix != MOVED_SUFFIX:
            yield binary


def _is_importable(binary: Binary) -> bool:
    """A library may hold the code of modules with other names, which Python cannot import."""
    if not binary.is_module or binary.path.suffix not in (".so", ".pyd"):
        return False
    name = binary.path.name.partition(".")[0]
    if name == "__init__":
        name = binary.path.parent.name
    entries = {f"PyInit_{name}", f"PyModExport_{name}"}
    is_tagged = (
        len(binary.path.suffixes) > 1
    )  # Such as .abi3.so, which says that it is meant to be.
    return is_tagged or not binary.exports or not entries.isdisjoint(binary.exports)


def _try(
    step: Step, closure: Closure, test_env: TestEnv, around: Surroundings, venv: Venv
) -> str | None:
    """Run the step, or return why the binary cannot be loaded here."""
    reason = passing_over.for_another_python(closure.start, around.own, venv.python.version)
    if reason := reason or passing_over.before_loading(closure, test_env, around):
        return reason
    try:
        test_env.check(step)
    except CommandError as error:
        if error.status == load_binary.REFUSED:
            members = [_member(binary, venv.site) for binary in closure.loaded]
            reason = passing_over.after_refusal(closure, test_env, around, members)
        if not reason:
            raise
    return reason


def _pass_over(binary: Binary, site: Path, reason: str) -> None:
    console.detail(f"passed over: {_member(binary, site)} {reason}")


def _member(binary: Binary, site: Path) -> str:
    path = binary.path
    return path.relative_to(site).as_posix() if path.is_relative_to(site) else path.name
