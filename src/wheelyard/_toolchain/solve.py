"""Solves a role's spec, and stores the lock without the name of any host."""

import re
from pathlib import Path
from typing import Any

import yaml

from wheelyard._config.load import read_text
from wheelyard._toolchain import debian, env_specs, pip_envs, uv_tool
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.installer import channel_alias
from wheelyard._toolchain.locked import LockedEnv
from wheelyard._util import environment, files, platforms
from wheelyard._util.context import Context
from wheelyard._util.errors import UsageError


def solver_spec() -> EnvSpec:
    """micromamba is a locked role itself, so that conda-lock downloads no unhashed binary."""
    return EnvSpec("solver", "", platforms.host().conda)


def renew(context: Context, env_spec: EnvSpec) -> Path:
    """Write the role's lock into the project's ``env/``, with its spec if that is not there."""
    folder = context.root / "env"
    spec = env_spec.spec_in(folder)
    with context.scratch() as scratch:
        wanted = env_spec.spec_in(scratch)
        wanted.write_text(_spec_text(env_spec, context.root), "utf-8")
        digest = env_specs.spec_digest(spec if spec.exists() else wanted)
        lock = (_solve_conda if env_spec.source == "conda" else _solve_other)(
            context, env_spec, wanted
        )
        if not spec.exists():
            with files.replacing(spec) as partial:
                partial.write_bytes(wanted.read_bytes())
    notes = {"wheelyard-format": env_specs.FORMAT, "wheelyard-spec": digest}
    lock["metadata"]["custom_metadata"] = notes
    header = f"# Made from {spec.name} by `invoke lock`. Do not edit.\n"
    with files.replacing(env_spec.lock_in(folder)) as partial:
        partial.write_text(header + yaml.safe_dump(lock, sort_keys=False), "utf-8", newline="\n")
    return env_spec.lock_in(folder)


def _solve_conda(context: Context, env_spec: EnvSpec, spec: Path) -> Any:
    micromamba = next(LockedEnv(context, solver_spec()).libraries_prefix.glob("bin/micromamba*"))
    alias, solved = channel_alias(), spec.with_name("conda-lock.yml")
    virtual = {"packages": dict(platforms.for_conda(env_spec.platform).traits.oldest_host)}
    spec.with_name("virtual.yml").write_text(
        yaml.safe_dump({"subdirs": {env_spec.platform: virtual}})
    )
    context.runner.run(
        f"solving {env_spec.name}",
        [
            *(*uv_tool.extra("conda-lock"), "lock", "--conda", str(micromamba)),
            *("--file", spec.name, "--platform", env_spec.platform, "--lockfile", solved.name),
            *("--virtual-package-spec", "virtual.yml"),
        ],
        env={
            **uv_tool.env(context),
            **environment.inherited("CONDA_*", "MAMBA_*"),
            "MAMBA_ROOT_PREFIX": str(context.cache / "solver"),
            "MAMBA_CHANNEL_ALIAS": alias,
            "MAMBA_ADD_PIP_AS_PYTHON_DEPENDENCY": "false",
        },
        cwd=spec.parent,
        fix=f"check that conda-forge has the packages in env/{spec.name} for {env_spec.platform}.",
    )
    lock = yaml.safe_load(solved.read_bytes())
    public = re.sub(r"(?<=://)[^/@]+@|/t/[^/]+", "", alias)
    for package in lock["package"]:
        for known in (alias, public):
            package["url"] = package["url"].replace(f"{known}/", f"{env_specs.CHANNEL_ALIAS}/", 1)
    return lock


def _solve_other(context: Context, env_spec: EnvSpec, spec: Path) -> Any:
    """Lock Debian's packages or wheels, in the part of conda-lock's format that we read."""
    document, platform = env_specs.read_yaml(spec), platforms.for_conda(env_spec.platform)
    if env_spec.source == "pip":
        packages = pip_envs.solve(context, document["dependencies"], platform)
    elif isinstance(suites := document.get("channels"), list) and len(suites) == 1:
        packages = debian.solve(context, str(suites[0]), document["dependencies"], platform.debian)
    else:
        raise UsageError(f"env/{spec.name} needs `channels`, with one Debian suite.")
    return {
        "metadata": {},
        "package": [{"url": p.url, "hash": {"sha256": p.sha256}} for p in packages],
    }


def _spec_text(env_spec: EnvSpec, root: Path) -> str:
    """Return the role's spec. A new version starts from the nearest shipped one of its family."""
    if spec := env_spec.spec(root):
        return read_text(spec)
    if env_spec.wanted:
        spec_only = {"channels": ["conda-forge"], "dependencies": list(env_spec.wanted)}
        return "# Made from tool.wheelyard.build.conda by `invoke lock`.\n" + yaml.safe_dump(
            spec_only
        )
    shipped = env_specs.SHIPPED.glob(f"{env_spec.family}-*.yml")
    versions = [path.stem.removeprefix(f"{env_spec.family}-") for path in shipped]
    form = r"[\d.]+t" if env_spec.version.endswith("t") else r"[\d.]+"
    major = env_spec.version.partition(".")[0]
    alike = [(v.startswith(f"{major}."), v) for v in versions if re.fullmatch(form, v)]
    if not alike:
        raise UsageError(
            f"There is no spec for {env_spec.name}.", f"write env/{env_spec.name}.yml."
        )
    model = EnvSpec(env_spec.family, max(alike)[1], env_spec.platform)
    text = read_text(model.spec_in(env_specs.SHIPPED))
    if env_spec.source == "debian":  # Its packages are named after the major version.
        return text.replace(model.version.partition(".")[0], major)
    return text.replace(model.version.rstrip("t"), env_spec.version.rstrip("t"))
