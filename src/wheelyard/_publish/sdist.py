"""What PyPI refuses in an sdist, and `twine check` does not see."""

import email
import tarfile
from collections.abc import Iterator
from pathlib import Path

from packaging.utils import canonicalize_name
from packaging.version import Version

from wheelyard._core.errors import WheelyardError


def refusals(sdist: Path) -> Iterator[str]:
    """Yield each reason why PyPI would not take the file."""
    try:
        with tarfile.open(sdist) as archive:
            members = set(archive.getnames())
            top = min(members).partition("/")[0]
            stream = archive.extractfile(f"{top}/PKG-INFO")
            metadata = email.message_from_bytes(stream.read() if stream else b"")
        version = Version(str(metadata["Version"]))
    except (tarfile.TarError, KeyError, ValueError, EOFError) as error:
        cause = f"{sdist.name} is not an sdist with a PKG-INFO: {error}."
        raise WheelyardError(cause, "build it again.") from None
    name = canonicalize_name(str(metadata["Name"])).replace("-", "_")
    if sdist.name != f"{name}-{version}.tar.gz":
        yield f"PyPI wants it named {name}-{version}.tar.gz. Update the build backend."
    if version.local:
        yield f"PyPI refuses the local version {version}."
    # Older metadata has the field too, but PyPI checks it only from 2.4.
    if str(metadata["Metadata-Version"]) >= "2.4":
        for licence in metadata.get_all("License-File", []):
            if f"{top}/{licence}" not in members:
                yield f"PKG-INFO declares the licence file {licence}, and the sdist lacks it."
