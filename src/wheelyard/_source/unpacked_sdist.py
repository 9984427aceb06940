"""A project that was unpacked from an sdist. What came with it stands in for a commit.

With no git index, only times say what that is. Unpacking gives each file the time that it has in
the archive, which is before the moment at which ``PKG-INFO`` was created here.
"""

from dataclasses import dataclass
from pathlib import Path

_SAME_MOMENT = 1.0  # Seconds. Some file systems keep times no more exactly.


@dataclass(frozen=True)
class UnpackedSdist:
    unpacked_at: float
    kept_times: bool  # A plain `cp -r` gives every file a new time.

    def brought(self, path: Path) -> bool:
        """Say whether a file is known to be as it came with the sdist."""
        return path.lstat().st_mtime <= self.unpacked_at


def find(root: Path, folder: Path) -> UnpackedSdist | None:
    """Return the sdist that ``folder``, or the config's folder ``root``, was unpacked from."""
    for top in (folder, root):
        if (top / "PKG-INFO").is_file():
            times = (top / "PKG-INFO").stat()
            return UnpackedSdist(times.st_ctime, times.st_ctime - times.st_mtime > _SAME_MOMENT)
    return None
