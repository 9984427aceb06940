"""Gives bundled code its licence text, and its entry in a CycloneDX file (PEP 770)."""

import functools
import json
import re
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wheelyard._audit import llvm as llvm_signs
from wheelyard._binary.formats import Binary, holds_llvm
from wheelyard._core import console
from wheelyard._core.errors import WheelyardError
from wheelyard._llvm.install import Install
from wheelyard._toolchain.env_specs import LICENCES
from wheelyard._wheel import sbom_file
from wheelyard._wheel.sbom_file import SDK_PROPERTY, SIZE_PROPERTY
from wheelyard._wheel.unpacked import UnpackedWheel

# A copy of LLVM's LICENSE.TXT, for the many installs that lack it. It covers MLIR and Clang too.
_LLVM_LICENCE = Path(__file__).with_name("LICENSE-of-LLVM.txt")


@dataclass(frozen=True)
class Component:
    """Someone else's code in the wheel."""

    name: str
    version: str = ""
    licence: str = ""
    texts: tuple[Path, ...] = ()
    needs_text: bool = True  # Whether its licence has to ship with it.


def of_file(path: Path) -> Component:
    """Find the conda, Debian or RPM package that a library came from."""
    stem = path.name.partition(".")[0]
    return _from_conda(path) or Component(stem, texts=_texts_of_system(path, stem))


def _from_conda(path: Path) -> Component | None:
    for root in path.parents:
        package = _conda_files(root).get(path.relative_to(root).as_posix())
        if not package:
            continue
        record = json.loads(package.read_bytes())
        unpacked = Path(record.get("extracted_package_dir") or package) / "info/licenses"
        texts = _files_in(root / LICENCES / package.stem) or _files_in(unpacked)
        if not texts:  # GCC's runtimes, such as libgomp, install theirs as ordinary files.
            installed = [name for name in record["files"] if name.startswith("share/licenses/")]
            texts = tuple(root / name for name in installed)
        return Component(record["name"], record["version"], record.get("license") or "", texts)
    return None


def _texts_of_system(path: Path, stem: str) -> tuple[Path, ...]:
    """Return a Debian or RPM library's licence texts. Any parent may be an unpacked system."""
    for root in path.parents:
        if not path.relative_to(root).parts[0].startswith(("usr", "lib")):
            continue
        found: list[Path] = []
        # Most libraries' packages are named after them, as libzstd1 is.
        for name in (f"{stem}[0-9]*", f"{stem}-[0-9]*", stem):
            found += root.glob(f"usr/share/doc/{name.lower()}/copyright")
            found += root.glob(f"usr/share/licenses/{name}/*")
        if not found and (owner := _debian_files(root).get(path.name)):
            found += root.glob(f"usr/share/doc/{owner}/copyright")
        if found:
            text = min(found)
            # Debian's one file lies among other documents. RPM's folder holds only licences.
            return (text,) if text.name == "copyright" else _files_in(text.parent)
    return ()


def of_llvm(llvm: Install | None, libraries: Iterable[Path]) -> Component:
    """Describe LLVM, from its install if that is known, or else from its shared libraries."""
    sources = [*libraries, *([llvm.prefix / "lib/libLLVMSupport.a"] if llvm else [])]
    found = [of_file(path.resolve()) for path in sources]
    texts = _files_in(llvm.prefix / "share/licenses/llvm") if llvm else ()
    texts = texts or next((part.texts for part in found if part.texts), ())
    if not any(map(llvm_signs.is_llvm_licence, texts)):
        texts = (*texts, _LLVM_LICENCE)
    version = llvm.version if llvm else next((part.version for part in found if part.version), "")
    return Component("llvm", version, "Apache-2.0 WITH LLVM-exception", texts)


def write_for(
    tree: UnpackedWheel,
    llvm: Install | None,
    own: Iterable[Binary],
    bundled: Sequence[Path],
    describe: Callable[[Path], Component] = of_file,
) -> None:
    """Credit the bundled libraries, and LLVM if it is among them or is static in ``own``."""
    shared = [path for path in bundled if path.name.startswith(("libLLVM", "libMLIR", "LLVM"))]
    components = [describe(path) for path in bundled if path not in shared]
    if shared or any(map(holds_llvm, own)):
        components.append(of_llvm(llvm, shared))
    write(tree, components, llvm.commit if llvm else None, {})


def write(
    tree: UnpackedWheel,
    components: Iterable[Component],
    commit: str | None,
    sizes: Mapping[str, int],
) -> None:
    """Add the licence texts and the SBOM. ``sizes`` are the bytes of LLVM's own components."""
    file = tree.dist_info / sbom_file.PATH
    earlier = _earlier_entries(file)
    by_name = {component.name: component for component in components}
    if "llvm" not in by_name and _has_llvm(tree):
        by_name["llvm"] = of_llvm(None, ())
    if "llvm" in by_name and "llvm" in earlier and not _has_llvm_licence(tree):
        tree.declare_licences(_add_licence(tree, by_name["llvm"]))
    new = [by_name[name] for name in sorted(by_name.keys() - earlier.keys())]
    if not new:
        return
    tree.declare_licences([name for component in new for name in _add_licence(tree, component)])
    entries = earlier | {component.name: _entry(component, commit, sizes) for component in new}
    purl = f"pkg:pypi/{tree.name.replace('_', '-')}@{tree.version.replace('+', '%2B')}"
    wheel = {
        "type": "library",
        "bom-ref": purl,
        "name": tree.name,
        "version": tree.version,
        "purl": purl,
    }
    document = {
        "bomFormat": "CycloneDX",
        "specVersion": "1.5",
        "version": 1,
        "metadata": {"component": wheel},
        "components": [entries[name] for name in sorted(entries)],
        "dependencies": [{"ref": purl, "dependsOn": sorted(entries)}],
    }
    file.parent.mkdir(exist_ok=True)
    _save(document, file)


def record_verdict(tree: UnpackedWheel, *, is_sdk: bool) -> None:
    """Note in LLVM's entry whether the wheel was repaired as an SDK, for the gates to read."""
    file = tree.dist_info / sbom_file.PATH
    document = json.loads(file.read_bytes())
    entry = next(entry for entry in document["components"] if entry["name"] == "llvm")
    others = [found for found in entry.get("properties", ()) if found["name"] != SDK_PROPERTY]
    entry["properties"] = [*others, {"name": SDK_PROPERTY, "value": json.dumps(is_sdk)}]
    _save(document, file)


def _save(document: Mapping[str, object], file: Path) -> None:
    file.write_text(json.dumps(document, indent=1) + "\n", "utf-8")


def _has_llvm(tree: UnpackedWheel) -> bool:
    """Say whether any file holds LLVM, be it a bundled library, a static one or a header."""
    binaries = tree.binaries()
    if llvm_signs.first_part_of_llvm(tree, binaries):
        return True
    return any(map(llvm_signs.has_code_of_llvm, binaries))


def _has_llvm_licence(tree: UnpackedWheel) -> bool:
    return any(map(llvm_signs.is_llvm_licence, _files_in(tree.dist_info / "licenses")))


def _earlier_entries(file: Path) -> dict[str, dict[str, Any]]:
    """Return the entries from an earlier repair, which knew where the libraries came from."""
    try:
        return {entry["name"]: entry for entry in json.loads(file.read_bytes())["components"]}
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}


def _add_licence(tree: UnpackedWheel, component: Component) -> list[str]:
    """Copy a component's licence texts, and return their names below ``licenses/``."""
    if component.needs_text and not component.texts:
        _check_own_licences(tree, component)
    names = [f"bundled/{component.name}/{text.name}" for text in component.texts]
    for text, name in zip(component.texts, names, strict=True):
        copy = tree.dist_info / "licenses" / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(text, copy)
    return names


def _check_own_licences(tree: UnpackedWheel, component: Component) -> None:
    """Refuse a package's library with no licence text. One from no package may be the project's."""
    stem = re.escape(component.name.removeprefix("lib"))
    name = re.compile(rf"\b(lib)?{stem}\b", re.IGNORECASE)
    for file in tree.files():
        is_licence = llvm_signs.LICENCE_FILE.search(tree.member(file))
        if is_licence and (name.search(file.name) or name.search(file.read_text("latin-1"))):
            return
    if component.version:  # Only a package's record gives one.
        raise WheelyardError(
            f"The package {component.name} {component.version} is bundled with no licence text.",
            f"add its licence to the project's license-files, as LICENSE.{component.name}.",
        )
    console.warn(
        f"found no licence text for the bundled {component.name}; if it is not the project's own,"
        f" add one to the project's license-files, as LICENSE.{component.name}"
    )


def _entry(component: Component, commit: str | None, sizes: Mapping[str, int]) -> dict[str, Any]:
    entry: dict[str, Any] = {"type": "library", "bom-ref": component.name, "name": component.name}
    if component.version:
        entry["version"] = component.version
    if component.licence:
        entry["licenses"] = [{"license": {"name": component.licence}}]
    if component.name == "llvm":
        if commit:
            entry["pedigree"] = {"commits": [{"uid": commit}]}
        entry["properties"] = [
            {"name": SIZE_PROPERTY + name, "value": str(size)} for name, size in sizes.items()
        ]
    return entry


@functools.cache
def _conda_files(prefix: Path) -> dict[str, Path]:
    """Map each library in a conda environment to its package's record."""
    return {
        name: record
        for record in sorted(prefix.glob("conda-meta/*.json"))
        for name in json.loads(record.read_bytes()).get("files", ())
        if name.startswith(("lib/", "Library/bin/"))
    }


@functools.cache
def _debian_files(root: Path) -> dict[str, str]:
    """Map each library's file name to the installed package that it belongs to."""
    return {
        line.rpartition("/")[2]: listing.stem.partition(":")[0]
        for listing in sorted(root.glob("var/lib/dpkg/info/*.list"))
        for line in listing.read_text("utf-8", "replace").splitlines()
        if ".so" in line
    }


def _files_in(folder: Path) -> tuple[Path, ...]:
    return tuple(sorted(path for path in folder.rglob("*") if path.is_file()))
