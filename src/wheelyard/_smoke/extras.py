"""Finds the extra of a wheel that brings a Python module, and installs nothing into the test."""

import functools
from collections.abc import Iterator
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from wheelyard._core import console
from wheelyard._core.errors import CommandError
from wheelyard._smoke.install import Installer
from wheelyard._wheel import archive, requirements
from wheelyard._wheel.filenames import project_of_wheel


class WheelExtras:
    """A wheel's optional dependencies. ``folder`` takes those that have to be looked into."""

    def __init__(self, installer: Installer, folder: Path) -> None:
        self._installer = installer
        self._folder = folder
        self._fetched: dict[str, Path] = {}

    def that_brings(self, module: str) -> str | None:
        """Return the name of an extra with which ``module`` can be imported."""
        for extra, requirement in self._optional:
            if canonicalize_name(requirement.name) == canonicalize_name(module):
                return extra  # That spares a download, which may be gigabytes.
        # A project's name need not be its module's: PyYAML has `yaml`.
        for extra, requirement in self._optional:
            path = self._fetch(requirement).joinpath(*module.split("."))
            if path.is_dir() or any(path.parent.glob(f"{path.name}.*")):
                return extra
        return None

    @functools.cached_property
    def _optional(self) -> list[tuple[str, Requirement]]:
        return list(self._read())

    def _read(self) -> Iterator[tuple[str, Requirement]]:
        wheel = self._installer.wheel
        version = self._installer.venv.python.version.removesuffix("t")
        python = {"python_version": version, "python_full_version": f"{version}.0"}
        for extra in map(str, archive.metadata_of(wheel).get_all("Provides-Extra", [])):
            for requirement in requirements.of_wheel(wheel):
                marker = requirement.marker
                is_itself = canonicalize_name(requirement.name) == project_of_wheel(wheel.name)
                if not marker or is_itself:
                    continue
                is_always_there = marker.evaluate({**python, "extra": ""})
                if not is_always_there and marker.evaluate({**python, "extra": extra}):
                    requirement.marker = None
                    yield extra, requirement

    def _fetch(self, requirement: Requirement) -> Path:
        text = str(requirement)
        if text not in self._fetched:
            folder = self._fetched[text] = self._folder / str(len(self._fetched))
            try:
                self._installer.install_aside(text, folder)
            except CommandError:  # It may be on another index, and another may have the module.
                console.detail(f"not looked into: {text}, which cannot be installed here")
        return self._fetched[text]
