"""What a project is built against beside LLVM and CUDA: a second SDK, and conda packages."""

import functools
from pathlib import Path

from wheelyard._config.matrix import Target
from wheelyard._util import platforms
from wheelyard._util.store import Inputs
from wheelyard._util.context import Context
from wheelyard._toolchain import downloads, inventory
from wheelyard._toolchain.locked import LockedEnv


class Extras:
    """Nothing is fetched until it is used."""

    def __init__(self, context: Context, target: Target) -> None:
        self._context, self._target = context, target
        wanted = target.settings.build.conda
        both = dict.fromkeys([target.platform, platforms.host()] if wanted else [])
        self._conda = [LockedEnv(context, inventory.extras_spec(wanted, one)) for one in both]

    @property
    def inputs(self) -> Inputs:
        sdk = self._target.settings.sdk
        own = sdk and (self._sdk and self._sdk.key if sdk.prefix else sdk.sha256)
        return {"sdk": own, "conda": [locked.key for locked in self._conda]}

    @functools.cached_property
    def prefixes(self) -> dict[str, Path]:
        """The prefixes for the target, by their placeholders' names."""
        found = {"conda": self._conda[0].libraries_prefix} if self._conda else {}
        return found | ({"sdk": _inner(self._sdk.folder)} if self._sdk else {})

    @property
    def programs(self) -> list[Path]:
        """The folders of programs. Conda's are for this machine."""
        own = [self.prefixes["sdk"] / "bin"] if self._sdk else []
        return [*own, *(locked.libraries_prefix / "bin" for locked in self._conda[-1:])]

    @property
    def libraries(self) -> list[Path]:
        return [
            prefix / name for prefix in self.prefixes.values() for name in ("lib", "lib64", "bin")
        ]

    @functools.cached_property
    def _sdk(self) -> downloads.Download | None:
        sdk = self._target.settings.sdk
        return downloads.obtain(self._context, sdk, self._target.platform, "sdk") if sdk else None


def _inner(folder: Path) -> Path:
    """Step into the one folder that a tarball or a wheel wraps its contents in."""
    inside = [one for one in folder.iterdir() if not one.name.endswith((".dist-info", ".lock"))]
    wraps = (
        len(inside) == 1 and inside[0].is_dir() and inside[0].name not in ("bin", "include", "lib")
    )
    return inside[0] if wraps else folder
