"""Asks the project's build for its version, its wheel and its sdist."""

import contextlib
import dataclasses
import email
import logging
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import build
import tomlkit

from wheelyard._binary import companions
from wheelyard._config import matrix, placeholders
from wheelyard._config.load import Config, encoding_of, read_text
from wheelyard._util import console, files, tarballs
from wheelyard._util.errors import CommandError, UsageError, WheelyardError
from wheelyard._util.store import Entry, Facts, Inputs
from wheelyard._util.context import Context
from wheelyard._llvm import python_package
from wheelyard._build import sources, workspace
from wheelyard._build.workspace import BuildInputs, Workspace
from wheelyard._toolchain import python
from wheelyard._toolchain.cuda import Toolkit

KEPT = "kept"  # The folder of a raw wheel's entry with the programs of `archive.from-build`.
_FIX = "correct the project's build, or [tool.wheelyard.build]."


@dataclass(frozen=True)
class _Site:
    """A build that is ready to start, in the folder ``package``."""

    space: Workspace
    venv: python.Venv
    scratch: Path
    package: Path
    env: Mapping[str, str]


class Backend:
    """The project's build for one target and Python, with its requirements resolved."""

    def __init__(self, context: Context, build_inputs: BuildInputs, version: str) -> None:
        target = build_inputs.target
        self._context, self._build_inputs = context, build_inputs
        self._settings = target.settings_for(version)
        self._python = python.Python(context, version, target.platform)
        cuda, llvm, asked = self._settings.cuda, self._settings.llvm, self._settings.build
        self.toolkit = (
            Toolkit(context, cuda, build_inputs.compiler) if cuda and not cuda.sidecar else None
        )
        declared = _declared_requirements(target.config) if asked.isolation else []
        self.requirements = python.resolve(context, [*declared, *asked.requires], version)
        settings = dataclasses.asdict(asked) | {"timeout": None, "requires": None}
        archive = self._settings.archive
        self._from_build = archive.from_build if archive else ()
        self._inputs = {
            **build_inputs.inputs,
            "code": files.own_code(),
            "python": self._python.key,
            "container": build_inputs.runners.inputs("wheels"),
            "cuda": self.toolkit.inputs if self.toolkit else None,
            "requirements": files.digest(self.requirements),  # They may hold credentials.
            "settings": files.digest([settings, self._settings.package, self._from_build]),
            "mlir-python": list(llvm.python_requires) if llvm and llvm.python_package else None,
        }

    def version(self) -> str:
        """Run the backend to learn the version. Tags and commits count, as it may read them."""

        def make(_: Path) -> Facts:
            with self._site({}) as site, self._builder(site, "wheel") as (builder, _settings):
                folder = Path(builder.metadata_path(site.scratch / "out"))
                metadata = email.message_from_bytes((folder / "METADATA").read_bytes())
            return {"version": metadata["Version"]}

        return str(self._context.store.get("version", self._version_inputs, make).facts["version"])

    def known_version(self) -> str | None:
        """Return the version if the backend has given it before."""
        entry = self._context.store.find("version", self._version_inputs)
        return entry.facts["version"] if entry else None

    @property
    def _version_inputs(self) -> Inputs:
        history = self._build_inputs.sources.history
        return {**self._inputs, "git": files.digest(history and [history.commit, history.tags])}

    def wheel_inputs(self, version: str, sidecar: str | None) -> Inputs:
        """Return all that the raw wheel is made from, given the sidecar's key."""
        return {**self._inputs, "version": version, "sidecar": sidecar}

    def wheel(self, version: str, sidecar: Path | None) -> Entry:
        """Return the entry that holds the raw wheel."""

        def make(folder: Path) -> Facts:
            with self._site(
                {"version": version, "sidecar": sidecar.as_posix() if sidecar else ""}
            ) as site:
                file = Path(shutil.move(self._wheel(site), folder))
                if self._from_build:
                    companions.collect(
                        site.space.project, self._from_build, folder / KEPT, "from-build"
                    )
            return {"file": file.name, "container": site.space.runner.container}

        return self._context.store.get("raw-wheel", self.wheel_inputs(version, _key_of(sidecar)), make)

    def sdist(self, version: str, sidecar: Path | None) -> Entry:
        """Return the entry that holds an sdist, from which a wheel has been built."""
        known = {"version": version, "sidecar": sidecar.as_posix() if sidecar else ""}

        def make(folder: Path) -> Facts:
            with self._site(known) as site, self._builder(site, "sdist") as (builder, settings):
                file = Path(
                    shutil.move(builder.build("sdist", site.scratch / "out", settings), folder)
                )
            if not file.name.endswith(f"-{version}.tar.gz"):
                raise WheelyardError(
                    f"The backend made {file.name}, and the version is {version}.",
                    "hand it {version} in build.env, or turn publish.sdist off for such a run.",
                )
            self._prove(file, known)
            return {"file": file.name, "sha256": files.sha256(file)}

        return self._context.store.get("sdist", self.wheel_inputs(version, _key_of(sidecar)), make)

    def _prove(self, sdist: Path, known: Mapping[str, str]) -> None:
        console.detail(f"building a wheel from {sdist.name}")
        with self._context.scratch() as scratch:
            tarballs.unpack(sdist, scratch)
            try:
                with self._site(known, sources.of_sdist(next(scratch.iterdir()))) as site:
                    self._by_backend(site)
            except CommandError as error:
                cause = f"No wheel builds from {sdist.name}: {error.cause}"
                raise WheelyardError(
                    cause, "put every file that the build needs into it."
                ) from None

    def _wheel(self, site: _Site) -> Path:
        settings = self._settings.build
        if settings.command is None:
            return self._by_backend(site)
        before = set((site.package / settings.output).glob("*.whl"))
        command = placeholders.command(settings.command, site.space.known)
        site.space.runner.run(
            "the project's build",
            command,
            env=site.env,
            cwd=site.package,
            timeout=settings.timeout,
            fix=_FIX,
        )
        made = set((site.package / settings.output).glob("*.whl")) - before
        if len(made) != 1:
            raise UsageError(
                f"tool.wheelyard.build.command left {len(made)} wheels in {settings.output}.",
                "have it leave one, or set build.output to its folder.",
            )
        return made.pop()

    def _by_backend(self, site: _Site) -> Path:
        with self._builder(site, "wheel") as (builder, settings):
            return Path(builder.build("wheel", site.scratch / "out", settings))

    @contextlib.contextmanager
    def _site(
        self, known: Mapping[str, str], sdist: sources.Sources | None = None
    ) -> Iterator[_Site]:
        context, build_inputs, llvm = self._context, self._build_inputs, self._settings.llvm
        build_inputs = dataclasses.replace(build_inputs, sources=sdist or build_inputs.sources)
        with context.scratch() as scratch:
            venv = python.Venv.create(context, self._python, scratch / "venv")
            venv.install("installing the build requirements", self.requirements, "--no-deps")
            if build_inputs.llvm and llvm and llvm.python_package:
                cached = python_package.provide(
                    context, llvm, build_inputs.llvm, build_inputs.compiler, self._python
                )
                copy = shutil.copytree(cached, scratch / "mlir-python", symlinks=True)
                known = {**known, "mlir-python": Path(copy).as_posix()}
            with workspace.prepare(
                context,
                build_inputs,
                build_inputs.runners.runner("wheels", [scratch], build_inputs.mounts()),
                scratch,
                defines=self._settings.build.cmake,
                variables=self._settings.build.env,
                known=known,
                toolkit=self.toolkit,
                programs=(venv.bin,),
            ) as space:
                env = {"VIRTUAL_ENV": str(venv.path), **self._python.cross_env(scratch)}
                if version := known.get("version"):
                    env["SETUPTOOLS_SCM_PRETEND_VERSION"] = version
                package = space.project / ("." if sdist else self._settings.package)
                _adjust_pyproject(package / "pyproject.toml", version)
                yield _Site(space, venv, scratch, package, env | space.env)

    @contextlib.contextmanager
    def _builder(
        self, site: _Site, kind: Literal["wheel", "sdist"]
    ) -> Iterator[tuple[build.ProjectBuilder, Mapping[str, str]]]:
        """Yield the PEP 517 backend, and its settings."""
        settings = self._settings.build

        def run(
            cmd: Sequence[str],
            cwd: str | None = None,
            extra_environ: Mapping[str, str] | None = None,
        ) -> None:
            interpreter, script, hook, exchange = cmd
            # The script is in our own environment, which a container does not see.
            (site.scratch / "hooks").mkdir(exist_ok=True)
            site.space.runner.also_writing(Path(exchange)).run(
                f"the project's {hook}",
                [interpreter, shutil.copy(script, site.scratch / "hooks"), hook, exchange],
                env={**site.env, **(extra_environ or {})},
                cwd=site.package,
                timeout=settings.timeout,
                fix=_FIX,
            )

        logging.getLogger("build").setLevel(logging.WARNING)  # Nox would show its steps.
        with _explained():
            builder = build.ProjectBuilder(site.package, str(site.venv.interpreter), run)
            given = placeholders.fill(settings.config_settings, site.space.known)
            if settings.isolation and (more := sorted(builder.get_requires_for_build(kind, given))):
                site.venv.install(
                    "installing what the backend asks for", [*more, *self.requirements]
                )
            yield builder, given


def _key_of(stored: Path | None) -> str | None:
    return stored.parent.name if stored else None


def _declared_requirements(config: Config) -> list[str]:
    table = matrix.pyproject(config).get("build-system", {"requires": ["setuptools>=40.8"]})
    listed = table.get("requires") if isinstance(table, dict) else None
    if not isinstance(listed, list) or not all(isinstance(one, str) for one in listed):
        raise UsageError("The project's build-system.requires must be a list of strings.")
    return listed


def _adjust_pyproject(file: Path, version: str | None) -> None:
    """Give the copy this run's version, and no byte-order mark, which backends refuse."""
    if not file.exists():
        return
    document: Any = tomlkit.parse(read_text(file))
    differs = version and document.get("project", {}).get("version", version) != version
    if differs:
        document["project"]["version"] = version
    if differs or encoding_of(file.read_bytes()) != "utf-8":
        file.unlink()
        file.write_text(tomlkit.dumps(document), "utf-8")


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except build.BuildBackendException as error:
        if isinstance(error.exception, WheelyardError):
            raise error.exception from None
        fix = "check [build-system] in the project. Without isolation, list it in build.requires."
        raise WheelyardError(f"{error}", fix) from None
    except build.BuildException as error:
        fix = "check tool.wheelyard.source and package, and [build-system] there."
        raise UsageError(f"{error}", fix) from None
