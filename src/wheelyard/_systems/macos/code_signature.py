"""Checks the page hashes in a Mach-O file's signature, as the kernel does. Not who signed it."""

import hashlib
import mmap
import struct

_EMBEDDED_SIGNATURE = 0xFADE0CC0
_HEADER = struct.Struct(">I4xI")  # The magic number, and how many blobs follow.
_INDEX_ROW = struct.Struct(">II")  # A blob's slot and offset.
_MOST_BLOBS = 64
_DIRECTORY_SLOTS = (0, *range(0x1000, 0x1005))  # The main code directory, and its alternates.
_DIRECTORY = struct.Struct(">16xI8xIIBBxB")
_ALGORITHMS = {1: "sha1", 2: "sha256", 3: "sha256", 4: "sha384"}
_SHORTEST_HASH = 20
_SMALLEST_PAGE = 512


def matches(data: mmap.mmap, code: int, signature: int) -> bool:
    """Say whether the signature at one offset has the hashes of the slice at the other."""
    magic, count = _HEADER.unpack_from(data, signature)
    if magic != _EMBEDDED_SIGNATURE or count > _MOST_BLOBS:
        return False
    directories = []
    for number in range(count):
        row = signature + _HEADER.size + number * _INDEX_ROW.size
        slot, offset = _INDEX_ROW.unpack_from(data, row)
        if slot in _DIRECTORY_SLOTS:
            directories.append(signature + offset)
    return bool(directories) and all(_pages_match(data, code, start) for start in directories)


def _pages_match(data: mmap.mmap, code: int, directory: int) -> bool:
    hashes, count, code_size, hash_size, kind, page_bits = _DIRECTORY.unpack_from(data, directory)
    # With no page size, all of the code is one page.
    page_size = 1 << page_bits if page_bits else max(code_size, 1)
    if kind not in _ALGORITHMS or hash_size < _SHORTEST_HASH or page_size < _SMALLEST_PAGE:
        return False
    pages = range(0, code_size, page_size)
    if len(pages) != count:
        return False
    for number, start in enumerate(pages):
        page = data[code + start : code + min(start + page_size, code_size)]
        recorded = directory + hashes + number * hash_size
        digest = hashlib.new(_ALGORITHMS[kind], page).digest()
        if digest[:hash_size] != data[recorded : recorded + hash_size]:
            return False
    return True
