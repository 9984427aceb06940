"""Which of LLVM's names a wheel's files may look up."""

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
