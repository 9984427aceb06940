"""Copied into the smoke test's environment, where Python imports it at start-up.

It loads the second LLVM when asked to, and it is the pytest plugin that refuses an empty run.
It runs on every Python that wheels are tested on, from 3.9 up.

PYTEST_DONT_REWRITE: without this word pytest warns that it is imported already, and many suites
turn warnings into errors.
"""

import importlib.machinery
import os
from typing import Any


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


def pytest_sessionfinish(session: Any) -> None:
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    is_worker = hasattr(session.config, "workerinput")
    if not reporter or is_worker or session.exitstatus:
        return
    if not reporter.stats.get("passed"):
        reporter.write_line("\nNo test passed: all were skipped, so nothing was shown to work.")
        session.exitstatus = 1


if _before := os.environ.get("WHEELYARD_LOAD_BEFORE"):
    _load(_before)
if _after := os.environ.get("WHEELYARD_LOAD_AFTER"):
    _load_after(os.environ["WHEELYARD_MODULES"].split(), _after)
