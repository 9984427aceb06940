"""``repair``, ``repack`` and ``split``, which take any wheel and need no config."""

import argparse
import gc
import json
import os
import re
from argparse import Namespace
from pathlib import Path

from wheelyard._cli.arguments import BY_NAME
from wheelyard._cli.command import argument, checked, command, existing_wheel, repeatable, switch
from wheelyard._cli.commands.gates import PROVIDED_BY, provided_by
from wheelyard._config import reader, values
from wheelyard._config.model import Settings
from wheelyard._config.tables.repair import Repair
from wheelyard._config.tables.shrink import Shrink
from wheelyard._config.tables.split import Split
from wheelyard._core import console
from wheelyard._core.context import open_context
from wheelyard._core.errors import UsageError


def _lib_sdir(text: str) -> str:
    is_plain = re.fullmatch(r"[\w.+-]*(/\.?[\w+-][\w.+-]*)*", text)
    if not is_plain or text.partition("/")[0].endswith((".data", ".dist-info")):
        raise ValueError('must continue the name of a folder, such as ".libs" or "/lib"')
    return text


def _level(text: str) -> int:
    if text not in map(str, range(10)):
        raise ValueError("must be a number from 0 to 9")
    return int(text)


_COMMON = (
    argument(
        "wheels", "the wheels to read; they stay as they are", type=Path, nargs="+", metavar="WHEEL"
    ),
    argument(
        "--wheel-dir",
        "where the results go; by default, wheelhouse",
        short="-w",
        type=Path,
        default=Path("wheelhouse"),
        metavar="DIR",
    ),
    BY_NAME["--max-size"],
)
_LIKE_AUDITWHEEL = (
    argument(
        "--plat",
        "the tag that the wheel must fit; by default AUDITWHEEL_PLAT, or else the oldest true one",
        metavar="TAG",
    ),
    switch("--only-plat", "give only the tag of --plat, even if an older one is true"),
    switch("--no-update-tags", "keep the wheel's tags"),
    switch("--disable-isa-ext-check", "tag a wheel even if it needs more than the baseline CPU"),
    switch("--allow-pure-python-wheel", "accepted for auditwheel's sake; it is always so"),
    argument(
        "--lib-sdir",
        "what follows the project's name in the folder of bundled libraries; by default, .libs",
        short="-L",
        type=checked(_lib_sdir),
        default=".libs",
        metavar="SUFFIX",
    ),
    argument(
        "--zip-compression-level",
        "from 0 for none to 9; by default AUDITWHEEL_ZIP_COMPRESSION_LEVEL, or else 5",
        short="-z",
        type=checked(_level),
        metavar="LEVEL",
    ),
    argument(
        "--ldpaths",
        "folders to search in place of LD_LIBRARY_PATH and the system's, with : between them",
        metavar="DIRS",
    ),
)


@command(
    "repair",
    *_COMMON,
    argument("--llvm", "the LLVM install that it was built with", type=Path, metavar="PREFIX"),
    repeatable("--libs", "DIR", "a folder of libraries to bundle from", type=Path),
    repeatable("--keep", "PATTERN", "symbols and libraries that keep their names"),
    repeatable("--exclude", "PATTERN", "names or paths of libraries that users have"),
    PROVIDED_BY,
    repeatable("--lazy", "SONAME", "a library to open at its first call"),
    argument(
        "--sdk",
        "keep all of LLVM under its own names; by default, if the wheel has LLVM's headers",
        action=argparse.BooleanOptionalAction,
    ),
    argument(
        "--strip",
        "move symbol tables and debug data to an archive; this is the default",
        action=argparse.BooleanOptionalAction,
    ),
    repeatable(
        "--targets",
        "NAMES",
        "the backends of LLVM to keep, such as host,NVPTX; by default, all",
        action="extend",
        type=lambda text: [name.strip() for name in text.split(",")],
    ),
    switch("--icf", "fold identical functions into one, in a relink or a second link"),
    switch("--json", "print every change as JSON"),
    *_LIKE_AUDITWHEEL,
)
def repair(arguments: Namespace) -> None:
    """Make any raw wheel self-contained, small, and safe beside other LLVMs."""
    from wheelyard._passes.standalone import repair as standalone
    from wheelyard._repair.editor import folders_in
    from wheelyard._repair.request import AuditwheelOptions

    gc.disable()  # Symbol tables are many small objects and no cycles; the process ends soon.
    _refuse_spaced_targets(arguments)
    wheels = list(map(existing_wheel, arguments.wheels))
    plat = arguments.plat or os.environ.get("AUDITWHEEL_PLAT") or "auto"
    options = standalone.RepairOptions(
        arguments.wheel_dir,
        _settings(arguments),
        AuditwheelOptions(
            plat=None if plat == "auto" else plat,
            only_plat=arguments.only_plat,
            update_tags=not arguments.no_update_tags,
            check_isa=not arguments.disable_isa_ext_check,
            lib_sdir=arguments.lib_sdir,
        ),
        shrink=Shrink(targets=tuple(arguments.targets), icf=arguments.icf),
        llvm=arguments.llvm,
        libs=arguments.libs,
        ldpaths=None if arguments.ldpaths is None else folders_in(arguments.ldpaths),
        max_size=arguments.max_size,
        level=_compression_level(arguments),
        flags=_typed_flags(arguments),
    )
    reports = []
    with open_context(Path.cwd()) as context:
        for repaired in standalone.repair_each(context, wheels, options):
            if arguments.json:
                reports.append(repaired.as_json())
            else:
                console.result(str(repaired.output))
    if arguments.json:
        console.result(json.dumps({"format": 1, "wheels": reports}, indent=1))


@command("repack", *_COMMON)
def repack(arguments: Namespace) -> None:
    """Pack any wheel's members into a smaller file."""
    from wheelyard._passes.standalone import repair as standalone

    wheels = list(map(existing_wheel, arguments.wheels))
    with open_context(Path.cwd()) as context:
        for output in standalone.repack_each(
            context, wheels, arguments.wheel_dir, arguments.max_size
        ):
            console.result(str(output))


@command(
    "split",
    *_COMMON,
    argument(
        "--name",
        "the companion's name; by default the wheel's, with -libs added",
        type=checked(values.distribution),
    ),
    repeatable("--keep", "PATTERN", "paths in the wheel that stay there"),
)
def split(arguments: Namespace) -> None:
    """Move the large binaries that wheels have in common into one companion wheel."""
    from wheelyard._passes.standalone import split as standalone

    wheels = list(map(existing_wheel, arguments.wheels))
    settings = Settings(
        max_size=arguments.max_size or Settings.max_size,
        platforms=(),  # Every wheel is at hand, so none has to be planned for.
        # A release that needs no companion stays whole.
        split=Split(arguments.name, tuple(arguments.keep), companions=0),
    )
    with open_context(Path.cwd()) as context:
        for output in standalone.run(context, wheels, arguments.wheel_dir, settings):
            console.result(str(output))


def _refuse_spaced_targets(arguments: Namespace) -> None:
    """In ``--targets host NVPTX``, the second backend counts as a wheel."""
    words = [str(path) for path in arguments.wheels if not (path.suffix or path.exists())]
    if arguments.targets and words:
        joined = ",".join(filter(None, [*arguments.targets, *words]))
        fix = f"if that is a backend, write --targets {joined}"
        raise UsageError(f"There is no file {words[0]}.", fix)


def _settings(arguments: Namespace) -> Repair:
    """Check the flags as the keys of the config that they stand for."""
    table: dict[str, object] = {}
    for key in ("keep", "exclude", "lazy", "sdk", "strip"):
        if (value := getattr(arguments, key)) is not None:
            table[key] = value
    table["provided-by"] = {name: [*patterns] for name, patterns in provided_by(arguments).items()}
    problems: list[str] = []
    settings = reader.read(Repair, table, "repair", problems)
    if settings is None:
        raise UsageError("\n".join(problems))
    return settings


def _typed_flags(arguments: Namespace) -> list[str]:
    """Return the flags that ask for something which not every system's repair does."""
    asked = {
        "--targets": arguments.targets,
        "--icf": arguments.icf,
        "--lazy": arguments.lazy,
        "--plat": arguments.plat not in (None, "auto"),
    }
    return [flag for flag, value in asked.items() if value]


def _compression_level(arguments: Namespace) -> int | None:
    level: int | None = arguments.zip_compression_level
    given = os.environ.get("AUDITWHEEL_ZIP_COMPRESSION_LEVEL")
    if level is not None or not given:
        return level
    try:
        return _level(given)
    except ValueError as error:
        raise UsageError(
            f'AUDITWHEEL_ZIP_COMPRESSION_LEVEL is "{given}".', f"it {error}."
        ) from None


COMMANDS = (repair, repack, split)
