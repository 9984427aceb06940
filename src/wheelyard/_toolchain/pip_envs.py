"""Environments whose files come from wheels, because conda-forge lacks them for a platform."""

import sys
import tomllib
from collections.abc import Sequence
from pathlib import Path

from wheelyard._binary import tags
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain import uv_tool
from wheelyard._toolchain.env_specs import Package


def options(platform: Platform) -> list[str]:
    """Return uv's options for taking single wheels of one architecture."""
    return ["--python", sys.executable, "--python-platform", platform.uv, "--no-deps"]


def solve(context: Context, requirements: Sequence[str], platform: Platform) -> list[Package]:
    """Pin each requirement to one wheel's hash."""
    command = ["pip", "compile", "-", "--quiet", "--format", "pylock.toml", *options(platform)]
    solved = tomllib.loads(uv_tool.ask(context, command, "\n".join(requirements)))
    locked = []
    for package in solved["packages"]:
        name = package["name"]
        version = package["version"]
        for wheel in package.get("wheels", ()):
            if tags.file_is_for(platform, wheel.get("url", "")):
                locked.append(Package(f"{name}=={version}", wheel["hashes"]["sha256"]))
                break
        else:
            raise UsageError(f"{name} {version} has no wheel for {platform.name}.")
    return locked


def install(
    context: Context,
    packages: Sequence[Package],
    platform: Platform,
    folder: Path,
    *more: str,
    fix: str,
) -> None:
    """Unpack wheels into ``folder``. uv refuses one whose hash differs."""
    with context.scratch() as scratch:
        listed = scratch / "requirements.txt"
        lines = [f"{package.url} --hash=sha256:{package.sha256}\n" for package in packages]
        listed.write_text("".join(lines), "utf-8")
        command = ["pip", "install", *options(platform), "--target", str(folder), *more]
        command += ["--no-build", "--no-cache", "--require-hashes", "--requirements", str(listed)]
        # The hash has chosen the file, so uv need not guess how old a system it must suit.
        variables = dict(platform.traits.uv_newest)
        title = f"downloading {packages[0].url}"
        uv_tool.run(context, title, command, fix=fix, variables=variables)
