"""Hands settings to CMake, whoever runs it, and reads back what it configured."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from wheelyard._config.setting import Defines
from wheelyard._toolchain import configured
from wheelyard._toolchain.compiler import Compiler

_API = ".cmake/api/v1"


def text(value: object) -> str:
    """Spell a value as CMake does."""
    if isinstance(value, bool):
        return "ON" if value else "OFF"
    return str(value)


def _quoted(value: str) -> str:
    """Return a bracket argument, in which CMake expands nothing: `[==[a=b]==]` for `a=b`.

    The fence has more equals signs than the value, so the value cannot close it.
    """
    fence = "=" * (value.count("=") + 1)
    return f"[{fence}[{value}]{fence}]"


def toolchain_env(
    file: Path,
    compiler: Compiler,
    defines: Defines,
    prefixes: Iterable[Path] = (),
    implicit: Path | None = None,
    *,
    described: bool = False,
    last_options: Sequence[str] = (),
) -> dict[str, str]:
    """Write a toolchain file, and return the variable through which CMake finds it.

    Libraries and packages are looked for in ``prefixes``, and then where the compiler says.
    ``implicit`` is a folder of libraries that the compiler searches, and that no RPATH names.
    A build that is ``described`` can be read with ``configured``.
    ``last_options`` follow the flags of the build type, in each compile of C or C++.
    """
    lines = [
        "include_guard(GLOBAL)",
        "set(CMAKE_FIND_USE_PACKAGE_REGISTRY OFF)",
        # An absolute RPATH would leave its length in the binaries, even once removed.
        "set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)",
    ]
    if described:
        lines.append(configured.REQUEST)
    for option in last_options:
        lines.append(f"add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:{option}>)")
    settings = compiler.cmake_settings()
    # A name that starts with "+" is a list to add to.
    lists = [(name[1:], value) for name, value in settings.items() if name.startswith("+")]
    lists.append(("CMAKE_SYSTEM_PREFIX_PATH", ";".join(prefix.as_posix() for prefix in prefixes)))
    if implicit:
        lists.append(("CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES", implicit.as_posix()))
    for name, value in lists:
        if value:
            lines.append(f"list(PREPEND {name} {_quoted(value)})")
    for name, value in settings.items():
        if not name.startswith("+"):
            lines.append(f'set({name} {_quoted(value)} CACHE STRING "")')
    # The config wins over the -D options of the project's own scripts.
    for name, define in defines.items():
        lines.append(f'set({name} {_quoted(text(define))} CACHE STRING "" FORCE)')
    content = "\n".join(lines) + "\n"
    if not file.exists() or file.read_text("utf-8") != content:  # A new date reconfigures.
        file.write_text(content, "utf-8")
    return {"CMAKE_TOOLCHAIN_FILE": str(file)}


def options(defines: Defines) -> list[str]:
    """Return ``-D`` arguments."""
    return [f"-D{name}={text(value)}" for name, value in defines.items()]


@dataclass(frozen=True)
class CMakeTarget:
    """A target of a configured build."""

    kind: str
    needs: tuple[str, ...]
    artifacts: tuple[Path, ...]


def ask_for_targets(build: Path) -> None:
    """Make the next configure step describe its targets."""
    query = build / _API / "query"
    query.mkdir(parents=True, exist_ok=True)
    (query / "codemodel-v2").touch()


def targets(build: Path) -> Mapping[str, CMakeTarget]:
    """Read the targets that ``ask_for_targets`` asked for."""
    reply = build / _API / "reply"
    index = json.loads(max(reply.glob("index-*.json")).read_bytes())
    model = json.loads((reply / index["reply"]["codemodel-v2"]["jsonFile"]).read_bytes())
    listed = model["configurations"][0]["targets"]
    names = {summary["id"]: summary["name"] for summary in listed}
    found = {}
    for summary in listed:
        target = json.loads((reply / summary["jsonFile"]).read_bytes())
        needed_ids = [dependency["id"] for dependency in target.get("dependencies", ())]
        found[summary["name"]] = CMakeTarget(
            target["type"],
            tuple(names[needed] for needed in needed_ids if needed in names),
            tuple(build / artifact["path"] for artifact in target.get("artifacts", ())),
        )
    return found
