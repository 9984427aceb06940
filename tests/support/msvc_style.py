"""Tiny PE files in MSVC's style, for any architecture, from clang and lld-link. No C runtime."""

import struct

from support.project import run

_TRIPLES = {"x64": "x86_64", "arm64": "aarch64", "x86": "i686"}
# MSVC's delayimp.lib does the same: it calls LoadLibrary with the bare name.
DELAY_HELPER = """
__declspec(dllimport) void *LoadLibraryA(char *), *GetProcAddress(void *, char *);
extern char __ImageBase[];
void *__delayLoadHelper2(unsigned *entry, void **slot) {
    long long *names = (long long *)(__ImageBase + entry[4]);
    char *name = __ImageBase + names[slot - (void **)(__ImageBase + entry[3])] + 2;
    return *slot = GetProcAddress(LoadLibraryA(__ImageBase + entry[1]), name);
}
"""


def load_config(*, load_flags=0, is_hybrid=False):
    """Return the source of a 64-bit file's load configuration."""
    fields = f"[0] = 208, [39] = {load_flags}, [100] = {int(is_hybrid)}"
    return f"_Alignas(8) const unsigned short _load_config_used[104] = {{{fields}}};"


class Linker:
    """Each DLL leaves its import library, `STEM.lib`, in the folder. `API` exports a function."""

    def __init__(self, folder, needs, arch="x64"):
        self.folder = folder
        self._clang, self._link = needs("clang"), needs("lld-link")
        self._target = f"--target={_TRIPLES[arch]}-pc-windows-msvc"
        folder.mkdir(parents=True, exist_ok=True)

    def __call__(self, name, source, *flags):
        (self.folder / "unit.c").write_text(source.replace("API", "__declspec(dllexport)"))
        run(self._clang, self._target, "-c", "unit.c", "-o", "unit.obj", cwd=self.folder)
        is_program = name.endswith(".exe")
        kind = ("/entry:main", "/subsystem:console") if is_program else ("/dll", "/noentry")
        outputs = (f"/out:{name}", f"/implib:{name.partition('.')[0]}.lib")
        run(self._link, *kind, "/nodefaultlib", "unit.obj", *flags, *outputs, cwd=self.folder)
        return (self.folder / name).read_bytes()

    def kernel32(self):
        """Return the name of an import library for the few functions that the tests call."""
        functions = ("LoadLibraryA", "GetProcAddress", "GetModuleFileNameW", "GetModuleHandleA")
        self("kernel32.dll", "".join(f"API void {name}(void) {{}}" for name in functions))
        (self.folder / "kernel32.dll").unlink()
        return "kernel32.lib"


def _optional_header(data):
    return struct.unpack_from("<I", data, 60)[0] + 24


def linked_by(dll, major, minor):
    """Give a file the version of another linker."""
    data = bytearray(dll)
    struct.pack_into("BB", data, _optional_header(data) + 2, major, minor)
    return bytes(data)


def signed(dll):
    """Give a 64-bit file a table of certificates. Nothing in the tests verifies its contents."""
    data = bytearray(dll + bytes(-len(dll) % 8))
    table = struct.pack("<IHH", 24, 0x200, 2) + b"a real signature"
    struct.pack_into("<II", data, _optional_header(data) + 144, len(data), len(table))
    return bytes(data + table)
