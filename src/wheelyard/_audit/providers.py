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
_SHORTEST = 2


def provider_of(subject: AuditedWheel, need: Need) -> Requirement | None:
    """Go by the config, the other wheels in the audit, the library's name, and its search path."""
    required = subject.dependencies
    for listed, patterns in subject.settings.repair.provided_by.items():
        if any(fnmatch.fnmatchcase(need.file, pattern) for pattern in patterns):
            return required.get(canonicalize_name(Requirement(listed).name))
    for name in required.keys() & subject.neighbours.keys():
        if need.file.lower() in subject.neighbours[name]:
            return required[name]
    unseen = [name for name in required if name not in subject.neighbours]
    stem = _letters(re.sub(r"^lib|(64_[\d_]+)?\..*", "", need.file))
    tops = other_packages(subject, need)
    if loader.DRIVER.fullmatch(need.file):  # No wheel holds it.
        return None
    likely = (
        *(name for name in unseen if _alike(stem, name)),
        *(n for n in unseen for k, v in _HOLDS.items() if re.fullmatch(k, n) and re.match(v, stem)),
        *(n for n in unseen for top in tops if _alike(_letters(top.removesuffix(".libs")), n)),
    )
    return required[likely[0]] if likely else None


def other_packages(subject: AuditedWheel, need: Need) -> set[str]:
    """Return the folders of ``site-packages``, other than the wheel's own, that were searched."""
    inside = [path.removeprefix(f"{SITE}/") for path in need.tried if path.startswith(f"{SITE}/")]
    tops = {path.partition("/")[0] for path in inside if "/" in path}
    tops -= {*_LEFTOVERS, subject.tree.libs.name}
    return {top for top in tops if not any(one.startswith(f"{top}/") for one in subject.members)}


def _letters(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")


def _alike(word: str, project: str) -> bool:
    """``tvm-ffi`` is like ``apache-tvm-ffi``, and ``arrow`` is like ``pyarrow``."""
    if len(word) < _SHORTEST:
        return False
    plain = re.sub(r"^(py|lib)", "", project)
    return f"-{word}-" in f"-{project}-{plain}-" or word.startswith((f"{project}-", f"{plain}-"))
