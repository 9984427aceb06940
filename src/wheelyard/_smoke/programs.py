"""Starts the scripts and programs of a wheel or a tool archive."""

import fnmatch
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from wheelyard._binary.formats import Binary
from wheelyard._core import console
from wheelyard._core.errors import CommandError
from wheelyard._facts.closure import Closure
from wheelyard._smoke import passing_over
from wheelyard._smoke.surroundings import Surroundings
from wheelyard._smoke.test_env import PLAIN, Scenario, SmokeStep, TestEnv
from wheelyard._wheel.split_record import MOVED_SUFFIX

_TRACEBACK = re.compile(r"^Traceback \(most recent call last\)", re.MULTILINE)
# The exit codes of a program that started and gave up, small negative numbers among them.
# Others are the loader's or a signal's.
_REFUSALS = {*range(1, 126), *range(193, 256), 2**32 - 1}
# A program in a package need not know `--help`. It may go on to wait for work, as a server does.
_PATIENCE_SECONDS = 10


def start_scripts(
    test_env: TestEnv, scripts: Sequence[Path], cwd: Path, scenario: Scenario = PLAIN
) -> None:
    """Each must start. It may refuse ``--help``, but with neither a crash nor a traceback."""
    fix = "correct the script, or list it in smoke.skip-scripts."
    for script in scripts:
        if not _is_skipped(test_env, script.stem, script.name):
            step = SmokeStep(f"{script.name} --help", [str(script), "--help"], cwd, fix)
            _start(test_env, step, script.name, scenario)


def start_the_rest(
    test_env: TestEnv, around: Surroundings, scripts: Sequence[Path], cwd: Path
) -> None:
    """Start each native program that is not among the wheel's scripts, or say why not."""
    for binary in around.own:
        path = binary.path
        if not _is_only_a_program(binary) or path in scripts:
            continue
        if _is_skipped(test_env, path.stem, path.name, around.member(path)):
            continue
        closure = around.load(binary)
        reason = _reason_not_to_try(closure, test_env, around)
        if reason := reason or _try(closure, test_env, around, cwd):
            passing_over.say(binary, around, reason)


def _is_skipped(test_env: TestEnv, *names: str) -> bool:
    return any(fnmatch.filter(names, pattern) for pattern in test_env.settings.smoke.skip_scripts)


def _is_only_a_program(binary: Binary) -> bool:
    """Some libraries can be run too. A program that a split has moved starts by its stand-in."""
    if binary.soname or binary.path.suffix in (".so", MOVED_SUFFIX):
        return False
    return binary.is_program


def _reason_not_to_try(closure: Closure, test_env: TestEnv, around: Surroundings) -> str | None:
    if not shutil.which(str(closure.start.path)):
        return "is not executable"  # The audit fails that, unless the wheel's code sets the bit.
    return passing_over.before_loading(closure, test_env, around)


def _try(closure: Closure, test_env: TestEnv, around: Surroundings, cwd: Path) -> str | None:
    """Start a program, or return why it cannot be judged here."""
    path = closure.start.path
    member = around.member(path)
    fix = f'correct the program. If it cannot run by itself, add "{member}" to smoke.skip-scripts.'
    timeout = min(_PATIENCE_SECONDS, test_env.settings.smoke.timeout)
    failures = []
    # One that takes `--help` for its input may crash on that. It then gets no arguments.
    for arguments in (["--help"], []):
        step = SmokeStep(" ".join([member, *arguments]), [str(path), *arguments], cwd, fix, timeout)
        try:
            _start(test_env, step, member)
        except CommandError as error:
            if error.status is None:
                return f"has started, and still runs after {console.duration(timeout)}"
            failures.append(error)
        else:
            return None
    if reason := _reason_not_to_find_libraries(closure, test_env, around):
        return reason
    raise failures[0]


def _reason_not_to_find_libraries(
    closure: Closure, test_env: TestEnv, around: Surroundings
) -> str | None:
    own = test_env.installed.files
    for library in around.to_load_first(closure):
        if library not in own:
            return f"needs {library.name} of another package, which its caller has to point to"
    if all(map(test_env.system_provides, closure.outside)):
        return None
    return passing_over.by_waiver(closure, test_env, around)


def _start(test_env: TestEnv, step: SmokeStep, name: str, scenario: Scenario = PLAIN) -> None:
    try:
        test_env.check(step, scenario)
    except CommandError as error:
        if not _is_refusal(error):
            raise
        console.detail(f"passed: {name} starts")


def _is_refusal(error: CommandError) -> bool:
    """A script that takes ``--help`` for a file's name has started, whatever it then raises."""
    if _TRACEBACK.search(error.output) and "--help" not in error.output.splitlines()[-1]:
        return False
    return error.status in _REFUSALS
