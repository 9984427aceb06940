"""Finds which LLVM a project is pinned to: a commit or a release, its fork and its patches."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from wheelyard._adopt.init.project import Project
from wheelyard._adopt.init.release import ReleaseProcess
from wheelyard._config import llvm_pin

_PIN_FILE = r"(?i).*(llvm|mlir).*(hash|commit|version|rev|sha|tag|info|pin).*"
_NOT_PINS = (".patch", ".diff", ".md", ".rst", ".h", ".cc", ".cpp", ".td", ".mlir", ".ll")
_SCRIPT = (
    r".*\.(sh|bash|bzl|cmake|ya?ml)|.*Dockerfile.*|WORKSPACE.*|MODULE\.bazel|Makefile"
    r"|(\w+_)?llvm\.py|.*versions(\.\w+)?"
)
_TOOL_FOLDER = re.compile(r"^(\.github|ci|scripts|tools|utils|build\w*)/")
_COMMIT = r"\b[0-9a-f]{40}\b"
_NAMED_COMMIT = re.compile(
    rf"(?im)(?:llvm|mlir)[\w-]*(?:commit|hash|sha|rev|tag|ref|version)[\w-]*\W{{1,6}}({_COMMIT})"
    rf"|^llvm ?[=:] ?({_COMMIT})"
    rf"|llvm-project(?:\.git)?/(?:archive|commit|tree)/({_COMMIT})"
)
_CHECKOUT = rf"(?:checkout |fetch |reset |GIT_TAG|ref:|commit ?=).*{_COMMIT}"
_REPOSITORY = re.compile(
    r"(?:https?://(?:[^/\s@]+@)?|git@)([\w.-]+)[:/]([\w./-]+?/[\w-]*llvm(?:-project)?)(?![\w-])"
    r"|repository[:=] ?['\"]?([\w-]+/llvm-project)"
)
_MAJOR = re.compile(
    r"(?i)(?:find_package\s*\(\s*(?:LLVM|MLIR|Clang)\s+|llvm(?!\w*min)\w*version\w*[\s=:\"']+"
    r"|llvmdev==?|\b(?:llvm-config|llvm|libmlir)-|llvm@|llvm\.sh )(1\d|[2-4]\d)(?!\w)"
)
_READS_FILE = re.compile(r'(?m)^(.*?(?:(\w+)="?)?\$\((?:cat |< ?)"?(?:\$\S+?/|\./)?([\w./-]+).*)')
_PATCHED_FILE = re.compile(r"(?m)^(?:---|\+\+\+) [ab]/(?:llvm|mlir|clang|lld|compiler-rt)/")


@dataclass(frozen=True)
class Pin:
    """One of ``commit`` and ``release`` is set. ``repository`` is empty if none is named."""

    source: str
    commit: str = ""
    release: str = ""
    repository: str = ""
    is_from_conda: bool = False
    is_submodule: bool = False


def pins(project: Project, release: ReleaseProcess) -> Iterator[Pin]:
    """Yield the pins that its files name, the one most likely to be released first."""
    pin_files = _pin_files(project)
    scripts = _scripts(project)
    texts = [(name, project.checkout.code(name)) for name in pin_files]
    texts += [*_traced_texts(release).items(), *scripts.items()]
    for source, text in texts:
        pin = _pin_in(source, text, is_pin_file=source in pin_files)
        if pin is None:
            continue
        # The script that reads a pin's file is the one that names the fork.
        readers = [other for other in scripts.values() if PurePosixPath(source).name in other]
        repository = _repository_in([text, *readers] if source in pin_files else [text])
        yield Pin(source, pin.commit, pin.release, repository, pin.is_from_conda)


def major_version(project: Project, release: ReleaseProcess) -> tuple[str, str] | None:
    """Return the major version that the project asks for, and the file that does."""
    pin_files = {name: project.checkout.code(name) for name in _pin_files(project)}
    for texts in (_traced_texts(release), project.recipes, pin_files, _scripts(project)):
        for source, text in texts.items():
            bare = re.fullmatch(r"\s*(\d\d)(\.\d)?\s*", text)
            if majors := _MAJOR.findall(text) or ([bare[1]] if bare else []):
                return max(majors), source
    return None


def patches(project: Project, release: ReleaseProcess, pin_source: str) -> dict[str, str]:
    """Map each patch to LLVM to the script that applies it, or to nothing. They come in order."""
    checkout = project.checkout
    files = [file for file in checkout.files if file.suffix in (".patch", ".diff")]
    files = [file for file in files if _PATCHED_FILE.search(checkout.text(file))]
    pin_name = PurePosixPath(pin_source).name
    readers = {name: text for name, text in _scripts(project).items() if pin_name in name + text}
    found: dict[str, str] = {}
    for script, text in {**_traced_texts(release), **readers}.items():
        if not re.search(r"\bgit .*\b(am|apply)\b|\bpatch(es)? ", text):
            continue
        for file in sorted(files, key=lambda file: text.find(file.name)):
            whole_folder = rf"{re.escape(file.parent.name)}\"?/[\w-]*\*"
            if file.name in text or (file.parent.name and re.search(whole_folder, text)):
                found.setdefault(str(file), script)
    return found | {str(file): "" for file in files if str(file) not in found}


def _pin_files(project: Project) -> list[str]:
    """Return the files that are named like a pin, or that a script reads for a line about LLVM."""
    # A pin may lie beside the vendored code.
    shallow = [file for file in project.checkout.files if len(file.parts) == 2]
    files = [file for file in (*project.files, *shallow) if re.fullmatch(_PIN_FILE, file.name)]
    names = [str(file) for file in files if file.suffix not in _NOT_PINS]
    for text in _scripts(project).values():
        for line, variable, path in _READS_FILE.findall(text):
            uses = re.findall(rf"(?m)^.*\$\{{?{variable}\b.*", text) if variable else []
            if "llvm" in " ".join([line, *uses]).lower() and project.checkout.has_file(path):
                names.append(path)
    return list(dict.fromkeys(names))


def _scripts(project: Project) -> dict[str, str]:
    """Return the scripts that mention LLVM. Those that are named after it come first."""
    files = sorted(project.find(_SCRIPT), key=lambda file: not re.search("llvm|mlir", file.name))
    # A compiler's own `llvm.py` is a backend. Only one among its tools sets LLVM up.
    files = [file for file in files if file.suffix != ".py" or _TOOL_FOLDER.search(str(file))]
    texts = {str(file): project.checkout.code(file) for file in files}
    return {name: text for name, text in texts.items() if "llvm" in f"{name}{text}".lower()}


def _traced_texts(release: ReleaseProcess) -> dict[str, str]:
    """Return the release's commands and variables with their values filled in, file by file."""
    lines: dict[str, dict[str, None]] = {}
    for command in release.commands():
        lines.setdefault(command.source, {})[command.line] = None
    for name, variable in {**release.main.command.env, **release.main.env()}.items():
        lines.setdefault(variable.source, {})[f"{name}={variable.value}"] = None
    if options := release.main.cibuildwheel:
        for option in ("before-all", "before-build"):
            lines.setdefault(options.source(option), {})[options.script(option)] = None
    return {source: "\n".join(found) for source, found in lines.items()}


def _pin_in(source: str, text: str, *, is_pin_file: bool) -> Pin | None:
    if named := _NAMED_COMMIT.search(text):
        return Pin(source, commit=named[1] or named[2] or named[3])
    is_about_llvm = "llvm" in PurePosixPath(source).name.lower() and not source.endswith("ml")
    commits = llvm_pin.commits_in(text)
    is_checked_out = _REPOSITORY.search(text) and re.search(_CHECKOUT, text)
    if commits and (is_pin_file or is_about_llvm or is_checked_out):
        return Pin(source, commit=min(commits))
    if releases := llvm_pin.releases_in(text):
        return Pin(source, release=releases[0], is_from_conda="llvmdev=" in text)
    return None


def _repository_in(texts: list[str]) -> str:
    """Return the first URL of an LLVM repository, with no password that it may hold."""
    for found in filter(None, map(_REPOSITORY.search, texts)):
        return f"https://{found[1]}/{found[2]}" if found[1] else f"https://github.com/{found[3]}"
    return ""
