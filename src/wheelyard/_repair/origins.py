"""Says where a library came from, since that decides what can be done about it."""

from dataclasses import dataclass
from pathlib import Path

CONDA_FIX = (
    "conda-forge builds for a newer system than the wheel may ask for. Link that package's static"
    " or header-only form, or build the library with the project, or take an older version in"
    " build.conda. If users have it, list it in repair.exclude."
)


@dataclass(frozen=True)
class LibraryOrigin:
    """Where a library came from, and what to do if it needs too new a system."""

    text: str
    fix: str = ""


def of_conda(library: Path) -> str:
    """Name the package of `build.conda` that holds a library."""
    from wheelyard._repair import sbom  # It is slow to import, and most builds never ask.

    package = sbom.of_file(library)
    return f"from build.conda's package {package.name} {package.version}".rstrip()
