"""Checks the page hashes in a Mach-O file's signature, as the kernel does. Not who signed it."""

import hashlib
import mmap
import struct
from collections.abc import Iterator

_EMBEDDED_SIGNATURE = 0xFADE0CC0
_HEADER = struct.Struct(">I4xI")  # The magic number, and how many blobs follow.
_INDEX_ROW = struct.Struct(">II")  # A blob's slot and offset.
_MOST_BLOBS = 64
_DIRECTORY_SLOTS = (0, *range(0x1000, 0x1005))  # The main code directory, and its alternates.
_ENTITLEMENTS_SLOTS = (5, 7)
_CERTIFICATES_SLOT = 0x10000
_BLOB = struct.Struct(">4xI")  # Its size.
_DIRECTORY = struct.Struct(">16xI8xIIBBxB")
_ALGORITHMS = {1: "sha1", 2: "sha256", 3: "sha256", 4: "sha384"}
_SHORTEST_HASH = 20
_SMALLEST_PAGE = 512


def matches(data: mmap.mmap, code: int, signature: int) -> bool:
    """Say whether the signature at one offset has the hashes of the slice at the other."""
    directories = [start for slot, start in _blobs(data, signature) if slot in _DIRECTORY_SLOTS]
    return bool(directories) and all(_pages_match(data, code, start) for start in directories)


def has_signer(data: mmap.mmap, signature: int) -> bool:
    """Say whether a signature has certificates. An ad hoc one has at most an empty blob."""
    blobs = (start for slot, start in _blobs(data, signature) if slot == _CERTIFICATES_SLOT)
    return any(_BLOB.unpack_from(data, start)[0] > _BLOB.size for start in blobs)


def has_entitlements(data: mmap.mmap, signature: int) -> bool:
    return any(slot in _ENTITLEMENTS_SLOTS for slot, _ in _blobs(data, signature))


def _blobs(data: mmap.mmap, signature: int) -> Iterator[tuple[int, int]]:
    """Yield the slot and the offset of each part of a signature."""
    magic, count = _HEADER.unpack_from(data, signature)
    if magic != _EMBEDDED_SIGNATURE or count > _MOST_BLOBS:
        return
    for number in range(count):
        row = signature + _HEADER.size + number * _INDEX_ROW.size
        slot, offset = _INDEX_ROW.unpack_from(data, row)
        yield slot, signature + offset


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
