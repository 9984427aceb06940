"""`wheelyard-link`, then `wheelyard repair`, with this machine's compilers and a real LLVM."""

import pytest
from support.launcher import (
    CORE,
    MINE,
    Build,
)
from support.project import DATA, run

from wheelyard._core.context import open_context
from wheelyard._systems import platforms
from wheelyard._systems.linux.toolchain.compiler import LockedCompiler
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.locked import LockedEnv


@pytest.fixture(scope="session")
def compiled(tmp_path_factory, cache, needs):
    """A folder with the project's objects, and links to LLVM's libraries and to CMake."""
    folder = tmp_path_factory.mktemp("compiled")
    with open_context(DATA) as context:
        llvm = LockedEnv(context, EnvSpec("mlir", "21.1.8", "linux-64")).prefix
        tools = LockedCompiler(context, platforms.host(), "2.28").bin
    (folder / "bin").mkdir()
    for name in ("cmake", "ninja"):
        (folder / "bin" / name).symlink_to(tools / name)
    (folder / "lib").symlink_to(llvm / "lib")
    (folder / "core.cpp").write_text(CORE)
    (folder / "mine.cpp").write_text(MINE)
    flags = ("-std=c++17", "-fPIC", "-ffunction-sections", f"-I{llvm}/include")
    run(needs("g++"), "-c", *flags, "core.cpp", "mine.cpp", cwd=folder)
    return folder


@pytest.fixture
def build(tmp_path, compiled, project, empty_cache):
    return Build(tmp_path / "my build", compiled, project)
