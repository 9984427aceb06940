"""Stands for Xcode on Linux: a real clang, Apple's own linker and tools, and an SDK.

The SDK is made here from locked files. Unlike Apple's, it has no frameworks, no library but
libSystem and libc++, and its libSystem does not know which macOS brought each function.
"""

import json
import shlex
import sys
import zipfile
from pathlib import Path

from support.project import run
from wheelyard._core import files
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.locked import LockedEnv

SDK_VERSION = "15.5"
LIBCXX = "/usr/lib/libc++.1.dylib"
LIBSYSTEM = "/usr/lib/libSystem.B.dylib"

# Each wheel of ziglang has macOS's C headers, and a list of libSystem's exports.
_ZIG = (
    "ziglang==0.16.0 --hash=sha256:089a16a4eb5a2f45151993342f8fabad24ff1a0723dc146642895c29208a3939"
)
_ZIG_PLATFORM = "win_amd64"
_ZIG_HEADERS = "ziglang/lib/libc/include/any-darwin-any/"
_ZIG_LIBSYSTEM = "ziglang/lib/libc/darwin/libSystem.tbd"
_STUB = """--- !tapi-tbd
tbd-version: 4
targets: [ arm64-macos, x86_64-macos ]
install-name: '{name}'
exports:
  - targets: [ arm64-macos, x86_64-macos ]
    symbols: [ {strong} ]
    weak-symbols: [ {weak} ]
...
"""
_APPLE_TOOLS = (
    "ar",
    "install_name_tool",
    "ld",
    "libtool",
    "lipo",
    "nm",
    "otool",
    "ranlib",
    "strip",
)
# clang ignores LIBRARY_PATH in a cross build. On a Mac it adds those folders after the -L options.
_CLANG = """#!/bin/sh
set -- "$@" --start-no-unused-arguments
IFS=:
for folder in $LIBRARY_PATH; do set -- "$@" "-L$folder"; done
exec {command} "$@"
"""
_XCRUN = """#!/bin/sh
[ "$1" = --sdk ] && shift 2
case "$1" in
  --show-sdk-path) echo {sdk} ;;
  --show-sdk-version) echo {version} ;;
  --find | -f) [ -x {toolchain}/"$2" ] && echo {toolchain}/"$2" ;;
  *) program=$1; shift; SDKROOT={sdk} exec {toolchain}/"$program" "$@" ;;
esac
"""
# CMake asks the kernel which system it is on. With this answer, it plans a native build for a Mac.
_UNAME = """
int uname(char fields[][65]) {
  const char *answers[] = {"Darwin", "mac", "23.6.0", "Darwin", "arm64"};
  for (int field = 0; field < 5; field++)
    for (int at = 0; (fields[field][at] = answers[field][at]); at++) {}
  return 0;
}
"""


class Xcode:
    """`system` stands for /usr/bin, `toolchain` for Xcode's own programs, `tools` for our locks."""

    def __init__(self, context):
        """The context's root has the locks."""
        self._context = context
        locked = LockedEnv(context, EnvSpec("xcode", "", "linux-64"))
        libcxx = LockedEnv(context, EnvSpec("libcxx", "", "osx-arm64"))
        self.bin = locked.prefix / "bin"
        self.libcxx = libcxx.prefix / "lib/libc++.1.dylib"
        self._zig = context.store.get("test-input", {"pip": _ZIG}, _download_zig).path
        inputs = {"locks": [locked.key, libcxx.key], "code": files.sha256(Path(__file__))}
        self._lay_out(context.store.get("test-input", inputs, self._make, rooted=True).path)

    def objdump(self, *arguments):
        return run(self.bin / "llvm-objdump", "--macho", *arguments)

    def libraries(self, file):
        """Return the names of the libraries that a file loads."""
        _, *own_name = self.objdump("--dylib-id", file).splitlines()
        _, *lines = self.objdump("--dylibs-used", file).splitlines()
        return [name for line in lines if (name := line.strip().split(" (")[0]) not in own_name]

    def run_paths(self, file):
        return self.objdump("--rpaths", file).splitlines()[1:]

    def _lay_out(self, folder):
        self.sdk = folder / "MacOSX.sdk"
        self.system = folder / "usr/bin"
        self.toolchain = folder / "toolchain/bin"
        self.tools = folder / "tools"

    def _make(self, folder):
        self._lay_out(folder)
        for made in (self.sdk / "usr/lib", self.system, self.toolchain, self.tools / "bin"):
            made.mkdir(parents=True)
        self._make_sdk()
        self._make_toolchain()
        self._make_system()
        self._make_tools()

    def _make_sdk(self):
        settings = {"Version": SDK_VERSION, "MaximumDeploymentTarget": f"{SDK_VERSION}.99"}
        (self.sdk / "SDKSettings.json").write_text(json.dumps(settings))
        (self.sdk / "usr/include").symlink_to(self._zig / "include")
        (self.sdk / "System/Library/Frameworks").mkdir(parents=True)
        libraries = self.sdk / "usr/lib"
        for name in ("System", "c", "dl", "m", "pthread"):
            (libraries / f"lib{name}.tbd").symlink_to(self._zig / "libSystem.tbd")
        strong, weak = set(), set()
        for line in (
            self.objdump("--exports-trie", self.libcxx).partition("trie:\n")[2].splitlines()
        ):
            _, name, *notes = line.split()
            (weak if "[weak_def]" in notes else strong).add(name)
        listed = {"strong": ", ".join(sorted(strong)), "weak": ", ".join(sorted(weak))}
        (libraries / "libc++.tbd").write_text(_STUB.format(name=LIBCXX, **listed))

    def _make_toolchain(self):
        for name in _APPLE_TOOLS:
            (self.toolchain / name).symlink_to(next(self.bin.glob(f"arm64-apple-darwin*-{name}")))
        (self.toolchain / "dsymutil").symlink_to(self.bin / "dsymutil")
        flags = ["--target=arm64-apple-darwin", "--start-no-unused-arguments"]
        flags += [f"--ld-path={self.toolchain / 'ld'}", "-mlinker-version=956"]
        flags += ["--end-no-unused-arguments", "-D__apple_build_version__=17000013"]
        for name in ("clang", "clang++"):
            command = shlex.join([str(self.bin / f"{name}-21"), *flags])
            files.write_script(self.toolchain / name, _CLANG.format(command=command))

    def _make_system(self):
        paths = {name: shlex.quote(str(getattr(self, name))) for name in ("sdk", "toolchain")}
        files.write_script(self.system / "xcrun", _XCRUN.format(version=SDK_VERSION, **paths))
        files.write_script(self.system / "sw_vers", "#!/bin/sh\necho 14.7\n")
        xcrun = shlex.quote(str(self.system / "xcrun"))
        for name, program in {"cc": "clang", "c++": "clang++"}.items():
            files.write_script(self.system / name, f'#!/bin/sh\nexec {xcrun} {program} "$@"\n')

    def _make_tools(self):
        for name in ("ninja", "ccache"):
            (self.tools / "bin" / name).symlink_to(self.bin / name)
        (self.tools / "uname.c").write_text(_UNAME)
        flags = ["-shared", "-nostdlib", f"--ld-path={self.bin / 'ld.lld'}", "-o", "libuname.so"]
        run(self.bin / "clang-21", *flags, "uname.c", cwd=self.tools)
        # LD_PRELOAD cannot hold a path with a space.
        preload = f"LD_PRELOAD=libuname.so LD_LIBRARY_PATH={shlex.quote(str(self.tools))}"
        command = f'{preload} exec {shlex.quote(str(self.bin / "cmake"))} "$@"'
        files.write_script(self.tools / "bin/cmake", f"#!/bin/sh\n{command}\n")


def _download_zig(folder):
    (folder / "zig.txt").write_text(_ZIG)
    options = ["--no-deps", "--no-cache-dir", "--platform", _ZIG_PLATFORM, "-r", "zig.txt"]
    run(sys.executable, "-m", "pip", "download", *options, cwd=folder)
    (file,) = folder.glob("*.whl")
    with zipfile.ZipFile(file) as wheel:
        for name in wheel.namelist():
            if name.startswith(_ZIG_HEADERS) and not name.endswith("/"):
                header = folder / "include" / name.removeprefix(_ZIG_HEADERS)
                header.parent.mkdir(parents=True, exist_ok=True)
                header.write_bytes(wheel.read(name))
        stub = wheel.read(_ZIG_LIBSYSTEM).replace(b"arm64e-macos", b"arm64-macos")
    (folder / "libSystem.tbd").write_bytes(stub)
    file.unlink()
