"""What a build gets beside LLVM and a GPU toolkit: a second prebuilt, and conda packages."""

import functools
from pathlib import Path

from wheelyard._config.matrix import Target
from wheelyard._core.context import Context
from wheelyard._core.store import Inputs
from wheelyard._systems import platforms
from wheelyard._toolchain import downloads, inventory
from wheelyard._toolchain.locked import LockedEnv


class Extras:
    """Nothing is fetched until it is used."""

    def __init__(self, context: Context, target: Target) -> None:
        self._context = context
        self._target = target
        wanted = target.settings.build.conda
        # A cross build takes its libraries from the first, and its programs from the last.
        both = dict.fromkeys([target.platform, platforms.host()] if wanted else [])
        specs = [inventory.extras_spec(wanted, platform) for platform in both]
        self._conda = [LockedEnv(context, spec) for spec in specs]

    @property
    def inputs(self) -> Inputs:
        declared = self._target.settings.sdk
        key = downloads.key_for(self._context, declared, "sdk") if declared else None
        return {"sdk": key, "conda": [locked.key for locked in self._conda]}

    @functools.cached_property
    def prefixes(self) -> dict[str, Path]:
        """The prefixes for the target, by their placeholders' names."""
        found = {"conda": self._conda[0].libraries_prefix} if self._conda else {}
        if self._second_prebuilt:
            found["sdk"] = _inner(self._second_prebuilt.folder)
        return found

    @property
    def programs(self) -> list[Path]:
        """The folders of programs. Conda's are for this machine."""
        own = [self.prefixes["sdk"] / "bin"] if self._second_prebuilt else []
        return [*own, *(locked.libraries_prefix / "bin" for locked in self._conda[-1:])]

    @property
    def libraries(self) -> list[Path]:
        return [
            prefix / name for prefix in self.prefixes.values() for name in ("lib", "lib64", "bin")
        ]

    @functools.cached_property
    def _second_prebuilt(self) -> downloads.Download | None:
        declared = self._target.settings.sdk  # The table's name. It holds any prebuilt.
        if declared is None:
            return None
        return downloads.obtain(self._context, declared, self._target.platform, "sdk")


def _inner(folder: Path) -> Path:
    """Step into the one folder that a tarball or a wheel wraps its contents in."""
    inside = [path for path in folder.iterdir() if not path.name.endswith((".dist-info", ".lock"))]
    if len(inside) == 1 and inside[0].is_dir() and inside[0].name not in ("bin", "include", "lib"):
        return inside[0]
    return folder
