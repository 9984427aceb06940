"""The machine's MSVC, found without a developer prompt."""

import functools
import json
import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from wheelyard._config.model import Settings
from wheelyard._core import environment
from wheelyard._core.context import Context
from wheelyard._core.errors import WheelyardError
from wheelyard._core.store import key_of
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain.compiler import MachineCompiler

_COMPONENT = "Microsoft.VisualStudio.Component.VC.Tools.x86.x64"
# Paths reach it as variables, so that cmd's quoting never sees them.
_SCRIPT = """@call "%WHEELYARD_VCVARS%" x64 >nul
@"%WHEELYARD_PYTHON%" -I -c "import json, os; print(json.dumps(dict(os.environ)))"
"""
_FIX = 'install Visual Studio or its Build Tools, with "Desktop development with C++".'


class Msvc(MachineCompiler):
    """The newest Visual Studio that has the C++ tools."""

    tag = "win_amd64"

    def __init__(self, context: Context, platform: Platform, settings: Settings) -> None:
        super().__init__(context, platform)

    @property
    def key(self) -> str:
        versions = [self._variables.get(name) for name in ("VCTOOLSVERSION", "WINDOWSSDKVERSION")]
        return key_of({"tools": self._tools.key, "msvc": versions})

    @property
    def cxx(self) -> Path:
        return Path(self._variables["VCTOOLSINSTALLDIR"], "bin/Hostx64/x64/cl.exe")

    @property
    def libraries(self) -> list[Path]:
        """Its own C++ runtime. An older one from the PATH would crash in ``std::mutex``."""
        return sorted(Path(self._variables["VCTOOLSREDISTDIR"]).glob("x64/Microsoft.VC*"))

    def env(
        self, scratch: Path, before: Iterable[Path] = (), after: Iterable[Path] = ()
    ) -> dict[str, str]:
        own = [Path(folder) for folder in self._variables["PATH"].split(";") if folder]
        return {
            **self._variables,
            **self._base_env(scratch, before, [*own, *after]),
            "CC": "cl",
            "CXX": "cl",
            "DISTUTILS_USE_SDK": "1",
        }

    def matching(self, libraries: Path, *, rtti: bool, assertions: bool) -> dict[str, str]:
        """``cl`` puts ``CL`` before a command's own arguments, and ``_CL_`` after them."""
        return {"CL": "" if rtti else "/GR-", "_CL_": "/UNDEBUG" if assertions else "/DNDEBUG"}

    @functools.cached_property
    def _variables(self) -> dict[str, str]:
        """What ``vcvarsall.bat`` sets."""
        with self._context.scratch() as scratch:
            before = environment.scrubbed(scratch)
            try:
                studio = self._find_visual_studio(before)
                before["WHEELYARD_VCVARS"] = str(studio / "VC/Auxiliary/Build/vcvarsall.bat")
                before["WHEELYARD_PYTHON"] = sys.executable
                before["VSCMD_SKIP_SENDTELEMETRY"] = "1"
                (scratch / "msvc.bat").write_text(_SCRIPT, newline="\r\n")
                command = ["cmd.exe", "/d", "/c", "msvc.bat"]
                after = json.loads(self._context.runner.ask(command, env=before, cwd=scratch))
            except WheelyardError as error:
                raise WheelyardError(f"MSVC was not found: {error.cause}", _FIX) from None
        if not {"VCTOOLSINSTALLDIR", "VCTOOLSREDISTDIR"} <= after.keys():
            raise WheelyardError(f"The Visual Studio in {studio} did not set its tools up.", _FIX)
        changed = {name: value for name, value in after.items() if before.get(name) != value}
        return changed | {"PATH": after["PATH"]}

    def _find_visual_studio(self, env: Mapping[str, str]) -> Path:
        programs = os.environ.get("PROGRAMFILES(X86)", r"C:\Program Files (x86)")
        vswhere = Path(programs, "Microsoft Visual Studio/Installer/vswhere.exe")
        query = ["-latest", "-products", "*", "-requires", _COMPONENT, "-utf8"]
        command = [str(vswhere), *query, "-property", "installationPath"]
        folder = self._context.runner.ask(command, env=env).strip()
        if not folder:
            raise WheelyardError("no Visual Studio has the C++ tools")
        return Path(folder)
