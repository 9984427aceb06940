"""Stops a build as soon as CMake has configured it, if that shows that it cannot give a wheel.

Each check refuses only what is certain. What it cannot know is left to the checks after the build.
"""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from wheelyard._build import early_imports, early_links, unshipped
from wheelyard._build.inputs import BuildInputs
from wheelyard._build.packing_plan import PackingPlan
from wheelyard._build.workspace import Workspace
from wheelyard._core.errors import CommandError, UsageError
from wheelyard._llvm import lacking
from wheelyard._toolchain import configured
from wheelyard._toolchain.configured import CmakeTarget, ConfiguredBuild


class EarlyChecks:
    """Watches one build of a wheel."""

    def __init__(self, build_inputs: BuildInputs, python: str, workspace: Workspace) -> None:
        self._inputs = build_inputs
        self._settings = build_inputs.target.settings_for(python)
        self._work = workspace.folder.path
        self._project = workspace.project
        package = workspace.project / self._settings.package
        self._plan = PackingPlan(build_inputs.target, self._settings.build, package)
        # An incremental build finds the last one's description, which may be out of date.
        self._seen = {build.index for build in configured.finished_in(self._work)}

    def look(self) -> None:
        """Check each build that has been configured since the last call."""
        for build in configured.finished_in(self._work):
            if build.index not in self._seen:
                self._seen.add(build.index)
                # If CMake runs again meanwhile, it replaces the files. Its new index is seen next.
                with contextlib.suppress(FileNotFoundError):
                    self._check(build)

    @contextlib.contextmanager
    def around_a_command(self) -> Iterator[None]:
        """Look once more at the end, so that a quick build gets the verdict of a slow one."""
        try:
            yield
        except CommandError as error:
            self.look()
            llvm = self._inputs.llvm
            if llvm and (parts := lacking.in_failure(error.output, llvm)):
                raise lacking.error(parts, error.cause) from None
            raise
        self.look()

    def _check(self, build: ConfiguredBuild) -> None:
        self._check_llvm(build)
        # A later folder is a dependency's or a helper's, which the project's build has begun.
        if build.folder != configured.begun_in(self._work)[0]:
            return
        if self._plan.installs and self._settings.import_:
            early_imports.check_installed(self._settings.import_, self._plan, build)
        self._check_left_behind(build)
        self._check_conda(build)

    def _check_llvm(self, build: ConfiguredBuild) -> None:
        """Refuse a link that must run, and that needs a library which this LLVM lacks."""
        llvm = self._inputs.llvm
        if llvm is None:
            return
        folders = self._inputs.extras.libraries
        # A script that picks a module out of the build folder may never build what is installed.
        is_picked = any(target.is_module and not target.is_installed for target in build.compiled)
        failing = _surely_built(
            build,
            lambda target: bool(early_links.missing_from_llvm(target, llvm, folders)),
            builds_installed=not (is_picked or self._plan.builds_some_targets),
        )
        early_links.check_llvm(failing, llvm, folders)

    def _check_conda(self, build: ConfiguredBuild) -> None:
        """Refuse a conda library that a shipped target links, and that is too new for the tag."""
        prefix = self._inputs.extras.prefixes.get("conda")
        if prefix is None or not self._plan.installs:
            return
        if self._plan.builds_some_targets or self._plan.backend_mentions("exclude"):
            return
        shipped = [target for target in build.compiled if target.is_linked and target.is_installed]
        early_links.check_conda(shipped, prefix, self._inputs.compiler.tag, self._settings.repair)

    def _check_left_behind(self, build: ConfiguredBuild) -> None:
        """Refuse targets that no wheel will take: all of them, or a module that is imported."""
        plan = self._plan
        if not (plan.installs or plan.only_compiles) or build.may_move_binaries:
            return
        if plan.installs and any(_may_install_code(rule, build) for rule in build.installers):
            return

        def may_ship(target: CmakeTarget) -> bool:
            if plan.installs and target.is_installed:
                return True
            return any(plan.may_take(file, build.folder) for file in target.files)

        left = [target for target in build.compiled if not may_ship(target)]
        way = (
            "an install(TARGETS) rule" if plan.installs else "an entry in tool.wheelyard.build.add"
        )
        if left == build.compiled:
            self._refuse_a_wheel_without_code(build, way)
        self._refuse_imported(left, way)

    def _refuse_a_wheel_without_code(self, build: ConfiguredBuild, way: str) -> None:
        plan = self._plan
        has_other_code = any(map(unshipped.is_named_as_code, self._inputs.sources.contents))
        if has_other_code or self._settings.build.add:
            return
        if plan.builds_some_targets:
            built = [target for target in build.compiled if plan.names_target(target.name)]
        else:
            built = list(filter(build.builds_by_default, build.compiled))
        if built and unshipped.must_ship_code(self._settings):
            names = [self._shown(target) for target in built if target.is_linked]
            raise unshipped.error("would compile", names or [built[0].name], way)

    def _refuse_imported(self, left: list[CmakeTarget], way: str) -> None:
        """Refuse an extension module that the package imports, and that no wheel will take."""
        module = self._settings.import_
        sources = self._inputs.sources.contents
        imported = early_imports.imported_by(module, self._project, sources) if module else set()
        supplied = {Path(name).stem for name in sources if name.endswith(".py")}
        for target in left:
            name = target.files[0].name.partition(".")[0] if target.is_module else None
            if name in imported - supplied:
                raise UsageError(
                    f"{module} imports {name}, and nothing supplies it: CMake builds it as"
                    f" {self._shown(target)}, which no wheel takes.",
                    f"give it {way}.",
                )

    def _shown(self, target: CmakeTarget) -> str:
        """Name a target's file as `build.add` would."""
        file = target.files[0]
        package = self._plan.package
        return file.relative_to(package).as_posix() if file.is_relative_to(package) else file.name


def _surely_built(
    build: ConfiguredBuild, is_faulty: Callable[[CmakeTarget], bool], *, builds_installed: bool
) -> list[CmakeTarget]:
    """Return the faulty targets that the build cannot avoid. An example may never be built."""
    linked = [target for target in build.compiled if target.is_linked]
    faulty = list(filter(is_faulty, linked))
    has_own_use = any(target.is_installed and not target.is_linked for target in build.compiled)
    if faulty == linked and not has_own_use:
        return faulty
    return [target for target in faulty if target.is_installed and builds_installed]


def _may_install_code(rule: dict[str, object], build: ConfiguredBuild) -> bool:
    """Say whether an install rule that names no target may take compiled code."""
    if rule["type"] in ("target", "export", "fileSet"):
        return False
    paths = rule.get("paths")
    if rule["type"] not in ("file", "directory") or not isinstance(paths, list):
        return True  # A script can do anything.
    files = [build.source / (each if isinstance(each, str) else each["from"]) for each in paths]
    return not all(_is_plain(file, build) for file in files)


def _is_plain(path: Path, build: ConfiguredBuild) -> bool:
    """Say whether a path holds no compiled code: a source, or a file that CMake has written.

    The build runs meanwhile, so what it makes may be there already.
    """
    if any(file.is_relative_to(path) for target in build.compiled for file in target.files):
        return False
    if path.exists() and path.stat().st_mtime_ns > build.index.stat().st_mtime_ns:
        return False
    if path.is_relative_to(build.folder):
        return path.is_file() and not unshipped.is_named_as_code(path.name)
    holds_the_build = build.folder.is_relative_to(path)
    return path.is_relative_to(build.source) and path.exists() and not holds_the_build
