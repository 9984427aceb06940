"""Says which of a wheel's dependencies brings a library that the wheel lacks.

Names prove nothing: PyPI's protobuf has no ``libprotobuf.so``. So a dependency counts only if it
is declared for the library, or is there to be looked in. A like name only picks the example that
a message shows.
"""

import json
import re
import shlex
from collections.abc import Iterable

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._facts.closure import SITE, Need
from wheelyard._facts.known_libraries import declared_provider
from wheelyard._gpu.runtimes import Runtimes

_PREFIX_OR_ENDING = re.compile(r"^lib|(64_[\d_]+)?\..*")  # Of libz3.so.4, or of nvvm64_40.dll.
_SHORTEST = 2
_SOME_DEPENDENCY = "NAME"


def provider_of(wheel: AuditedWheel, need: Need) -> Requirement | None:
    """Return the dependency that is seen to hold a library, or that the config says holds it."""
    required = wheel.dependencies
    for name, requirement in required.items():
        if need.file.lower() in wheel.neighbours.get(name, ()):
            return requirement
    listed = declared_provider(wheel.settings.repair, need.file)
    declared = (
        canonicalize_name(listed) if listed else Runtimes.of(wheel.settings).provider_of(need)
    )
    if declared is None or declared in wheel.neighbours:  # That wheel is here, and lacks it.
        return None
    return required.get(declared)


def how_to_declare(wheel: AuditedWheel, needs: Iterable[Need]) -> str:
    """Return the flags and the config that leave libraries to a dependency, to end a message."""
    libraries: dict[str, set[str]] = {}
    for need in needs:
        libraries.setdefault(_likeliest(wheel, need), set()).add(need.file)
    flags = []
    lines = ["[tool.wheelyard.repair.provided-by]"]
    for name, files in sorted(libraries.items()):
        flags += [f"--provided-by {shlex.quote(f'{name}={file}')}" for file in sorted(files)]
        lines.append(f"{name} = {json.dumps(sorted(files))}")
    table = "".join(f"\n    {line}" for line in lines)
    return f"If a dependency's wheel holds it, say so with {' '.join(flags)}, or with:{table}"


def _likeliest(wheel: AuditedWheel, need: Need) -> str:
    """Return the dependency that is named like the library, or like a folder that was searched."""
    words = [_PREFIX_OR_ENDING.sub("", need.file)]
    for path in need.tried:
        if path.startswith(f"{SITE}/"):
            words.append(path.removeprefix(f"{SITE}/").partition("/")[0].removesuffix(".libs"))
    unseen = [name for name in wheel.dependencies if name not in wheel.neighbours]
    for word in words:
        for name in unseen:
            if _alike(_normalized(word), name):
                return name
    return _SOME_DEPENDENCY


def _normalized(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")


def _alike(word: str, project: str) -> bool:
    """``tvm-ffi`` is like ``apache-tvm-ffi``, and ``arrow`` is like ``pyarrow``."""
    if len(word) < _SHORTEST:
        return False
    plain = re.sub(r"^(py|lib)", "", project)
    return f"-{word}-" in f"-{project}-{plain}-" or word.startswith((f"{project}-", f"{plain}-"))
