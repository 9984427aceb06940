"""Raw wheels with native code in them, built with the locked toolchain."""

import sys

from support.project import run
from support.wheels import make_wheel
from wheelyard._systems import platforms
from wheelyard._systems.linux.toolchain.compiler import LockedCompiler
from wheelyard._systems.linux.toolchain.emulator import Qemu
from wheelyard._toolchain.python import Python
from wheelyard._wheel import archive


class NativeBuilder:
    """Compiles in one folder, repairs with the `wheelyard` command, and runs the result."""

    def __init__(self, context, project, arch="x86_64"):
        self.context = context
        self.project = project
        self.folder = project.root
        self.platform = platforms.for_arch(arch)
        self.compiler = LockedCompiler(context, self.platform, "2.28")
        self.env = self.compiler.env(self.folder)

    def tool(self, *command):
        return run(*command, cwd=self.folder, env=self.env)

    def program(self, name, source, *flags, language="c"):
        (self.folder / f"{name}.{language}").write_text(source)
        driver = "gcc" if language == "c" else "g++"
        self.tool(driver, f"{name}.{language}", "-fPIC", "-L.", *flags, "-o", name)
        return (self.folder / name).read_bytes()

    def library(self, name, source, *flags, language="c"):
        flags = ("-shared", f"-Wl,-soname,{name}", *flags)
        return self.program(name, source, *flags, language=language)

    def repair(self, members, *options, name="demo", status=0):
        """Return the folder that the repaired wheel is unpacked in. `log` has the output."""
        self.raw = make_wheel(self.folder, members, f"py3-none-linux_{self.platform.arch}", name)
        out = self.folder / f"out-{name}"
        self.log = self.project.wheelyard("repair", self.raw, "-w", out, *options, status=status)
        if status:
            return None
        (self.wheel,) = out.glob("*.whl")
        if "--exclude" not in options:
            self.project.wheelyard("audit", self.wheel)
        archive.unpack(self.wheel, out / "site")
        return out / "site"

    def python(self, code, *sites, env=None, status=0):
        """Run Python with ctypes imported, under QEMU if the wheel needs that."""
        command = [sys.executable]
        variables = dict(env or {})
        if self.platform.is_emulated:
            emulator = Qemu(self.context, self.platform, "2.28")
            prefix = Python(self.context, "3.10", self.platform).target.prefix
            command = [emulator.program, prefix / "bin/python"]
            own = emulator.env()
            paths = filter(None, [own["LD_LIBRARY_PATH"], variables.get("LD_LIBRARY_PATH")])
            variables |= own | {"LD_LIBRARY_PATH": ":".join(paths)}
        variables["PYTHONPATH"] = ":".join(map(str, sites))
        return run(*command, "-c", f"import ctypes\n{code}", env=variables, status=status)


def opens(library):
    """Return the code of a package whose `lib` is one of its libraries."""
    return f'import ctypes\nlib = ctypes.CDLL(__path__[0] + "/{library}")\n'
