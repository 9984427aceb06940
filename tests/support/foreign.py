"""Real Mach-O files from clang and lld, and real PE files from mingw-w64."""

import struct

from support.project import run

# What a linker needs to know of the system's library, since there is no SDK here.
_SYSTEM = """--- !tapi-tbd
tbd-version: 4
targets: [ x86_64-macos, arm64-macos ]
install-name: /usr/lib/libSystem.B.dylib
exports:
  - targets: [ x86_64-macos, arm64-macos ]
    symbols: [ dyld_stub_binder ]
...
"""
_PADDING = "-headerpad_max_install_names"


class Mac:
    def __init__(self, folder, needs):
        self.folder = folder
        self._clang = needs("clang")
        needs("lld")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "libSystem.tbd").write_text(_SYSTEM)

    def program(self, name, source, *flags, arch="arm64", minimum="11.0", padding=_PADDING):
        (self.folder / "unit.c").write_text(source)
        target = ("-target", f"{arch}-apple-macos{minimum}", "-fuse-ld=lld", "-mlinker-version=700")
        link = ("-nostdlib", "-L.", "-lSystem", f"-Wl,{padding}")
        run(self._clang, *target, *link, "unit.c", *flags, "-o", name, cwd=self.folder)
        return (self.folder / name).read_bytes()

    def library(self, name, source, *flags, install_name=None, **options):
        own = f"-Wl,-install_name,{install_name or f'@rpath/{name}'}"
        return self.program(name, source, "-dynamiclib", own, *flags, **options)


class Windows:
    def __init__(self, folder, needs):
        self.folder = folder
        self._gcc = needs("x86_64-w64-mingw32-gcc")
        folder.mkdir(parents=True, exist_ok=True)

    def program(self, name, source, *flags):
        (self.folder / "unit.c").write_text(source)
        run(self._gcc, "unit.c", "-s", *flags, "-o", name, cwd=self.folder)
        return (self.folder / name).read_bytes()

    def library(self, name, source, *flags):
        return self.program(name, source, "-shared", *flags)


ENTITLEMENTS, CERTIFICATES = 5, 0x10000  # Slots of a Mach-O signature.


def with_slot(binary, slot):
    """List one more part in lld's signature. The file keeps its size, and so its hashes hold."""
    data = bytearray(binary)
    start = data.rindex(struct.pack(">I", 0xFADE0CC0))
    (directory,) = struct.unpack_from(">I", data, start + 16)
    # Both rows point at the code directory. The second ends on its magic number, which goes unread.
    struct.pack_into(">5I", data, start + 8, 2, 0, directory, slot, directory)
    return bytes(data)
