"""Turns the paths of a project's own CI machine into wheelyard's placeholders."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from wheelyard._adopt.init.checkout import WORKSPACE, ScannedCheckout
from wheelyard._adopt.init.shell import ShellCommand, Variable
from wheelyard._adopt.init.shell_syntax import UNKNOWN, VERSION, is_known

_PATH = r"[^\s=;'\"]+"
_LLVM_TAIL = r"/(?:bin/llvm-config|lib(?:64)?/cmake/(?:llvm|mlir|clang|lld))\b"
_IN_LLVM = re.compile(rf"({_PATH}?){_LLVM_TAIL}")
_PACKAGE_FOLDER_NAME = re.compile(r"(LLVM|MLIR|Clang|LLD)_DIR")
_LLVM_PREFIX_NAME = re.compile(
    r"(\w+_)?(LLVM|MLIR)(_(INSTALL|BUILD|ABS))*_(DIR|PATH|ROOT|HOME|PREFIX|SYSPATH)"
)
_CUDA_PREFIX = r"/usr/local/cuda(-[\d.]+)?"
_PATH_START = r"(?:(?<![\w./}-])|(?<=-[IL]))"  # Not within another path, but perhaps after -I.
_NAME_END = r"(?![\w.-])"
_ONLY_IN_BUILD_TREE = "{llvm}/tools/"  # wheelyard provides an install, which lacks it.
_ABSOLUTE = re.compile(r"(^|[\s=:;,]|-[IL])(/(?!/)|~/)|\b[A-Za-z]:[/\\]")


@dataclass(frozen=True)
class Paths:
    """Knows where one job keeps LLVM, CUDA and the sidecar."""

    checkout: ScannedCheckout
    has_llvm: bool = False
    has_cuda: bool = False
    sidecar: str = ""
    makes_folders: bool = False  # Whether steps are carried over that fill folders of their own.
    llvm_prefixes: Sequence[str] = ()

    def translate(self, name: str, value: str, *, is_define: bool) -> str | None:
        """Return a variable's value for wheelyard, or None if it suits that machine only.

        For a job that has LLVM in /opt/llvm, and CUDA:

            /opt/llvm/bin/llvm-config        {llvm}/bin/llvm-config
            -I/usr/local/cuda-12.8/include   -I{cuda}/include
            /project/cmake                   {source}/cmake, if the checkout has that folder
            /opt/zstd                        None
        """
        package = _PACKAGE_FOLDER_NAME.fullmatch(name)
        is_opaque = not is_known(value) and "/" not in value
        is_no_prefix = is_opaque or _IN_LLVM.search(value)
        # To CMake, this is the folder of the package's config file. In the environment, a prefix.
        if self.has_llvm and is_define and package and is_no_prefix:
            return f"{{llvm}}/lib/cmake/{package[1].lower()}"
        if self.has_llvm and value == UNKNOWN and _LLVM_PREFIX_NAME.fullmatch(name):
            return "{llvm}"
        rules = []
        if self.sidecar:
            rules.append((rf"[^\s=;]*{re.escape(self.sidecar)}\.(so|dll)", "{sidecar}"))
        if self.has_llvm:
            rules += [(re.escape(escaped(prefix)), "{llvm}") for prefix in self.llvm_prefixes]
            rules.append((rf"{re.escape(escaped(UNKNOWN))}(?={_LLVM_TAIL})", "{llvm}"))
        if self.has_cuda:
            rules.append((_CUDA_PREFIX, "{cuda}"))
        rules += [(WORKSPACE, "{source}"), (VERSION, "{version}")]
        text = escaped(value)
        for pattern, placeholder in rules:
            start = "" if pattern == VERSION else _PATH_START
            text = re.sub(rf"{start}(?:{pattern}){_NAME_END}", placeholder, text)
        if _ONLY_IN_BUILD_TREE in text:
            return None
        # A folder that the job makes in the checkout will not be in the build's copy.
        in_source = re.findall(rf"\{{source\}}/({_PATH})", text)
        is_there = all(self.checkout.has(name.rstrip("/")) for name in in_source)
        if not (is_there or self.makes_folders):
            return None
        return text if is_known(text) and not _ABSOLUTE.search(text) else None


def llvm_prefixes(env: Mapping[str, Variable], commands: list[ShellCommand]) -> list[str]:
    """Return the folders where a job has LLVM installed, longest first."""
    found = set(_prefixes_in(env, commands)) - {"", "/", "/usr", "/usr/local", WORKSPACE}
    # All unknown values look alike, so one that is LLVM's says nothing of the others.
    found.discard(UNKNOWN)
    return sorted(found, key=lambda prefix: (-len(prefix), prefix))


def _prefixes_in(env: Mapping[str, Variable], commands: list[ShellCommand]) -> Iterator[str]:
    pairs = [(name, variable.value) for name, variable in env.items()]
    for command in commands:
        for word in command.words:
            name, _, value = word.removeprefix("-D").partition("=")
            pairs.append((name, value or word))
        if "llvmdev" in command.line:
            yield from command.values("-p", "--prefix")
    for name, value in pairs:
        inside = _IN_LLVM.findall(value)
        yield from inside
        if _LLVM_PREFIX_NAME.fullmatch(name) and not inside and "/" in value:
            yield value.rstrip("/")


def escaped(text: str) -> str:
    """Double the braces, which would be read as a placeholder."""
    return text.replace("{", "{{").replace("}", "}}")
