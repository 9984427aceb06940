"""Each kind of Windows wheel that repair has to mend is judged by Wine's loader."""

import pytest
from support.msvc_style import Linker
from support.windows_repair import (
    DEEP,
    Bench,
    M,
)


@pytest.fixture
def link(tmp_path, needs):
    linker = Linker(tmp_path / "libs", needs)
    linker("deep.dll", DEEP)
    return linker


@pytest.fixture
def bench(tmp_path, link, capsys, monkeypatch):
    monkeypatch.setattr("gc.disable", lambda: None)
    monkeypatch.chdir(tmp_path)
    return Bench(tmp_path, link, capsys)


@pytest.fixture
def answer(bench, wine):
    """Load a file with the flags that an import has, after its packages, and call it."""

    def call(member=M, package="demo"):
        code = f"import ctypes, os, {package}\n"
        code += f"print(ctypes.CDLL(os.path.abspath({member!r})).answer())"
        return int(wine.python("-c", code, cwd=bench.site))

    return call
