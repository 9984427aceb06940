"""The `init` command: drafts the table, adds it to `pyproject.toml`, and writes the small files."""

import tomllib
from pathlib import Path

from wheelyard._adopt.init import scaffold, survey
from wheelyard._adopt.init.draft import TableDraft, without_secrets
from wheelyard._config import load, matrix, open_checks
from wheelyard._core import console
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError, bullets
from wheelyard._source import unpacked_sdist
from wheelyard._systems import platforms


def run(context: Context, package: str | None, sessions: set[str]) -> None:
    """Set up the project at the context's root. ``sessions`` are the names that ours will have."""
    unpacked_sdist.remember(context)  # First, since it must see the files as they came.
    if load.has_table(context.root):
        console.result("kept [tool.wheelyard]")
    else:
        draft = survey.survey(context, package)
        _add_table(context.root, draft)
        console.result(f"{draft.text()}\nwrote [tool.wheelyard], as above, to pyproject.toml")
        for verdict in ("Carried over", "Not needed"):
            if titles := [title for title in draft.steps if draft.steps[title] == verdict]:
                listed = without_secrets(bullets(titles))  # A step with no name shows its command.
                console.result(f"{verdict}, of the old release's steps:{listed}")
    scaffold.write_noxfile(context, sessions)
    scaffold.write_tasks(context)
    is_locked = scaffold.copy_locks(context)
    if checks := open_checks.in_project(context.root):
        console.result(f"To settle, and then to delete:{bullets(checks)}")
    console.result(
        "Next: nox -s release" if is_locked else "Next: invoke lock, then nox -s release"
    )


def _add_table(root: Path, draft: TableDraft) -> None:
    # It fails, before anything is written, for a project that allows no Python with a lock.
    matrix.whole(load.check(root, draft.table()), [platforms.host()])
    file = root / "pyproject.toml"
    text = draft.text()
    if file.exists() and (before := load.read_text(file)):
        text = before.removesuffix("\n") + "\n\n" + text
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:  # An inline `tool = { ... }` cannot be added to.
        raise UsageError(
            f"The table cannot be added to pyproject.toml: {error}.",
            f"add it by hand, from this draft:\n{draft.text()}",
        ) from None
    load.write_text(file, text)
