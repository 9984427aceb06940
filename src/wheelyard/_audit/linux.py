"""Rules for ELF binaries."""

import fnmatch
from collections.abc import Iterator
from pathlib import Path

from wheelyard._audit.finding import Fault, Subject
from wheelyard._binary import loader, policy
from wheelyard._binary.elf import Elf
from wheelyard._wheel.tree import Tree


def platform_tag(subject: Subject) -> Iterator[Fault]:
    """The tag is one that PyPI accepts, and every binary keeps to what it promises."""
    fix = "build the wheel with `wheelyard wheels`, which repairs and tags it."
    for tag in sorted({tag.platform for tag in subject.tree.tags}):
        promised = policy.for_tag(tag)
        if promised:
            yield from _broken_promises(subject, promised)
        elif tag.startswith(("linux_", "manylinux")):
            yield Fault("", f"{tag} is not a known manylinux tag, so PyPI refuses it.", fix)
        elif subject.binaries and tag == "any":
            member = subject.tree.member(subject.binaries[0].path)
            yield Fault(member, "This is a Linux binary, in a wheel for every platform.", fix)


def _broken_promises(subject: Subject, promised: policy.Policy) -> Iterator[Fault]:
    native = any(binary.arch == promised.arch for binary in subject.binaries)
    for binary in subject.binaries:
        member = subject.tree.member(binary.path)
        if binary.arch != promised.arch:
            # Beside native code it may be a runtime for another target, if nothing imports it.
            meant = native and not binary.is_module
            cause = f"This is built for {binary.arch}, and the tag says {promised.arch}."
            fix = "build it for the tag's architecture."
            yield Fault(member, cause, fix, "warning" if meant else "error")
        elif names := promised.violations(binary):
            cause = f"This needs more than {promised.tag} promises: {', '.join(names[:8])}."
            yield Fault(member, cause, "build it with the locked toolchain, or use a newer tag.")


def unresolved_library(subject: Subject) -> Iterator[Fault]:
    """The loader finds each needed library in the wheel, or among those that the tag promises.

    A sidecar that no extension module links may need the GPU driver and the CUDA runtime.
    """
    tree = subject.tree
    policies = [found for tag in tree.tags if (found := policy.for_tag(tag.platform))]
    if not policies:
        return
    native = [binary for binary in subject.binaries if binary.arch == policies[0].arch]
    installed = {tree.installed(binary.path): binary for binary in native}
    linked = {name for binary in native for name in binary.needed}
    missing: dict[tuple[Elf, str], None] = {}
    for start in native:
        if start.path.name in linked and not start.is_module:
            continue  # It is loaded by another binary, whose search path may count.
        for binary, name in _not_found(subject, start, installed):
            is_cuda = loader.DRIVER.fullmatch(name) or loader.CUDA_RUNTIME.fullmatch(name)
            excused = any(fnmatch.fnmatchcase(name, pattern) for pattern in subject.excused)
            if not (
                excused
                or (is_cuda and not start.is_module)
                or all(p.provides(name) for p in policies)
            ):
                missing[binary, name] = None
    for binary, name in missing:
        member = tree.member(binary.path)
        if any(path.name == name for path in installed):
            fix = "add its folder to this file's RPATH, relative to $ORIGIN."
            yield Fault(member, f"This needs {name}, which is in the wheel but out of reach.", fix)
        elif loader.DRIVER.fullmatch(name):
            fix = "list it in repair.lazy, or move that code into a sidecar."
            yield Fault(member, f"This needs {name}, so import fails without a GPU driver.", fix)
        elif _may_come_from_a_dependency(tree, binary):
            cause = f"This looks for {name} in another package's folder."
            yield Fault(member, cause, "check that a dependency installs it there.", "note")
        else:
            cause = f"This needs {name}, which neither the wheel nor {policies[0].tag} provides."
            yield Fault(member, cause, "bundle it, or link it statically.")


def _not_found(
    subject: Subject, start: Elf, installed: dict[Path, Elf]
) -> Iterator[tuple[Elf, str]]:
    """Load as glibc does: breadth first, with RPATH inherited and RUNPATH not."""
    loaded = {start.soname}
    queue: list[tuple[Elf, list[Path]]] = [(start, [])]
    for binary, inherited in queue:
        origin = subject.tree.installed(binary.path).parent
        rpath = inherited if binary.runpath else loader.folders(binary.rpath, origin) + inherited
        search = loader.folders(binary.runpath, origin) if binary.runpath else rpath
        for name in (name for name in binary.needed if name not in loaded):
            places = loader.folders([name], origin) if "/" in name else [f / name for f in search]
            if found := next((installed[path] for path in places if path in installed), None):
                loaded |= {name, found.soname}
                queue.append((found, rpath))
            else:
                yield binary, name


def _may_come_from_a_dependency(tree: Tree, binary: Elf) -> bool:
    """Say whether the search path leads to another package's folder, in a wheel that needs one."""
    folders = loader.folders(binary.runpath or binary.rpath, tree.installed(binary.path).parent)
    tops = {f.relative_to(tree.folder).parts[:1] for f in folders if f.is_relative_to(tree.folder)}
    return bool(tree.requirements()) and any(
        not tree.folder.joinpath(*top).exists() for top in tops
    )
