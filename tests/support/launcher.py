"""A small library on a real LLVM, linked through `wheelyard-link` and then repaired."""

import shutil
import sys
import tempfile
from pathlib import Path

from support.project import run
from support.wheels import make_wheel
from wheelyard._systems.linux.binary import elf
from wheelyard._wheel import archive

LAUNCHER = (sys.executable, "-c", "import sys, wheelyard._link.launcher as l; sys.exit(l.main())")
CORE = """
#include <llvm-c/Target.h>
#include <llvm/MC/TargetRegistry.h>

namespace mlir::mine { int answer(); }
extern "C" int answer() { return mlir::mine::answer(); }
extern "C" int backends() {
  LLVMInitializeLanaiTargetInfo();
  LLVMInitializeX86TargetInfo();
  int count = 0;
  for (auto &target : llvm::TargetRegistry::targets())
    count += target.getName()[0] != 0;
  return count;
}
extern "C" int twin_a(int x) { return x * 31 + 17; }
extern "C" int twin_b(int x) { return x * 31 + 17; }
"""
MINE = "namespace mlir::mine { int answer() { return 42; } int spare() { return 0; } }"
SPARE = "_ZN4mlir4mine5spareEv"
USE = """
import ctypes
core = ctypes.CDLL("demo/libcore.so")
twins = {ctypes.cast(twin, ctypes.c_void_p).value for twin in (core.twin_a, core.twin_b)}
print(core.answer(), core.backends(), len(twins))
"""
# The answer, LLVM's targets (x86, x86-64 and Lanai), and the twins' addresses.
WHOLE, HOST_ONLY, FOLDED = "42 3 2\n", "42 2 2\n", "42 2 1\n"
COMPONENTS = (
    *("LanaiInfo", "X86Info", "LanaiDesc", "X86Desc", "MC", "BinaryFormat"),
    *("DebugInfoDWARFLowLevel", "TargetParser", "Support", "Demangle"),
)
ARCHIVES = ["libMLIRSupport.a", *(f"libLLVM{name}.a" for name in COMPONENTS)]
OF_THE_SYSTEM = ("-l:libz.so.1", "-l:libzstd.so.1")


class Build:
    """A build folder that is gone by the time of the repair, as a backend's is."""

    def __init__(self, folder, compiled, project):
        self.folder = folder
        self.project = project
        self.archives = [compiled / "lib" / name for name in ARCHIVES]
        folder.mkdir(parents=True, exist_ok=True)
        for name in ("core.o", "mine.o"):
            shutil.copy(compiled / name, folder)
        self.library = folder / "libcore.so"

    def run(self, *command, **options):
        return run(*command, cwd=self.folder, **options)

    def link(self, *words, launcher=LAUNCHER, compiler="g++", **options):
        words = words or ("core.o", "mine.o")
        command = (compiler, "-shared", *words, *self.archives, *OF_THE_SYSTEM, "-o", self.library)
        return self.run(*launcher, *command, **options)

    def pack(self, others=None):
        members = {"demo/libcore.so": self.library.read_bytes(), **(others or {})}
        self.raw = make_wheel(self.project.root, members, "py3-none-linux_x86_64")
        shutil.rmtree(self.folder)

    def repair(self, *flags, status=0):
        """Return what the repaired library answers, or else the error."""
        if self.folder.exists():
            self.pack()
        flags = (*flags, "--exclude=libzstd*")
        out = Path(tempfile.mkdtemp(dir=self.project.root))
        self.log = self.project.call("repair", self.raw, "-w", out, *flags, status=status)
        if status:
            return self.log
        archive.unpack(next(out.glob("*.whl")), out)
        self.repaired = elf.require(out / "demo/libcore.so")
        return run(sys.executable, "-c", USE, cwd=out)
