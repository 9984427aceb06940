"""The steps of a repair, in order."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from wheelyard._binary import elf, policy
from wheelyard._binary.elf import Elf
from wheelyard._binary.policy import Policy
from wheelyard._core import console, tarballs
from wheelyard._core.errors import WheelyardError
from wheelyard._repair import credits, isolate, lazy, relink, tidy
from wheelyard._repair.elsewhere import Elsewhere
from wheelyard._repair.mentions import Mentions
from wheelyard._repair.needs import Needs
from wheelyard._repair.request import Request, matcher
from wheelyard._repair.tools import Tools
from wheelyard._wheel.tree import Tree

_LINKER_SYMBOLS = {"_init", "_fini", "_end", "_edata", "__bss_start"}


def repair(tree: Tree, tools: Tools, request: Request) -> Path | None:
    """Repair an unpacked wheel in place. Return the archive of its debug data, if it had any."""
    tidy.move_scripts(tree)
    binaries = tree.binaries()
    if not binaries and all(tag.platform == "any" for tag in tree.tags):
        return None
    arch = tools.compiler.platform.arch
    return _Repair(tree, tools, request, [one for one in binaries if one.arch == arch]).run()


class _Repair:
    def __init__(self, tree: Tree, tools: Tools, request: Request, own: list[Elf]) -> None:
        self._tree, self._tools, self._request = tree, tools, request
        self._mark = isolate.mark_of(tree)
        self._mentions = Mentions(tree, own)
        self._keep = matcher(request.settings.keep)
        self._sdk = self._is_sdk()
        self._policies = (
            [request.policy] if request.policy else policy.all_for(tools.compiler.platform.arch)
        )
        self._made: dict[Elf, str] = {}  # What was generated here, and what each stands for.
        tidy.restore_run_bits(own)
        self._needs = self._resolve(own)
        # Names such as `operator new` must go on meaning the process's one C++ runtime.
        runtime = elf.require(tools.compiler.runtime_libraries / "libstdc++.so.6")
        self._runtime = runtime.exports | _LINKER_SYMBOLS

    def run(self) -> Path | None:
        needs = self._needs
        shared = list(filter(needs.is_llvm, needs.reached()))
        private = self._relink(shared) if shared else None
        for name in self._request.settings.lazy:
            self._make_lazy(name)
        needs.check()
        binaries = needs.reached()
        tag = _fitting(self._policies, binaries).tag
        static = [binary for binary in needs.own if isolate.holds_llvm(binary)]
        if static:
            console.detail(f"LLVM is static in {', '.join(one.path.name for one in static)}")
        elif not shared:
            console.detail("the wheel holds no LLVM, so this is a plain repair")
        bundled = [
            b.path for b in binaries if not (b in needs.own or b in shared or b in self._made)
        ]
        components = [
            credits.of_file(path) for path in (*bundled, *(private.absorbed if private else ()))
        ]
        if shared or static:
            components.append(credits.of_llvm(self._request.llvm, (one.path for one in shared)))
        plan = isolate.Plan(self._tree, *self._places(binaries), self._new_names(binaries))
        debug = self._place_and_strip(plan)
        for binary in binaries:
            names = [*binary.needed, self._made.get(binary, "")]
            plan.apply(self._tools, binary, needs.links[binary], needs.elsewhere.folders(names))
        commit = self._request.llvm.commit if self._request.llvm else None
        credits.write(self._tree, components, commit, private.components if private else {})
        self._tree.retag(tag)
        return debug

    def _is_sdk(self) -> bool:
        if self._request.settings.sdk is not None:
            return self._request.settings.sdk
        if sign := tidy.sign_of_sdk(self._tree):
            console.detail(
                f"keeping every symbol and name, since {self._tree.member(sign)} suggests an SDK;"
                " set repair.sdk = false (--no-sdk) if nothing links against this wheel"
            )
        return sign is not None

    def _resolve(self, own: list[Elf]) -> Needs:
        """Take out what is stored twice, then follow every need."""
        llvm, gone = self._request.llvm, {}
        if not self._sdk:
            gone = tidy.drop_duplicates(self._tree, own, self._mentions)
        search = [*(llvm.libraries if llvm else ()), *self._request.search]
        elsewhere = Elsewhere(self._tree, self._request)
        needs = Needs(self._tree, self._policies[-1], elsewhere, search, own, {})
        if llvm and not self._sdk:
            copies = tidy.copies_of_llvm(
                [one for one in own if one not in gone], llvm, self._mentions
            )
            copies = {copy: needs.adopt(original) for copy, original in copies.items()}
            gone = {copy: copies.get(kept, kept) for copy, kept in gone.items()} | copies
        for copy, kept in gone.items():
            own.remove(copy)
            copy.path.unlink()
            needs.aliases |= {copy.path.name: kept, copy.soname: kept}
        for binary in own:
            needs.follow(binary)
        return needs

    def _relink(self, shared: Sequence[Elf]) -> relink.Private | None:
        """Put one private library in the place of LLVM's shared ones, if that can be done."""
        needs, output = self._needs, self._tools.scratch / f"libmlir-{self._mark}.so"
        try:
            if self._sdk:
                raise relink.CannotRelinkError("others link against this wheel")
            private = relink.relink(
                needs, self._tools, shared, output, keep=self._is_looked_up, runtime=self._runtime
            )
        except relink.CannotRelinkError as reason:
            size = console.megabytes(sum(one.path.stat().st_size for one in shared))
            console.warn(f"bundling {len(shared)} LLVM libraries whole ({size} unpacked): {reason}")
            return None
        console.detail(f"relinked {', '.join(one.soname for one in shared)} for this wheel")
        self._made[private.library] = ""
        needs.follow(private.library)
        for links in needs.links.values():
            links |= {name: private.library for name, library in links.items() if library in shared}
        return private

    def _make_lazy(self, name: str) -> None:
        needs = self._needs
        users = [binary for binary in needs.reached() if name in binary.needed]
        if not users:
            console.warn(f"nothing in the wheel links {name}, which repair.lazy lists")
            return
        real = needs.locate(users[0], name) or needs.locate(
            users[0], f"{name.partition('.')[0]}.so"
        )
        # Other packages find the CUDA runtime by searching the process for its file name.
        output = self._tools.scratch / f"liblazy{len(self._made)}-{self._mark}.so"
        stub = lazy.stand_in(self._tools, name, real, needs.reached(), output)
        console.detail(f"{name} is opened at its first call")
        self._made[stub] = name
        needs.follow(stub)
        for user in users:
            needs.links[user][name] = stub

    def _is_looked_up(self, name: str) -> bool:
        return self._keep(name) or name in self._mentions.symbols

    def _new_names(self, binaries: Sequence[Elf]) -> dict[str, str]:
        """A stand-in's functions are always renamed, so that they never hide the real ones."""
        needs = self._needs
        stubs = [binary for binary, name in self._made.items() if name]
        names = isolate.new_symbol_names([], stubs, self._mark, _LINKER_SYMBOLS.__contains__)
        if self._sdk:
            return names
        fixed = self._runtime | needs.symbols_elsewhere()
        for_debuggers = matcher(relink.LOOKED_UP)

        def is_fixed(name: str) -> bool:
            return name in fixed or self._is_looked_up(name) or for_debuggers(name)

        llvm = [binary for binary in binaries if needs.is_llvm(binary) or binary in self._made]
        return isolate.new_symbol_names(binaries, llvm, self._mark, is_fixed) | names

    def _places(self, binaries: Sequence[Elf]) -> tuple[dict[Elf, Path], dict[Elf, str]]:
        """Choose each binary's file and soname. The loader takes any loaded one of that name."""
        tree, needs = self._tree, self._needs
        linked = {library for binary in binaries for library in needs.links[binary].values()}
        places, sonames = {}, {}
        for binary in binaries:
            unique = isolate.marked(binary.soname or binary.path.name, self._mark)
            if binary not in needs.own:
                sonames[binary] = binary.soname if self._sdk and needs.is_llvm(binary) else unique
                places[binary] = tree.folder / f"{tree.name}.libs" / sonames[binary]
                continue
            places[binary] = binary.path
            if self._sdk or self._keep(binary.path.name) or binary.is_module:
                pass
            elif binary in linked and self._mentions.may_name(binary):
                console.detail(
                    f"{binary.path.name} keeps its name, which the wheel's code mentions"
                )
            else:
                places[binary] = binary.path.with_name(unique) if binary in linked else binary.path
                sonames[binary] = unique if binary.soname else ""
            if binary in linked and tree.installed(binary.path).is_relative_to(tree.data):
                raise WheelyardError(
                    f"{tree.member(binary.path)} is installed outside site-packages, out of reach.",
                    "install the library into the package's own folder.",
                )
        return places, sonames

    def _place_and_strip(self, plan: isolate.Plan) -> Path | None:
        """Stripping comes before patchelf, since afterwards it would misalign the segments."""
        folder = self._tools.scratch / "debug"
        for binary, place in plan.places.items():
            build_id = binary.build_id
            strippable = any(one.name in (".symtab", ".debug_info") for one in binary.sections)
            binary.symbols  # noqa: B018  (They are read while the file is still there.)
            place.parent.mkdir(exist_ok=True)
            if binary in self._needs.own or binary in self._made:
                binary.path.rename(place)
            else:
                shutil.copyfile(binary.path, place)
            if strippable:
                name = (
                    f".build-id/{build_id[:2]}/{build_id[2:]}"
                    if build_id
                    else self._tree.member(place)
                )
                self._tools.strip(place, folder / f"{name}.debug")
            if binary not in self._needs.own:
                place.chmod(0o755)
                console.detail(f"bundled {place.name} ({console.megabytes(place.stat().st_size)})")
        if not folder.exists():
            return None
        tarballs.pack(folder, folder.with_suffix(".tar.zst"), level=1)
        return folder.with_suffix(".tar.zst")


def _fitting(policies: Sequence[Policy], binaries: Sequence[Elf]) -> Policy:
    """Return the first policy that every binary keeps to."""
    system = {name for binary in binaries for name in binary.needed if policies[-1].provides(name)}
    for one in policies:
        if all(map(one.provides, system)) and all(map(one.admits, binaries)):
            return one
    found = {binary.path.name: policies[-1].violations(binary) for binary in binaries}
    listed = [f"\n  - {file}: {', '.join(names[:8])}" for file, names in found.items() if names]
    raise WheelyardError(
        f"These files need more than {policies[-1].tag} promises:{''.join(listed)}",
        "build them with the locked toolchain, or raise tool.wheelyard.glibc.",
    )
