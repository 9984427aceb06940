"""Finds a Visual Studio, and the variables of its developer prompt."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from wheelyard._core import environment
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError, WheelyardError

_YEARS = {15: "2017", 16: "2019", 17: "2022", 18: "2026"}  # By major version.
_COMPONENTS = {"x64": "VC.Tools.x86.x64", "arm64": "VC.Tools.ARM64"}
# Paths reach it as variables, so that cmd's quoting never sees them.
_SCRIPT = """@call "%WHEELYARD_VCVARS%" {arch} >nul
@"%WHEELYARD_PYTHON%" -I -c "import json, os; print(json.dumps(dict(os.environ)))"
"""
_NEEDED = {"VCTOOLSINSTALLDIR", "VCTOOLSREDISTDIR", "VCTOOLSVERSION", "INCLUDE"}
_FIX = 'install Visual Studio or its Build Tools, with "Desktop development with C++".'


@dataclass(frozen=True)
class VisualStudio:
    """One installation, which has the C++ tools for ``arch``: ``x64`` or ``arm64``."""

    version: tuple[int, ...]
    folder: Path
    arch: str

    @property
    def year(self) -> str:
        return _YEARS.get(self.version[0], str(self.version[0]))

    def variables(self, context: Context) -> dict[str, str]:
        """Return what its ``vcvarsall.bat`` sets."""
        with context.scratch() as scratch:
            before = environment.scrubbed(scratch)
            before["WHEELYARD_VCVARS"] = str(self.folder / "VC/Auxiliary/Build/vcvarsall.bat")
            before["WHEELYARD_PYTHON"] = sys.executable
            before["VSCMD_SKIP_SENDTELEMETRY"] = "1"
            (scratch / "msvc.bat").write_text(_SCRIPT.format(arch=self.arch), newline="\r\n")
            command = ["cmd.exe", "/d", "/c", "msvc.bat"]
            after = json.loads(context.runner.ask(command, env=before, cwd=scratch))
        if not after.keys() >= _NEEDED:
            cause = f"The Visual Studio in {self.folder} did not set its tools up."
            raise WheelyardError(cause, _FIX)
        changed = {name: value for name, value in after.items() if before.get(name) != value}
        return changed | {"PATH": after["PATH"]}


def installed(context: Context, arch: str) -> list[VisualStudio]:
    """Return the installations that have the C++ tools, the newest first."""
    programs = os.environ.get("PROGRAMFILES(X86)", r"C:\Program Files (x86)")
    vswhere = Path(programs, "Microsoft Visual Studio/Installer/vswhere.exe")
    if not vswhere.is_file():  # Every installation brings it.
        return []
    component = f"Microsoft.VisualStudio.Component.{_COMPONENTS[arch]}"
    query = ["-products", "*", "-requires", component, "-format", "json", "-utf8"]
    found = []
    for instance in json.loads(context.runner.ask([vswhere, *query], env=environment.networked())):
        version = tuple(map(int, instance["installationVersion"].split(".")))
        found.append(VisualStudio(version, Path(instance["installationPath"]), arch))
    return sorted(found, key=lambda studio: studio.version, reverse=True)


def choose(context: Context, arch: str, year: str | None) -> VisualStudio:
    """Return the newest installation of that year, or of any."""
    found = installed(context, arch)
    if not found:
        raise WheelyardError(f"MSVC was not found: no Visual Studio has its {arch} tools.", _FIX)
    for studio in found:
        if year in (None, studio.year):
            return studio
    years = " and ".join(dict.fromkeys(studio.year for studio in found))
    raise UsageError(
        f"tool.wheelyard.visual-studio is {year}, and this machine has the C++ tools of {years}.",
        f"install those of Visual Studio {year}, or change that key.",
    )
