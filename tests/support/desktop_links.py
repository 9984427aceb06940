"""A project and an LLVM of a few lines each, for the second link on macOS and Windows."""

import sys

from support.project import Project

LAUNCHER = (sys.executable, "-c", "from wheelyard._link.launcher import main; exit(main())")
SUPPORT = """
namespace llvm {
int registered;
const char *message() { return "LLVM ERROR: "; }
const char *unused() { return "the text of unused code"; }
int imported() { return 1; }
int lookedUp() { return 2; }
int named() { return 3; }
template <int> int identity = 7;
int *identities[] = {&identity<1>, &identity<2>};
}
extern "C" const char *LLVMMessage() { return llvm::message(); }
"""
BACKEND = """
namespace llvm { extern int registered; }
const char *NAMEOption = "the text of NAME";
extern "C" void LLVMInitializeNAMETargetMC() { llvm::registered += BIT * !!*NAMEOption; }
"""
# Only Lanai refers to it. Its constructor stands for one that registers an option.
SCALAR_OPTS = """
namespace llvm {
const char *volatile option;
static bool is_registered = (option = "the option of a shared pass");
int unroll() { return 0; }
}
"""
USES_SCALAR_OPTS = "namespace llvm { int unroll(); int lanai() { return unroll(); } }"
BACKENDS = {"AArch64": 1, "X86": 2, "Lanai": 4}
CORE = """
namespace llvm { extern int registered; const char *message(); }
namespace mlir::mine { int answer() { return 42; } }
extern "C" {
void LLVMInitializeAArch64TargetMC(), LLVMInitializeX86TargetMC(), LLVMInitializeLanaiTargetMC();
API int backends() {
  LLVMInitializeAArch64TargetMC(), LLVMInitializeX86TargetMC(), LLVMInitializeLanaiTargetMC();
  return llvm::registered * !!*llvm::message();
}
API int twin_a(int x) { return x * 31 + 17; }
API int twin_b(int x) { return x * 31 + 17; }
}
"""
# It takes a function of LLVM's from the core library, and has its own copy of a variable.
USER = """
namespace llvm { int imported(); template <int> int identity = 7; }
extern "C" long use() { return llvm::imported() + (long)&llvm::identity<1>; }
"""
ARCHIVES = [*(f"LLVM{name}Desc" for name in BACKENDS), "LLVMScalarOpts", "LLVMSupport"]


class Build(Project):
    """Compiled once. Each link is made in a copy, which is gone by the time of the repair."""

    def write_sources(self, api):
        self.write("LLVMSupport.cpp", SUPPORT)
        for name, bit in BACKENDS.items():
            self.write(
                f"LLVM{name}Desc.cpp", BACKEND.replace("NAME", name).replace("BIT", str(bit))
            )
        self.append("LLVMLanaiDesc.cpp", USES_SCALAR_OPTS)
        self.write("LLVMScalarOpts.cpp", SCALAR_OPTS)
        self.write("core.cpp", CORE.replace("API", api))
        self.write("user.cpp", USER)
        return sorted(path.name for path in self.root.glob("*.cpp"))


def patched(file):
    file.write_bytes(file.read_bytes().replace(b"text of X86", b"text of x64"))


def with_payload(file):
    file.write_bytes(file.read_bytes() + b"a payload")
