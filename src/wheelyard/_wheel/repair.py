"""Makes a raw wheel self-contained, small, and safe beside any other LLVM."""

import fnmatch
import re
import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from wheelyard._binary import elf
from wheelyard._binary.elf import Elf
from wheelyard._core import console
from wheelyard._core.errors import WheelyardError
from wheelyard._wheel import isolate, relink
from wheelyard._wheel.needs import Needs
from wheelyard._wheel.tools import Tools
from wheelyard._wheel.tree import Tree

_LAUNCHER = """\
#!python
import os
import sys
import sysconfig

program = os.path.join(sysconfig.get_path("platlib"), {member!r})
os.execv(program, [program, *sys.argv[1:]])
"""


def repair(tree: Tree, tools: Tools, search: Sequence[Path], keep: Sequence[str]) -> None:
    """Repair an unpacked wheel in place. Outside libraries are looked for in ``search``."""
    policy = tools.compiler.policy
    _move_scripts(tree)
    own = [binary for binary in tree.binaries() if binary.arch == policy.arch]
    if not own and all(tag.platform == "any" for tag in tree.tags):
        return
    needs = Needs(tree, policy, [*search, tools.compiler.locked.prefix / "lib"], own)
    for binary in own:
        needs.follow(binary)
    mark, kept = isolate.mark_of(tree), _matcher(keep)
    runtime = _runtime_symbols(tools)
    private = _relinked(needs, tools, f"libmlir-{mark}.so", kept, runtime)
    binaries = needs.reached()
    _check_policy(needs, binaries)
    llvm = [private] if private else list(filter(needs.is_llvm, binaries))
    looked_up = _matcher(relink.LOOKED_UP)
    symbols = isolate.new_symbol_names(
        binaries, llvm, mark, lambda name: name in runtime or kept(name) or looked_up(name)
    )
    places, sonames = _places(needs, binaries, private, mark, kept)
    for binary, place in places.items():
        place.parent.mkdir(exist_ok=True)
        if binary in own:
            binary.path.rename(place)
        else:
            shutil.copyfile(binary.path, place)
            place.chmod(0o755)
            console.detail(f"bundled {place.name} ({console.megabytes(place.stat().st_size)})")
        if binary is not private:  # Stripping after patchelf would misalign the segments.
            tools.run(f"stripping {place.name}", "strip", "--strip-unneeded", place)
    plan = isolate.Plan(tree, places, sonames, symbols)
    for binary in binaries:
        plan.apply(tools, binary, needs.links[binary])
    tree.retag(policy.tag)


def _matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    joined = re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)")
    return lambda name: bool(joined.match(name))


def _runtime_symbols(tools: Tools) -> set[str]:
    """Names such as ``operator new`` must go on meaning the process's one C++ runtime."""
    library = elf.read(tools.compiler.runtime_libraries / "libstdc++.so.6")
    assert library is not None
    return library.exports | {"_init", "_fini", "_end", "_edata", "__bss_start"}


def _move_scripts(tree: Tree) -> None:
    """No relative path leads from ``bin/`` to the libraries, so a launcher stays there."""
    for script in sorted(tree.data.glob("scripts/*")):
        if script.is_file() and elf.read(script):
            moved = tree.folder / f"{tree.name}.scripts" / script.name
            moved.parent.mkdir(exist_ok=True)
            script.rename(moved).chmod(0o755)
            script.write_text(_LAUNCHER.format(member=tree.member(moved)), "utf-8")
            script.chmod(0o755)


def _relinked(
    needs: Needs, tools: Tools, name: str, keep: Callable[[str], bool], runtime: set[str]
) -> Elf | None:
    """Put one private library in the place of LLVM's shared ones, if that can be done."""
    shared = list(filter(needs.is_llvm, needs.reached()))
    if not shared:
        return None
    users = [binary for binary in needs.reached() if binary not in shared]
    others = {o.path for one in shared for o in needs.links[one].values() if o not in shared}
    if zlib_user := next((one for one in shared if "libz.so.1" in one.needed), None):
        others.add(needs.locate(zlib_user, "libz.so.1").path)
    try:
        private = relink.relink(
            tools, users, shared, sorted(others), tools.scratch / name, keep=keep, runtime=runtime
        )
    except relink.CannotRelinkError as reason:
        size = console.megabytes(sum(one.path.stat().st_size for one in shared))
        console.warn(f"bundling {len(shared)} whole LLVM libraries ({size} unpacked): {reason}")
        return None
    console.detail(f"relinked {', '.join(one.soname for one in shared)} for this wheel")
    needs.search = [*needs.search, *(path.parent for path in sorted(others))]
    needs.follow(private)
    for user in users:
        links = needs.links[user]
        links |= {needed: private for needed, library in links.items() if library in shared}
    return private


def _check_policy(needs: Needs, binaries: Sequence[Elf]) -> None:
    found = {binary.path.name: needs.policy.violations(binary) for binary in binaries}
    listed = [f"\n  - {file}: {', '.join(names[:8])}" for file, names in found.items() if names]
    if listed:
        raise WheelyardError(
            f"These files need more than {needs.policy.tag} promises:{''.join(listed)}",
            "build them with the locked toolchain, or raise tool.wheelyard.glibc.",
        )


def _places(
    needs: Needs,
    binaries: Sequence[Elf],
    private: Elf | None,
    mark: str,
    keep: Callable[[str], bool],
) -> tuple[dict[Elf, Path], dict[Elf, str]]:
    """Choose each binary's file and soname. The loader takes any loaded library of that name."""
    tree = needs.tree
    linked = {library for binary in binaries for library in needs.links[binary].values()}
    by_name = isolate.named_in_python(tree, linked.intersection(needs.own))
    places, sonames = {}, {}
    for binary in binaries:
        unique = isolate.marked(binary.soname or binary.path.name, mark)
        if binary not in needs.own:
            sonames[binary] = binary.soname if binary is private else unique
            places[binary] = tree.folder / f"{tree.name}.libs" / sonames[binary]
        elif binary in by_name or keep(binary.path.name) or ".cpython-" in binary.path.name:
            places[binary] = binary.path
        else:
            places[binary] = binary.path.with_name(unique) if binary in linked else binary.path
            if binary.soname:
                sonames[binary] = unique
        if binary in linked and tree.installed(places[binary]).is_relative_to(tree.data):
            raise WheelyardError(
                f"{tree.member(binary.path)} is installed outside site-packages, out of reach.",
                "install the library into the package's own folder.",
            )
    return places, sonames
