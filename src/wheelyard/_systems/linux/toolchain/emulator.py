"""Runs another architecture's programs under QEMU, with no binfmt and no root."""

import shlex
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from wheelyard._core import files
from wheelyard._core.context import Context
from wheelyard._systems import platforms
from wheelyard._systems.linux.binary import elf
from wheelyard._systems.linux.toolchain import wrappers
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.locked import LockedEnv

# What manylinux promises beyond glibc, as far as compilers use it.
_SYSTEM_LIBRARIES = ("libstdc++.so.6", "libgcc_s.so.1", "libatomic.so.1", "libz.so.1")
_MAX_SHEBANG = 4096
# The two bytes at offset 18 of an ELF file name its architecture.
_LAUNCHER = """\
#!/bin/sh
machine() {{ od -An -tx1 -j18 -N2 "$1" 2>/dev/null; }}
[ "$(machine "$1")" = "$(machine {sample})" ] || exec "$@"
exec env LD_LIBRARY_PATH={libraries} {qemu} "$@"
"""


def env_specs(platform: Platform, glibc: str, host: Platform) -> tuple[EnvSpec, EnvSpec]:
    """Return the emulator's environment, and that of the emulated system's libraries."""
    return EnvSpec(f"qemu-{platform.arch}", glibc, host.conda), system_spec(platform)


def system_spec(platform: Platform) -> EnvSpec:
    return EnvSpec("system", "", platform.conda)


def system_libraries(context: Context, platform: Platform) -> tuple[Path, Path]:
    """Return a folder with the few libraries beside glibc, and the prefix that they link to."""
    locked = LockedEnv(context, system_spec(platform))
    prefix = locked.prefix

    def make(folder: Path) -> None:
        for name in _SYSTEM_LIBRARIES:
            (folder / name).symlink_to(prefix / "lib" / name)

    return context.store.get("system", {"lock": locked.key}, make, rooted=True).path, prefix


class Qemu:
    """QEMU, with the oldest glibc that the wheel's tag promises."""

    def __init__(self, context: Context, platform: Platform, glibc: str) -> None:
        qemu, system = env_specs(platform, glibc, platforms.host())
        self._qemu = LockedEnv(context, qemu)
        self._system = LockedEnv(context, system)
        self._context = context
        self._platform = platform
        self.key = f"{self._qemu.key}-{self._system.key}"

    @property
    def program(self) -> Path:
        return self._qemu.prefix / "bin" / f"qemu-execve-{self._platform.arch}"

    @property
    def folders(self) -> list[Path]:
        """What an emulated program must be able to see."""
        return [self._qemu.prefix, *system_libraries(self._context, self._platform)]

    def env(self, root: Path | None = None) -> dict[str, str]:
        """Return the variables for emulated programs. ``root`` holds another whole system."""
        variables = {"QEMU_EXECVE": str(self.program)}  # So that their children are emulated.
        if root:
            return variables | {"QEMU_LD_PREFIX": str(root)}
        libraries, _ = system_libraries(self._context, self._platform)
        sysroot = self._qemu.prefix / self._platform.triple / "sysroot"
        return variables | {"QEMU_LD_PREFIX": str(sysroot), "LD_LIBRARY_PATH": str(libraries)}

    def install(self) -> None:
        self.env()

    def wrap(self, program: Path, install: Path) -> None:
        if _shebang_of(program):
            return  # This machine's own interpreter runs a script.
        # A prebuilt from Debian brings the newer glibc that its programs need.
        system = install if any(install.glob("lib/ld-linux-*")) else None
        self.script(program, program.rename(f"{program}.target"), root=system)

    def launcher(self, file: Path) -> Path:
        """CMake puts it before the build's own programs, and before this machine's Python too."""
        variables = self.env()
        libraries = variables.pop("LD_LIBRARY_PATH")
        settings = [f"{name}={value}" for name, value in variables.items()]
        script = _LAUNCHER.format(
            sample=shlex.quote(f"{libraries}/{_SYSTEM_LIBRARIES[0]}"),
            libraries=f'{shlex.quote(libraries)}"${{{wrappers.LIBRARIES}:+:${wrappers.LIBRARIES}}}"',
            qemu=shlex.join([*settings, str(self.program)]),
        )
        files.write_script(file, script)
        return file

    def adapt(self, venv: Path) -> None:
        """Let an emulated Python in ``venv`` start other emulated programs."""
        site = next(venv.glob("lib/python3*/site-packages"))
        shutil.copyfile(Path(__file__).with_name("emulated_exec.py"), site / "_emulated_exec.py")
        (site / "_emulated_exec.pth").write_text(
            "import platform; platform.machine() == "
            f'"{self._platform.arch}" and __import__("_emulated_exec")\n'
        )

    def command(self, arguments: Sequence[str], env: Mapping[str, str], cwd: Path) -> list[str]:
        """Put QEMU before a command, if its program or its script's interpreter needs that."""
        name = arguments[0]
        found = shutil.which(cwd / name if "/" in name else name, path=env["PATH"])
        if found is None:
            return list(arguments)
        shebang = _shebang_of(Path(found))
        program = Path(shebang[0] if shebang else found)
        binary = elf.read(program) if program.is_file() else None
        if binary is None or binary.arch != self._platform.arch:
            return list(arguments)
        return [str(self.program), *shebang, str(found), *arguments[1:]]

    def script(self, file: Path, *arguments: str | Path, root: Path | None = None) -> Path:
        """Write a script that runs ``arguments``, and then its own, under QEMU."""
        settings = [f"{name}={value}" for name, value in self.env(root).items()]
        command = shlex.join(["env", *settings, str(self.program), *map(str, arguments)])
        files.write_script(file, f'#!/bin/sh\nexec {command} "$@"\n')
        return file


def _shebang_of(file: Path) -> list[str]:
    """Return a script's interpreter and its arguments. Any other file has none."""
    with file.open("rb") as stream:
        line = stream.readline(_MAX_SHEBANG)
    if not line.startswith(b"#!"):
        return []
    return line.removeprefix(b"#!").decode(errors="replace").split()
