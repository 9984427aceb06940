"""Finds in a configured build the links that cannot succeed, or whose result cannot ship."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from wheelyard._binary import formats, tags
from wheelyard._binary.formats import Binary
from wheelyard._binary.tags import PlatformTag
from wheelyard._config.exclusions import excludes
from wheelyard._config.tables.repair import Repair
from wheelyard._core.errors import UsageError, bullets, first_few
from wheelyard._llvm import lacking
from wheelyard._llvm.install import Install
from wheelyard._repair import origins
from wheelyard._toolchain.configured import CmakeTarget


def check_llvm(targets: Sequence[CmakeTarget], llvm: Install, folders: Sequence[Path]) -> None:
    """Refuse a link with a library of a backend, or of LLD, that ``llvm`` does not have."""
    parts: set[lacking.LlvmPart] = set()
    lines = []
    for target in targets:
        if missing := missing_from_llvm(target, llvm, folders):
            parts.update(missing.values())
            lines.append(f"{target.name} links {first_few(list(missing))}")
    if parts:
        raise lacking.error(parts, f"These links would fail:{bullets(lines)}")


def missing_from_llvm(
    target: CmakeTarget, llvm: Install, folders: Sequence[Path]
) -> Mapping[str, lacking.LlvmPart]:
    """Return the libraries of LLVM that a target links, and that no folder holds.

    CMake hands a name that is no target's to the linker, which fails only after the compile.
    """
    searched = [*target.library_folders, *llvm.libraries, *folders]
    missing = {}
    for word in target.libraries:
        name = word.removeprefix("-l").removesuffix(".lib")
        part = lacking.of_library(name, llvm)
        if part and not any(any(folder.glob(f"*{name}.*")) for folder in searched):
            missing[name] = part
    return missing


def check_conda(targets: Sequence[CmakeTarget], prefix: Path, tag: str, repair: Repair) -> None:
    """Refuse a library of `build.conda` that takes more from the system than the tag promises."""
    faults = {}
    for target in targets:
        for library, names in too_new_from_conda(target, prefix, tag, repair).items():
            origin = origins.of_conda(library)
            faults[library] = f"{library.name} ({origin}), for {target.name}: {first_few(names)}"
    if faults:
        raise UsageError(
            f"These libraries cannot ship, as they need more than {tag} promises:"
            + bullets(faults.values()),
            origins.CONDA_FIX,
        )


def too_new_from_conda(
    target: CmakeTarget, prefix: Path, tag: str, repair: Repair
) -> Mapping[Path, list[str]]:
    """Return the libraries that the repair would have to bundle, each with what it needs."""
    platform = tags.parse(tag)
    if platform is None or target.drops_unused_libraries:
        return {}
    linked = [Path(word) for word in target.libraries if Path(word).is_relative_to(prefix)]
    if prefix / "lib" in target.library_folders:
        names = [word[2:] for word in target.libraries if word.startswith("-l")]
        linked += [prefix / f"lib/lib{name}.so" for name in names]
    bundled = _bundled(linked, prefix, platform, repair)
    unmet = {library.path: platform.lacks(library) for library in bundled}
    return {path: names for path, names in unmet.items() if names}


def _bundled(
    linked: Sequence[Path], prefix: Path, platform: PlatformTag, repair: Repair
) -> Iterator[Binary]:
    """Yield the shared libraries among these, and what they need from the same prefix."""
    left_out = [*repair.exclude, *repair.lazy]
    left_out += [pattern for patterns in repair.provided_by.values() for pattern in patterns]
    pending = list(linked)
    seen = set()
    while pending:
        file = pending.pop().resolve()
        library = formats.read(file) if file.is_file() and file not in seen else None
        seen.add(file)
        if library is None or platform.provides(library.soname):
            continue
        if excludes(left_out, str(file.with_name(library.soname or file.name))):
            continue
        yield library
        pending += [prefix / "lib" / name for name in library.needed]
