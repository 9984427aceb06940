"""A Visual Studio for Wine, from real parts where they can be had.

Real: clang-cl and lld-link, which are inside zig.exe, and Microsoft's runtime DLLs.
Stand-ins: vswhere, vcvarsall, Wine's C headers, and the static runtime in tests/data/wine.
There are no C++ headers, and `cl` is clang-cl under that name.
"""

import json
import shutil
from pathlib import Path

import pefile

from support.project import run
from support.wine import SOURCES, dos
from wheelyard._systems import platforms
from wheelyard._toolchain import pip_envs
from wheelyard._toolchain.env_specs import Package

_ZIG = Package(
    "ziglang==0.16.0", "089a16a4eb5a2f45151993342f8fabad24ff1a0723dc146642895c29208a3939"
)
_HEADERS = Path("/usr/include/wine/wine")  # From Debian's libwine-dev.
_RUNTIME = ("ucrtbase", "vcruntime140", "vcruntime140_1", "msvcp140")
_SYSTEM = (
    *("kernel32", "user32", "gdi32", "shell32", "ole32", "oleaut32", "comdlg32", "advapi32"),
    *("psapi", "ws2_32", "ntdll"),
)
_COMPONENTS = {"x64": "VC.Tools.x86.x64", "arm64": "VC.Tools.ARM64"}
# rc and mt do not run here, so the linker is to make no manifest.
_VCVARS = r"""@if not "%1" == "{arch}" exit /b 1
@set VCToolsVersion={toolset}
@set WindowsSDKVersion=10.0.26100.0
@set VCToolsInstallDir={tools}
@set VCToolsRedistDir={sdk}\redist
@set INCLUDE={include}
@set LIB={sdk}\lib
@set PATH={programs};%PATH%
@set LDFLAGS=/MANIFEST:NO
@set PYTHONPATH={shims}
"""


class VisualStudios:
    """What the installations of a Wine share: the compiler, the headers and the libraries."""

    def __init__(self, wine, context, needs):
        self._wine = wine
        self._needs = needs
        self._sdk = wine.drive / "Program Files (x86)/Windows Kits/10"
        self._installer = wine.drive / "Program Files (x86)/Microsoft Visual Studio/Installer"
        self._instances = []
        platform = platforms.named("windows-x86_64")
        pip_envs.install(context, [_ZIG], platform, self._sdk, fix="")
        self._write_libraries(self._sdk / "lib")
        redist = self._sdk / "redist/x64/Microsoft.VC143.CRT"
        redist.mkdir(parents=True)
        for name in _RUNTIME[1:]:
            shutil.copy(wine.prefix / f"{name}.dll", redist)
        listed = dos(self._installer / "instances.json")
        wine.script(self._installer / "vswhere.exe", SOURCES / "vswhere.py", listed)

    def install(self, year, version, toolset, *, arch="x64", clang=True):
        """Add an installation, such as 2022, which is version 17.14 with the toolset 14.44."""
        folder = self._wine.drive / f"Program Files/Microsoft Visual Studio/{year}/{arch} Tools"
        tools = folder / "VC/Tools/MSVC" / toolset
        programs = tools / f"bin/Host{arch}/{arch}"
        zig = dos(self._sdk / "ziglang/zig.exe")
        major, minor, _ = toolset.split(".")
        as_msvc = f"-fms-compatibility-version={int(major) + 5}.{minor}"  # 14.44 has cl 19.44.
        commands = [["clang", "--driver-mode=cl", as_msvc], ["lld-link"], ["lld-link", "/lib"]]
        names = {programs: ["cl", "link", "lib"]}
        if clang:
            names[folder / f"VC/Tools/Llvm/{arch}/bin"] = ["clang-cl", "lld-link", "llvm-lib"]
        for place, three in names.items():
            for name, command in zip(three, commands, strict=True):
                self._wine.launcher(place / f"{name}.exe", zig, *command)

        headers = [_HEADERS / "msvcrt", _HEADERS / "windows", self._sdk / "ziglang/lib/include"]
        paths = {"tools": tools, "sdk": self._sdk, "programs": programs, "shims": self._wine.shims}
        text = _VCVARS.format(
            arch=arch,
            toolset=toolset,
            include=";".join(map(dos, headers)),
            **{name: dos(path) for name, path in paths.items()},
        )
        (folder / "VC/Auxiliary/Build").mkdir(parents=True)
        (folder / "VC/Auxiliary/Build/vcvarsall.bat").write_text(text, newline="\r\n")
        component = f"Microsoft.VisualStudio.Component.{_COMPONENTS[arch]}"
        instance = {"installationPath": dos(folder), "installationVersion": version}
        self._instances.append({**instance, "components": [component]})
        (self._installer / "instances.json").write_text(json.dumps(self._instances))

    def _write_libraries(self, folder):
        folder.mkdir()
        system = self._wine.drive / "windows/system32"
        dlls = [self._wine.prefix / f"{name}.dll" for name in _RUNTIME]
        dlls += [system / "winspool.drv", *(system / f"{name}.dll" for name in _SYSTEM)]
        for dll in dlls:
            self._write_import_library(dll, folder)
        (folder / "msvcp140.lib").rename(folder / "msvcprt.lib")

        options = ("--driver-mode=cl", "/c", "/O2", "/GS-", "/GR-", "/Zl", "/std:c++17", "--")
        sources = (SOURCES / "runtime.cpp", SOURCES / "program.cpp")
        run(self._needs("clang"), *options, *sources, cwd=folder)
        run(self._needs("llvm-lib-14"), "/out:msvcrt.lib", "runtime.obj", "program.obj", cwd=folder)
        shutil.copy(folder / "msvcrt.lib", folder / "msvcrtd.lib")  # For CMake's probes.
        for name in ("oldnames", "delayimp", "uuid"):  # What these would hold is in runtime.cpp.
            (folder / f"{name}.lib").write_text("!<arch>\n")

    def _write_import_library(self, dll, folder):
        with pefile.PE(dll, fast_load=True) as image:
            image.parse_data_directories([pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_EXPORT"]])
            names = [
                item.name.decode() for item in image.DIRECTORY_ENTRY_EXPORT.symbols if item.name
            ]
        if dll.stem == "ntdll":  # It has a small C library of its own, which must not be taken.
            names = [name for name in names if name[0].isupper()]
        listed = folder / f"{dll.stem}.def"
        listed.write_text("\n".join([f"LIBRARY {dll.name}", "EXPORTS", *map(json.dumps, names)]))
        library = listed.with_suffix(".lib")
        run(self._needs("llvm-dlltool-14"), "-m", "i386:x86-64", "-d", listed, "-l", library)
