"""Finds the names of libraries that a wheel's code, scripts and binaries may ask for.

A library that is asked for by name must keep that name, and must be bundled if it is outside. No
code is run, so each question errs towards yes. For ``libnet_tcp.so``:

    the wheel has                                   names_exactly   may_open   may_name
    dlopen("libnet_tcp.so") in a binary             yes             yes        yes
    "libnet_%s.so" in a binary that calls dlopen    yes             yes        yes
    "libnet_" in such a binary                      no              yes        yes
    CDLL("libnet_tcp.so") in Python                 yes             (*)        yes
    find_library("net_tcp") in Python               no              no         yes

(*) Only if a binary calls ``dlopen``, since Python may hand it the name.

LLVM holds names and patterns for many libraries that it never opens. So a binary with a static LLVM
needs more evidence than another, and libLLVM's own strings do not count.
"""

import fnmatch
import functools
import re
import string
from collections.abc import Iterable, Sequence

from wheelyard._binary import formats
from wheelyard._facts.code import Code
from wheelyard._facts.lookups import HEADERS
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.loader import WHOLE_LLVM
from wheelyard._systems.linux.repair import spelling
from wheelyard._wheel.unpacked import UnpackedWheel

_BUILD_FILES = (".cmake", ".pc", ".json", ".toml", ".cfg", ".sh", ".ini", ".conf", ".yaml", ".yml")
_OBJECTS = (".o", ".a")
_LOADER_CALL = re.compile(r"^dl(v?sym|m?open)$|DynamicLibrary")
_PATH_CHARACTERS = (string.ascii_letters + string.digits + "_.+-/%{}$*").encode()
_LONGEST_PATH = 512
_PLACEHOLDER = re.compile(r"%\w|\{\w*\}|\*")
_SHORTEST_STEM = len("libabc")  # Shorter runs of letters turn up in code by chance.
_STARTS_WITH_LIB = re.compile(rb"lib(?<=[\0/]lib)[\w.+%$-]+(?=\0)")
# The fixed start of a file name that code completes: "libnet_%s.so", f"libnet_{kind}.so".
_TEMPLATE = re.compile(r"(?:^|[\"'/])(lib[\w+-]{2,}?)(?:[%{*]|(?<=[_-])(?:$|[\"']))", re.MULTILINE)
_END_OF_START = re.compile(r"(?<=\w{3})[_-]")
_ANY_LIBRARY = "lib*.so"
_QUOTED = re.compile(rb"[\"'/]([\w.+%{}*-]+)(?=[\"'])")
_OF_EVERY_LIBRARY = re.compile(r"^lib|\.so\b.*|[\W\d_]")


class Mentions:
    """Libraries' names in one wheel. Each kind is read at first use."""

    def __init__(self, tree: UnpackedWheel, binaries: Sequence[Elf]) -> None:
        self._tree = tree
        self._files = tree.files()
        self._binaries = binaries
        self.code = Code.of(tree, self._files)
        self.by_bundled: dict[Elf, set[str]] = {}  # What each bundled library may open.

    def add_bundled(self, libraries: Iterable[Elf]) -> None:
        """Also count the names that these libraries may give to ``dlopen``."""
        for library in libraries:
            if "dlopen" in library.imports and (names := library_names(library)):
                self.by_bundled[library] = names
                self.opened_libraries |= names

    @functools.cached_property
    def opened_libraries(self) -> set[str]:
        """The file names that the wheel's binaries may give to ``dlopen``."""
        names = {text for text in self._strings if text.endswith(".so") or ".so." in text}
        # One binary may hold the name, and another make the call.
        names.update(*map(library_names, self._openers))
        return names

    @functools.cached_property
    def is_linked_against(self) -> bool:
        """Say whether the wheel ships what others need to build against its libraries."""
        return any(path.suffix in (*HEADERS, *_OBJECTS, ".cmake", ".pc") for path in self._files)

    def opened_among(self, names: Sequence[str], binary: Elf) -> list[str]:
        """Return those of a folder's libraries that a binary's ``dlopen`` may be asked for."""
        is_own = binary in self._binaries
        spelled = set(self.opened_libraries if is_own else library_names(binary))
        # LLVM opens what its user names, and a wheel that hands it a name gives the folder too.
        if is_own and names and not all(map(formats.holds_llvm, self._callers)):
            spelled |= self._in_text_files
        return [name for name in names if name in spelled or self._is_assembled(name, binary)]

    def _is_assembled(self, name: str, binary: Elf) -> bool:
        """Say whether a name may be put together at run time, for a binary's ``dlopen``."""
        if is_llvms(name):
            return False
        is_own = binary in self._binaries
        sources = self._openers if is_own else [binary]
        if _is_made_by(name, sources):
            return True
        if not name.endswith(".so"):  # A name with a version is spelled out, or has a pattern.
            return False
        if is_own and name.startswith(self._templates):
            return True
        return any(self._has_pieces(name, source, is_own=is_own) for source in sources)

    def _has_pieces(self, name: str, binary: Elf, *, is_own: bool) -> bool:
        """Say whether a binary has a piece of a name, to which it may add the rest.

        The pieces of ``libnet_tcp.so`` are its start ``libnet_`` and its stem ``libnet_tcp``.
        Beside a pattern that fits, such as ``lib%s.so``, the word ``net_tcp`` is one too.
        """
        stem = name.removesuffix(".so")
        is_lib = name.startswith("lib")
        starts = [stem[: end.end()] for end in _END_OF_START.finditer(stem)]
        long_starts = [_bytes(start) for start in starts if len(start) > _SHORTEST_STEM]
        if is_lib and any(spelling.builds(binary, start) for start in long_starts):
            return True
        patterns = _patterns(binary)
        # LLVM adds ".so" to its plugins' names, and has a word for every common library.
        if _ANY_LIBRARY not in patterns and formats.holds_llvm(binary):
            return False
        words = spelling.path_steps(binary)
        if not words.isdisjoint(starts):
            return True
        if not is_own:
            return False
        if is_lib and stem in words:
            return True
        if not _fits_any(name, patterns):
            return False
        word = stem.removeprefix("lib")
        return word in words or (_ANY_LIBRARY in patterns and word in self._quoted)

    def may_open(self, name: str) -> bool:
        """Say whether a binary may give ``dlopen`` a name, in whatever form the wheel holds it."""
        if name in self.opened_libraries:
            return True
        if not self._openers or is_llvms(name):
            return False
        return name in self._in_text_files or self._completes(name)

    def names_exactly(self, name: str) -> bool:
        """Say whether a library's whole file name is spelled out."""
        if name in self._strings or name in self.opened_libraries or name in self._in_text_files:
            return True
        if not is_llvms(name) and put_together(name, self._openers):
            return True
        if ".so" not in name and any(
            spelling.stores(binary, _bytes(name) + b"\0") for binary in self._loader_users
        ):
            return True
        return self.code.quotes(name)

    def may_name(self, name: str) -> bool:
        """Say whether a library's name is spelled out, or may be put together from its parts."""
        stem = re.escape(_bytes(name.partition(".")[0].removeprefix("lib")))
        # As in libz3, -lz3, "z3" and "z3.so".
        pattern = rb"(lib|-l)%b\b|[\"']%b(\.so|[\"'])" % (stem, stem)
        return (
            self.names_exactly(name)
            or name.startswith(self._templates)
            or bool(re.search(pattern, self.code.text))
            or _fits_any(name, self._quoted_patterns)
            or self.may_open(name)
        )

    def may_preload(self, name: str) -> bool:
        """Say whether Python code may load a library itself, before any binary needs it."""
        has_loader = b"ctypes" in self.code.text or b"cffi" in self.code.text
        return has_loader and self.may_name(name)

    def _completes(self, name: str) -> bool:
        """Say whether a binary has a part of a name, to which it may add the rest."""
        stem = name.partition(".")[0]
        start = _bytes(stem if len(stem) >= _SHORTEST_STEM else f"{stem}.so")
        if name.startswith(self._templates) or {stem, f"{stem}."} & self._strings:
            return True
        for binary in self._openers:
            if spelling.builds(binary, start) or spelling.loads_start_of(binary, _bytes(name)):
                return True
            if _fits_any(name, _patterns(binary)):
                # LLVM has such a pattern for its plugins, so there the rest must be seen too.
                word = b"\0%b\0" % _bytes(stem.removeprefix("lib"))
                if not formats.holds_llvm(binary) or spelling.stores(binary, word):
                    return True
        return put_together(name, self._openers)

    @functools.cached_property
    def _callers(self) -> list[Elf]:
        return [binary for binary in self._binaries if "dlopen" in binary.imports]

    @functools.cached_property
    def _openers(self) -> list[Elf]:
        """The binaries that may hold a name for ``dlopen``. Another may make the call."""
        others = [binary for binary in self._binaries if not WHOLE_LLVM.fullmatch(binary.soname)]
        return others if self._callers else []

    @functools.cached_property
    def _in_text_files(self) -> set[str]:
        """The library names that Python code quotes, or that a script or a config file has."""
        scripts = [path for path in self._files if path.parent == self._tree.data / "scripts"]
        binaries = {binary.path for binary in self._binaries}
        files = [path for path in scripts if path not in binaries]
        files += [path for path in self._files if path.suffix in _BUILD_FILES]
        text = b"\n".join(path.read_bytes() for path in files)
        paths = _paths_ending(rb"[\"']", self.code.text)
        paths |= _paths_ending(rb"[^\w.]|\Z", text)
        return {path.rpartition("/")[2] for path in paths}

    @functools.cached_property
    def _quoted(self) -> set[str]:
        """The words and file names that end a string of Python code."""
        return {word.decode() for word in set(_QUOTED.findall(self.code.text))}

    @functools.cached_property
    def _quoted_patterns(self) -> list[str]:
        """What Python code's incomplete names match: ``*_rt.so`` for ``f"{kind}_rt.so"``."""
        paths = _paths_ending(rb"[\"']", self.code.text)
        return list(filter(_is_specific, _as_patterns(paths)))

    @functools.cached_property
    def _templates(self) -> tuple[str, ...]:
        """The fixed starts of the names that a binary or Python code completes."""
        lines = [text for text in self._strings if text.startswith("lib")]
        in_python = re.findall(rb"[\"'/]lib[\w+-]+[%{*\"']", self.code.text)
        lines += [text.decode() for text in in_python]
        return tuple(_TEMPLATE.findall("\n".join(lines)))

    @functools.cached_property
    def _loader_users(self) -> list[Elf]:
        """The binaries that call the loader in any way. LLVM's own libraries do not count."""
        return [
            binary
            for binary in self._binaries
            if any(_LOADER_CALL.search(symbol.name) for symbol in binary.undefined)
            and not WHOLE_LLVM.fullmatch(binary.soname)
        ]

    @functools.cached_property
    def _strings(self) -> set[str]:
        """The strings of ``_loader_users`` that are a library's name, or the start of one."""
        found: set[str] = set()
        for binary in self._loader_users:
            starts = _STARTS_WITH_LIB.findall(b"\0" + binary.section(".rodata"))
            found.update(text.decode() for text in starts)
            found |= library_names(binary)
        return found


def is_llvms(name: str) -> bool:
    """Say whether a library is LLVM's or MLIR's.

    A mention of such a name does not count, since tools such as llvm-config only print it.
    """
    return name.startswith(("libLLVM", "libMLIR"))


@functools.cache
def library_paths(binary: Elf) -> set[str]:
    """Return the libraries' paths that end a string. A linker may store one as a message's end."""
    if WHOLE_LLVM.fullmatch(binary.soname):
        return set()
    return _paths_ending(rb"\0", spelling.data_of(binary))


def library_names(binary: Elf) -> set[str]:
    """Return the file names in ``library_paths``, apart from LLVM's."""
    names = {path.rpartition("/")[2] for path in library_paths(binary)}
    return {name for name in names if not (is_llvms(name) or name.startswith("."))}


def _paths_ending(terminator: bytes, data: bytes) -> set[str]:
    """Return each word with ``.so`` at or near its end. Searching from there is much faster."""
    paths = set()
    for end in re.finditer(rb"\.so(?:\.[\w%%{}]*)*(?=%b)" % terminator, data):
        text = data[max(0, end.start() - _LONGEST_PATH) : end.end()]
        paths.add(text[len(text.rstrip(_PATH_CHARACTERS)) :].decode())
    return paths


@functools.cache
def _patterns(binary: Elf) -> list[str]:
    """Return what its incomplete names match: ``libnet_*.so`` for ``libnet_%s.so``."""
    return _as_patterns(library_paths(binary))


def _as_patterns(paths: Iterable[str]) -> list[str]:
    patterns = []
    for path in paths:
        name = path.rpartition("/")[2]
        pattern = _PLACEHOLDER.sub("*", name)
        if name.startswith((".", "_", "-")):
            pattern = f"*{pattern}"
        if name.endswith("."):
            pattern = f"{pattern}*"
        if "*" in pattern:
            patterns.append(pattern)
    return patterns


def _is_specific(pattern: str) -> bool:
    """Say whether a pattern has letters besides those of every library's name."""
    return bool(_OF_EVERY_LIBRARY.sub("", pattern))


def put_together(name: str, binaries: Iterable[Elf]) -> bool:
    """Say whether a binary makes this very name: by instructions, or from a pattern for it."""
    return any(
        _has_pattern_for(name, binary) or spelling.builds(binary, _bytes(name))
        for binary in binaries
    )


def _is_made_by(name: str, binaries: Iterable[Elf]) -> bool:
    """Do as ``put_together``, fast enough for every name in a folder.

    One pass over the instructions serves all names that start with "lib". Any other start would
    take a pass of its own, so for those only patterns count.
    """
    if name.startswith("lib"):
        return put_together(name, binaries)
    return any(_has_pattern_for(name, binary) for binary in binaries)


def _has_pattern_for(name: str, binary: Elf) -> bool:
    return _fits_any(name, filter(_is_specific, _patterns(binary)))


def _fits_any(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)


def _bytes(name: str) -> bytes:
    return name.encode(errors="surrogateescape")
