"""Builds, repairs and packs the wheels of one target."""

import dataclasses
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from packaging import tags
from packaging.utils import parse_wheel_filename

from wheelyard._binary import fatbin
from wheelyard._config.model import Settings
from wheelyard._core import console, files
from wheelyard._core.errors import WheelyardError
from wheelyard._core.platforms import Platform
from wheelyard._core.secrets import redact
from wheelyard._core.store import Entry, Facts
from wheelyard._core.yard import Yard
from wheelyard._project.backend import Backend
from wheelyard._project.workspace import Materials
from wheelyard._repair import repair
from wheelyard._repair.request import Request
from wheelyard._repair.tools import Tools
from wheelyard._toolchain import pip_roles, uv_tool
from wheelyard._toolchain.cuda import Toolkit
from wheelyard._wheel.tree import Tree
from wheelyard._wheel.wheelhouse import Wheel, debug_archive


@dataclass(frozen=True)
class Made:
    """A finished wheel in the store."""

    wheel: Wheel
    path: Path
    reused: bool
    container: str | None


def run(
    yard: Yard, materials: Materials, version: str, sidecar: Path | None, toolkit: Toolkit | None
) -> Iterator[Made]:
    """Build for each Python that no wheel so far runs on. So an abi3 wheel is built once."""
    pending = materials.target.pythons()
    while pending:
        python = pending[0]
        backend = Backend(yard, materials, python)
        raw = backend.wheel(version, sidecar)
        entry = _repaired(
            yard, materials, python, raw, version, sidecar, toolkit or backend.toolkit
        )
        file, sha256 = entry.facts["file"], entry.facts["sha256"]
        served = [name for name in pending if _runs_on(file, name)]
        if python not in served:
            raise WheelyardError(
                f"The build on Python {python} gave {file}, which that Python cannot install.",
                "correct the wheel's tag, or tool.wheelyard.pythons.",
            )
        pending = [name for name in pending if name not in served]
        path = entry.path / file
        size = path.stat().st_size
        console.detail(f"{file} ({console.megabytes(size)}) for Python {', '.join(served)}")
        requirements = [redact(one) for one in backend.requirements]
        yield Made(
            Wheel(file, sha256, size, served, requirements),
            path,
            entry.reused,
            raw.facts["container"],
        )


def _repaired(
    yard: Yard,
    materials: Materials,
    python: str,
    raw: Entry,
    version: str,
    sidecar: Path | None,
    toolkit: Toolkit | None,
) -> Entry:
    settings, compiler = materials.target.settings_for(python), materials.compiler
    cuda = settings.cuda

    def make(folder: Path) -> Facts:
        search = [*(toolkit.libraries if toolkit else ()), *compiler.libraries]
        with yard.scratch() as scratch:
            tree = Tree.unpack(raw.path / raw.facts["file"], scratch / "wheel")
            if settings.name or settings.version_suffix:
                tree.rename(settings.name, version)
            if cuda and sidecar and cuda.destination:
                (tree.folder / cuda.destination).mkdir(parents=True, exist_ok=True)
                shutil.copy(sidecar, tree.folder / cuda.destination)
            if cuda and (lacking := fatbin.shortfall(tree.binaries(), cuda.targets)):
                raise WheelyardError(f"{tree.file_name} {lacking}", fatbin.FIX)
            siblings = _siblings(
                yard, settings, python, materials.target.platform, scratch / "siblings"
            )
            request = Request(
                settings.repair, search, materials.llvm, cuda, compiler.policy, siblings
            )
            runner = materials.sites.runner("wheels", [scratch], materials.mounts())
            debug = repair.repair(tree, Tools(runner, compiler, scratch), request)
            wheel = tree.pack(folder, settings.max_size)
            if debug:
                debug_archive(wheel).parent.mkdir()
                shutil.move(debug, debug_archive(wheel))
        return {"file": wheel.name, "sha256": files.sha256(wheel)}

    inputs = {
        "raw": raw.key,
        "name": settings.name,
        "budget": settings.max_size,
        "llvm": materials.llvm.commit if materials.llvm else None,
        "cuda": [cuda.destination, cuda.runtime, list(cuda.targets)] if cuda else None,
        "repair": files.digest(dataclasses.asdict(settings.repair)),
    }
    return yard.store.get("wheel", inputs, make)


def _siblings(
    yard: Yard, settings: Settings, python: str, platform: Platform, folder: Path
) -> Path | None:
    """Unpack the wheels that ``provided-by`` names, so that repair can read their libraries."""
    if not settings.repair.provided_by:
        return None
    where = ["--python-version", python.rstrip("t"), "--target", str(folder)]
    command = ["pip", "install", *pip_roles.options(platform.arch), *where, "--"]
    fix = "check the names in tool.wheelyard.repair.provided-by."
    uv_tool.run(yard, "fetching sibling wheels", [*command, *settings.repair.provided_by], fix=fix)
    return folder


def _runs_on(file: str, python: str) -> bool:
    minor = int(python.rstrip("t").partition(".")[2])
    abi = f"cp3{minor}{'t' if python.endswith('t') else ''}"
    offered = parse_wheel_filename(file)[3]
    platforms = [tag.platform for tag in offered]
    accepted = {
        *tags.cpython_tags((3, minor), [abi], platforms),
        *tags.compatible_tags((3, minor), f"cp3{minor}", platforms),
    }
    return not accepted.isdisjoint(offered)
