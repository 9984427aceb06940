"""Which of LLVM's names a wheel's files may look up."""

from types import SimpleNamespace

import pytest

from wheelyard._facts.lookups import Lookups

NAMES = {"LLVMInitializeX86Target", "LLVMInitializeX86AsmParser", "LLVMBuildAdd", "mlirTypeDump"}
LOADS = "import ctypes\nlib = ctypes.CDLL('libdemo.so')\n"


@pytest.mark.parametrize(
    ("code", "found"),
    [
        (LOADS, set()),
        (LOADS + "'''Compiles with LLVM, from .mlir files.'''; '_mlir_ciface_' + name", set()),
        (LOADS + "lib.LLVMBuildAdd()", {"LLVMBuildAdd"}),
        (LOADS + "f'LLVMInitialize{arch}Target'", {"LLVMInitializeX86Target"}),
        (LOADS + "'LLVMInitialize%sAsmParser' % arch", {"LLVMInitializeX86AsmParser"}),
        (LOADS + "'LLVMBuild{}'.format(operation)", {"LLVMBuildAdd"}),
        (LOADS + "getattr(lib, 'mlir' + name)", {"mlirTypeDump"}),
        (LOADS + "PREFIX = 'LLVM'", NAMES - {"mlirTypeDump"}),
        ("import cffi\nffi.cdef('''\nvoid mlirTypeDump(MlirType);''')", {"mlirTypeDump"}),
        ("print(f'LLVM{version}')  # As LLVMBuildAdd does.", set()),
    ],
)
def test_python_code(tmp_path, code, found):
    (tmp_path / "code.py").write_text(code)
    assert Lookups([tmp_path / "code.py"], [], []).among(NAMES) == found


def test_a_headers_macro_may_paste_a_name_together(tmp_path):
    (tmp_path / "api.h").write_text("#define BUILD(what) LLVMBuild##what")
    assert Lookups([tmp_path / "api.h"], [], []).among(NAMES) == {"LLVMBuildAdd"}


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({"driver.c": "void LLVMBuildAdd(void);"}, {"LLVMBuildAdd"}),
        ({"driver.cpp.in": "int main() { mlirTypeDump(@TYPE@); }"}, {"mlirTypeDump"}),
        ({"driver.cu": 'sprintf(name, "LLVMBuild%s", what);'}, {"LLVMBuildAdd"}),
        ({"driver.py": "SOURCE = '''\nint main() { LLVMBuildAdd(); }'''"}, {"LLVMBuildAdd"}),
        ({"a.py": "PREFIX = 'mlir'", "b.py": LOADS + "hasattr(lib, PREFIX + x)"}, {"mlirTypeDump"}),
        ({"a.py": "Api(prefix='mlir')", "b.py": LOADS + "lib[name]"}, {"mlirTypeDump"}),
        ({"a.json": '{"prefix": "mlir"}', "b.py": LOADS + "getattr(lib, name)"}, {"mlirTypeDump"}),
        ({"sys.lang": "extern fn LLVMBuildAdd -> ptr"}, {"LLVMBuildAdd"}),
        ({"a.py": "BACKEND = 'LLVM'", "b.py": LOADS + "getattr(lib, 'version')"}, set()),
        ({"a.py": "BACKEND = 'LLVM'", "b.py": "getattr(backends, name)"}, set()),
    ],
)
def test_sources_and_prefixes_in_other_files(tmp_path, files, found):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert Lookups(sorted(tmp_path.iterdir()), [], []).among(NAMES) == found


def test_a_binary_that_holds_llvm_may_append_to_a_string():
    holder = SimpleNamespace(constants=b"LLVM\0mlir\0LLVM ERROR: \0LLVMBuild\0")
    assert Lookups([], [holder], [holder]).among(NAMES) == {"LLVMBuildAdd"}


def test_a_binary_may_hold_code_for_a_jit():
    binary = SimpleNamespace(constants=b"declare ptr @LLVMBuildAdd()\0void mlirTypeDump(int);\0")
    assert Lookups([], [binary], []).among(NAMES) == {"LLVMBuildAdd", "mlirTypeDump"}
    assert Lookups([], [binary], [binary]).among(NAMES) == {"LLVMBuildAdd"}
