import dataclasses
import shutil
import sys

from support import wheels
from support.project import REPOSITORY, Project, run

from wheelyard._config.tables.llvm import Llvm, Prebuilt
from wheelyard._core import files
from wheelyard._llvm import prebuilt, python_package
from wheelyard._systems import platforms
from wheelyard._systems.linux.toolchain.compiler import LockedCompiler
from wheelyard._toolchain.python import Python

# Most of this test is spent compiling MLIR's bindings, which is quicker with no optimisation.
UNOPTIMISED = """
[tool.wheelyard.build]
config-settings = { "cmake.build-type" = "None" }
env = { CXXFLAGS = "-O0" }

[tool.wheelyard.smoke]
"""


def test_a_dialect_with_python_bindings_is_released_from_the_preset(tmp_path):
    example = REPOSITORY / "examples/tally"
    ignore = shutil.ignore_patterns("wheelhouse")
    tally = Project(shutil.copytree(example, tmp_path / "the tally", ignore=ignore))
    tally.edit("pyproject.toml", "\n[tool.wheelyard.smoke]\n", UNOPTIMISED)
    tally.commit()

    output = tally.wheelyard("release")

    assert "LLVM 22.1.8 from the third-party preset xtc" in output
    assert "wheelyard_tally/dialects/_tally_ops_gen.py" in wheels.names(tally.wheel)
    # With the preset's libLLVM as it comes, the wheel would be over 50 MB.
    assert tally.wheel.stat().st_size < 20_000_000


COUNT_DIALECTS = """
import ctypes, sys
capi = ctypes.CDLL(sys.argv[1])
capi.mlirDialectRegistryCreate.restype = capi.mlirContextCreate.restype = ctypes.c_void_p
registry = ctypes.c_void_p(capi.mlirDialectRegistryCreate())
context = ctypes.c_void_p(capi.mlirContextCreate())
capi.mlirRegisterAllDialects(registry)
capi.mlirContextAppendDialectRegistry(context, registry)
print(capi.mlirContextGetNumRegisteredDialects(context))
"""


def test_mlirs_own_package_is_built_from_the_preset(context):
    """The extensions' 27 sources are emptied, since they take minutes. All the rest is real."""
    host = platforms.host()
    unoptimised = {"CMAKE_BUILD_TYPE": "None", "CMAKE_CXX_FLAGS": "-O0"}
    settings = Llvm(release="22.1.8", python_package=True, cmake=unoptimised)
    whole = prebuilt.obtain(context, settings, Prebuilt(preset="xtc"), host)
    with context.scratch() as prefix:  # In the cache, so that hard links can be made.
        files.link_tree(whole.prefix, prefix)
        for source in list(prefix.glob("src/python/**/*.cpp")):
            source.unlink()
            source.touch()
        emptied = dataclasses.replace(whole, prefix=prefix, key=f"{whole.key} at {prefix}")
        compiler = LockedCompiler(context, host, "2.28")
        python = Python(context, "3.12", host)
        package = python_package.provide(context, settings, emptied, compiler, python) / "mlir"

    assert (package / "dialects/_arith_ops_gen.py").is_file()
    assert not (package / "ir.py").is_symlink()
    for module in ("_mlir", "_mlirRegisterEverything", "_mlirExecutionEngine"):
        assert (package / f"_mlir_libs/{module}.cpython-312-x86_64-linux-gnu.so").is_file()
    library = package / "_mlir_libs/libMLIRPythonCAPI.so"
    env = {"LD_LIBRARY_PATH": str(whole.prefix / "lib")}
    assert int(run(sys.executable, "-c", COUNT_DIALECTS, library, env=env)) > 40
    files.remove_tree(package.parent)  # It is large, and its key never comes again.
