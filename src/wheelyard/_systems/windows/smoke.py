"""The smoke test on Windows, which checks the DLLs and the programs that each command loads."""

import dataclasses
import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from wheelyard._binary.formats import Binary
from wheelyard._config import exclusions
from wheelyard._core.errors import CommandError, WheelyardError, bullets
from wheelyard._facts.closure import Need
from wheelyard._facts.code import Code
from wheelyard._facts.known_libraries import is_libpython, is_never_bundled
from wheelyard._smoke.test_env import Guard, Scenario, SmokeStep, TestEnv
from wheelyard._systems.windows import tags

_TRACER = Path(__file__).with_name("tracer.py")


class WindowsTestEnv(TestEnv):
    has_executable_bit = False

    def lacking_guards(self) -> Sequence[Guard]:
        return [Guard.HIDING, Guard.OLDEST_SYSTEM, Guard.SECOND_LLVM, Guard.BACKTRACE]

    def execute(self, step: SmokeStep, scenario: Scenario) -> None:
        super().execute(step, scenario)
        # The trace stays out of ``loaded_files``, since it also has the DLLs whose start failed.
        trace = json.loads(self._trace.read_bytes())
        processes = [[Path(file) for file in files if file] for files in trace]
        names = [[path.name.lower() for path in loaded] for loaded in processes if loaded]
        # The program comes first. A venv's Python only starts the one that it was made from.
        self.note_use_of_gpu(loaded for loaded in names if not loaded[0].startswith("python"))
        problems: set[str] = set()
        for loaded in processes:
            problems.update(self._from_the_build_machine(loaded, scenario))
            problems.update(self._lucky_finds(loaded))
        if problems:
            raise WheelyardError(
                f"{step.title} loaded files that neither the wheel, its dependencies nor Windows"
                f" provides:{bullets(sorted(problems))}",
                "bundle them, and load the wheel's own copy first. List one that users must have,"
                " or that is optional, in repair.exclude.",
            )

    def start(self, step: SmokeStep, env: Mapping[str, str]) -> None:
        # With -I and -S, the test's variables do not steer the tracer's own Python.
        tracer = [sys.executable, "-I", "-S", str(_TRACER), str(self._trace)]
        try:
            super().start(dataclasses.replace(step, command=[*tracer, *step.command]), env)
        except CommandError as error:
            raise error.without_prefix(tracer) from None

    def system_provides(self, need: Need) -> bool:
        return tags.is_part_of_windows(need.name) or is_libpython(need.name)

    def may_preload(self, code: Code, library: str) -> bool:
        """Python code may also add the DLL's folder to the search."""
        return code.has("add_dll_directory") or super().may_preload(code, library)

    def unbound_symbols(self, binary: Binary) -> set[str]:
        """Each import names its file, so a plugin names its host among its libraries."""
        return set()

    @property
    def _trace(self) -> Path:
        return self.folder / "trace.json"

    def _from_the_build_machine(self, loaded: Sequence[Path], scenario: Scenario) -> Iterator[str]:
        """Other outside files do not count: Windows and virus scanners load many of their own."""
        visible = [folder.resolve() for folder in (self.folder, *self.visible(scenario))]
        for path in loaded:
            is_hidden = any(map(path.is_relative_to, self.hidden))
            if is_hidden and not any(map(path.is_relative_to, visible)) and self._counts(path):
                yield f"{path} is only on the build machine"

    def _lucky_finds(self, loaded: Sequence[Path]) -> Iterator[str]:
        """The test's Python and a runner's System32 hold DLLs that users lack, such as zlib.dll."""
        inside = {path.name.lower() for path in loaded if path.is_relative_to(self.folder)}
        outside = {path.name.lower(): path for path in loaded if path.name.lower() not in inside}
        for binary in self.installed.binaries:
            if binary.path not in loaded:
                continue
            for name in outside.keys() & binary.needed:
                if tags.is_part_of_windows(name) or not self._counts(outside[name]):
                    continue
                # Python's folder may only have come before the copy that users will get.
                if not any(self.folder.rglob(name)):
                    yield f"{binary.path.name} needs {name}, and got {outside[name]}"

    def _counts(self, path: Path) -> bool:
        is_excluded = exclusions.excludes(self.settings.repair.exclude, path.as_posix())
        return not (is_excluded or is_never_bundled(path.name.lower()))
