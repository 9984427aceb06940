"""Reads the trie in which dyld looks up a file's exports. A strip leaves it whole."""

from collections.abc import Iterator

_LONGEST_NUMBER = 10
LONGEST_NAME = 2**16


def number_at(data: bytes | bytearray, start: int) -> tuple[int, int]:
    """Return the ULEB128 number at an offset, and the offset after it."""
    value = 0
    for place in range(_LONGEST_NUMBER):
        byte = data[start + place]
        value |= (byte & 0x7F) << 7 * place
        if not byte & 0x80:
            return value, start + place + 1
    raise ValueError("a number has no end")


def entries(trie: bytes) -> Iterator[tuple[bytes, int]]:
    """Yield each exported name, and the offset of what the trie says about it.

    A node has the size of its own entry, that entry, and its edges. An edge is more letters of
    the name and the offset of the next node. With ``_add`` and ``_all``:

        offset   bytes, in hex               meaning
        0        00 01 "_a" 06               no entry; one edge
        6        00 02 "dd" 10 "ll" 14       no entry; two edges
        16       02 00 40 00                 ``_add``: no flags, the address 0x40; no edge
        20       02 04 50 00                 ``_all``: weak, the address 0x50; no edge

    That gives ``(b"_add", 17)`` and ``(b"_all", 21)``.
    """
    pending = [(b"", 0)] if trie else []
    seen = set()
    while pending:
        name, node = pending.pop()
        if node in seen or len(name) > LONGEST_NAME:
            raise ValueError("the exports are no tree")
        seen.add(node)
        size, entry = number_at(trie, node)
        if size:
            yield name, entry
        edge = entry + size + 1
        for _ in range(trie[edge - 1]):
            end = trie.index(b"\0", edge)
            letters = trie[edge:end]
            child, edge = number_at(trie, end + 1)
            pending.append((name + letters, child))
