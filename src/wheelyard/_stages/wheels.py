"""Builds, repairs and packs the wheels of one target."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from packaging import tags
from packaging.utils import parse_wheel_filename

from wheelyard._core import console, files
from wheelyard._core.errors import WheelyardError
from wheelyard._core.secrets import redact
from wheelyard._core.store import Entry
from wheelyard._core.yard import Yard
from wheelyard._project.backend import Backend
from wheelyard._project.workspace import Materials
from wheelyard._toolchain.cuda import Toolkit
from wheelyard._wheel import repair
from wheelyard._wheel.tools import Tools
from wheelyard._wheel.tree import Tree
from wheelyard._wheel.wheelhouse import Wheel


@dataclass(frozen=True)
class Made:
    """A finished wheel in the store."""

    wheel: Wheel
    path: Path
    reused: bool


def run(
    yard: Yard, materials: Materials, version: str, sidecar: Path | None, toolkit: Toolkit | None
) -> Iterator[Made]:
    """Build for each Python that no wheel so far runs on. So an abi3 wheel is built once."""
    pending = materials.target.pythons()
    while pending:
        python = pending[0]
        backend = Backend(yard, materials, python)
        raw = backend.wheel(version, sidecar)
        entry = _repaired(yard, materials, python, raw, version, toolkit or backend.toolkit)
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
        yield Made(Wheel(file, sha256, size, served, requirements), path, entry.reused)


def _repaired(
    yard: Yard, materials: Materials, python: str, raw: Entry, version: str, toolkit: Toolkit | None
) -> Entry:
    settings = materials.target.settings_for(python)

    def make(folder: Path) -> dict[str, str]:
        search = [materials.llvm.prefix / "lib"] if materials.llvm else []
        search += [toolkit.libraries] if toolkit else []
        with yard.scratch() as scratch:
            tree = Tree.unpack(raw.path / raw.facts["file"], scratch / "wheel")
            if settings.name or settings.version_suffix:
                tree.rename(settings.name, version)
            tools = Tools(yard, materials.compiler, scratch)
            repair.repair(tree, tools, search, settings.repair.keep)
            wheel = tree.pack(folder)
        return {"file": wheel.name, "sha256": files.sha256(wheel)}

    inputs = {"raw": raw.key, "name": settings.name, "keep": list(settings.repair.keep)}
    return yard.store.get("wheel", inputs, make)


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
