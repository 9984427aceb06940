"""``{name}`` in a setting stands for something that the pipeline made."""

import re
import shlex
from collections.abc import Iterator, Mapping
from typing import TypeVar

from wheelyard._config.model import Settings
from wheelyard._core.errors import nearest

V = TypeVar("V")
DESCRIPTIONS = {
    "llvm": "The prefix of the LLVM install.",
    "mlir-python": "A disposable copy of MLIR's Python package, with `llvm.python-package`.",
    "cuda": "The prefix of the CUDA toolkit, for the build that has nvcc.",
    "sdk": "The prefix of the second prebuilt, `sdk`.",
    "conda": "The prefix of the packages in `build.conda`.",
    "sidecar": "The sidecar's file. It is empty where an override turns CUDA off.",
    "version": "The wheel's version, with its suffix.",
    "variant": "The variant's name.",
    "source": "The build's copy of the project.",
}
_FOR_SIDECAR = ("llvm", "cuda", "sdk", "conda", "version", "variant", "source")
_PATTERN = re.compile(r"\{\{|\}\}|(?<!\$)\{([a-z][a-z_-]*)\}")


def fill(table: Mapping[str, V], known: Mapping[str, str]) -> dict[str, V | str]:
    """Replace the placeholders in a table's values."""
    filled: dict[str, V | str] = {}
    for name, value in table.items():
        filled[name] = _filled(value, known) if isinstance(value, str) else value
    return filled


def config_settings(
    table: Mapping[str, str | tuple[str, ...]], known: Mapping[str, str]
) -> dict[str, str | list[str]]:
    """Fill the backend's settings. As from pip and `build`, only a repeated key gets a list."""
    filled: dict[str, str | list[str]] = {}
    for name, value in table.items():
        items = [_filled(item, known) for item in ([value] if isinstance(value, str) else value)]
        if items:
            filled[name] = items if items[1:] else items[0]
    return filled


def _filled(text: str, known: Mapping[str, str]) -> str:
    """A placeholder that ``known`` lacks becomes empty, and a doubled brace becomes one."""

    def replace(found: re.Match[str]) -> str:
        name = found[1]
        return known.get(name, "") if name else found[0][0]

    return _PATTERN.sub(replace, text)


def command(text: str, known: Mapping[str, str]) -> list[str]:
    """Cut a command into words, then fill each, so that a path with a space stays one argument."""
    return [_filled(word, known) for word in shlex.split(text)]


def problems(settings: Settings, path: str) -> Iterator[str]:
    """Describe each placeholder that does not exist."""
    tables: list[tuple[str, Mapping[str, object], tuple[str, ...]]] = [
        ("build.cmake", settings.build.cmake, tuple(DESCRIPTIONS)),
        ("build.env", settings.build.env, tuple(DESCRIPTIONS)),
        ("build.config-settings", settings.build.config_settings, tuple(DESCRIPTIONS)),
        ("build", {"command": settings.build.command}, tuple(DESCRIPTIONS)),
    ]
    for step in settings.build.before:
        tables.append(("build", {"before": step}, tuple(DESCRIPTIONS)))
    if cuda := settings.cuda:
        tables.append(("cuda.cmake", cuda.cmake, _FOR_SIDECAR))
        tables.append(("cuda.env", cuda.env, _FOR_SIDECAR))
        tables.append(("cuda", {"command": cuda.command}, _FOR_SIDECAR))
    for where, table, allowed in tables:
        for key, value in table.items():
            for name in _PATTERN.findall(str(value)):
                if name and name not in allowed:
                    yield (
                        f"{path}.{where}.{key}: {{{name}}} is not a placeholder here. The nearest"
                        f" is {{{nearest(name, allowed)}}}; write {{{{ and }}}} for braces."
                    )
