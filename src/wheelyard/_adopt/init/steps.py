"""Accounts for every step of the old release: carried over, not needed, or not carried over.

Only what is known to be needless is passed over. Anything else becomes a `Check:`.
"""

import re
import textwrap
from collections.abc import Iterator

from wheelyard._adopt.init import cmake_syntax, publish, repair, wheel_script
from wheelyard._adopt.init.checkout import WORKSPACE
from wheelyard._adopt.init.draft import Finding, TableDraft
from wheelyard._adopt.init.project import Project
from wheelyard._adopt.init.release import ReleaseProcess, WheelBuild
from wheelyard._adopt.init.shell import ShellCommand
from wheelyard._adopt.init.shell_syntax import is_known
from wheelyard._adopt.init.uploads import destination_of
from wheelyard._adopt.init.workflows import WorkflowStep

_STARTER = r"(\S+ -m |uvx |.* run )?"
# These set a machine up, move a job's results, or only print. wheelyard's workflow has its own.
_NOT_NEEDED = re.compile(
    r"(?!actions/checkout .*--repository=(?!\S*llvm-project)\w)"  # That brings other sources.
    r"(?!.* --(environment-file|create-args)=)"  # Those install packages.
    r"(actions/(checkout|setup-python|(cache|upload-artifact)\S*)|\S*free-disk\S*"
    r"|\S+/(setup-(uv|qemu\S*|miniconda|micromamba)|\S*ccache\S*|msvc-dev-cmd)"
    r"|set|exec|shopt|shift|true|:|test|\[\[?|for|while|case|mkdir|chown|s?ccache"
    r"|ls|pwd|cat|printf|du|df|file|ldd|nm|strings|which|command -v|sha\d*sum|otool|uname"
    r"|git (config|log|status|submodule)|(source|\.) \S*activate|docker pull|\S+ --version"
    r"|(apt|apt-get|brew) update|(\S+ -m|uv) venv"
    rf"|{_STARTER}twine check)( .*)?"
    r"|chmod (-R )?\S+( \S*\.sh| [/~]\S*)+"  # Another file's mode may reach the wheel.
    # A repair tool, with no other options than those that wheelyard's repair stands for.
    rf"|{_STARTER}(auditwheel|delocate-(wheel|listdeps)|delvewheel)( +(-[vwe]+|[^-\s]\S*"
    r"|--(wheel-dir|exclude|no-dll|require-archs|verbose|all)(=\S*)?"
    rf"|--plat[ =]{repair.OWN_TAG}\S*))*",
    re.DOTALL,
)
# The options of a wheel's build that the table stands for, or that do not shape the wheel.
_READ_OPTION = re.compile(
    r"(-([mnsqwo]|v+|C\S*)|--(wheel|sdist|verbose|no-deps|no-(build-)?isolation|config-settings?"
    r"|(wheel|out|output|dist|package)-?dir|archs|python|))([ =].*)?"
    r"|--platform[ =](auto|linux|macos|windows)\b.*|--only[ =]cp\w+-(manylinux|macosx|win_).*"
    rf"|--plat-name[ =](linux|win_|{repair.OWN_TAG}).*",
    re.DOTALL,
)
# After these, a value that only a run knows does no harm, or has a doubt of its own.
_TAKES_ANY_VALUE = re.compile(r"-[oC]|--(\S*dir|python|config-settings?)")
_INSTALL = re.compile(r"\b(?:pip3?|apt|apt-get|yum|dnf|brew|conda|mamba|choco) .*?\binstall (.*)")
_SUPPLIED = re.compile(
    r"-.*|.*\.whl|(lib)?(llvm|mlir|clang|lld|cuda)(?!lite|-python).*"
    r"|(?!(cmake|ninja)(~?=|.*<))"  # wheelyard's own may be newer than such a pin allows.
    r"(python3?|pip|uv|wheel|build|setuptools|twine|cmake|ninja|patchelf|cibuildwheel|ccache"
    r"|gcc|g\+\+|make|git|wget|curl|tar)([-=<>@].*)?"
)
_FETCHES = ("git", "wget", "curl", "tar", "mv", "conda", "cmake", "ninja", "llvm.sh")
_SHOWN_WIDTH = 150


def findings(project: Project, release: ReleaseProcess, draft: TableDraft) -> Iterator[Finding]:
    """Yield a doubt for each step that is not carried over, and note the others in the draft."""
    carried = {command for command in release.commands() if publish.builds_sdist(command)}
    carried.update(release.wheel_commands)
    # Each thing that is left, by its title and its first word, with its file and its lines.
    left: dict[tuple[str, str], tuple[str, list[str]]] = {}
    for build in release.builds:
        recipe = wheel_script.recipe_of(project, build)
        carried.update(recipe.commands)
        for title, text, source in _unread_options(build, is_run_whole=bool(recipe.command)):
            left.setdefault((title, text), (source, [text]))
        if commands := repair.own_commands(project, build):
            step = WorkflowStep("cibuildwheel's repair-wheel-command", commands[0].source, commands)
            if lines := list(_left_of(project, draft, step, carried)):
                left.setdefault((step.name, lines[0]), (step.file, lines))
    destinations = [*draft.get("publish.to", []), *draft.get("workflow.manual-to", [])]
    for job in release.jobs:
        builds_wheel = any(build.job is job for build in release.builds)
        for step in job.steps:
            title = textwrap.shorten(step.name, _SHOWN_WIDTH)
            places = {place for place, _ in filter(None, map(destination_of, step.commands))}
            lines = list(dict.fromkeys(_left_of(project, draft, step, carried)))
            # Where no wheel is built, a download only hands the wheels on.
            if lines and (builds_wheel or not lines[0].startswith("actions/download-artifact")):
                # Workflows for other platforms repeat a step under its name, with other arguments.
                left.setdefault((f'"{title}"', lines[0].partition(" ")[0]), (step.file, lines))
            elif carried.intersection(step.commands) or places & {*destinations}:
                draft.steps[title] = "Carried over"
            elif not places:  # An upload that is left has a doubt of its own.
                draft.steps.setdefault(title, "Not needed")
    for (title, _), (file, lines) in left.items():
        shown = textwrap.shorten("; ".join(lines), _SHOWN_WIDTH, placeholder=" ...")
        yield Finding(
            "workflow.before", None, "", f"not carried over, of {title} in {file}: {shown}"
        )


def _unread_options(build: WheelBuild, *, is_run_whole: bool) -> Iterator[tuple[str, str, str]]:
    """Yield the title, text and file of each option of a build that the table does not keep."""
    if build.cibuildwheel:
        for name, text, source in build.cibuildwheel.unread():
            yield f"cibuildwheel's {name}", text, source
    if is_run_whole:  # `build.command` has every option.
        return
    words = build.command.words
    for previous, word, following in zip(words, words[1:], [*words[2:], ""], strict=False):
        if word.startswith("-"):
            text = word if "=" in word or following.startswith("-") else f"{word} {following}"
            if not _READ_OPTION.fullmatch(text):
                yield "the wheel's build", text, build.command.source
        elif not (is_known(word) or _TAKES_ANY_VALUE.fullmatch(previous)):  # It may hold options.
            yield "the wheel's build", word, build.command.source


def _left_of(
    project: Project, draft: TableDraft, step: WorkflowStep, carried: set[ShellCommand]
) -> Iterator[str]:
    """Yield the commands of a step that nothing in the table stands for, or their scripts."""
    has_llvm = "llvm" in draft.table()
    builds_llvm = has_llvm and any(map(cmake_syntax.configures_llvm, step.commands))
    builds_sidecar = any(draft.get("cuda.sidecar") in command.words for command in step.commands)
    traced = {command.source for command in step.commands}
    run_whole = {command.script(project.checkout) for command in carried} & project.scripts.keys()
    caller = ""
    for command in step.commands:
        line = f"{command.line} {command.output}".strip().replace(f"{WORKSPACE}/", "")
        caller = line if command.source == step.file else caller
        is_followed = command.script(project.checkout) in traced  # Its own commands come next.
        if command in carried or command.source in run_whole or is_followed:
            continue
        yield from repair.other_tag(command)
        is_for_llvm = builds_llvm or (has_llvm and re.search(r"(?i)llvm(?!_dir|-config)", line))
        is_replaced = command.program in _FETCHES and (is_for_llvm or builds_sidecar)
        is_in_package = command.program == "chmod" and f"{draft.get('import')}/" in line
        is_needless = _NOT_NEEDED.fullmatch(line) and not (command.output or is_in_package)
        if is_replaced or is_needless or destination_of(command):
            continue
        if install := _INSTALL.search(line):
            known = [*draft.get("build.requires", []), *draft.get("smoke.requires", [])]
            words = [word for word in install[1].split() if word not in known]
            if others := [word for word in words if not _SUPPLIED.fullmatch(word)]:
                yield f"install {' '.join(others)}"
        else:
            yield caller
