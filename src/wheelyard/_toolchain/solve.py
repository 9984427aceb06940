"""Solves an environment's spec, and stores the lock without the name of any host."""

import re
from pathlib import Path
from typing import Any

import yaml
from packaging.version import Version

from wheelyard._config.load import read_text
from wheelyard._core import environment, files
from wheelyard._core.context import Context
from wheelyard._core.errors import CommandError, UsageError
from wheelyard._systems import platforms
from wheelyard._toolchain import debian, env_specs, pip_envs, solver_output, uv_tool
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.installer import channel_alias
from wheelyard._toolchain.locked import LockedEnv

_VIRTUAL_PACKAGES = "virtual.yml"
_CREDENTIALS = re.compile(r"(?<=://)[^/@]+@|/t/[^/]+")  # A user and password, or conda's token.
_VERSION = re.compile(r"\d+(\.\d+)*t?")


def solver_spec() -> EnvSpec:
    """Return micromamba's environment. Without it, conda-lock downloads one with no hash."""
    return EnvSpec("solver", "", platforms.host().conda_for_tools)


def renew(context: Context, env_spec: EnvSpec) -> Path:
    """Write the lock into the project's ``env/``, with its spec if that is not there."""
    folder = context.root / "env"
    spec = env_spec.spec_in(folder)
    with context.scratch() as scratch:
        # The solver gets a copy as plain UTF-8, and a spec that does not solve is not kept.
        copy = env_spec.spec_in(scratch)
        copy.write_text(spec_text(env_spec, context.root), "utf-8")
        digest = env_specs.spec_digest(spec if spec.exists() else copy)
        if env_spec.source == "conda":
            lock = _solve_conda(context, env_spec, copy)
        else:
            lock = _solve_other(context, env_spec, copy)
        if not spec.exists():
            with files.replacing(spec) as partial:
                partial.write_bytes(copy.read_bytes())
    notes = {"wheelyard-format": env_specs.FORMAT, "wheelyard-spec": digest}
    lock["metadata"]["custom_metadata"] = notes
    header = f"# Made from {spec.name} by `invoke lock`. Do not edit.\n"
    with files.replacing(env_spec.lock_in(folder)) as partial:
        partial.write_text(header + yaml.safe_dump(lock, sort_keys=False), "utf-8", newline="\n")
    return env_spec.lock_in(folder)


def _solve_conda(context: Context, env_spec: EnvSpec, spec: Path) -> Any:
    micromamba = next(LockedEnv(context, solver_spec()).libraries_prefix.glob("bin/micromamba*"))
    alias = channel_alias()
    solved = spec.with_name("conda-lock.yml")
    # The tools have to run on the oldest supported machine, whichever one solves for them.
    oldest = {"packages": dict(platforms.for_conda(env_spec.platform).traits.oldest_host)}
    virtual_packages = yaml.safe_dump({"subdirs": {env_spec.platform: oldest}})
    spec.with_name(_VIRTUAL_PACKAGES).write_text(virtual_packages)
    command = [*uv_tool.extra("conda-lock"), "lock", "--conda", str(micromamba)]
    command += ["--file", spec.name, "--platform", env_spec.platform, "--lockfile", solved.name]
    command += ["--virtual-package-spec", _VIRTUAL_PACKAGES]
    env = {
        **uv_tool.env(context),
        **environment.inherited("CONDA_*", "MAMBA_*"),
        "MAMBA_ROOT_PREFIX": str(context.cache / "solver"),
        "MAMBA_CHANNEL_ALIAS": alias,
        "MAMBA_ADD_PIP_AS_PYTHON_DEPENDENCY": "false",
    }
    try:
        context.runner.run(f"solving {env_spec.name}", command, env=env, cwd=spec.parent)
    except CommandError as error:
        raise solver_output.explained(error, env_spec, context.runner.logs) from None
    lock = yaml.safe_load(solved.read_bytes())
    for package in lock["package"]:
        for host in (alias, _CREDENTIALS.sub("", alias)):
            package["url"] = package["url"].replace(f"{host}/", f"{env_specs.CHANNEL_ALIAS}/", 1)
    return lock


def _solve_other(context: Context, env_spec: EnvSpec, spec: Path) -> Any:
    """Lock Debian's packages or wheels, in the part of conda-lock's format that we read."""
    document = env_specs.read_yaml(spec)
    platform = platforms.for_conda(env_spec.platform)
    suites = document.get("channels")
    if env_spec.source == "pip":
        packages = pip_envs.solve(context, document["dependencies"], platform)
    elif isinstance(suites, list) and len(suites) == 1:
        packages = debian.solve(context, str(suites[0]), document["dependencies"], platform.debian)
    else:
        raise UsageError(f"env/{spec.name} needs `channels`, with one Debian suite.")
    listed = [{"url": package.url, "hash": {"sha256": package.sha256}} for package in packages]
    return {"metadata": {}, "package": listed}


def spec_text(env_spec: EnvSpec, root: Path) -> str:
    """Return the spec. A new version starts from the nearest shipped one of its family."""
    if spec := env_spec.spec(root):
        return read_text(spec)
    if env_spec.wanted:
        document = {"channels": ["conda-forge"], "dependencies": list(env_spec.wanted)}
        header = "# Made from tool.wheelyard.build.conda by `invoke lock`.\n"
        return header + yaml.safe_dump(document)
    model = EnvSpec(env_spec.family, _nearest_shipped(env_spec), env_spec.platform)
    text = read_text(model.spec_in(env_specs.SHIPPED))
    old = model.version.removesuffix("t")
    new = env_spec.version.removesuffix("t")
    if env_spec.source == "debian":  # Its packages are named after the major version.
        return text.replace(str(Version(old).major), str(Version(new).major))
    # Python's build strings hold the version with no dot.
    text = text.replace(f"cp{old.replace('.', '')}", f"cp{new.replace('.', '')}")
    return text.replace(old, new)


def _nearest_shipped(env_spec: EnvSpec) -> str:
    """Return the shipped version whose spec is the best model for another version's.

    The same major version is preferred, and then the newest that is older than the wanted one.
    If 12.8, 12.9 and 13.0 are shipped, 12.10 gets 12.9, 12.4 gets 12.8, and 14.0 gets 13.0.
    """
    is_free_threaded = env_spec.version.endswith("t")
    shipped = {}
    for spec in env_specs.SHIPPED.glob(f"{env_spec.family}-*.yml"):
        name = spec.stem.removeprefix(f"{env_spec.family}-")
        if _VERSION.fullmatch(name) and name.endswith("t") == is_free_threaded:
            shipped[Version(name.removesuffix("t"))] = name
    if not shipped or not _VERSION.fullmatch(env_spec.version):
        raise UsageError(
            f"There is no spec for {env_spec.name}.", f"write env/{env_spec.name}.yml."
        )
    wanted = Version(env_spec.version.removesuffix("t"))
    same_major = [version for version in shipped if version.major == wanted.major]
    candidates = same_major or list(shipped)
    older = [version for version in candidates if version < wanted]
    return shipped[max(older, default=min(candidates))]
