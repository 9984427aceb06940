"""What is under test, once its files are where users would have them."""

import csv
import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wheelyard._binary import formats
from wheelyard._binary.formats import Binary
from wheelyard._config.model import Settings
from wheelyard._facts import sdk


@dataclass(frozen=True)
class InstalledWheel:
    """The files of a wheel or a tool archive, and the archive of their debug data."""

    files: Sequence[Path]
    debug: Path
    platform_tags: Sequence[str] = ()  # What a wheel claims to run on. An archive has none.

    @functools.cached_property
    def binaries(self) -> list[Binary]:
        return list(filter(None, map(formats.read, self.files)))

    def needs_second_llvm(self, settings: Settings) -> bool:
        """Say whether it must work beside another LLVM. An SDK exports its own on purpose."""
        if settings.smoke.second_llvm is not None:
            return settings.smoke.second_llvm
        is_sdk = sdk.is_sdk(settings.repair.sdk, self.files)
        return not is_sdk and any(map(formats.holds_llvm, self.binaries))

    def top_level_modules(self, site: Path) -> list[str]:
        """Return the outermost packages, and the modules that are in none."""
        extensions = [
            binary.path
            for binary in self.binaries
            if binary.path.suffix in (".so", ".pyd") and binary.is_module
        ]
        sources = [file for file in self.files if file.suffix == ".py"]
        code = [
            file.relative_to(site) for file in [*sources, *extensions] if file.is_relative_to(site)
        ]
        packages = {file.parent for file in code if file.name.startswith("__init__.")}
        names = {_outermost_name(file, packages) for file in code}
        return sorted(".".join(parts) for parts in names if all(map(str.isidentifier, parts)))


def _outermost_name(file: Path, packages: set[Path]) -> tuple[str, ...]:
    for folder in reversed(file.parents[:-1]):
        if folder in packages:
            return folder.parts
    parts = (*file.parent.parts, file.name.partition(".")[0])
    # Loose Python files in a namespace package may be scripts, which must not be run.
    return parts[:1] if file.suffix == ".py" else parts


def files_in_record(dist_info: Path) -> list[Path]:
    """Return the files that the installer wrote for one distribution."""
    with (dist_info / "RECORD").open(encoding="utf-8", newline="") as lines:
        return [(dist_info.parent / row[0]).resolve() for row in csv.reader(lines) if row]
