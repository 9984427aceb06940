"""Copied into the smoke test's environment, where Python imports it at start-up.

It notes which extension modules are imported. When asked to, it loads the second LLVM, and hides
the build machine. It is also the pytest plugin that refuses an empty run.
It runs on every Python that wheels are tested on, from 3.9 up.

PYTEST_DONT_REWRITE: without this word pytest warns that it is imported already, and many suites
turn warnings into errors.
"""

import contextlib
import errno
import importlib.machinery
import os
import sys
from pathlib import Path
from typing import Any

# Python's audit events whose first argument is a path, and those whose second is a command.
_PATH_EVENTS = {
    *("open", "os.listdir", "os.scandir", "os.chdir", "os.add_dll_directory"),
    *("ctypes.dlopen", "shutil.copyfile"),
}
_COMMAND_EVENTS = {"subprocess.Popen", "os.exec", "os.posix_spawn"}


def _note_imports(folder: Path) -> None:
    """Write a file for each extension module whose import succeeds."""
    loader = importlib.machinery.ExtensionFileLoader
    execute = loader.exec_module

    def wrapper(self: Any, module: Any) -> None:
        execute(self, module)
        if self.path.startswith(sys.base_prefix):
            return  # Python's own are of no interest.
        with contextlib.suppress(OSError):  # With no note, the module is only loaded once more.
            (folder / self.name).write_text(self.path, "utf-8")

    loader.exec_module = wrapper  # type: ignore[method-assign]


def _hide(view: str) -> None:
    """Have Python find nothing in the hidden folders, for itself or for a command."""
    import json
    import shlex

    folders = json.loads(view)
    is_hidden = dict.fromkeys(map(Path, folders["hidden"]), True)
    is_hidden.update(dict.fromkeys(map(Path, folders["visible"]), False))

    def check(name: Any) -> None:
        if not isinstance(name, (str, bytes, os.PathLike)):
            return  # A descriptor, or no path at all.
        path = Path(os.path.realpath(os.fsdecode(name)))
        for folder in (path, *path.parents):  # The innermost listed folder decides.
            if folder in is_hidden:
                if is_hidden[folder]:
                    raise FileNotFoundError(errno.ENOENT, "Only the build machine has it", name)
                return

    def hook(event: str, arguments: Any) -> None:
        if event in _PATH_EVENTS:
            check(arguments[0])
        elif event in _COMMAND_EVENTS:
            program, words = arguments[:2]
            if isinstance(words, str):  # One command line, in which a quote may stay open.
                try:
                    words = [word.strip('"') for word in shlex.split(words, posix=False)]
                except ValueError:
                    words = []
            for word in (program, *words):
                check(word)

    sys.addaudithook(hook)


def _load(libraries: str) -> None:
    import ctypes

    for library in libraries.split(":"):
        ctypes.CDLL(library, ctypes.RTLD_GLOBAL)


def _load_after(modules: list[str], libraries: str) -> None:
    """Load the libraries as soon as one of the modules has been imported."""

    def then_load(execute: Any) -> Any:
        def wrapper(loader: object, module: Any) -> None:
            execute(loader, module)
            if module.__name__ in modules:
                _load(libraries)

        return wrapper

    for loader in (importlib.machinery.SourceFileLoader, importlib.machinery.ExtensionFileLoader):
        loader.exec_module = then_load(loader.exec_module)  # type: ignore[method-assign]


class _OnImportOfPytest:
    """Names this module to pytest, only while that starts. Another venv could not import it."""

    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if name == "_pytest":
            os.environ["PYTEST_PLUGINS"] = ",".join([*_other_plugins(), __name__])


def _other_plugins() -> list[str]:
    named = os.environ.get("PYTEST_PLUGINS", "").split(",")
    return [name for name in named if name not in ("", __name__)]


def pytest_sessionstart() -> None:
    os.environ["PYTEST_PLUGINS"] = ",".join(_other_plugins())


def pytest_sessionfinish(session: Any) -> None:
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    is_worker = hasattr(session.config, "workerinput")
    if not reporter or is_worker or session.exitstatus:
        return
    if not reporter.stats.get("passed"):
        reporter.write_line("\nNo test passed: all were skipped, so nothing was shown to work.")
        session.exitstatus = 1


sys.meta_path.insert(0, _OnImportOfPytest)
if _imported := os.environ.get("WHEELYARD_IMPORTED"):
    _note_imports(Path(_imported))
if _view := os.environ.get("WHEELYARD_VIEW"):
    _hide(_view)
if _before := os.environ.get("WHEELYARD_LOAD_BEFORE"):
    _load(_before)
if _after := os.environ.get("WHEELYARD_LOAD_AFTER"):
    _load_after(os.environ["WHEELYARD_MODULES"].split(), _after)
