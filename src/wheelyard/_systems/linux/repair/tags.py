"""Chooses the platform tags of a Linux wheel. Each of them is true of every binary.

For a raw ``linux_x86_64`` wheel whose binaries need glibc 2.27:

    asked for                                   tags
    nothing                                     manylinux_2_27
    --plat manylinux_2_28_x86_64                manylinux_2_27 and manylinux_2_28
    the same with --only-plat, or the pipeline  manylinux_2_28
    --plat manylinux_2_17_x86_64                none: the repair is refused
"""

from collections.abc import Sequence

import packaging.tags

from wheelyard._config.exclusions import excludes
from wheelyard._core import console
from wheelyard._core.errors import UsageError, WheelyardError, bullets
from wheelyard._repair.request import Request
from wheelyard._systems.linux import policy
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.policy import Policy
from wheelyard._systems.linux.repair import origins
from wheelyard._systems.linux.repair.graph import DependencyGraph
from wheelyard._systems.linux.tags import LinuxTag
from wheelyard._wheel.unpacked import UnpackedWheel

_MOST_SHOWN = 8
# Names of machines that have no policy, and whose code runs on one that has.
_RUNS_ON = {"armv6l": "armv7l", "armv8l": "armv7l", "i386": "i686"}


def arch_of_wheel(tree: UnpackedWheel, request: Request) -> str:
    """Go by the wheel's tag, then by ``--plat``, then by its modules or other binaries."""
    named = [*sorted(tag.platform for tag in tree.tags), request.options.plat or ""]
    if first := next(filter(None, map(LinuxTag.parse, named)), None):
        return _RUNS_ON.get(first.arch, first.arch)
    binaries = [binary for binary in tree.binaries() if isinstance(binary, Elf)]
    return max(binaries, key=lambda binary: binary.is_module).arch


def candidates(
    tree: UnpackedWheel, request: Request, own: Sequence[Elf], arch: str
) -> list[Policy]:
    """Return the policies that the wheel may get, the oldest first."""
    libc = _libc_of(own, request)
    claimed = list(filter(None, (_policy_of(tag.platform) for tag in tree.tags)))
    if not (tag := request.tag or request.options.plat):
        return _any_policy(claimed, arch, libc or _assumed_libc(claimed, own))
    wanted = _policy_of(tag)
    if wanted is None:
        raise UsageError(
            f"{tag} is no manylinux or musllinux tag that wheelyard knows.",
            f"give --plat a tag such as manylinux_2_28_{arch} or musllinux_1_2_{arch}, or auto.",
        )
    if wanted.arch != arch or libc not in ("", wanted.libc):
        raise WheelyardError(
            f"The wheel is for {arch}{f' with {libc}' if libc else ''}, so it cannot be {tag}.",
            "correct --plat or AUDITWHEEL_PLAT, or build the wheel for that platform.",
        )
    if request.tag or request.options.only_plat or wanted.libc == "musl":
        return [wanted]
    older = [known for known in policy.all_for(arch) if known.glibc_minor < wanted.glibc_minor]
    return [*older, wanted]


def choose(
    tree: UnpackedWheel, request: Request, policies: Sequence[Policy], graph: DependencyGraph
) -> list[str]:
    """Return the oldest true tag, the tag that was asked for, and the raw wheel's true ones."""
    newest = policies[-1]
    unmet = {need.file for closure in graph.closures for need in closure.outside}
    from_system = set(filter(newest.provides, unmet))

    def fits(candidate: Policy) -> bool:
        has_libraries = all(map(candidate.provides, from_system))
        admits = has_libraries and all(map(candidate.admits, graph.binaries))
        return admits and not any(_too_new_unversioned(candidate, graph).values())

    oldest = next(filter(fits, policies), None)
    if oldest is None:
        raise _too_new(newest, graph, request)
    if request.tag:
        return [request.tag]
    chosen = [oldest, newest] if request.options.plat else [oldest]
    if not request.options.only_plat:
        claimed = filter(None, (_policy_of(tag.platform) for tag in tree.tags))
        # Static programs run with either C library, so such a wheel may have tags for both.
        is_static = all(binary.is_program and not binary.interpreter for binary in graph.binaries)
        claimed_for_libc = [known for known in claimed if is_static or known.libc == newest.libc]
        chosen += filter(fits, claimed_for_libc)
    return [tag for known in chosen for tag in known.tags]


def _any_policy(claimed: Sequence[Policy], arch: str, libc: str) -> list[Policy]:
    """Return the candidates where no tag was asked for."""
    if libc == "glibc":
        found = policy.all_for(arch)
    else:
        # musl has no symbol versions, so a binary does not show how old a musl will do.
        # Take the wheel's own tag, or else this machine's, or else the newest.
        known = [*claimed, *filter(None, map(_policy_of, packaging.tags.platform_tags()))]
        fitting = [match for match in known if (match.libc, match.arch) == (libc, arch)]
        found = fitting[:1] or policy.all_for_musl(arch)[-1:]
    if not found:
        raise UsageError(
            f"No manylinux or musllinux tag covers {arch} with {libc}.",
            "publish the wheel as it is, on an index that takes its tag.",
        )
    return found


def _assumed_libc(claimed: Sequence[Policy], own: Sequence[Elf]) -> str:
    """Where no binary links one, go by the wheel's tag, its modules' compiler, or this machine."""
    if claimed:
        return min(known.libc for known in claimed)
    is_musl = any(tag.startswith("musllinux") for tag in packaging.tags.platform_tags())
    is_musl |= any(binary.is_module and b"Alpine" in binary.section(".comment") for binary in own)
    libc = "musl" if is_musl else "glibc"
    console.detail(f"no binary links a C library, so {libc} is assumed; --plat says otherwise")
    return libc


def _libc_of(own: Sequence[Elf], request: Request) -> str:
    """Return the C library that the binaries link, or "" if none does.

    A binary whose C library is excluded is for another machine, and does not count.
    """
    users = {}
    for binary in own:
        libcs = [name for name in binary.needed if name.startswith("libc.")]
        if not any(excludes(request.settings.exclude, name) for name in libcs):
            users[binary.libc] = binary.path.name
    users.pop("", None)
    if len(users) > 1:
        raise WheelyardError(
            f"{users['glibc']} is built for glibc and {users['musl']} for musl, so no tag is true.",
            "build a wheel for each. If one is never run where the wheel is installed, give its C"
            " library to --exclude.",
        )
    return next(iter(users), "")


def _too_new_unversioned(candidate: Policy, graph: DependencyGraph) -> dict[Elf, list[str]]:
    """List for each binary the symbols that it takes with no version, and this glibc lacks.

    A reference has no version if the binary was not linked with that part of glibc.
    """
    found = {}
    for binary in graph.binaries:
        names = (symbol.name for symbol in binary.references if not symbol.version)
        found[binary] = [
            name
            for name in filter(candidate.glibc_lacks, names)
            if not any(name in other.definitions for other in graph.binaries)
        ]
    return found


def _too_new(newest: Policy, graph: DependencyGraph, request: Request) -> WheelyardError:
    general_fix = "build them on an older system, or give --plat (AUDITWHEEL_PLAT) a newer tag."
    if request.is_from_pipeline:
        general_fix = "build them with the locked toolchain, or raise tool.wheelyard.glibc."
    lines = []
    fixes = []
    for binary, unversioned in _too_new_unversioned(newest, graph).items():
        if names := [*newest.violations(binary), *unversioned]:
            origin = origins.of(binary, request, is_own=binary in graph.own)
            source = f" ({origin.text})" if origin else ""
            lines.append(f"{binary.path.name}{source}: {', '.join(names[:_MOST_SHOWN])}")
            # The fix for an origin names settings, which a wheel from another tool does not have.
            own_fix = origin.fix if origin and request.is_from_pipeline else ""
            fixes.append(own_fix or general_fix)
    return WheelyardError(
        f"These files need more than {newest.tag} promises:{bullets(lines)}",
        " Also: ".join(dict.fromkeys(fixes)),
    )


def _policy_of(tag: str) -> Policy | None:
    """Return the policy of a manylinux or musllinux tag."""
    found = LinuxTag.parse(tag)
    return found.policy if found else None
