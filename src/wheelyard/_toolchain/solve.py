"""Solves a role's spec, and stores the lock without the name of any host."""

import re
from pathlib import Path
from typing import Any

import yaml

from wheelyard._config.load import read_text
from wheelyard._core import environment, files, platforms
from wheelyard._core.errors import UsageError
from wheelyard._core.yard import Yard
from wheelyard._toolchain import debian, pip_roles, roles, uv_tool
from wheelyard._toolchain.installer import channel_alias
from wheelyard._toolchain.locked import Locked
from wheelyard._toolchain.roles import Role


def solver_role() -> Role:
    """micromamba is a locked role itself, so that conda-lock downloads no unhashed binary."""
    return Role("solver", "", platforms.host().conda)


def renew(yard: Yard, role: Role) -> Path:
    """Write the role's lock into the project's ``env/``, with its spec if that is not there."""
    folder = yard.root / "env"
    spec = role.spec_in(folder)
    with yard.scratch() as scratch:
        wanted = role.spec_in(scratch)
        wanted.write_text(_spec_text(role, yard.root), "utf-8")
        digest = roles.spec_digest(spec if spec.exists() else wanted)
        lock = (_solve_conda if role.source == "conda" else _solve_other)(yard, role, wanted)
        if not spec.exists():
            with files.replacing(spec) as partial:
                partial.write_bytes(wanted.read_bytes())
    notes = {"wheelyard-format": roles.FORMAT, "wheelyard-spec": digest}
    lock["metadata"]["custom_metadata"] = notes
    header = f"# Made from {spec.name} by `invoke lock`. Do not edit.\n"
    with files.replacing(role.lock_in(folder)) as partial:
        partial.write_text(header + yaml.safe_dump(lock, sort_keys=False), "utf-8", newline="\n")
    return role.lock_in(folder)


def _solve_conda(yard: Yard, role: Role, spec: Path) -> Any:
    micromamba = next(Locked(yard, solver_role()).libraries_prefix.glob("bin/micromamba*"))
    alias, solved = channel_alias(), spec.with_name("conda-lock.yml")
    virtual = {"packages": dict(platforms.for_conda(role.platform).habits.oldest_host)}
    spec.with_name("virtual.yml").write_text(yaml.safe_dump({"subdirs": {role.platform: virtual}}))
    yard.runner.run(
        f"solving {role.name}",
        [
            *(*uv_tool.extra("conda-lock"), "lock", "--conda", str(micromamba)),
            *("--file", spec.name, "--platform", role.platform, "--lockfile", solved.name),
            *("--virtual-package-spec", "virtual.yml"),
        ],
        env={
            **uv_tool.env(yard),
            **environment.inherited("CONDA_*", "MAMBA_*"),
            "MAMBA_ROOT_PREFIX": str(yard.cache / "solver"),
            "MAMBA_CHANNEL_ALIAS": alias,
            "MAMBA_ADD_PIP_AS_PYTHON_DEPENDENCY": "false",
        },
        cwd=spec.parent,
        fix=f"check that conda-forge has the packages in env/{spec.name} for {role.platform}.",
    )
    lock = yaml.safe_load(solved.read_bytes())
    public = re.sub(r"(?<=://)[^/@]+@|/t/[^/]+", "", alias)
    for package in lock["package"]:
        for known in (alias, public):
            package["url"] = package["url"].replace(f"{known}/", f"{roles.CHANNEL_ALIAS}/", 1)
    return lock


def _solve_other(yard: Yard, role: Role, spec: Path) -> Any:
    """Lock Debian's packages or wheels, in the part of conda-lock's format that we read."""
    document, platform = roles.read_yaml(spec), platforms.for_conda(role.platform)
    if role.source == "pip":
        packages = pip_roles.solve(yard, document["dependencies"], platform)
    elif isinstance(suites := document.get("channels"), list) and len(suites) == 1:
        packages = debian.solve(yard, str(suites[0]), document["dependencies"], platform.debian)
    else:
        raise UsageError(f"env/{spec.name} needs `channels`, with one Debian suite.")
    return {
        "metadata": {},
        "package": [{"url": p.url, "hash": {"sha256": p.sha256}} for p in packages],
    }


def _spec_text(role: Role, root: Path) -> str:
    """Return the role's spec. A new version starts from the nearest shipped one of its family."""
    if spec := role.spec(root):
        return read_text(spec)
    if role.wanted:
        spec_only = {"channels": ["conda-forge"], "dependencies": list(role.wanted)}
        return "# Made from tool.wheelyard.build.conda by `invoke lock`.\n" + yaml.safe_dump(
            spec_only
        )
    shipped = roles.SHIPPED.glob(f"{role.family}-*.yml")
    versions = [path.stem.removeprefix(f"{role.family}-") for path in shipped]
    form = r"[\d.]+t" if role.version.endswith("t") else r"[\d.]+"
    major = role.version.partition(".")[0]
    alike = [(v.startswith(f"{major}."), v) for v in versions if re.fullmatch(form, v)]
    if not alike:
        raise UsageError(f"There is no spec for {role.name}.", f"write env/{role.name}.yml.")
    model = Role(role.family, max(alike)[1], role.platform)
    text = read_text(model.spec_in(roles.SHIPPED))
    if role.source == "debian":  # Its packages are named after the major version.
        return text.replace(model.version.partition(".")[0], major)
    return text.replace(model.version.rstrip("t"), role.version.rstrip("t"))
