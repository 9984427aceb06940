"""The programs that repair runs: patchelf, and for a relink or a lazy library the compiler."""

import functools
import importlib.metadata
import shutil
import threading
from pathlib import Path

from wheelyard._core import environment
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._repair.request import RepairContext
from wheelyard._systems.linux.toolchain.compiler import LockedCompiler

NATIVE = "native"  # The scratch folder's copy of our C and assembly, which a container can see.


class RepairTools:
    """Runs programs in a scratch folder. The compiler is installed only if it is used."""

    def __init__(self, job: RepairContext, libc: str, timeout: int) -> None:
        self.scratch = job.scratch
        self.shared = job.shared
        self._job = job
        self._libc = libc
        self._timeout = timeout
        self.is_waiting = threading.Event()  # Set once Python only waits for the compiler.

    @property
    def has_compiler(self) -> bool:
        return self._job.platform is not None and self._libc == "glibc"

    @functools.cached_property
    def compiler(self) -> LockedCompiler:
        job = self._job
        if job.platform is None or not self.has_compiler:
            raise UsageError(
                "This needs a compiler, which wheelyard has only for glibc on x86_64 and aarch64.",
                "use --exclude in place of --lazy.",
            )
        return LockedCompiler.of(job.context, job.platform, job.settings)

    @functools.cached_property
    def _compiler_env(self) -> dict[str, str]:
        shutil.copytree(Path(__file__).with_name(NATIVE), self.scratch / NATIVE, dirs_exist_ok=True)
        return self.compiler.env(self.scratch) | {"CCACHE_DISABLE": "1"}

    def compile(self, title: str, program: str, *arguments: str | Path) -> None:
        command = [self.compiler.bin / program, *arguments]
        env = self._compiler_env
        self.is_waiting.set()
        self._job.runner.run(title, command, env=env, cwd=self.scratch, timeout=self._timeout)

    def patchelf(self, file: Path, *arguments: str | Path) -> None:
        self._job.context.runner.run(
            f"editing {file.name}",
            [installed_patchelf(), *arguments, file],
            env=environment.inherited(),
            timeout=self._timeout,
        )


@functools.cache
def installed_patchelf() -> Path:
    """Take the one that was installed with wheelyard. Older ones on the PATH damage files."""
    try:
        files = importlib.metadata.files("patchelf") or []
    except importlib.metadata.PackageNotFoundError:
        files = []
    for file in files:
        if file.name == "patchelf":
            return Path(file.locate()).resolve()
    raise WheelyardError(
        "This wheel has to be edited with patchelf, which is not installed beside wheelyard.",
        'run `pip install "patchelf>=0.19.1"` in the environment that holds wheelyard.',
    )
