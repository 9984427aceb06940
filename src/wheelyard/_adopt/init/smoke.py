"""Reads the tests that the release runs on its wheel."""

import dataclasses
import re
import shlex
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from wheelyard._adopt.init import build as build_reader
from wheelyard._adopt.init import shell_syntax
from wheelyard._adopt.init.checkout import WORKSPACE, from_root
from wheelyard._adopt.init.cibuildwheel import Options
from wheelyard._adopt.init.draft import Draft, Finding
from wheelyard._adopt.init.paths import Paths
from wheelyard._adopt.init.project import Project
from wheelyard._adopt.init.release import Release, WheelBuild
from wheelyard._adopt.init.shell import Command, Shell, Variable

_PYTHON = re.compile(r"python[\d.]*(\.exe)?")
_FOR_TESTS_ONLY = ("run", "requires", "requirements-files", "groups", "extras")
_PYTEST_FILES = {
    "pytest.ini": "",
    "pyproject.toml": "[tool.pytest",
    "tox.ini": "[pytest]",
    "setup.cfg": "[tool:pytest]",
}
# cibuildwheel has no limit. wheelyard's default is meant for a few commands, and not for a suite.
_SUITE_SECONDS = 3600


def findings(project: Project, release: Release, draft: Draft) -> Iterator[Finding]:
    """Yield the `smoke` table, from cibuildwheel's test or else the package's own."""
    options = release.main.cibuildwheel
    if options and options.script("test-command"):
        found = list(_from_cibuildwheel(project, options))
    else:
        found = list(_from_package(project, draft))
    if options and all(map(options.skips_tests, draft.get("pythons", []))):
        doubt = "the release skips its tests on every Python."
        found = [dataclasses.replace(finding, doubt=doubt) for finding in found]
    found = list(_with_pytest(found))
    yield from found
    if not (draft.get("smoke.run") or any(finding.key == "smoke.run" for finding in found)):
        doubt = (
            "no test of the wheel was carried over, so it is only imported. Compile something too."
        )
        yield Finding("smoke.run", ["python smoke_test.py"], "", doubt)


def _with_pytest(found: list[Finding]) -> Iterator[Finding]:
    """The old machine may have had pytest already, from its image or from an earlier step."""
    values = {finding.key: finding.value for finding in found if not finding.doubt}
    is_run = any("pytest" in line.split() for line in values.get("smoke.run", []))
    may_be_installed = {"smoke.groups", "smoke.extras", "smoke.requirements-files"} & {*values}
    requires = values.get("smoke.requires", [])
    if is_run and not (may_be_installed or any(name.startswith("pytest") for name in requires)):
        yield Finding("smoke.requires", [*requires, "pytest"], "the tests run pytest")
    yield from found


def environment(project: Project, build: WheelBuild) -> Iterator[Finding]:
    """Yield the tests' variables for one platform."""
    if options := build.cibuildwheel:
        yield from _variables(project, options.pairs("test-environment"))


def _variables(project: Project, given: Mapping[str, Variable]) -> Iterator[Finding]:
    path_map = Paths(project.checkout, has_llvm=False, has_cuda=False)
    for finding in build_reader.translated("smoke.env", given, path_map, []):
        if not finding.doubt and "{" in finding.value:  # The smoke test has no placeholders.
            doubt = "the tests run outside the checkout, beside a copy of smoke.files."
            yield dataclasses.replace(finding, doubt=doubt)
        else:
            yield finding


def _from_cibuildwheel(project: Project, options: Options) -> Iterator[Finding]:
    source = options.source("test-command")
    script = options.script("test-command")
    commands = _traced(project, script, source)
    if not commands or re.search(r"[|<>`]", re.sub(r"'[^']*'|\"[^\"]*\"", "", script)):
        yield Finding("smoke.run", [script], source, "the smoke test's commands have no shell.")
        return
    listed = [name for name in options.words("test-sources") if project.checkout.has(name)]
    yield from _commands(project, commands, listed)
    for command in commands:  # As in `NAME=1 pytest`.
        yield from _variables(project, command.env)
    requires = [_with_paths(project, word) for word in options.words("test-requires")]
    install = Command(("pip", "install", *requires), {}, WORKSPACE, options.source("test-requires"))
    if files := list(filter(project.checkout.has_file, build_reader.requirements_files(install))):
        yield Finding("smoke.requirements-files", files, install.source)
    if named := build_reader.named_requirements(install):
        yield Finding("smoke.requires", named, install.source)
    for ours, theirs in (("groups", "test-groups"), ("extras", "test-extras")):
        if names := re.findall(r"[\w.-]+", options.script(theirs)):
            yield Finding(f"smoke.{ours}", names, options.source(theirs))


def skips(release: Release, draft: Draft) -> Iterator[Finding]:
    """Leave only the import for the Pythons that the release does not test."""
    options = release.main.cibuildwheel
    if options and (skipped := list(filter(options.skips_tests, draft.get("pythons", [])))):
        for key in (f"smoke.{name}" for name in _FOR_TESTS_ONLY):
            if draft.get(key):
                yield Finding(key, [], options.source("test-skip")).under(python=skipped)


def _with_paths(project: Project, text: str) -> str:
    return text.replace("{package}", str(WORKSPACE / project.folder)).replace(
        "{project}", WORKSPACE
    )


def _traced(project: Project, script: str, source: str) -> list[Command]:
    """Trace one of cibuildwheel's commands. A script of the project's gives way to its lines."""
    shell = Shell(project.checkout, {})
    shell.run(_with_paths(project, script), source)
    entered = {command.source for command in shell.commands}
    return [
        command
        for command in shell.commands
        if command.program not in ("set", "ls", "pwd")
        and not any(from_root(word, command.cwd) in entered for word in command.words)
    ]


def _from_package(project: Project, draft: Draft) -> Iterator[Finding]:
    """Tests that ship in the package, and can be run as a module, need nothing else."""
    name = draft.get("import")
    for file in project.checkout.files:
        if file.parts[-3:] in ((name, "tests", "__main__.py"), (name, "test", "__main__.py")):
            yield Finding("smoke.run", [f"python -m {name}.{file.parent.name}"], str(file))
            return


def _commands(project: Project, commands: list[Command], listed: list[str]) -> Iterator[Finding]:
    """Yield `run`, and `files` with what the commands name of the project."""
    lines = []
    files = list(listed)
    for command in commands:
        runs_python = command.program == "pytest" or _PYTHON.fullmatch(command.program)
        words = ["python" if _PYTHON.fullmatch(command.program) else command.words[0]]
        for previous, word in zip(command.words, command.words[1:], strict=False):
            path, separator, test = word.partition("::")
            name = from_root(path, command.cwd)
            is_module = previous in ("-m", "--pyargs")
            is_work_folder = word == "." and not runs_python
            if name and path and not (is_module or is_work_folder) and project.checkout.has(name):
                files.append(name)
                word = f"{name}{separator}{test}"
            words.append(word)
        lines.append(" ".join(map(_quoted, words)))
    source = commands[0].source
    text = " ".join(lines)
    runs_pytest = any(command.after("pytest") is not None for command in commands)
    lacks_tests = runs_pytest and not files and "--pyargs" not in text
    if "." in files or WORKSPACE in text or not shell_syntax.is_known(text) or lacks_tests:
        doubt = "the tests run outside the checkout. List what they read in smoke.files."
        yield Finding("smoke.run", lines, source, doubt)
        return
    yield Finding("smoke.run", list(dict.fromkeys(lines)), source)
    if runs_pytest:
        files += _pytest_files(project, files)
        yield Finding("smoke.timeout", _SUITE_SECONDS, "a whole suite")
    if files:
        yield Finding("smoke.files", list(dict.fromkeys(files)), source)


def _quoted(word: str) -> str:
    """Code reads better in double quotes than as `shlex` writes its single ones."""
    if "'" in word and not re.search(r'["\\]', word):
        return f'"{word}"'
    return shlex.quote(word)


def _pytest_files(project: Project, tests: list[str]) -> list[str]:
    """pytest also reads its settings and each `conftest.py` from the folders above the tests."""
    checkout = project.checkout
    found = []
    for folder in (parent for test in tests for parent in PurePosixPath(test).parents):
        for name, mark in {"conftest.py": "", **_PYTEST_FILES}.items():
            if checkout.has_file(folder / name) and mark in checkout.text(folder / name):
                found.append(str(folder / name))
    return found
