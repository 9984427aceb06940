"""What the second links of one wheel have in common on every system, and what each system adds."""

import abc
import contextlib
import dataclasses
import functools
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar, cast

from wheelyard._binary import formats
from wheelyard._binary.formats import Binary
from wheelyard._core import files
from wheelyard._core.errors import CommandError
from wheelyard._gpu.runtimes import Runtimes
from wheelyard._link.records import CannotRepeatLinkError, Record, RecordedLink
from wheelyard._llvm import backends
from wheelyard._repair import constructors
from wheelyard._repair.request import RepairContext, Request
from wheelyard._systems import machine
from wheelyard._wheel.unpacked import UnpackedWheel

B = TypeVar("B", bound=Binary)


@dataclass(frozen=True)
class SecondLinkResult:
    """The file that a second link wrote, and the bytes of each of LLVM's components in it."""

    output: Path
    components: Mapping[str, int] = field(default_factory=dict)
    unfolded: str = ""  # Why ``icf`` was not honoured, though all else was, and what to do.


class SecondLink(abc.ABC, Generic[B]):
    """Repeats the links of one wheel. ``records`` has those of its binaries that were recorded."""

    is_only_way = True  # Whether the system's repair leaves a shared LLVM as it is.

    def __init__(
        self,
        job: RepairContext,
        wheel: UnpackedWheel,
        request: Request,
        binaries: Sequence[B],
        records: Mapping[B, Record],
    ) -> None:
        self.job = job
        self.wheel = wheel
        self.request = request
        self.binaries = binaries
        self.records = records
        self.settings = job.settings.shrink

    @abc.abstractmethod
    def repeat(self, binary: B, link: RecordedLink, folder: Path) -> SecondLinkResult:
        """Repeat the link into ``folder``, and check the result against ``binary``.

        Raise ``CannotRepeatLinkError`` with the reason, if the first link has to stand.
        """

    @property
    @abc.abstractmethod
    def is_sdk(self) -> bool:
        """Whether others may use any of the wheel's symbols, so that every first link stands."""

    @property
    def has_shared_llvm(self) -> bool:
        """Whether the repair will apply ``targets`` and ``icf`` to a shared LLVM."""
        return False

    def finish(self, results: Mapping[Path, Path]) -> Request:
        """Return the request for the repair. Each member is about to be replaced by its result."""
        return self.request

    @functools.cached_property
    def holders(self) -> list[B]:
        """The binaries with a static LLVM, which only a second link can make smaller."""
        return list(filter(formats.holds_llvm, self.binaries))

    @functools.cached_property
    def loaded_from_outside(self) -> Sequence[B]:
        """The libraries that the repair will bundle or leave out. They share names too."""
        assert self.job.system is not None
        request = dataclasses.replace(self.request, gpu=Runtimes.of(self.job.settings))
        editor = self.job.system.editor
        return cast(Sequence[B], editor.outside_libraries(self.job, self.wheel, request))

    @property
    def has_install(self) -> bool:
        """Whether an install of LLVM is at hand.

        A build tree does not count, since the project's archives may lie beside LLVM's there.
        """
        llvm = self.request.llvm
        return llvm is not None and not (llvm.prefix / "CMakeFiles").is_dir()

    @functools.cached_property
    def llvm_folders(self) -> list[Path]:
        """The folders with LLVM's archives: the install's, or else those that the links took."""
        if self.request.llvm and self.has_install:
            return list(self.request.llvm.libraries)
        folder = self.job.scratch / "llvm-archives"
        folder.mkdir(exist_ok=True)
        taken = {path.name: path for each in self.records.values() for path in each.llvm_inputs}
        for name, path in taken.items():
            with contextlib.suppress(FileNotFoundError):  # Restoring its link will say so.
                files.link_file(path, folder / name)
        return [folder]

    @functools.cached_property
    def dropped_backends(self) -> list[str]:
        """The backends that ``targets`` leaves out."""
        if not self.settings.targets:
            return []
        if self.job.platform is None:
            raise CannotRepeatLinkError("wheelyard does not know this machine's backend")
        available = {name for folder in self.llvm_folders for name in backends.in_archives(folder)}
        return backends.unwanted(sorted(available), self.settings.targets, self.job.platform)

    def link_without_backends(
        self, binary: B, link: Callable[[Sequence[str]], str], stubs: Sequence[str], folder: Path
    ) -> str:
        """Link with the ``stubs`` of the dropped backends, and return what the linker printed.

        ``link`` runs the linker with some words before its inputs. If there are stubs, the linker
        has to print each member that it takes from an archive.
        """
        if not stubs:
            return link([])
        with_backends, without = link([]), link(stubs)
        of_backends = tuple(f"LLVM{name}" for name in self.dropped_backends)
        archives = [
            path
            for path in self.records[binary].llvm_inputs
            if not path.name.removeprefix("lib").startswith(of_backends)
        ]
        assert self.job.system is not None
        lost = constructors.left_out(
            with_backends, without, archives, self.job.system.linker.dialect
        )
        forced = []
        for number, member in enumerate(lost):
            (folder / f"member-{number}").mkdir()
            forced += self.forcing_in(member, folder / f"member-{number}")
        said = link([*stubs, *forced]) if forced else without
        self._refuse_new_constructors(binary, with_backends, said)
        return said

    def _refuse_new_constructors(self, binary: B, first: str, second: str) -> None:
        """Refuse a link that took an object of the project's with a constructor, and newly so."""
        record = self.records[binary]
        own = [path for path in record.inputs if path not in record.llvm_inputs]
        archives = [path for path in own if path.suffix in (".a", ".lib") and path.is_file()]
        assert self.job.system is not None
        for member in constructors.left_out(
            second, first, archives, self.job.system.linker.dialect
        ):
            raise CannotRepeatLinkError(
                f"a second link would take {member.name} from {member.archive}, and run its"
                " constructors. Move that object out of the archive"
            )

    def forcing_in(self, member: constructors.LostMember, folder: Path) -> list[str]:
        """Write an archive's member into ``folder``, and return the words that link it."""
        (folder / member.name).write_bytes(member.contents)
        return [str(folder / member.name)]

    def run(self, title: str, command: Sequence[str], cwd: Path, env: Mapping[str, str]) -> str:
        """Run one of the project's tools, and return its output."""
        always = [name for name in machine.system.ALWAYS_INHERITED if name in os.environ]
        env = {name: os.environ[name] for name in always} | dict(env)
        timeout = self.job.settings.repair.timeout
        try:
            return self.job.runner.run(title, command, env=env, cwd=cwd, timeout=timeout)
        except CommandError as error:
            raise CannotRepeatLinkError(error.cause) from None
