"""The project's place in git, and a private repository that shows it to a build."""

import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from wheelyard._util import git
from wheelyard._util.errors import CommandError
from wheelyard._util.context import Context


@dataclass(frozen=True)
class History:
    """A checked-out commit, and the tags that a version may be worked out from."""

    top: Path
    prefix: str
    storage: Path
    commit: str
    tags: str

    def changes(self, context: Context, paths: Iterable[Path]) -> list[Path]:
        """Return the files below ``paths`` that differ from the commit."""
        inside = [path for path in paths if path.is_relative_to(self.top)]
        status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]
        listed = _git(context, self.top, "--no-optional-locks", *status, "--", *inside)
        return [self.top / line[3:] for line in listed.split("\0") if line]

    def has_edits(self, context: Context) -> bool:
        """Say whether a tracked file differs from the commit."""
        status = ["status", "--porcelain", "--untracked-files=no"]
        return bool(_git(context, self.top, "--no-optional-locks", *status))

    def tags_here(self, context: Context) -> list[str]:
        """Return the tags of the checked-out commit."""
        return _git(context, self.top, "tag", "--points-at", self.commit).split() if self.tags else []

    def time(self, context: Context) -> int:
        """Return when the commit was made, in seconds since 1970."""
        return int(
            _git(context, self.top, "log", "-1", "--no-show-signature", "--format=%ct", self.commit)
        )

    @property
    def objects(self) -> Path:
        return self.storage / "objects"

    def recreate(
        self, context: Context, top: Path, objects: Path | None, left_out: tuple[str, ...]
    ) -> None:
        """Make ``top`` a repository that borrows the real one's objects, perhaps at another path.

        The real one's config stays out of reach, since CI systems put credentials in it.
        """
        algorithm = ["--object-format=sha256"] if len(self.commit) > 40 else []
        _git(context, top, "init", "--quiet", "--template=", *algorithm)
        alternates = top / ".git/objects/info/alternates"
        alternates.write_bytes(os.fsencode(self.objects.as_posix()) + b"\n")
        if (self.storage / "shallow").exists():
            shutil.copyfile(self.storage / "shallow", top / ".git/shallow")
        (top / ".git/packed-refs").write_bytes(os.fsencode(self.tags))
        (top / ".git/HEAD").write_text(self.commit + "\n", newline="\n")
        _git(context, top, "read-tree", "HEAD")
        # Files outside the project are not copied, which must not look like a change.
        names = _git(context, top, "ls-files", "-z").split("\0")
        absent = tuple(f"{self.prefix}{folder}/" for folder in left_out)
        outside = "".join(
            f"{name}\0"
            for name in filter(None, names)
            if not name.startswith(self.prefix) or f"{name}/".startswith(absent)
        )
        _git(context, top, "update-index", "-z", "--skip-worktree", "--stdin", given=outside)
        _git(context, top, "update-index", "-q", "--refresh")
        alternates.write_bytes(os.fsencode((objects or self.objects).as_posix()) + b"\n")


def read_history(context: Context, folder: Path) -> History | None:
    """Return the history of ``folder``, unless no commit holds any of its files."""
    questions = ("--show-toplevel", "--show-prefix", "--git-common-dir")
    try:
        top, prefix, storage = _git(context, folder, "rev-parse", *questions).split("\n")[:3]
    except CommandError as error:
        if "not a git repository" in error.output:
            return None
        raise
    commit = _git(context, folder, "rev-parse", "--revs-only", "HEAD").strip()
    if not commit or not _git(context, folder, "ls-tree", "HEAD"):
        return None
    tags = _git(context, folder, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
    return History(Path(top), prefix, (folder / storage).resolve(), commit, tags)


def _git(context: Context, folder: Path, *arguments: str | Path, given: str = "") -> str:
    command = ["git", "--literal-pathspecs", *arguments]
    return context.runner.ask(command, env=git.env(), cwd=folder, given=os.fsencode(given))
