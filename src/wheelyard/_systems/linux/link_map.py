"""Reads from lld's map how many bytes each of LLVM's components has in a linked file.

Each input section has one row, which ends in ``FILE:(SECTION)``:

       VMA       LMA   Size Align Out  In
    1a2b00    1a2b00     40    16      lib/libLLVMCore.a(Type.cpp.o):(.text)     LLVMCore: 64
    1a2b40    1a2b40     10    16      libLLVMMCJIT-0.o:(.text)                  LLVMMCJIT: 16
    1a2b50    1a2b50     20    16      mine.o:(.text)                            no component

The second row is a constructor that a relink took out of its archive.
"""

import collections
import re
from pathlib import Path

# The columns have fixed widths.
_SIZE = slice(34, 42)
_INPUT = slice(49, None)
_NOT_IN_THE_WHEEL = (b".debug", b".bss")
_COMPONENT = re.compile(rb"lib(\w+)(\.a\([^/]*|-\d+\.o)$")


def component_sizes(link_map: Path) -> dict[str, int]:
    """Return each component's bytes, the largest first."""
    by_file: collections.Counter[bytes] = collections.Counter()
    with link_map.open("rb") as lines:
        for line in lines:
            file, is_input, section = line[_INPUT].partition(b":(")
            if is_input and not section.startswith(_NOT_IN_THE_WHEEL):
                by_file[file] += int(line[_SIZE], 16)
    totals: collections.Counter[str] = collections.Counter()
    for file, size in by_file.items():
        if named := _COMPONENT.search(file):
            totals[named[1].decode()] += size
    return dict(totals.most_common())
