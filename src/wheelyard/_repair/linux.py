"""The steps of a repair on Linux, in order."""

import concurrent.futures
from collections.abc import Iterator, Sequence
from pathlib import Path

from wheelyard._binary import elf, formats, policy
from wheelyard._binary.elf import Elf
from wheelyard._binary.policy import Policy
from wheelyard._repair import isolate, lazy, placing, relink, sbom, tidy
from wheelyard._repair.dependencies import DependencyGraph
from wheelyard._repair.external_libs import ExternalLibs
from wheelyard._repair.mentions import Mentions
from wheelyard._repair.request import RepairContext, Request, matcher
from wheelyard._repair.tools import Tools
from wheelyard._toolchain.linux import LockedCompiler
from wheelyard._util import console, machine, tarballs
from wheelyard._util.errors import WheelyardError, bullets
from wheelyard._wheel.unpacked import UnpackedWheel

_LINKER_SYMBOLS = {"_init", "_fini", "_end", "_edata", "__bss_start"}


def repair(bench: RepairContext, tree: UnpackedWheel, request: Request) -> Path | None:
    """Relink, bundle, isolate and strip. Return the archive of the debug data, if there was any."""
    tidy.move_scripts(tree)
    compiler = LockedCompiler.of(bench.context, bench.platform, bench.settings)
    own = [
        one for one in tree.binaries() if isinstance(one, Elf) and one.arch == bench.platform.arch
    ]
    tools = Tools(bench.runner, compiler, bench.scratch, request.settings.timeout)
    return _Repair(tree, tools, request, own).run()


class _Repair:
    def __init__(self, tree: UnpackedWheel, tools: Tools, request: Request, own: list[Elf]) -> None:
        self._tree, self._tools, self._request = tree, tools, request
        self._mark = isolate.mark_of(tree)
        self._mentions = Mentions(tree, own)
        self._keep = matcher(request.settings.keep)
        self._sdk = self._is_sdk()
        self._policies = (
            [tools.compiler.policy] if request.tag else policy.all_for(tools.compiler.platform.arch)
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
        components = self._components(shared, private)
        debug = self._tools.scratch / "debug"
        # patchelf holds about three times a file's size in memory, so only a few run at once.
        with concurrent.futures.ThreadPoolExecutor(min(machine.cores(), 4)) as pool:
            finishing = self._finish(pool, binaries, debug)
            sizes = relink.components(private.link_map) if private else {}  # While strip runs.
            for saving in finishing:
                saving.result()
        for file in sorted(self._tree.libs.glob("*")):
            console.detail(f"bundled {file.name} ({console.megabytes(file.stat().st_size)})")
        commit = self._request.llvm.commit if self._request.llvm else None
        sbom.write(self._tree, components, commit, sizes)
        self._tree.retag(tag)
        if not debug.exists():
            return None
        tarballs.pack(debug, debug.with_suffix(".tar.zst"), level=1)
        return debug.with_suffix(".tar.zst")

    def _finish(
        self, pool: concurrent.futures.Executor, binaries: Sequence[Elf], debug: Path
    ) -> Iterator["concurrent.futures.Future[None]"]:
        """Start to place, strip and edit the binaries, and to save their symbols in ``debug``."""
        needs, tools = self._needs, self._tools
        places = placing.choose(needs, self._mentions, self._mark, self._keep, sdk=self._sdk)
        plan = isolate.Plan(self._tree, places, self._new_names(binaries))

        def finish(binary: Elf) -> "concurrent.futures.Future[None]":
            saving = pool.submit(placing.put(tools, binary, places[binary].file, debug))
            left_out = needs.elsewhere.folders([*binary.needed, self._made.get(binary, "")])
            plan.apply(tools, binary, needs.links[binary], left_out)
            return saving

        return pool.map(finish, sorted(binaries, key=lambda one: -one.path.stat().st_size))

    def _components(
        self, shared: Sequence[Elf], private: relink.Private | None
    ) -> list[sbom.Component]:
        """Say whose code the wheel now holds."""
        needs, llvm = self._needs, self._request.llvm
        static = [binary for binary in needs.own if formats.holds_llvm(binary)]
        if static:
            largest = max(static, key=lambda one: one.path.stat().st_size).path.name
            more = f" and {len(static) - 1} more" if len(static) > 1 else ""
            console.detail(f"LLVM or MLIR is static in {largest}{more}")
        elif not shared:
            console.detail("the wheel holds no LLVM, so this is a plain repair")
        ours = {*needs.own, *shared, *self._made}
        others = [binary.path for binary in needs.reached() if binary not in ours]
        components = list(map(sbom.of_file, [*others, *(private.absorbed if private else ())]))
        if shared or static:
            components.append(sbom.of_llvm(llvm, (one.path for one in shared)))
        return components

    def _is_sdk(self) -> bool:
        if self._request.settings.sdk is not None:
            return self._request.settings.sdk
        if sign := tidy.sign_of_sdk(self._tree.files()):
            console.detail(
                f"keeping every symbol and name, since {self._tree.member(sign)} suggests an SDK;"
                " set repair.sdk = false (--no-sdk) if nothing links against this wheel"
            )
        return sign is not None

    def _resolve(self, own: list[Elf]) -> DependencyGraph:
        """Take out what is stored twice, then follow every need."""
        llvm, gone = self._request.llvm, {}
        if not self._sdk:
            gone = tidy.drop_duplicates(self._tree, own, self._mentions)
        elsewhere = ExternalLibs(self._tree, self._request)
        needs = DependencyGraph(
            self._tree, self._policies[-1], elsewhere, self._request.folders, own
        )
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
                needs, self._tools, shared, output, looked_up=self._looked_up, runtime=self._runtime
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

    def _looked_up(self, names: set[str]) -> set[str]:
        listed = filter(self._keep, names) if self._request.settings.keep else ()
        return (names & self._mentions.symbols).union(listed)

    def _new_names(self, binaries: Sequence[Elf]) -> dict[str, str]:
        """A stand-in's functions are always renamed, so that they never hide the real ones."""
        needs = self._needs
        stubs = [binary for binary, name in self._made.items() if name]
        names = isolate.new_symbol_names([], stubs, self._mark, _LINKER_SYMBOLS.__contains__)
        if self._sdk:
            return names
        fixed = self._runtime | needs.symbols_elsewhere() | self._mentions.symbols
        for_debuggers = matcher(relink.LOOKED_UP)

        def is_fixed(name: str) -> bool:
            return name in fixed or self._keep(name) or for_debuggers(name)

        llvm = [binary for binary in binaries if needs.is_llvm(binary) or binary in self._made]
        return isolate.new_symbol_names(binaries, llvm, self._mark, is_fixed) | names


def _fitting(policies: Sequence[Policy], binaries: Sequence[Elf]) -> Policy:
    """Return the first policy that every binary keeps to."""
    system = {name for binary in binaries for name in binary.needed if policies[-1].provides(name)}
    for one in policies:
        if all(map(one.provides, system)) and all(map(one.admits, binaries)):
            return one
    found = {binary.path.name: policies[-1].violations(binary) for binary in binaries}
    listed = bullets(f"{file}: {', '.join(names[:8])}" for file, names in found.items() if names)
    raise WheelyardError(
        f"These files need more than {policies[-1].tag} promises:{listed}",
        "build them with the locked toolchain, or raise tool.wheelyard.glibc.",
    )
