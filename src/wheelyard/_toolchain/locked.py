"""Installs a locked role into the store. No conda is needed on the machine."""

import json
from collections.abc import Callable
from pathlib import Path

from wheelyard._core import console, environment, platforms
from wheelyard._core.runner import own_module
from wheelyard._core.store import Entry, Inputs, key_of
from wheelyard._core.yard import Yard
from wheelyard._toolchain import debian, pip_roles, roles
from wheelyard._toolchain.roles import Role

_RECIPE = 1


class Locked:
    """A role with a checked lock. Its key is known at once; it is installed at first use."""

    def __init__(
        self, yard: Yard, role: Role, adjust: Callable[[Path], None] | None = None
    ) -> None:
        self.role = role
        self._yard = yard
        self._adjust = adjust
        self._packages = roles.packages(role, yard.root)
        self.inputs: Inputs = {
            "recipe": _RECIPE,
            "role": role.name,
            "packages": {package.file: package.sha256 for package in self._packages},
        }
        self.key = key_of(self.inputs)

    def entry(self) -> Entry:
        """Install the role if the store lacks it."""
        return self._yard.store.get("toolchain", self.inputs, self._install, rooted=True)

    @property
    def is_installed(self) -> bool:
        return self._yard.store.find("toolchain", self.inputs) is not None

    @property
    def prefix(self) -> Path:
        return self.entry().path

    @property
    def libraries_prefix(self) -> Path:
        """Where `bin`, `include` and `lib` are, which on Windows is one folder down."""
        return next(self.prefix.glob("Library"), self.prefix)

    def _install(self, prefix: Path) -> None:
        console.detail(f"installing {self.role.name} ({len(self._packages)} locked packages)")
        if self.role.source == "debian":
            debian.install(self._yard, self._packages, prefix)
        elif self.role.source == "pip":
            platform = platforms.for_conda(self.role.platform)
            pip_roles.install(
                self._yard, self._packages, platform, prefix, fix="check the network."
            )
        else:
            self._install_conda(prefix)
        if self._adjust:
            self._adjust(prefix)

    def _install_conda(self, prefix: Path) -> None:
        with self._yard.scratch() as scratch:
            job = scratch / "job.json"
            order = {
                "prefix": str(prefix),
                "platform": self.role.platform,
                "downloads": str(scratch / "downloads"),
                "packages": [(package.url, package.sha256) for package in self._packages],
            }
            job.write_text(json.dumps(order), "utf-8")
            self._yard.runner.run(
                f"installing {self.role.name}",
                [*own_module("wheelyard._toolchain.installer"), job],
                env=environment.networked("CONDA_CHANNEL_ALIAS", "RATTLER_*", "PYTHONPATH"),
                fix="check the network, or set CONDA_CHANNEL_ALIAS to your mirror. If a file is"
                " gone or its hash differs, find out why, then run `invoke lock --update`.",
            )
