"""A role is one job's tools: a spec in ``env/`` and its conda-lock file.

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
from wheelyard._util import files
from wheelyard._util.errors import UsageError

FORMAT = "1"
CHANNEL_ALIAS = "${CONDA_CHANNEL_ALIAS}"
SHIPPED = Path(wheelyard.env.__file__).parent
LICENCES = "conda-meta/licenses"  # In an installed role, one folder for each package.
LOCKS = "*.*.*lock.yml"
_SOURCES = {"debian-mlir": "debian", "cudart": "pip", "tools": "pip"}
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
        """Whose packages these are."""
        return _SOURCES.get(self.family, "conda")

    def spec_in(self, folder: Path) -> Path:
        return folder / f"{self.name}.yml"

    def lock_in(self, folder: Path) -> Path:
        ending = "conda-lock.yml" if self.source == "conda" else "lock.yml"
        return folder / f"{self.name}.{self.platform}.{ending}"

    def spec(self, root: Path) -> Path | None:
        """Return the spec that applies in the project at ``root``."""
        return next((s for s in map(self.spec_in, (root / "env", SHIPPED)) if s.is_file()), None)


@dataclass(frozen=True)
class Package:
    """One locked file."""

    url: str
    sha256: str

    @property
    def file(self) -> str:
        return self.url.rpartition("/")[2]


def spec_of_lock(lock: Path) -> EnvSpec:
    """Return the role that a lock's file name stands for."""
    name, platform, _, _ = lock.name.rsplit(".", 3)
    family, _, version = name.rpartition("-") if "-" in name else (name, "", "")
    return EnvSpec(family, version, platform)


@functools.cache
def _parse(text: str) -> object:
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
    if not isinstance(wanted, list) or not all(isinstance(one, str) for one in wanted):
        raise UsageError(f"{spec} needs `dependencies`: a list of packages.")
    return files.digest([str(document.get("channels")), sorted(wanted)])


def packages(env_spec: EnvSpec, root: Path) -> list[Package]:
    """Return a role's locked packages. A lock that is missing or stale is refused."""
    spec = env_spec.spec(root)
    locks = [env_spec.lock_in(root / "env"), env_spec.lock_in(SHIPPED)]
    lock = next((path for path in locks if path.is_file()), None)
    if spec is None or lock is None:
        fix = "run `invoke lock` (with --arch, for a cross build), and commit env/."
        raise UsageError(f"env/ has no lock for {env_spec.name} on {env_spec.platform}.", fix)
    document = read_yaml(lock)
    try:
        notes = document["metadata"].get("custom_metadata") or {}
        version, solved_for = notes.get("wheelyard-format", FORMAT), notes.get("wheelyard-spec")
        locked = [Package(one["url"], one["hash"]["sha256"]) for one in document["package"]]
        whole = bool(locked) and all(re.fullmatch("[0-9a-f]{64}", one.sha256) for one in locked)
    except (KeyError, TypeError, AttributeError):
        whole = False
    if not whole:
        raise UsageError(f"{lock} is not a whole lock with SHA-256 hashes.", RENEW)
    if version != FORMAT:
        raise UsageError(f"{lock} has format {version}, not {FORMAT}.", "upgrade wheelyard.")
    if solved_for != spec_digest(spec):
        raise UsageError(f"{lock} no longer matches its spec, {spec}.", RENEW)
    return locked
