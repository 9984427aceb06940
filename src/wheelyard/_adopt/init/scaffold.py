"""Writes a project's ``noxfile.py``, ``tasks.py`` and ``env/``. Nothing is overwritten."""

import json
import re
import shutil

from wheelyard._adopt.init import origin
from wheelyard._config import load, matrix
from wheelyard._core import console
from wheelyard._core.context import Context
from wheelyard._source import listing
from wheelyard._systems import platforms
from wheelyard._toolchain import env_specs, inventory
from wheelyard._toolchain.env_specs import EnvSpec

_HEADER = '# /// script\n# dependencies = ["nox", {}]\n# ///\n'
_SESSIONS = "import wheelyard\n\nwheelyard.add_sessions()\n"
_TASKS = """# Invoke needs wheelyard installed. The header of noxfile.py says from where.
import wheelyard

namespace = wheelyard.task_collection()
"""


def write_tasks(context: Context) -> None:
    file = context.root / "tasks.py"
    if not file.exists():
        file.write_text(_TASKS, "utf-8")
        console.result("wrote tasks.py")
    elif "wheelyard" not in load.read_text(file):
        console.result("kept tasks.py. Add wheelyard.task_collection() to its namespace.")


def write_noxfile(context: Context, sessions: set[str]) -> None:
    """Write the noxfile, or add to the project's own. ``sessions`` are the names of ours."""
    file = context.root / "noxfile.py"
    text = load.read_text(file) if file.exists() else ""
    if "wheelyard" in text:
        console.result("kept noxfile.py")
        return
    requirement = origin.requirement(context)
    if "file://" in requirement:
        console.warn(
            f"only this machine can install {requirement}. For CI, name a URL in noxfile.py."
        )
    header = _HEADER.format(json.dumps(requirement))
    if not text:
        load.write_text(file, header + _SESSIONS)
        console.result("wrote noxfile.py")
        return
    if origin.has_header(text):
        console.warn(f"add {json.dumps(requirement)} to the dependencies at the top of noxfile.py")
    else:
        start = text.find("\n") + 1 if text.startswith("#!") else 0
        text = f"{text[:start]}{header}\n{text[start:]}"
    # The import comes after the project's own code, of which its linter would complain.
    lines = _SESSIONS.replace("\n", "  # noqa: E402\n", 1)
    load.write_text(file, f"{text}\n\n{lines}")
    console.result("added two lines and a header to noxfile.py")
    for name in sorted(sessions.intersection(re.findall(r"(?m)^def (\w+)\(\s*session", text))):
        console.warn(
            f"noxfile.py has its own `{name}`, so ours is `wheelyard_{name}` until that goes"
        )


def copy_locks(context: Context) -> bool:
    """Copy the locks that the project uses, so that a newer wheelyard does not change its tools.

    Return whether this machine has all that its own builds need.
    """
    folder = context.root / "env"
    host = platforms.host()
    wanted: list[EnvSpec] = []
    wanted_here: list[EnvSpec] = []
    for target in matrix.whole(load.load(context.root), [host]):
        specs = inventory.specs_of(target, target.platform)
        wanted += specs
        if target.platform == host:
            wanted_here += specs
    missing = inventory.missing(context.root, wanted)
    has_all_for_host = set(missing).isdisjoint(wanted_here)
    if (folder / "pyvenv.cfg").exists():
        console.warn(
            "env/ is a virtual environment, so it gets no locks. Rename it, and run this again."
        )
        return has_all_for_host
    folder.mkdir(exist_ok=True)
    for env_spec in wanted:
        if env_spec in missing or env_spec.lock_in(folder).exists():
            continue
        for shipped in (env_spec.spec_in(env_specs.SHIPPED), env_spec.lock_in(env_specs.SHIPPED)):
            if not (folder / shipped.name).exists():
                shutil.copyfile(shipped, folder / shipped.name)
    console.result("wrote env/")
    inventory.report_missing(context.root, wanted)
    if listing.is_ignored(context, context.root, "env/new.yml"):
        console.warn(
            "git ignores env/, so its locks would not be committed. Run `git add -f env`, or add"
            " `!/env/` to .gitignore."
        )
    return has_all_for_host
