"""Takes local symbols and the debug map out of a slice, as ``strip -x`` does, into a dSYM.

A linker ends a file with three tables, and then the signature: the symbols, the indirect symbols
(an index for each stub and pointer), and the symbols' names. Stripping writes these three anew.
Nothing else moves, and a file with another layout stays whole.

               symbols                                            indirect symbols
    before     0 local a, 1 local b, 2 export f, 3 import puts    3, 1
    after      0 local b, 1 export f, 2 import puts               2, 0

``b`` stays, since an indirect symbol names it.
"""

import struct
from collections.abc import Sequence

from wheelyard._systems.macos import constants as mh
from wheelyard._systems.macos.edit.image import Image

_SYMTAB = struct.Struct("<4I")  # The symbols' offset and number, then the names' offset and size.
_GROUPS = struct.Struct("<6I")  # The first index and the number of locals, exports and imports.
_INDIRECT = struct.Struct("<II")  # The offset and number of the indirect symbols.
_INDIRECT_OFFSET = 56
# The lengths of the tables that old linkers wrote, which have indexes of symbols too.
_OLD_TABLES = struct.Struct("<36xI4xI4xI12xI")
_NO_SYMBOL = 0xC0000000  # The flags of an indirect symbol that is no index.
_OTHER_TABLES = (
    *(mh.LC_FUNCTION_STARTS, mh.LC_DATA_IN_CODE, mh.LC_SEGMENT_SPLIT_INFO),
    *(mh.LC_DYLIB_CODE_SIGN_DRS, mh.LC_DYLD_EXPORTS_TRIE, mh.LC_DYLD_CHAINED_FIXUPS),
)
_STRIP_MARKER = b"radr://5614542"  # The one local symbol that Apple's strip leaves.
_IN_DSYM = (mh.LC_UUID, mh.LC_BUILD_VERSION, mh.LC_VERSION_MIN_MACOSX, mh.LC_SYMTAB)
_PAGE = 4096


class Stripper:
    """Strips one image. Its contents stop at ``end``, where the signature starts."""

    def __init__(self, image: Image, end: int) -> None:
        self._image = image
        self._end = end
        self._symtab = image.only(mh.LC_SYMTAB)
        self._dysymtab = image.only(mh.LC_DYSYMTAB)
        table, self._count, names, names_size = _SYMTAB.unpack_from(self._symtab, 8)
        indirect, indirect_count = _INDIRECT.unpack_from(self._dysymtab, _INDIRECT_OFFSET)
        self._groups = _GROUPS.unpack_from(self._dysymtab, 8)
        self._table = slice(table, table + self._count * mh.SYMBOL.size)
        self._names = slice(names, names + names_size)
        self._indirect = struct.unpack_from(f"<{indirect_count}I", image.data, indirect)
        spans = (self._table, self._names, slice(indirect, indirect + 4 * indirect_count))
        self._spans = sorted((span.start, span.stop) for span in spans if span.stop > span.start)
        _, locals_, *_ = self._groups
        self._kept_locals = sorted({index for index in self._indirect if index < locals_})

    def can_strip(self) -> bool:
        """Say whether there are symbols to take, in the layout that today's linkers write."""
        first_local, locals_, first_export, *_ = self._groups
        if first_local or first_export != locals_ or any(_OLD_TABLES.unpack_from(self._dysymtab)):
            return False
        spare = locals_ - len(self._kept_locals)
        if not spare or (spare == 1 and self._name(self._symbol(0)[0]) == _STRIP_MARKER):
            return False
        return self._has_only_the_tables_at_its_end()

    def strip(self) -> None:
        _, locals_, _, exports, _, imports = self._groups
        kept = [*self._kept_locals, *range(locals_, self._count)]
        table, names = self._tables_of(kept)
        places = {old: new for new, old in enumerate(kept)}
        indirect = [index if index & _NO_SYMBOL else places[index] for index in self._indirect]

        image, start = self._image, self._spans[0][0]
        del image.data[start:]
        table_offset = image.append(table, 8)
        indirect_offset = image.append(struct.pack(f"<{len(indirect)}I", *indirect), 4)
        names_offset = image.append(names, 8)
        image.end_at(len(image.data))
        locals_ = len(self._kept_locals)
        _SYMTAB.pack_into(self._symtab, 8, table_offset, len(kept), names_offset, len(names))
        groups = (0, locals_, locals_, exports, locals_ + exports, imports)
        _GROUPS.pack_into(self._dysymtab, 8, *groups)
        span = (indirect_offset if indirect else 0, len(indirect))
        _INDIRECT.pack_into(self._dysymtab, _INDIRECT_OFFSET, *span)
        for command in image.of_kind(*_OTHER_TABLES):  # An empty one must not lie past the end.
            (offset,) = struct.unpack_from("<I", command, 8)
            struct.pack_into("<I", command, 8, min(offset, start))

    def symbols_file(self) -> bytearray:
        """Return a dSYM's file: the same UUID, addresses and symbols, and no code."""
        image = self._image
        commands = [bytearray(command) for command in image.of_kind(*_IN_DSYM)]
        commands += map(_without_contents, image.of_kind(mh.LC_SEGMENT_64))
        header = image.data[:12] + struct.pack("<I16x", mh.MH_DSYM)
        result = Image(header + bytes(sum(map(len, commands))), commands)
        table = result.append(image.data[self._table], _PAGE)
        names = result.append(image.data[self._names], 8)
        size = len(result.data) - names
        _SYMTAB.pack_into(result.only(mh.LC_SYMTAB), 8, table, self._count, names, size)
        struct.pack_into("<Q", result.segment(b"__LINKEDIT"), 40, table)  # Its offset.
        result.end_at(len(result.data))
        result.write_commands()
        return result.data

    def _has_only_the_tables_at_its_end(self) -> bool:
        data = self._image.data
        starts = [start for start, _ in self._spans[1:]]
        for (_, stop), following in zip(self._spans, [*starts, self._end], strict=True):
            if stop > following or any(data[stop:following]):
                return False
        # PyInstaller hides its archive at the end of the names, where no symbol points.
        last = max(row[0] for row in struct.iter_unpack("<I12x", data[self._table]))
        return not any(data[self._names.start + last + len(self._name(last)) : self._names.stop])

    def _tables_of(self, indexes: Sequence[int]) -> tuple[bytearray, bytearray]:
        """Return a symbol table and a string table that have only these symbols."""
        table = bytearray()
        names = bytearray(b" \0")  # As linkers start it, since the offset 0 means no name.

        def add(old_offset: int) -> int:
            offset = len(names)
            names.extend(self._name(old_offset) + b"\0")
            return offset

        for index in indexes:
            name, kind, section, description, value = self._symbol(index)
            if kind & (mh.N_TYPE | mh.N_STAB) == mh.N_INDR:  # Its value is another symbol's name.
                value = add(value)
            table += mh.SYMBOL.pack(add(name), kind, section, description, value)
        return table, names + bytes(-len(names) % 8)

    def _symbol(self, index: int) -> tuple[int, ...]:
        return mh.SYMBOL.unpack_from(self._image.data, self._table.start + index * mh.SYMBOL.size)

    def _name(self, offset: int) -> bytearray:
        data, start = self._image.data, self._names.start + offset
        return data[start : data.index(0, start)]


def _without_contents(segment: bytearray) -> bytearray:
    result = bytearray(segment)
    result[40:56] = bytes(16)  # Its offset and its size in the file.
    for section in range(mh.SEGMENT.size, len(result), mh.SECTION.size):
        result[section + 48 : section + 52] = bytes(4)  # Its offset.
    return result
