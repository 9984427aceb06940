"""Chooses the architectures and the tag of the repaired wheel, or holds it to the given ones."""

import contextlib
import json
import os
import re
import struct
from collections.abc import Iterator, Sequence
from typing import cast

from wheelyard._audit import machine, providers
from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._core import console
from wheelyard._core.errors import UsageError, WheelyardError, bullets
from wheelyard._facts.closure import Need
from wheelyard._repair.external_libs import toml_lines
from wheelyard._repair.request import Request
from wheelyard._systems.macos import archives
from wheelyard._systems.macos.macho import MachO
from wheelyard._systems.macos.repair.dependencies import Graph
from wheelyard._systems.macos.tags import FIRST_ON_ARM, LAST_WITH_MINOR_TAGS, MacTag, macos_tag
from wheelyard._wheel.unpacked import UnpackedWheel

_ARCHES = ("x86_64", "arm64")
_TARGET = "MACOSX_DEPLOYMENT_TARGET"
_OLDEST_ON_INTEL = (10, 9)


def promised_tag(tree: UnpackedWheel, request: Request) -> MacTag | None:
    """Return the tag that the wheel has to fit, unless repair may choose one."""
    if plat := request.options.plat:
        return _checked(plat)
    if request.tag:
        return MacTag.parse(request.tag)
    if not request.options.update_tags:
        return min(_own_tags(tree), key=lambda tag: tag.oldest, default=None)
    return None


def claimed_arches(tree: UnpackedWheel, binaries: Sequence[MachO]) -> list[str]:
    """Return the architectures of the wheel's tags or, for a pure tag, of its binaries."""
    claimed = {arch for tag in _own_tags(tree) for arch in tag.arches}
    claimed = claimed or {arch for binary in binaries for arch in binary.arches}
    return [arch for arch in _ARCHES if arch in claimed]


def loadable(
    graphs: Sequence[Graph],
    raw: AuditedWheel,
    promised: MacTag | None,
) -> list[Graph]:
    """Return the graphs of the architectures on which the whole wheel loads.

    A universal Python tags a wheel as universal2 whatever is in it, so one may be given up.
    """
    linked = {link.library for graph in graphs for link in graph.links.values()}
    starts = [binary for binary in raw.binaries if binary.is_module or binary not in linked]
    lacks = {}
    for graph in graphs:
        unfit = [
            binary
            for binary in starts
            if graph.arch not in binary.arches
            and not machine.works_without(binary, graph.arch, raw.binaries, raw.code)
        ]
        if unfit := [*unfit, *graph.of_other_arch.values()]:
            arches = " and ".join(unfit[0].arches)
            lacks[graph.arch] = f"{unfit[0].path.name} is for {arches}, not {graph.arch}"
    fitting = [graph for graph in graphs if graph.arch not in lacks]
    if lacks and (promised or not fitting):
        cause = ", and ".join(lacks.values())
        raise WheelyardError(f"{cause}.", "build every library for the wheel's architecture.")
    if unmet := [need for graph in fitting for need in graph.unmet]:
        raise _not_found(unmet, providers.how_to_declare(raw, unmet))
    for reason in lacks.values():
        console.warn(f"{reason}, so the wheel is only for {fitting[0].arch}")
    return fitting


def choose_tag(tree: UnpackedWheel, graphs: Sequence[Graph], promised: MacTag | None) -> str:
    """Return the promised tag if it is true, or else the oldest true one."""
    needed, neediest = _newest_minimum(graphs)
    release = "{}.{}".format(*needed)
    arches = [graph.arch for graph in graphs]
    if promised:
        if needed > promised.oldest:
            raise WheelyardError(
                f"{neediest} needs macOS {release}, and the tag is {promised.tag}.",
                "build it for the deployment target, or raise that with"
                f" --plat {macos_tag(needed, arches)}, or with:"
                + toml_lines("tool.wheelyard", f'macos = "{release}"'),
            )
        return promised.tag
    floors = [needed, FIRST_ON_ARM if arches == ["arm64"] else _OLDEST_ON_INTEL]
    if target := _deployment_target():
        if needed > target:
            raise WheelyardError(
                f"{neediest} needs macOS {release}, which is later than {_TARGET}.",
                f"build it for the deployment target, or set {_TARGET}={release}.",
            )
        floors.append(target if target[0] <= LAST_WITH_MINOR_TAGS else (target[0], 0))
    claimed = [tag.oldest for tag in _own_tags(tree)]
    if not any(graph.binaries for graph in graphs):
        floors += claimed  # With no binary to go by, the wheel's own word stands.
    elif claimed:
        # A static library may be for other machines, so it only keeps the tag from being lowered.
        floors += [min(*claimed, minimum) for minimum in _of_static_libraries(tree)]
    return macos_tag(max(floors), arches)


def _newest_minimum(graphs: Sequence[Graph]) -> tuple[tuple[int, int], str]:
    """Return the latest release of macOS that any binary needs, and that binary's name."""
    names = {(0, 0): ""}
    for graph in graphs:
        for binary in graph.binaries:
            minimum = binary.slice_for(graph.arch).minimum
            # In a universal tag, an older release is for Intel alone.
            if graph.arch != "arm64" or minimum > FIRST_ON_ARM:
                names[minimum] = binary.path.name
    return max(names.items())


def _of_static_libraries(tree: UnpackedWheel) -> Iterator[tuple[int, int]]:
    for file in tree.files():
        # One that cannot be read is only data.
        with contextlib.suppress(ValueError, struct.error):
            if file.suffix == ".a" and (release := archives.deployment_target(file)):
                yield release


def _deployment_target() -> tuple[int, int] | None:
    """Return the release that the environment asks for, as cibuildwheel's does."""
    text = os.environ.get(_TARGET)
    if not text:
        return None
    if found := re.fullmatch(r"(\d\d)(?:\.(\d\d?))?(?:\.\d+)?", text):
        return int(found[1]), int(found[2] or 0)
    raise UsageError(f'{_TARGET} is "{text}".', "set it to a release of macOS, such as 13.0.")


def _own_tags(tree: UnpackedWheel) -> list[MacTag]:
    return list(filter(None, (MacTag.parse(tag.platform) for tag in tree.tags)))


def _checked(plat: str) -> MacTag:
    """Parse ``--plat``, and refuse a tag that no Mac installs, such as ``macosx_13_3_arm64``."""
    tag = MacTag.parse(plat)
    if tag is None or not set(tag.arches) <= set(_ARCHES):
        example = "macosx_11_0_arm64"
    else:
        least = FIRST_ON_ARM if tag.arches == ("arm64",) else (0, 0)
        example = macos_tag(max(tag.oldest, least), tag.arches)
    if example != plat:
        raise UsageError(
            f"repair cannot honour --plat {plat}, which is no tag that a Mac installs.",
            f"give one such as {example}.",
        )
    return cast(MacTag, tag)


def _not_found(unmet: Sequence[Need], how_to_declare: str) -> WheelyardError:
    lines = sorted({f"{need.binary.path.name} needs {need.name}" for need in unmet})
    patterns = sorted({re.sub(r"[.\d]*\.dylib$", ".*dylib", need.file) for need in unmet})
    return WheelyardError(
        "Some libraries are not in the wheel, and were not found on the run paths, with LLVM or in"
        f" the library folders:{bullets(lines)}",
        "put them into the wheel, or give their folder with --libs."
        " If users have them, leave them out with --exclude, or with:"
        + toml_lines("tool.wheelyard.repair", f"exclude = {json.dumps(patterns)}")
        + f"\n{how_to_declare}",
    )
