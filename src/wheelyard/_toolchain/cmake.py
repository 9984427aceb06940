"""Hands settings to CMake, whoever runs it, and reads back what it configured."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from wheelyard._config.setting import Defines
from wheelyard._toolchain.compiler import Compiler

_API = ".cmake/api/v1"


def text(value: object) -> str:
    """Spell a value as CMake does."""
    return ("OFF", "ON")[value] if isinstance(value, bool) else str(value)


def _quoted(value: str) -> str:
    fence = "=" * (value.count("=") + 1)
    return f"[{fence}[{value}]{fence}]"


def toolchain_env(
    file: Path,
    compiler: Compiler,
    defines: Defines,
    prefixes: Iterable[Path] = (),
    implicit: Path | None = None,
) -> dict[str, str]:
    """Write a toolchain file, and return the variable through which CMake finds it.

    Libraries and packages are looked for in ``prefixes``, and then where the compiler says.
    ``implicit`` is a folder of libraries that the compiler searches, and that no RPATH names.
    """
    own = compiler.cmake_settings()
    lists = [(name[1:], value) for name, value in own.items() if name[0] == "+"]
    lists.append(("CMAKE_SYSTEM_PREFIX_PATH", ";".join(prefix.as_posix() for prefix in prefixes)))
    lists.append(
        ("CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES", implicit.as_posix() if implicit else "")
    )
    lines = [
        "include_guard(GLOBAL)",
        "set(CMAKE_FIND_USE_PACKAGE_REGISTRY OFF)",
        # An absolute search path would leave its length in the binaries, even once removed.
        "set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)",
        *(f"list(PREPEND {name} {_quoted(value)})" for name, value in lists if value),
        *(f'set({k} {_quoted(v)} CACHE STRING "")' for k, v in own.items() if k[0] != "+"),
        *(f'set({k} {_quoted(text(v))} CACHE STRING "" FORCE)' for k, v in defines.items()),
    ]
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
    names = {one["id"]: one["name"] for one in listed}
    found = {}
    for one in listed:
        target = json.loads((reply / one["jsonFile"]).read_bytes())
        found[one["name"]] = CMakeTarget(
            target["type"],
            tuple(names[n["id"]] for n in target.get("dependencies", ()) if n["id"] in names),
            tuple(build / artifact["path"] for artifact in target.get("artifacts", ())),
        )
    return found
