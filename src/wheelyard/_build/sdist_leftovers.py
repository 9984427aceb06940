"""Takes the files that a build did not get out of its sdist.

Some backends, such as meson-python, pack the commit and not the folder. Their sdist would hold the
`leave-out` folders, and a committed index, none of which is in any cache key.
"""

import os
import tarfile
from pathlib import Path, PurePosixPath

from wheelyard._config.load import Config
from wheelyard._core import tarballs
from wheelyard._core.context import Context
from wheelyard._source import listing


def remove(context: Context, config: Config, sdist: Path, copy: Path, package: str) -> None:
    """Pack an sdist again without such files, if it has any.

    It was made from the folder ``package`` of the project's ``copy``.
    """

    def is_left_out(member: tarfile.TarInfo) -> bool:
        name = PurePosixPath(package, *PurePosixPath(member.name).parts[1:]).as_posix()
        if os.path.lexists(copy / name):  # The build may fill a left-out folder itself.
            return False
        return not listing.is_input(config.project, name, config.base.leave_out)

    with tarfile.open(sdist) as opened:
        unwanted = [member.name for member in opened if is_left_out(member)]
    if not unwanted:
        return
    with context.scratch() as scratch:
        tarballs.unpack(sdist, scratch)
        for name in sorted(unwanted, reverse=True):  # A folder comes after its files.
            path = scratch / name
            if path.is_symlink() or not path.is_dir():
                path.unlink()
            elif not any(path.iterdir()):
                path.rmdir()
        tarballs.pack(scratch, sdist)
