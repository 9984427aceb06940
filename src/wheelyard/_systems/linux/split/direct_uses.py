"""Finds the binaries that are needed as themselves, so that no stand-in would serve."""

import filecmp
import functools
import hashlib
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from wheelyard._binary import formats
from wheelyard._facts.file_names import checksum_of
from wheelyard._split import python_paths
from wheelyard._systems.linux import policy
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.repair import mentions, own_path, spelling
from wheelyard._wheel.unpacked import SITE, UnpackedWheel

_SHELL_USE = re.compile(rb"(?:^|[;&|(])\s*(?:cp|install|rsync|cat|tar)\s|\bLD_PRELOAD=")
# What reads, copies or links a file, or starts a program that could.
_HANDLES_FILES = re.compile(
    r"^(__)?(f?open(at)?(64)?(_2)?|(sym)?link(at)?|system|popen|exec[lv]p?e?|posix_spawnp?)$"
    r"|copy_file|filesystem|basic_filebuf|basic_i?fstream|MemoryBuffer|4llvm3sys2fs"
)
_OPERATOR_NEW = "_Znwm"
_OF_THE_CXX_RUNTIME = "_ZSt15get_new_handlerv"
_HEXADECIMAL = re.compile(rb"[0-9a-f]{32,}")
_DIGESTS = {32: "md5", 40: "sha1", 64: "sha256", 128: "sha512"}  # By their lengths.
_LARGEST_LIST_OF_CHECKSUMS = 1_000_000


class DirectUses:
    """``binaries`` are one wheel's, by their members. ``linked`` are those that another needs."""

    def __init__(
        self, tree: UnpackedWheel, binaries: Mapping[str, Elf], linked: Collection[str]
    ) -> None:
        self._tree = tree
        self._files = tree.files()
        self._binaries = binaries
        self._linked = linked

    def of_path(self, member: str) -> str | None:
        """Say what takes a binary's bytes from its path, or takes it from there to elsewhere."""
        binary = self._binaries[member]
        installed = self._installed(binary.path)
        for use in self._python_uses:
            # A program's path is in command lines, which go to every kind of logger and runner.
            if not use.path.may_be(installed) or (use.is_unknown and binary.is_program):
                continue
            if use.verb == "resolves":
                return (
                    f"{use.module} resolves its path, which leads away from the companion where an"
                    " installer makes symbolic links"
                )
            if use.verb != "hashes" or self._has_listed_checksum(binary):
                return f"{use.module} {use.verb} it"
        for script, text in self._shell_scripts.items():
            if _copies_or_preloads(text, binary.path.name):
                return f"{script} may copy or preload it"
        if checksum := checksum_of(binary):
            return f"{checksum.name} holds its checksum"
        if binary.is_program and (data := self._data_found_by(binary)):
            return f"it may look for {data} from its own path"
        return self._of_other_binaries(binary)

    def of_name(self, member: str) -> str | None:
        """Say how a binary depends on its own file name, or on its place among the loaded."""
        binary = self._binaries[member]
        if neighbour := own_path.neighbour_by_name(binary, self._files):
            return f"it may find {neighbour.name} from its own file name"
        if self._acts_on_its_name(binary):
            return "it may act on its own file name"
        if not (binary.is_program or binary.is_module) and (name := self._interposed(member)):
            return f"it takes the place of {name}, as a library to preload does"
        return None

    def _data_found_by(self, program: Elf) -> str | None:
        """Where an installer makes symbolic links, a moved program is alone in its folder."""
        if not own_path.is_known(program) or formats.holds_llvm(program):
            return None
        binaries = {binary.path for binary in self._binaries.values()}
        data = [file for file in self._files if file not in binaries]
        names = {file.name for file in data if file.parent != self._tree.dist_info}
        return min(spelling.path_steps(program) & names, default=None)

    def _acts_on_its_name(self, binary: Elf) -> bool:
        """LLVM's tools know their path too, but go by ``argv[0]``, which a launcher hands on."""
        if not own_path.is_known(binary) or formats.holds_llvm(binary):
            return False
        has_several_names = any(
            other.path.parent == binary.path.parent
            and filecmp.cmp(other.path, binary.path, shallow=False)
            for other in self._binaries.values()
            if other is not binary
        )
        if binary.is_program:
            return has_several_names
        # A library's other names only add a version, and it has to work under each.
        return not has_several_names and binary.path.name in mentions.library_names(binary)

    def _interposed(self, member: str) -> str | None:
        """Behind a preloaded stand-in, the library would come after the C library."""
        binary = self._binaries[member]
        names = binary.definitions
        of_glibc = filter(policy.all_for(binary.arch)[-1].glibc_has, names)
        if name := min((name for name in of_glibc if not name.startswith("_")), default=None):
            return name
        if _OPERATOR_NEW in names and _OF_THE_CXX_RUNTIME not in names:
            return "operator new"
        if member in self._linked:
            return None
        # A wrapper asks dlsym for the next definition of a function that it has itself.
        if binary.imports & {"dlsym", "dlvsym"} and "dlopen" not in binary.imports:
            strings = spelling.data_of(binary).split(b"\0")
            wrapped = names.keys() & {text.decode(errors="replace") for text in strings}
            return min(wrapped, default=None)
        return None

    def _of_other_binaries(self, library: Elf) -> str | None:
        """A binary that names a library may copy it, unless all that it can do is ``dlopen``."""
        if library.is_program:
            return None
        for member, binary in self._binaries.items():
            if binary is library or (binary.soname and binary.soname == library.soname):
                continue
            name = library.path.name
            is_made = not mentions.is_llvms(name) and mentions.put_together(name, [binary])
            if not (is_made or name in mentions.library_names(binary)):
                continue
            handles_files = any(map(_HANDLES_FILES.search, binary.imports))
            preloads = binary.is_program and spelling.stores(binary, b"LD_PRELOAD")
            if handles_files or preloads or "dlopen" not in binary.imports:
                return f"{member} names it, and may copy, read or preload it"
        return None

    def _has_listed_checksum(self, binary: Elf) -> bool:
        """Say whether the wheel holds the digest that its code would compare the file's with."""
        listed: set[bytes] = set()
        for file in self._files:
            if file.name != "RECORD" and file.stat().st_size < _LARGEST_LIST_OF_CHECKSUMS:
                listed.update(_HEXADECIMAL.findall(file.read_bytes()))
        for kind in {_DIGESTS[len(text)] for text in listed if len(text) in _DIGESTS}:
            with binary.path.open("rb") as stream:
                if hashlib.file_digest(stream, kind).hexdigest().encode() in listed:
                    return True
        return False

    @functools.cached_property
    def _python_uses(self) -> list[python_paths.Use]:
        modules = {
            self._installed(file): file.read_bytes()
            for file in self._files
            if file.suffix == ".py" or b"python" in _interpreter(file)
        }
        paths = [self._installed(binary.path) for binary in self._binaries.values()]
        return sorted(python_paths.uses(modules, paths), key=lambda use: (use.module, use.verb))

    def _installed(self, file: Path) -> str:
        return self._tree.install_path(file).removeprefix(f"{SITE}/")

    @functools.cached_property
    def _shell_scripts(self) -> dict[str, bytes]:
        return {
            self._tree.member(file): file.read_bytes()
            for file in self._files
            if file.suffix == ".sh" or _interpreter(file).endswith(b"sh")
        }


def _copies_or_preloads(script: bytes, file_name: str) -> bool:
    """Say whether such a line of a shell script has a file, or a variable that was set to it."""
    name = rb"/%b(?![\w.])" % re.escape(file_name.encode())
    variables = re.findall(rb"(\w+)=.*%b" % name, script)
    file = re.compile(b"|".join([name, *(rb"\$\{?%b\b" % variable for variable in variables)]))
    lines = script.replace(b"\\\n", b" ").splitlines()
    return any(_SHELL_USE.search(line) and file.search(line) for line in lines)


def _interpreter(file: Path) -> bytes:
    """Return a script's ``#!`` line, if it has no suffix to tell its language."""
    if file.suffix:
        return b""
    with file.open("rb") as stream:
        line = stream.readline(256)
    return line.strip() if line.startswith(b"#!") else b""
