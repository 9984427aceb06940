"""Roles whose files come from wheels, because conda-forge lacks them for an architecture."""

import re
import sys
import tomllib
from collections.abc import Sequence
from pathlib import Path

from wheelyard._toolchain import uv_tool
from wheelyard._toolchain.env_specs import Package
from wheelyard._util.context import Context
from wheelyard._util.errors import UsageError
from wheelyard._util.platforms import Platform


def options(platform: Platform) -> list[str]:
    """Return uv's options for taking single wheels of one architecture."""
    return ["--python", sys.executable, "--python-platform", platform.uv, "--no-deps"]


def solve(context: Context, requirements: Sequence[str], platform: Platform) -> list[Package]:
    """Pin each requirement to one wheel's hash."""
    command = ["pip", "compile", "-", "--quiet", "--format", "pylock.toml", *options(platform)]
    locked = []
    for one in tomllib.loads(uv_tool.ask(context, command, "\n".join(requirements)))["packages"]:
        wheels = [
            wheel
            for wheel in one.get("wheels", ())
            if re.search(platform.in_tags, wheel.get("url", ""))
        ]
        if not wheels:
            raise UsageError(f"{one['name']} {one['version']} has no wheel for {platform.name}.")
        locked.append(Package(f"{one['name']}=={one['version']}", wheels[0]["hashes"]["sha256"]))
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
        listed.write_text("".join(f"{p.url} --hash=sha256:{p.sha256}\n" for p in packages), "utf-8")
        command = ["pip", "install", *options(platform), "--target", str(folder), *more]
        command += ["--no-build", "--no-cache", "--require-hashes", "--requirements", str(listed)]
        uv_tool.run(context, f"downloading {packages[0].url}", command, fix=fix)
