"""Works out which of a wheel's dependencies brings a library that the wheel lacks."""

import fnmatch
import re

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._audit.closure import SITE, Need
from wheelyard._binary import loader

# Libraries whose names do not give their wheel away.
_HOLDS = {
    r"torch": r"c10|torch|shm|cu|nv|nccl",
    r"(nvidia-)?cuda-(runtime|toolkit).*": r"cudart",
    r"cuda-toolkit": r"cu|nv",
    r"intel-openmp": r"iomp",
    r"rocm.*": r"amd|hip|hsa|roc",
    r"pyside6.*|pyqt[56].*": r"qt",
}
_LEFTOVERS = ("bin", "build", "lib", "lib64", "libs")  # Of the layout that it was built in.
_PREFIX_OR_ENDING = re.compile(r"^lib|(64_[\d_]+)?\..*")  # Of libz3.so.4, or of cudart64_12.dll.
_SHORTEST = 2


def provider_of(wheel: AuditedWheel, need: Need) -> Requirement | None:
    """Go by the config, the other wheels in the audit, the library's name, and its search path."""
    required = wheel.dependencies
    for listed, patterns in wheel.settings.repair.provided_by.items():
        if any(fnmatch.fnmatchcase(need.file, pattern) for pattern in patterns):
            return required.get(canonicalize_name(Requirement(listed).name))
    for name in required.keys() & wheel.neighbours.keys():
        if need.file.lower() in wheel.neighbours[name]:
            return required[name]
    if loader.DRIVER.fullmatch(need.file):  # No wheel holds it.
        return None
    unseen = [name for name in required if name not in wheel.neighbours]
    stem = _normalized(_PREFIX_OR_ENDING.sub("", need.file))
    likely = [name for name in unseen if _alike(stem, name)]
    likely += [name for name in unseen if _is_known_to_hold(name, stem)]
    for folder in sorted(other_packages(wheel, need)):
        package = _normalized(folder.removesuffix(".libs"))
        likely += [name for name in unseen if _alike(package, name)]
    return required[likely[0]] if likely else None


def other_packages(wheel: AuditedWheel, need: Need) -> set[str]:
    """Return the folders of ``site-packages``, other than the wheel's own, that were searched."""
    inside = [path.removeprefix(f"{SITE}/") for path in need.tried if path.startswith(f"{SITE}/")]
    tops = {path.partition("/")[0] for path in inside if "/" in path}
    tops -= {*_LEFTOVERS, wheel.tree.libs.name}
    return tops - {member.partition("/")[0] for member in wheel.members if "/" in member}


def _is_known_to_hold(project: str, stem: str) -> bool:
    return any(
        re.fullmatch(projects, project) and re.match(libraries, stem)
        for projects, libraries in _HOLDS.items()
    )


def _normalized(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")


def _alike(word: str, project: str) -> bool:
    """``tvm-ffi`` is like ``apache-tvm-ffi``, and ``arrow`` is like ``pyarrow``."""
    if len(word) < _SHORTEST:
        return False
    plain = re.sub(r"^(py|lib)", "", project)
    return f"-{word}-" in f"-{project}-{plain}-" or word.startswith((f"{project}-", f"{plain}-"))
