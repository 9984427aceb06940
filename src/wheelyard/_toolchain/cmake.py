"""Hands settings to CMake, whoever runs it, and reads back what it configured."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from wheelyard._config.model import Defines
from wheelyard._toolchain.compiler import Compiler

_BINUTILS = ("ar", "nm", "objcopy", "objdump", "ranlib", "readelf", "strip")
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

    It confines the search for libraries and packages to ``prefixes`` and the sysroot. Left
    alone, CMake finds this machine's libxml2, or the one that came along with the tools.
    ``implicit`` is a folder of libraries that the compiler searches, and that no RPATH names.
    """
    ignored = ";".join(["/", "/usr", "/usr/local", "/opt", str(compiler.locked.prefix)])
    found_in = ";".join(map(str, [*prefixes, compiler.sysroot / "usr"]))
    cross = [
        "set(CMAKE_SYSTEM_NAME Linux)",
        f"set(CMAKE_SYSTEM_PROCESSOR {compiler.platform.arch})",
    ]
    lines = [
        "include_guard(GLOBAL)",
        f"list(APPEND CMAKE_SYSTEM_IGNORE_PREFIX_PATH {_quoted(ignored)})",
        f"list(PREPEND CMAKE_SYSTEM_PREFIX_PATH {_quoted(found_in)})",
        "set(CMAKE_FIND_USE_PACKAGE_REGISTRY OFF)",
        # An absolute search path would leave its length in the binaries, even once removed.
        "set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)",
        f"list(APPEND CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES {_quoted(str(implicit or ''))})",
        # With clang, CMake would take LLVM's binutils, which may be for another architecture.
        *(
            f'set(CMAKE_{n.upper()} {_quoted(str(compiler.bin / n))} CACHE FILEPATH "")'
            for n in _BINUTILS
        ),
        *(cross if compiler.platform.is_foreign else ()),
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
