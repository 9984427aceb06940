"""Solves a role's spec with conda-lock, and stores the lock without the channel's host."""

import importlib.metadata
import re
import sys
from pathlib import Path

import uv
import yaml
from packaging.requirements import Requirement

from wheelyard._config.load import read_text
from wheelyard._core import environment, files
from wheelyard._core.errors import UsageError
from wheelyard._core.platforms import host
from wheelyard._core.yard import Yard
from wheelyard._toolchain import python, roles
from wheelyard._toolchain.conda import Locked
from wheelyard._toolchain.installer import channel_alias
from wheelyard._toolchain.roles import Role

_HOST_GLIBC = "2.28"  # The oldest system that the tools must run on: the manylinux image.


def solver_role() -> Role:
    """micromamba is a locked role itself, so that conda-lock downloads no unhashed binary."""
    return Role("solver", "", host().conda)


def renew(yard: Yard, role: Role, micromamba: Path | None = None) -> Path:
    """Write the role's lock into the project's ``env/``, with its spec if that is not there."""
    folder = yard.root / "env"
    spec = role.spec_in(folder)
    micromamba = micromamba or Locked(yard, solver_role()).prefix / "bin/micromamba"
    alias = channel_alias()
    with yard.scratch() as scratch:
        wanted, solved = role.spec_in(scratch), scratch / "conda-lock.yml"
        wanted.write_text(_spec_text(role, yard.root), "utf-8")
        digest = roles.spec_digest(spec if spec.exists() else wanted)
        virtual = {"packages": {"__glibc": _HOST_GLIBC, "__unix": "0", "__linux": "4.18"}}
        (scratch / "virtual.yml").write_text(yaml.safe_dump({"subdirs": {role.platform: virtual}}))
        yard.runner.run(
            f"solving {role.name}",
            [
                *(uv.find_uv_bin(), "tool", "run", "--python", sys.executable),
                *("--from", _conda_lock(), "conda-lock", "lock", "--conda", micromamba),
                *("--file", wanted.name, "--platform", role.platform, "--lockfile", solved.name),
                *("--virtual-package-spec", "virtual.yml"),
            ],
            env={
                **python.uv_env(yard),
                **environment.inherited("CONDA_*", "MAMBA_*"),
                "MAMBA_ROOT_PREFIX": str(yard.cache / "solver"),
                "MAMBA_CHANNEL_ALIAS": alias,
                "MAMBA_ADD_PIP_AS_PYTHON_DEPENDENCY": "false",
            },
            cwd=scratch,
            fix=f"check that conda-forge has the packages in env/{spec.name} for {role.platform}.",
        )
        lock = yaml.safe_load(solved.read_bytes())
        if not spec.exists():
            with files.replacing(spec) as partial:
                partial.write_bytes(wanted.read_bytes())
    lock["metadata"]["custom_metadata"] = {
        "wheelyard-format": roles.FORMAT,
        "wheelyard-spec": digest,
    }
    public = re.sub(r"(?<=://)[^/@]+@|/t/[^/]+", "", alias)
    for package in lock["package"]:
        for known in (alias, public):
            package["url"] = package["url"].replace(f"{known}/", f"{roles.CHANNEL_ALIAS}/", 1)
    header = f"# Made from {spec.name} by `invoke lock`. Do not edit.\n"
    with files.replacing(role.lock_in(folder)) as partial:
        partial.write_text(header + yaml.safe_dump(lock, sort_keys=False), "utf-8")
    return role.lock_in(folder)


def _spec_text(role: Role, root: Path) -> str:
    """Return the role's spec. A new version starts from the newest shipped one of its family."""
    if spec := role.spec(root):
        return read_text(spec)
    shipped = roles.SHIPPED.glob(f"{role.family}-*.yml")
    versions = [path.stem.removeprefix(f"{role.family}-") for path in shipped]
    free_threaded = role.version.endswith("t")
    like = [v for v in versions if re.fullmatch(r"[\d.]+t" if free_threaded else r"[\d.]+", v)]
    if not like:
        raise UsageError(f"There is no spec for {role.name}.", f"write env/{role.name}.yml.")
    model = Role(role.family, max(like), role.platform)
    text = read_text(model.spec_in(roles.SHIPPED))
    return text.replace(model.version.rstrip("t"), role.version.rstrip("t"))


def _conda_lock() -> str:
    """Return the requirement of our ``lock`` extra, which is fetched only when it is needed."""
    listed = map(Requirement, importlib.metadata.requires("wheelyard") or ())
    return next(f"{one.name}{one.specifier}" for one in listed if one.name == "conda-lock")
