"""Installs a locked environment into the store. No conda is needed on the machine."""

import json
from collections.abc import Callable
from pathlib import Path

from wheelyard._core import console, environment, tool_config
from wheelyard._core.context import Context
from wheelyard._core.runner import module_command
from wheelyard._core.store import Entry, Inputs, key_of
from wheelyard._systems import platforms
from wheelyard._toolchain import debian, env_specs, pip_envs
from wheelyard._toolchain.env_specs import EnvSpec

_RECIPE = 1


class LockedEnv:
    """An environment with a checked lock. Its key is known at once; it is installed when used."""

    def __init__(
        self, context: Context, env_spec: EnvSpec, adjust: Callable[[Path], None] | None = None
    ) -> None:
        self.env_spec = env_spec
        self._context = context
        self._adjust = adjust
        self._packages = env_specs.packages(env_spec, context.root)
        self.inputs: Inputs = {
            "recipe": _RECIPE,
            "role": env_spec.name,  # This name is in stored cache keys, LLVM's among them.
            "packages": {package.file: package.sha256 for package in self._packages},
        }
        self.key = key_of(self.inputs)

    def entry(self) -> Entry:
        """Install the environment if the store lacks it."""
        return self._context.store.get("toolchain", self.inputs, self._install, rooted=True)

    def peek(self) -> Entry | None:
        """Return the environment if it is installed, and write nothing."""
        return self._context.store.peek("toolchain", self.inputs)

    @property
    def is_installed(self) -> bool:
        return self.peek() is not None

    @property
    def prefix(self) -> Path:
        return self.entry().path

    @property
    def libraries_prefix(self) -> Path:
        """Where `bin`, `include` and `lib` are, which on Windows is one folder down."""
        return next(self.prefix.glob("Library"), self.prefix)

    def _install(self, prefix: Path) -> None:
        console.detail(f"installing {self.env_spec.name} ({len(self._packages)} locked packages)")
        if self.env_spec.source == "debian":
            debian.install(self._context, self._packages, prefix)
        elif self.env_spec.source == "pip":
            platform = platforms.for_conda(self.env_spec.platform)
            pip_envs.install(
                self._context, self._packages, platform, prefix, fix="check the network."
            )
        else:
            self._install_conda(prefix)
        if self._adjust:
            self._adjust(prefix)

    def _install_conda(self, prefix: Path) -> None:
        with self._context.scratch() as scratch:
            job = scratch / "job.json"
            request = {
                "prefix": str(prefix),
                "platform": self.env_spec.platform,
                "downloads": str(scratch / "downloads"),
                "packages": [(package.url, package.sha256) for package in self._packages],
            }
            job.write_text(json.dumps(request), "utf-8")
            self._context.runner.run(
                f"installing {self.env_spec.name}",
                [*module_command("wheelyard._toolchain.installer"), job],
                env={
                    **environment.networked("RATTLER_*", "PYTHONPATH"),
                    "CONDA_CHANNEL_ALIAS": tool_config.conda_mirror(),
                },
                fix="check the network, or set CONDA_CHANNEL_ALIAS to your mirror. If a file is"
                " gone or its hash differs, find out why, then run `invoke lock --update`.",
            )
