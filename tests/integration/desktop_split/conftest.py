"""The linkers, and one large library for each system."""

import pytest
from support.desktop_split import (
    CORE,
    LARGE,
    Bench,
    core_dylib,
)
from support.foreign import Mac
from support.msvc_style import Linker


@pytest.fixture
def bench(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("gc.disable", lambda: None)
    monkeypatch.chdir(tmp_path)
    return Bench(tmp_path, capsys)


@pytest.fixture(scope="session")
def link(tmp_path_factory, needs):
    return Linker(tmp_path_factory.mktemp("windows"), needs)


@pytest.fixture(scope="session")
def mac(tmp_path_factory, needs):
    return Mac(tmp_path_factory.mktemp("macos"), needs)


@pytest.fixture(scope="session")
def dll(link):
    return link("core.dll", LARGE + CORE)


@pytest.fixture(scope="session")
def dylib(mac):
    return core_dylib(mac)
