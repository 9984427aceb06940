"""An environment is one job's tools. It has a spec in ``env/``, and a lock for each platform.

A project's own ``env/`` comes first, then the copy that ships with wheelyard.
"""

import functools
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

import wheelyard.env
from wheelyard._config.load import read_text
from wheelyard._core import files
from wheelyard._core.errors import UsageError
from wheelyard._gpu import vendors

FORMAT = "1"
CHANNEL_ALIAS = "${CONDA_CHANNEL_ALIAS}"
SHIPPED = Path(wheelyard.env.__file__).parent
LICENCES = "conda-meta/licenses"  # In an installed environment, one folder for each package.
LOCKS = "*.*.*lock.yml"
_SOURCES = {"debian-mlir": "debian", "tools": "pip", "ccache": "pip", **vendors.LOCK_SOURCES}
_SHA256 = re.compile("[0-9a-f]{64}")
RENEW = "run `invoke lock`, and commit env/."


@dataclass(frozen=True)
class EnvSpec:
    """Such as ``python`` at ``3.12``, for the conda platform ``linux-64``."""

    family: str
    version: str
    platform: str
    wanted: tuple[str, ...] = field(default=(), compare=False)  # For a spec made from the config.

    @property
    def name(self) -> str:
        return f"{self.family}-{self.version}" if self.version else self.family

    @property
    def source(self) -> str:
        """Where its packages come from: ``conda``, ``debian`` or ``pip``."""
        return _SOURCES.get(self.family, "conda")

    def spec_in(self, folder: Path) -> Path:
        return folder / f"{self.name}.yml"

    def lock_in(self, folder: Path) -> Path:
        ending = "conda-lock.yml" if self.source == "conda" else "lock.yml"
        return folder / f"{self.name}.{self.platform}.{ending}"

    def spec(self, root: Path) -> Path | None:
        """Return the spec that applies in the project at ``root``."""
        return _first_file(self.spec_in(root / "env"), self.spec_in(SHIPPED))

    def lock(self, root: Path) -> Path | None:
        """Return the lock that applies in the project at ``root``."""
        return _first_file(self.lock_in(root / "env"), self.lock_in(SHIPPED))

    def __str__(self) -> str:
        return f"{self.name} ({self.platform})"


def _first_file(*paths: Path) -> Path | None:
    return next(filter(Path.is_file, paths), None)


@dataclass(frozen=True)
class Package:
    """One locked file."""

    url: str
    sha256: str

    @property
    def file(self) -> str:
        return self.url.rpartition("/")[2]


def spec_of_lock(lock: Path) -> EnvSpec:
    """Return the environment that a lock's file name stands for."""
    name, platform, _, _ = lock.name.rsplit(".", 3)  # As in python-3.12.linux-64.conda-lock.yml.
    if "-" not in name:
        return EnvSpec(name, "", platform)
    family, _, version = name.rpartition("-")
    return EnvSpec(family, version, platform)


@functools.cache
def _parse(text: str) -> object:
    # The C parser is several times faster, and some builds of PyYAML lack it.
    return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def read_yaml(path: Path) -> dict[str, Any]:
    """Parse a spec or a lock. Equal texts give the same object."""
    try:
        document = _parse(read_text(path))
    except yaml.YAMLError as error:
        raise UsageError(f"{path} is not valid YAML: {error}", "correct or restore it.") from None
    if not isinstance(document, dict):
        raise UsageError(f"{path} is not a YAML mapping.", "correct or restore it.")
    return document


def spec_digest(spec: Path) -> str:
    """Digest what a spec asks for. Comments, line ends and the packages' order do not count."""
    document = read_yaml(spec)
    wanted = document.get("dependencies")
    if not isinstance(wanted, list) or not all(isinstance(item, str) for item in wanted):
        raise UsageError(f"{spec} needs `dependencies`: a list of packages.")
    return files.digest([str(document.get("channels")), sorted(wanted)])


def packages(env_spec: EnvSpec, root: Path) -> list[Package]:
    """Return an environment's locked packages. A lock that is missing or stale is refused."""
    spec = env_spec.spec(root)
    lock = env_spec.lock(root)
    if spec is None or lock is None:
        fix = "run `invoke lock` (with --arch, for a cross build), and commit env/."
        raise UsageError(f"env/ has no lock for {env_spec.name} on {env_spec.platform}.", fix)
    document = read_yaml(lock)
    try:
        notes = document["metadata"].get("custom_metadata") or {}
        version = notes.get("wheelyard-format", FORMAT)
        solved_for = notes.get("wheelyard-spec")
        locked = [Package(item["url"], item["hash"]["sha256"]) for item in document["package"]]
        is_whole = bool(locked) and all(_SHA256.fullmatch(package.sha256) for package in locked)
    except (KeyError, TypeError, AttributeError):
        is_whole = False
    if not is_whole:
        raise UsageError(f"{lock} is not a whole lock with SHA-256 hashes.", RENEW)
    if version != FORMAT:
        raise UsageError(f"{lock} has format {version}, not {FORMAT}.", "upgrade wheelyard.")
    if solved_for != spec_digest(spec):
        raise UsageError(f"{lock} no longer matches its spec, {spec}.", RENEW)
    return locked
