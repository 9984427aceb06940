"""Installs the scripts that the test's Python imports at start-up."""

import contextlib
import json
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from wheelyard._toolchain.python import Venv

_KEEPER = "_wheelyard_variables"
# In the order of their import: the first restores the variables that the others read.
_SCRIPTS = {
    _KEEPER: Path(__file__).with_name("keep_variables.py"),
    "_wheelyard_hooks": Path(__file__).with_name("hooks.py"),
    "_wheelyard_driver": Path(__file__).with_name("watch_driver.py"),
}


def install(venv: Venv) -> None:
    for module, script in _SCRIPTS.items():
        shutil.copyfile(script, venv.site / f"{module}.py")
    (venv.site / "_wheelyard.pth").write_text(f"import {', '.join(_SCRIPTS)}\n")


@contextlib.contextmanager
def keeping(venv: Venv, variables: Mapping[str, str]) -> Iterator[None]:
    """Have ``keep_variables.py`` restore these, for one step. The installer is to get none."""
    file = venv.site / f"{_KEEPER}.json"
    file.write_text(json.dumps(variables), "utf-8")
    try:
        yield
    finally:
        file.unlink(missing_ok=True)
