"""Works out a slice's new load commands. They have to fit in front of its first section."""

import functools
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from wheelyard._systems.macos import constants as mh
from wheelyard._systems.macos.edit.ordinals import ANY_LIBRARY
from wheelyard._systems.macos.macho import Slice, kind_of, text_of

_TEXT_OFFSET = struct.Struct("<8xI")
_EMPTY_RPATH = struct.pack("<III", mh.LC_RPATH, 12, 12)
_EMPTY_SIGNATURE = struct.pack("<II8x", mh.LC_CODE_SIGNATURE, 16)


@dataclass(frozen=True)
class SliceEdit:
    """What one slice is to link, and to call itself.

    ``names`` maps a library's name to its new one, or to ``None`` if the link goes. Its symbols
    are then taken from whatever has them. Links that end up with one name become one link.
    """

    part: Slice
    names: Mapping[str, str | None]
    rpaths: Sequence[str]
    own_name: str

    @property
    def changes_links(self) -> bool:
        old = [library.name for library in self.part.libraries]
        new = [self._new_names[place] for place in self._staying]
        return (new, [*self.rpaths], self.own_name) != (old, self.part.rpaths, self.part.name)

    @property
    def is_signed(self) -> bool:
        """Whether the result is signed. arm64 code must be, and other code only if it was."""
        return self.part.arch == "arm64" or self.part.signature is not None

    @property
    def lacking(self) -> int:
        """How many more bytes the header would need."""
        return max(0, self._excess(self.commands))

    @functools.cached_property
    def ordinals(self) -> dict[int, int]:
        """Map each library's ordinal that changes to its new one.

        Say that a slice links libpython, liba, libb and libc. The first link goes, and libb gets
        liba's name. That gives ``{1: ANY_LIBRARY, 2: 1, 3: 1, 4: 2}``.
        """
        staying = [self._new_names[place] for place in self._staying]
        new = [staying.index(name) + 1 if name else ANY_LIBRARY for name in self._new_names]
        return {old: ordinal for old, ordinal in enumerate(new, start=1) if old != ordinal}

    @functools.cached_property
    def commands(self) -> list[bytes]:
        commands = self._with_rpaths(self._with_links())
        if self.is_signed and self.part.signature is None:
            commands.append(_EMPTY_SIGNATURE)
        if self._excess(commands) > 0:
            commands = [command for command in commands if not _is_dispensable(command)]
        return commands

    @functools.cached_property
    def _new_names(self) -> list[str | None]:
        return [self.names.get(library.name, library.name) for library in self.part.libraries]

    @functools.cached_property
    def _staying(self) -> list[int]:
        """The place of the first link with each name."""
        return [self._new_names.index(name) for name in dict.fromkeys(self._new_names) if name]

    def _with_links(self) -> list[bytes]:
        """Return the load commands with the new names, and without the links that go."""
        links = [command for command in self.part.commands if kind_of(command) in mh.LINKS_LIBRARY]
        places = iter(range(len(links)))
        commands = []
        for command in self.part.commands:
            if kind_of(command) == mh.LC_ID_DYLIB:
                commands.append(_with_text(command, self.own_name))
            elif kind_of(command) not in mh.LINKS_LIBRARY:
                commands.append(command)
            elif (place := next(places)) in self._staying:
                name = self._new_names[place]
                assert name is not None
                commands.append(_with_text(links[self._strongest(name)], name))
        return commands

    def _strongest(self, name: str) -> int:
        """Choose among links that become one. A re-export counts most, and a weak link least."""
        libraries = self.part.libraries
        places = [place for place, new in enumerate(self._new_names) if new == name]
        return min(places, key=lambda at: (not libraries[at].is_reexported, libraries[at].is_weak))

    def _with_rpaths(self, commands: list[bytes]) -> list[bytes]:
        if [*self.rpaths] == self.part.rpaths:
            return commands
        result = [command for command in commands if kind_of(command) != mh.LC_RPATH]
        result += [_with_text(_EMPTY_RPATH, entry) for entry in self.rpaths]
        # Linkers put the signature's command last, and some tools count on that.
        return sorted(result, key=lambda command: kind_of(command) == mh.LC_CODE_SIGNATURE)

    def _excess(self, commands: Sequence[bytes]) -> int:
        return mh.HEADER_SIZE + sum(map(len, commands)) - self.part.room


def _with_text(command: bytes, text: str) -> bytes:
    if text == text_of(command):
        return command
    (start,) = _TEXT_OFFSET.unpack_from(command)
    fields = command[mh.COMMAND.size : start] + text.encode(errors="surrogateescape")
    fields += bytes(8 - len(fields) % 8)  # That ends the text, and aligns the next command.
    return mh.COMMAND.pack(kind_of(command), mh.COMMAND.size + len(fields)) + fields


def _is_dispensable(command: bytes) -> bool:
    """Say whether a command tells dyld and debuggers nothing: a version of 0, or an empty table."""
    if kind_of(command) == mh.LC_SOURCE_VERSION:
        return not any(command[8:])
    return kind_of(command) == mh.LC_DATA_IN_CODE and not any(command[12:])
