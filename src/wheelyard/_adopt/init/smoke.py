"""Reads the tests that the release runs on its wheel."""

import dataclasses
import re
import shlex
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from wheelyard._adopt.init import build as build_reader
from wheelyard._adopt.init import shell_syntax
from wheelyard._adopt.init.checkout import WORKSPACE, from_root
from wheelyard._adopt.init.cibuildwheel import Options, with_paths
from wheelyard._adopt.init.draft import Finding, TableDraft
from wheelyard._adopt.init.paths import Paths
from wheelyard._adopt.init.project import Project
from wheelyard._adopt.init.release import ReleaseProcess, WheelBuild
from wheelyard._adopt.init.shell import Shell, ShellCommand, Variable

_PYTHON = re.compile(r"python[\d.]*(\.exe)?")
_FOR_TESTS_ONLY = [
    f"smoke.{name}" for name in ("run", "requires", "requirements-files", "groups", "extras")
]
_PYTEST_FILES = {
    "pytest.ini": "",
    "pyproject.toml": "[tool.pytest",
    "tox.ini": "[pytest]",
    "setup.cfg": "[tool:pytest]",
}
# cibuildwheel has no limit. wheelyard's default is meant for a few commands, and not for a suite.
_SUITE_SECONDS = 3600


def findings(project: Project, release: ReleaseProcess, draft: TableDraft) -> Iterator[Finding]:
    """Yield the `smoke` table, from cibuildwheel's test or else the package's own."""
    options = release.main.cibuildwheel
    tests = {build.platform.name: _tests_of(build, draft) for build in reversed(release.builds)}
    main = release.main.platform.name
    if others := ", ".join(sorted(name for name in tests if tests[name] != tests[main])):
        doubt = f"cibuildwheel's tests differ on {others}. This table has those of {main}."
        yield Finding("smoke.run", None, "", doubt)
    if options and options.script("test-command"):
        yield from _from_cibuildwheel(project, options)
        # Only the import is left for the Pythons that the release does not test.
        skipped = list(filter(options.skips_tests, draft.get("pythons", [])))
        for key in filter(draft.get, _FOR_TESTS_ONLY) if skipped else ():
            yield Finding(key, [], options.source("test-skip")).under(python=skipped)
        return
    name = draft.get("import")
    for file in project.checkout.files:
        # Tests that ship in the package, and can be run as a module, need nothing else.
        if file.parts[-3:] in ((name, "tests", "__main__.py"), (name, "test", "__main__.py")):
            yield Finding("smoke.run", [f"python -m {name}.{file.parent.name}"], str(file))
            return
    doubt = "no test of the wheel was carried over, so it is only imported. Compile something too."
    yield Finding("smoke.run", ["python smoke_test.py"], "", doubt)


def _tests_of(build: WheelBuild, draft: TableDraft) -> list[str]:
    """Return what decides a build's tests, to compare platforms by."""
    options = build.cibuildwheel
    if not (options and options.script("test-command")):
        return []
    names = ("command", "requires", "sources", "groups", "extras")
    skipped = filter(options.skips_tests, draft.get("pythons", []))
    return [*(options.script(f"test-{name}") for name in names), *skipped]


def environment(project: Project, build: WheelBuild) -> Iterator[Finding]:
    """Yield the tests' variables for one platform."""
    if options := build.cibuildwheel:
        yield from _variables(project, options.variables("test-environment"))


def _variables(project: Project, given: Mapping[str, Variable]) -> Iterator[Finding]:
    for finding in build_reader.translated("smoke.env", given, Paths(project.checkout)):
        if not finding.doubt and "{" in finding.value:  # The smoke test has no placeholders.
            doubt = "the tests run outside the checkout, beside a copy of smoke.files."
            yield dataclasses.replace(finding, doubt=doubt)
        else:
            yield finding


def _from_cibuildwheel(project: Project, options: Options) -> Iterator[Finding]:
    source = options.source("test-command")
    script = options.script("test-command")
    commands = _traced(project, script, source)
    unquoted = re.sub(r"'[^']*'|\"[^\"]*\"", "", script)
    needs_shell = any(command.condition or command.output for command in commands)
    if not commands or needs_shell or re.search(r"[|<>`]", unquoted):
        yield Finding("smoke.run", [script], source, "the smoke test's commands have no shell.")
        return
    listed = [name for name in options.words("test-sources") if project.checkout.has(name)]
    yield from _commands(project, commands, listed)
    for command in commands:  # As in `NAME=1 pytest`.
        yield from _variables(project, command.env)
    requires = [with_paths(project, word) for word in options.words("test-requires")]
    install = ShellCommand(
        ("pip", "install", *requires), {}, WORKSPACE, options.source("test-requires")
    )
    if files := list(filter(project.checkout.has_file, build_reader.requirements_files(install))):
        yield Finding("smoke.requirements-files", files, install.source)
    if named := build_reader.named_requirements(install):
        yield Finding("smoke.requires", named, install.source)
    taken = {*listed, *named, "-r", "--requirement"}
    given = [*options.words("test-sources"), *requires]
    left = [word for word in given if not (word in taken or from_root(word, WORKSPACE) in files)]
    if left:
        doubt = f"not carried over, of the tests' files and requirements: {' '.join(left)}"
        yield Finding("smoke.requires", None, "", doubt)
    for ours, theirs in (("groups", "test-groups"), ("extras", "test-extras")):
        if names := re.findall(r"[\w.-]+", options.script(theirs)):
            yield Finding(f"smoke.{ours}", names, options.source(theirs))


def _traced(project: Project, script: str, source: str) -> list[ShellCommand]:
    """Trace one of cibuildwheel's commands. A script of the project's gives way to its lines."""
    shell = Shell(project.checkout, {})
    shell.run(with_paths(project, script), source)
    entered = {command.source for command in shell.commands}
    return [
        command
        for command in shell.commands
        if command.program not in ("set", "ls", "pwd")
        and not any(from_root(word, command.cwd) in entered for word in command.words)
    ]


def _commands(
    project: Project, commands: list[ShellCommand], listed: list[str]
) -> Iterator[Finding]:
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
        lines.append(shlex.join(words))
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


def _pytest_files(project: Project, tests: list[str]) -> list[str]:
    """Return the settings and each `conftest.py` that pytest reads in folders above the tests."""
    checkout = project.checkout
    found = []
    for folder in (parent for test in tests for parent in PurePosixPath(test).parents):
        for name, mark in {"conftest.py": "", **_PYTEST_FILES}.items():
            if checkout.has_file(folder / name) and mark in checkout.text(folder / name):
                found.append(str(folder / name))
    return found
