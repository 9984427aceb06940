"""The committed list of what ``components = "auto"`` builds. It is part of LLVM's cache key."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from wheelyard._config.load import read_toml, write_text
from wheelyard._config.tables.llvm import Llvm
from wheelyard._core.errors import UsageError
from wheelyard._llvm import backends
from wheelyard._systems.platforms import Platform

FILE = "env/llvm-components.toml"
FORMAT = 1
FIND = "run `nox -s build_llvm -- --find-components`"
_NAME = re.compile(r"\w[\w.+-]*")
# One list serves every architecture, so it does not name the backend that `host` stands for.
_NATIVE = "LLVMNative"
_HEAD = f"""\
# What this project's CMake asks of LLVM, for `components = "auto"`. Commit this file.
# wheelyard only adds to it. To drop what is no longer used, delete it and build again.
format = {FORMAT}
"""


def read(root: Path) -> tuple[str, ...] | None:
    """Return the listed names, or ``None`` if there is no list yet."""
    if not (root / FILE).exists():
        return None
    document = read_toml(root / FILE)
    version = document.get("format")
    if isinstance(version, int) and version > FORMAT:
        raise UsageError(f"{FILE} has format {version}, not {FORMAT}.", "upgrade wheelyard.")
    names = document.get("components")
    if version != FORMAT or not isinstance(names, list) or not all(map(_is_name, names)):
        raise UsageError(f"{FILE} is not a list of components.", f"delete it, and {FIND}.")
    return tuple(sorted(set(names)))


def _is_name(value: object) -> bool:
    return isinstance(value, str) and _NAME.fullmatch(value) is not None


def extend(root: Path, names: Collection[str]) -> list[str]:
    """Add names to the list, which is made if need be. Return those that it lacked."""
    listed = read(root)
    added = sorted(set(names).difference(listed or ()))
    if added or listed is None:
        lines = "".join(f'  "{name}",\n' for name in sorted([*(listed or ()), *added]))
        write_text(root / FILE, f"{_HEAD}components = [\n{lines}]\n")
    return added


def portable(names: Iterable[str], settings: Llvm, platform: Platform) -> set[str]:
    """Spell one platform's components as the list does.

    On x86, the component ``LLVMX86Desc`` is listed as:

        targets = ["host"]           LLVMNativeDesc
        targets = ["X86"]            LLVMX86Desc
        targets = ["host", "X86"]    both, since an Arm machine then needs two backends
    """
    own_prefix = f"LLVM{platform.llvm_target}"
    has_host = any(map(backends.is_host, settings.targets))
    spelled = set()
    for name in names:
        is_of_host_backend = has_host and name.startswith(own_prefix)
        if is_of_host_backend:
            spelled.add(_NATIVE + name.removeprefix(own_prefix))
        if not is_of_host_backend or platform.llvm_target in settings.targets:
            spelled.add(name)
    return spelled


def on_platform(names: Iterable[str], platform: Platform) -> set[str]:
    """Spell the list's names as LLVM does."""
    return {name.replace(_NATIVE, f"LLVM{platform.llvm_target}") for name in names}
