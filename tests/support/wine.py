"""A Windows Python under Wine, with wheelyard installed."""

import os
import subprocess

import uv

from support.foreign import Windows
from support.project import run
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.locked import LockedEnv

# Rust's standard library needs this DLL, which Windows 10 has and Wine 8 lacks.
_RANDOM = """
#include <windows.h>
BOOLEAN WINAPI SystemFunction036(void *, ULONG);
BOOL WINAPI ProcessPrng(BYTE *data, SIZE_T size) { return SystemFunction036(data, size); }
"""


def dos(path):
    return f"Z:{path}".replace("/", "\\")


class Wine:
    def __init__(self, context, folder, wheel, needs):
        self._wine = needs("wine")
        self._server = needs("wineserver")
        self.prefix = LockedEnv(
            context, EnvSpec("python", "3.11", "win-64")
        ).prefix  # 3.12 crashes here.
        site = folder / "site"
        target = ["--python-version", "3.11", "--python-platform", "windows", "--target", site]
        run(uv.find_uv_bin(), "pip", "install", *target, wheel)
        self.env = {
            "WINEPREFIX": str(folder / "wine"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml=",
            "WINEPATH": dos(self.prefix / "Library/bin"),
            "PYTHONPATH": dos(site),
            "WHEELYARD_CACHE": dos(folder / "cache"),
        }
        # Wine's services inherit the output of whatever starts them, and keep it open.
        (folder / "wine").mkdir()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        for command in ([self._server, "-p600"], [self._wine, "winecfg", "-v", "win10"]):
            subprocess.run(command, env=os.environ | self.env, check=True, timeout=600, **quiet)
        system = Windows(folder / "wine/drive_c/windows/system32", needs)
        if not (system.folder / "bcryptprimitives.dll").exists():
            system.library("bcryptprimitives.dll", _RANDOM, "-ladvapi32")

    def run(self, *command, status=0, env=None, cwd=None):
        done = subprocess.run(
            [self._wine, *map(str, command)],
            env=os.environ | self.env | (env or {}),
            cwd=cwd,
            input=b"",
            capture_output=True,
            timeout=600,
        )
        output = (done.stdout + done.stderr).decode(errors="replace")
        assert done.returncode == status, output
        return output

    def python(self, *arguments, **options):
        return self.run(self.prefix / "python.exe", *arguments, **options)

    def stop(self):
        subprocess.run([self._server, "--kill"], env=os.environ | self.env)
