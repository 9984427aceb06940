"""A Windows Python under Wine, with wheelyard installed."""

import contextlib
import os
import shutil
import subprocess

import uv

from support import wine_relays
from support.foreign import Windows
from support.project import DATA, run
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.locked import LockedEnv

SOURCES = DATA / "wine"
# Rust's standard library needs this DLL, which Windows 10 has and Wine 8 lacks.
_RANDOM = """
#include <windows.h>
BOOLEAN WINAPI SystemFunction036(void *, ULONG);
BOOL WINAPI ProcessPrng(BYTE *data, SIZE_T size) { return SystemFunction036(data, size); }
"""
# From 3.12 on, Python calls functions that Wine 8 lacks: CopyFile2 here, and others in _wmi.
_SITE_CUSTOMIZE = "import _winapi; vars(_winapi).pop('CopyFile2', None)"
_OVERRIDES = r"HKCU\Software\Wine\DllOverrides"


def dos(path):
    return f"Z:{path}".replace("/", "\\")


class Wine:
    def __init__(self, context, folder, wheel, needs):
        # Debian's Wine has no preloader. At a random address, a process's heap is now and then in
        # the way of a page that Windows has at a fixed one, and that process fails to start.
        self._wine = [needs("setarch"), "--addr-no-randomize", needs("wine")]
        self._server = needs("wineserver")
        self._servers = contextlib.ExitStack()
        self.prefix = LockedEnv(context, EnvSpec("python", "3.11", "win-64")).prefix
        self.drive = folder / "wine/drive_c"
        self.cache = folder / "the cache"
        self.shims = folder / "shims"  # For the PYTHONPATH of a later Python.
        self.shims.mkdir()
        (self.shims / "sitecustomize.py").write_text(_SITE_CUSTOMIZE)
        site = folder / "site"
        target = ["--python-version", "3.11", "--python-platform", "windows", "--target", site]
        run(uv.find_uv_bin(), "pip", "install", *target, wheel)
        self.env = {
            "WINEPREFIX": str(folder / "wine"),
            "WINEDEBUG": "-all",
            # With the mount manager, which each stat() would ask, that call is six times slower.
            "WINEDLLOVERRIDES": "mscoree,mshtml,mountmgr.sys=",
            "WINEPATH": ";".join(map(dos, [self.prefix / "Library/bin", self.drive / "Git/cmd"])),
            "PYTHONPATH": dos(site),
            "WHEELYARD_CACHE": dos(self.cache),
            "CONDA_CHANNEL_ALIAS": self._servers.enter_context(wine_relays.conda_mirror()),
        }
        # Wine's services inherit the output of whatever starts them, and keep it open.
        (folder / "wine").mkdir()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        for command in ([self._server, "-p3600"], [*self._wine, "winecfg", "-v", "win10"]):
            subprocess.run(command, env=os.environ | self.env, check=True, timeout=600, **quiet)
        system = Windows(folder / "wine/drive_c/windows/system32", needs)
        if not (system.folder / "bcryptprimitives.dll").exists():
            system.library("bcryptprimitives.dll", _RANDOM, "-ladvapi32")
        self.run("reg", "add", _OVERRIDES, "/v", "_wmi.pyd", "/d", "", "/f")
        system.program("launcher.exe", (SOURCES / "launcher.c").read_text())
        relay = self._servers.enter_context(wine_relays.git())
        self.script(self.drive / "Git/cmd/git.exe", SOURCES / "git.py", *relay)

    def launcher(self, program, *command):
        """Write a program that runs a command, with its own arguments added."""
        program.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(self.drive / "windows/system32/launcher.exe", program)
        line = subprocess.list2cmdline(command)
        program.with_name(f"{program.name}.txt").write_text(line, "utf-16-le")

    def script(self, program, script, *arguments):
        """Write a program that runs a Python script."""
        self.launcher(program, dos(self.prefix / "python.exe"), "-I", "-S", dos(script), *arguments)

    def run(self, *command, status=0, env=None, cwd=None):
        done = subprocess.run(
            [*self._wine, *map(str, command)],
            env=os.environ | self.env | (env or {}),
            cwd=cwd,
            input=b"",
            capture_output=True,
            timeout=1800,
        )
        output = (done.stdout + done.stderr).decode(errors="replace")
        assert done.returncode == status, output
        return output

    def python(self, *arguments, **options):
        return self.run(self.prefix / "python.exe", *arguments, **options)

    def wheelyard(self, project, *arguments, **options):
        return self.python("-m", "wheelyard", *arguments, cwd=project.root, **options)

    def stop(self):
        self._servers.close()
        subprocess.run([self._server, "--kill"], env=os.environ | self.env)
