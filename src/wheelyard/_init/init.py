"""Writes a project's table, ``noxfile.py``, ``tasks.py`` and ``env/``. Nothing is overwritten."""

import json
import re
import shutil
import tomllib
from pathlib import Path
from typing import Any

import tomlkit

from wheelyard._build import sources
from wheelyard._config import load, matrix
from wheelyard._init import origin, survey
from wheelyard._toolchain import env_specs, inventory
from wheelyard._util import console, platforms
from wheelyard._util.context import Context
from wheelyard._util.errors import UsageError

_HEADER = '# /// script\n# dependencies = ["nox", {}]\n# ///\n'
_SESSIONS = "import wheelyard\n\nwheelyard.add_sessions()\n"
_TASKS = """# Invoke needs wheelyard installed. The header of noxfile.py says from where.
import wheelyard

namespace = wheelyard.task_collection()
"""


def run(context: Context, package: str | None, sessions: set[str]) -> None:
    """Adopt the project at the yard's root. ``sessions`` are the names that ours will have."""
    root = context.root
    if load.has_table(root):
        console.result("kept [tool.wheelyard]")
    else:
        draft = survey.survey(context, package)
        _add_table(root, draft.table)
        console.result(
            "".join(f"assumed: {note}\n" for note in draft.notes) + "wrote [tool.wheelyard]"
        )
    _noxfile(context, sessions)
    if not (root / "tasks.py").exists():
        (root / "tasks.py").write_text(_TASKS, "utf-8")
        console.result("wrote tasks.py")
    elif "wheelyard" not in load.read_text(root / "tasks.py"):
        console.result(
            "kept tasks.py. Add wheelyard.task_collection() to its namespace for the chores."
        )
    _locks(context)
    console.result("Next: nox -s release")


def _add_table(root: Path, table: dict[str, Any]) -> None:
    def lines(title: str, values: dict[str, Any]) -> str:
        return f"[{title}]\n" + "".join(
            f"{k} = {_inline(v).as_string()}\n" for k, v in values.items()
        )

    parts = [lines("tool.wheelyard", {k: v for k, v in table.items() if not isinstance(v, dict)})]
    parts += [lines(f"tool.wheelyard.{k}", v) for k, v in table.items() if isinstance(v, dict)]
    file = root / "pyproject.toml"
    before = load.read_text(file) if file.exists() else ""
    drafted = "\n".join(parts)
    text = before.removesuffix("\n") + "\n\n" + drafted if before else drafted
    try:
        load.check(root, tomllib.loads(text)["tool"]["wheelyard"])
    except (tomllib.TOMLDecodeError, UsageError) as error:
        raise UsageError(
            f"The table cannot be added: {error}", f"add it by hand, from this draft:\n{drafted}"
        ) from None
    load.write_text(file, text)


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return tomlkit.item(value)
    table = tomlkit.inline_table()
    table.update(value)
    return table


def _noxfile(context: Context, sessions: set[str]) -> None:
    file = context.root / "noxfile.py"
    text = load.read_text(file) if file.exists() else ""
    if "wheelyard" in text:
        console.result("kept noxfile.py")
        return
    pin = origin.requirement(context)
    if "file://" in pin:
        console.warn(f"only this machine can install {pin}. For CI, name a URL in noxfile.py.")
    header = _HEADER.format(json.dumps(pin))
    if origin.has_header(text):
        header = ""
        console.warn(f"add {json.dumps(pin)} to the dependencies at the top of noxfile.py")
    start = text.find("\n") + 1 if text.startswith("#!") else 0
    ours = "\n\n" + _SESSIONS.replace("\n", "  # noqa: E402\n", 1) if text else _SESSIONS
    gap = "\n" if header and text else ""
    load.write_text(file, text[:start] + header + gap + text[start:] + ours)
    console.result("added two lines and a header to noxfile.py" if text else "wrote noxfile.py")
    for name in sorted(sessions.intersection(re.findall(r"(?m)^def (\w+)\(\s*session", text))):
        console.warn(
            f"noxfile.py has its own `{name}`, so ours is `wheelyard_{name}` until that goes"
        )


def _locks(context: Context) -> None:
    """Copy the locks that the project uses, so that a newer wheelyard does not change its tools."""
    folder, config = context.root / "env", load.load(context.root)
    if (folder / "pyvenv.cfg").exists():
        console.warn(
            "env/ is a virtual environment, so it gets no locks. Rename it, and run this again."
        )
        return
    targets = matrix.whole(config, [platforms.host()])
    wanted = [env_spec for one in targets for env_spec in inventory.specs_of(one, one.platform)]
    for env_spec in wanted:
        if not env_spec.lock_in(folder).exists() and not inventory.missing(
            context.root, [env_spec]
        ):
            folder.mkdir(exist_ok=True)
            for shipped in (
                env_spec.spec_in(env_specs.SHIPPED),
                env_spec.lock_in(env_specs.SHIPPED),
            ):
                if not (folder / shipped.name).exists():
                    shutil.copyfile(shipped, folder / shipped.name)
    console.result("wrote env/")
    inventory.report_missing(context.root, wanted)
    if sources.is_ignored(context, context.root, "env/new.yml"):
        console.warn(
            "git ignores env/, so its locks would not be committed. Add `!/env/` to .gitignore."
        )
