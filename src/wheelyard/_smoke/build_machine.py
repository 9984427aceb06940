"""The folders that the build had and that users lack, which a test must not reach."""

from pathlib import Path

from wheelyard._config.model import Settings
from wheelyard._core.context import Context
from wheelyard._systems import machine


def folders(context: Context, settings: Settings) -> list[Path]:
    """Return the checkout, the cache with its build folders, and each prebuilt's prefix."""
    found = [context.root, context.cache]
    for folder in (context.root, *context.root.parents):
        if (folder / ".git").exists():  # The project may be one folder of its repository.
            found.append(folder)
            break
    for installed in (settings.llvm and settings.llvm.prebuilt, settings.sdk):
        if installed and installed.prefix:
            found.append(context.root / Path(installed.prefix).expanduser())
    # A run in / or /usr must still see the system's own programs.
    programs = Path(machine.system.SYSTEM_PATH[0]).resolve()
    return sorted(
        {folder for folder in map(Path.resolve, found) if not programs.is_relative_to(folder)}
    )
