"""Turns the command of a recorded link into that of the second link."""

import collections
import dataclasses
import itertools
import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Self

from wheelyard._facts import llvm_names
from wheelyard._link.records import CannotRepeatLinkError
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.link import dialect
from wheelyard._systems.linux.version_script import Node, render

# These take a value, and the second link gives its own. The linkers accept one dash or two.
_REPLACED = {"o", "output", "Map", "dependency-file", "version-script", "rpath", "soname", "h"}
_LISTS_SYMBOLS = re.compile(r"dynamic-list|export-dynamic-symbol-list")
_FILE = re.compile(r"\.(o|obj|a|so|c|cc|cpp|cxx)$|\.so\.")
_CHOOSES_THE_MACHINE = ("--target=", "-m32", "-m64", "-mx32", "-march=", "-mabi=", "-B")
# One object that lacks such a protection turns it off for the whole binary.
_PROTECTS_BRANCHES = ("-fcf-protection", "-mbranch-protection")


@dataclasses.dataclass(frozen=True)
class ElfLinkCommand:
    """A link, without the options that the second one replaces."""

    program: list[str]  # More than one word for the likes of `ccache g++`.
    arguments: list[str]
    is_direct: bool  # Whether the program is the linker itself, and not a compiler.

    @classmethod
    def parse(cls, words: Sequence[str]) -> Self:
        """Drop the replaced options, and spell each word for the linker apart.

        ``g++ a.o -Wl,-soname,x,-z,now -o x`` leaves ``a.o -Xlinker -z -Xlinker now``.
        """
        more = itertools.takewhile(_is_command, words[1:])
        is_direct = dialect.is_linker(words[0])
        program = [words[0], *(() if is_direct else more)]
        arguments = []
        remaining = iter(dialect.taken_apart(words[len(program) :]))
        for word, is_passed_on in remaining:
            name, has_value, _ = word.lstrip("-").partition("=")
            if name == "no-undefined-version":  # Our script may list names of dropped code.
                continue
            if not (word.startswith("-") and name in _REPLACED):
                arguments += ["-Xlinker", word] if is_passed_on else [word]
            elif not has_value:
                next(remaining, None)
        return cls(program, arguments, is_direct)

    @property
    def compiler(self) -> list[str]:
        """A command that compiles for the machine that this links for."""
        if self.is_direct:
            return ["gcc"]
        words = list(self.program)
        for before, word in itertools.pairwise(["", *self.arguments]):
            is_flag = word.startswith((*_CHOOSES_THE_MACHINE, *_PROTECTS_BRANCHES))
            if before != "-Xlinker" and (is_flag or {before, word} & {"-target", "-B"}):
                words.append(word)
        return words

    def spelled(
        self, first: Sequence[str], last: Sequence[str], output: str, response_file: Path
    ) -> list[str]:
        """Return the command, with more words for the linker before and after its own."""
        words = [*self._passed_on(first), *self.arguments, *self._passed_on(last)]
        quoted = (re.sub(r"""[\s'"\\]""", r"\\\g<0>", word) or "''" for word in words)
        response_file.write_bytes(os.fsencode("\n".join(quoted)))
        return [*self.program, f"@{response_file}", "-o", output]

    def writing_map(self, file: Path) -> list[str]:
        """Return lld's words for a map, which is much quicker to write with mangled names.

        But with those, lld 14 matches no `extern "C++"` pattern in a dynamic list.
        """
        has_list = any(_LISTS_SYMBOLS.search(word) for word in self.arguments)
        return [f"-Map={file}", *([] if has_list else ["--no-demangle"])]

    def _passed_on(self, words: Sequence[str]) -> list[str]:
        return [*words] if self.is_direct else [it for word in words for it in ("-Xlinker", word)]


def _is_command(word: str) -> bool:
    return not (word.startswith("-") or _FILE.search(word))


def is_lld(version: str) -> bool:
    """Say whether what a linker prints for ``--version`` is lld's."""
    return bool(re.search(r"\bLLD \d", version))


def dropping(version: str, *, icf: bool) -> list[str]:
    """Return the options that have this linker drop the code which nothing reaches."""
    if icf and re.search(r"^GNU ld\b", version, re.MULTILINE):
        raise CannotRepeatLinkError(
            "GNU ld linked it, and cannot fold functions as -fuse-ld=lld and -fuse-ld=gold do"
        )
    # The other linkers do these two by default. One keeps a section that `__start_NAME` finds.
    like_gnu = ["--undefined-version", "-znostart-stop-gc"] if is_lld(version) else []
    # What the linked libraries need in turn was checked by the first link, and is not laid out.
    return ["--gc-sections", "--allow-shlib-undefined", *like_gnu, *(["--icf=all"] if icf else [])]


def preferring(shared: Sequence[Elf], binary: Elf) -> list[str]:
    """Return the words that make a link take from the archives only what ``shared`` lacks.

    A binary that links libLLVM and its archives too has much of LLVM twice, and the loader uses one
    copy. The binary's part of the C API has to stay in it, since the relink keeps only what the
    wheel calls. So a shared library that has any of that part is not preferred.
    """
    if not shared:
        return []
    c_api = sorted(filter(llvm_names.is_c_api, binary.exports))
    first = [str(library.path) for library in shared if library.exports.isdisjoint(c_api)]
    kept = [f"--undefined={name}" for name in c_api]
    return [*kept, "--push-state", "--as-needed", *first, "--pop-state"]


def as_installed(binary: Elf) -> list[str]:
    """Return the options for what the build may have changed after it linked."""
    options = [f"-soname={binary.soname}"] if binary.soname else []
    if binary.search_path:
        options.append(f"-rpath={':'.join(binary.search_path)}")
        options.append("--enable-new-dtags" if binary.runpath else "--disable-new-dtags")
    if all(section.name != ".symtab" for section in binary.sections):
        options.append("--strip-all")
    return options


def version_script(binary: Elf, hidden: Collection[str]) -> str:
    """Return a script that keeps each export that is not ``hidden``, under its version."""
    names = collections.defaultdict(list)
    for symbol in binary.symbols:
        is_own = symbol.defined and not symbol.library and symbol.name not in binary.versions
        if is_own and symbol.name not in hidden:
            names[symbol.version].append(symbol.name)
    unversioned = names.pop("", [])
    if not names:
        return render([Node("", unversioned, hides_the_rest=True)])
    nodes = [Node(version, names[version]) for version in sorted(names)]
    # A script with versions cannot list unversioned names, so there the hidden ones are listed.
    nodes[0].hidden = sorted(hidden)
    nodes[0].hides_the_rest = not unversioned
    return render(nodes)
