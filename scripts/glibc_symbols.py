"""Prints the names that this machine's glibc defines, under the release that first had each.

Usage: python3 scripts/bootstrap.py scripts.glibc_symbols > src/wheelyard/_systems/linux/glibc.txt
"""

import collections
import platform
import textwrap

from wheelyard._systems.linux import loader
from wheelyard._systems.linux.binary import elf

LIBRARIES = ("libc.so.6", "libm.so.6", "libmvec.so.1", "libresolv.so.2", "ld-linux-x86-64.so.2")

first = {}
for library in LIBRARIES:
    path = next(f / library for f in loader.system_folders("x86_64") if (f / library).exists())
    for symbol in elf.require(path).symbols:
        if symbol.defined and symbol.version.startswith("GLIBC_2."):
            minor = int(symbol.version.split(".")[1])
            first[symbol.name] = min(minor, first.get(symbol.name, minor))
releases = collections.defaultdict(list)
for name, minor in sorted(first.items()):
    releases[max(minor, 5)].append(name)
print(f"# Made by scripts/glibc_symbols.py from glibc {platform.libc_ver()[1]} on x86_64.")
for minor, names in sorted(releases.items()):
    print(f"2.{minor}", *textwrap.wrap(" ".join(names), 400, break_long_words=False), sep="\n")
