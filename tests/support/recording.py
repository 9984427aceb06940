"""Runs a release as if on another machine, and writes down each command.

On Linux every command is real. For macOS and Windows, the machine's own programs are answered
from here, and CMake and Python are Linux's, building real Mach-O or PE files.
"""

import json
import re
import shlex
import sys
import tempfile
from pathlib import Path

from wheelyard._core.runner import Runner
from wheelyard._systems import platforms
from wheelyard._systems.linux.toolchain.compiler import LockedCompiler
from wheelyard._toolchain.locked import LockedEnv
from wheelyard._toolchain.python import Python, Venv

_SHOWN = re.compile(
    "CC|CXX|CXXFLAGS|LDFLAGS|ARCHFLAGS|MACOSX_.*|SDKROOT|_PYTHON_HOST_PLATFORM|CL|_CL_|INCLUDE"
    "|DISTUTILS_USE_SDK|CUDACXX|CUDAHOSTCXX|CCC_OVERRIDE_OPTIONS|CMAKE_GENERATOR"
)
# These depend on what is cached, and on this machine.
_LEFT_OUT = re.compile(r"(git|bwrap|UV pip compile|PYTHON -P -m wheelyard._toolchain)\b")
_XCRUN = {
    "--version": "Apple clang version 17.0.0",
    "--show-sdk-version": "15.5",
    "--show-sdk-path": "/Xcode/MacOSX.sdk",
    "clang++": "/Xcode/bin/clang++",
}
_MSVC = {
    "PATH": "/VS/bin",
    "INCLUDE": "/VS/include",
    "VCTOOLSINSTALLDIR": "/VS",
    "VCTOOLSREDISTDIR": "/VS/redist",
}


class Recording:
    def __init__(self, monkeypatch, context, name):
        self.lines, self._context, self._shown = [], context, {}
        self._real = {"run": Runner.run, "ask": Runner.ask}
        self._platform = platforms.named(name)
        self._linux = LockedCompiler(context, platforms.host(), "2.28")
        self._python = Python(context, "3.10", platforms.host()).interpreter
        self._env = self._linux.env(context.root.parent / "linux")
        monkeypatch.setattr(Runner, "run", lambda *given, **more: self._run(*given, **more))
        monkeypatch.setattr(Runner, "ask", lambda *given, **more: self._ask(*given, **more))
        if self._platform.system != "linux":
            names = self._platform.system, self._platform.arch
            monkeypatch.setattr(platforms, "host_names", lambda: names)
            monkeypatch.setattr(LockedEnv, "entry", lambda locked: self._pretend_installed(locked))
            monkeypatch.setattr(Venv, "bin", property(self._venv_bin))

    def _pretend_installed(self, locked):
        return self._context.store.get("pretend", {"role": locked.env_spec.name}, lambda _: None)

    def _venv_bin(self, venv):
        folder = venv.path / self._platform.traits.venv_bin
        if not folder.exists():
            folder.symlink_to("bin")
            (folder / "python.exe").symlink_to("python")
        return folder

    def _ask(self, runner, arguments, **options):
        words = self._note(arguments, options["env"])
        program = Path(words[0]).name
        if program == "xcrun":
            return _XCRUN[words[-1]]
        if program.endswith(".exe"):
            return {"vswhere.exe": "/VS", "cmd.exe": json.dumps(_MSVC), "nvcc.exe": ""}[program]
        return self._real["ask"](runner, self._on_linux(words), **options)

    def _run(self, runner, title, arguments, **options):
        words = (
            list(map(str, arguments))
            if title.startswith("making the")
            else self._note(arguments, options["env"])
        )
        if self._platform.system != "linux":
            if "wy-smoke-" in words[0]:
                Path(options["env"]["WHEELYARD_REPORT"]).touch()
                return ""
            if words[0] == "cmake":
                # The config's variables come in this file, and the build checks that they did.
                toolchain = options["env"]["CMAKE_TOOLCHAIN_FILE"]
                options["env"] = {**self._env, "CMAKE_TOOLCHAIN_FILE": toolchain}
            if words[:3] == [words[0], "pip", "install"]:
                words = [*words[:3], "--python-platform", self._platform.uv, *words[3:]]
        return self._real["run"](runner, title, self._on_linux(words), **options)

    def _on_linux(self, words):
        pretend = rf"{re.escape(str(self._context.store.root))}/pretend/.*python(\.exe)?$"
        return [re.sub(pretend, str(self._python), word) for word in words]

    def _note(self, arguments, env):
        words = list(map(str, arguments))
        shown = (
            words[words.index("sh") + 1 :]
            if words[0].endswith("bwrap") and "sh" in words
            else words
        )
        line = re.sub(r"(?<=--parallel )\d+", "N", shlex.join(map(self._plain, shown)))
        if not _LEFT_OUT.match(re.sub(r"^\S*/(?=bwrap)", "", line)):
            variables = {k: self._plain(v) for k, v in env.items() if _SHOWN.fullmatch(k)}
            self.lines += [
                f"  {k}={v}" for k, v in sorted(variables.items()) if self._shown.get(k) != v
            ]
            self.lines.append(line)
            self._shown |= variables
        return words

    def _plain(self, word):
        cache = re.escape(str(self._context.cache))
        for pattern, name in (
            (re.escape(sys.executable), "PYTHON"),
            (r".*/bin/uv$", "UV"),
            (r"file://.*/", "file:///"),
            (rf"{cache}/store/\w[\w-]*/\w+", "STORE"),
            (rf"{cache}/(scratch|builds|work)/\w+", "WORK"),
            (r"[^:=]*/wy-smoke-\w+", "SMOKE"),
            (rf"^{tempfile.gettempdir()}/tmp\w+$", "EXCHANGE"),
            (r"(?<=JOBS=)\d+|(?<=build-id/)\w\w", "N"),
            (r"(?<=renames-)\d+|\d+(?=\.raw)|[0-9a-f]{20,}", "N"),
        ):
            word = re.sub(pattern, name, word)
        return word
