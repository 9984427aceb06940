"""The project's place in git, and a private repository that shows it to a build."""

import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from wheelyard._core import git
from wheelyard._core.errors import CommandError
from wheelyard._core.yard import Yard


@dataclass(frozen=True)
class History:
    """A checked-out commit, and the tags that a version may be worked out from."""

    top: Path
    prefix: str
    storage: Path
    commit: str
    tags: str

    def changes(self, yard: Yard, paths: Iterable[Path]) -> list[Path]:
        """Return the files below ``paths`` that differ from the commit."""
        inside = [path for path in paths if path.is_relative_to(self.top)]
        status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]
        listed = _git(yard, self.top, "--no-optional-locks", *status, "--", *inside)
        return [self.top / line[3:] for line in listed.split("\0") if line]

    def has_edits(self, yard: Yard) -> bool:
        """Say whether a tracked file differs from the commit."""
        status = ["status", "--porcelain", "--untracked-files=no"]
        return bool(_git(yard, self.top, "--no-optional-locks", *status))

    def tags_here(self, yard: Yard) -> list[str]:
        """Return the tags of the checked-out commit."""
        return _git(yard, self.top, "tag", "--points-at", self.commit).split() if self.tags else []

    def time(self, yard: Yard) -> int:
        """Return when the commit was made, in seconds since 1970."""
        return int(
            _git(yard, self.top, "log", "-1", "--no-show-signature", "--format=%ct", self.commit)
        )

    @property
    def objects(self) -> Path:
        return self.storage / "objects"

    def recreate(
        self, yard: Yard, top: Path, objects: Path | None, left_out: tuple[str, ...]
    ) -> None:
        """Make ``top`` a repository that borrows the real one's objects, perhaps at another path.

        The real one's config stays out of reach, since CI systems put credentials in it.
        """
        algorithm = ["--object-format=sha256"] if len(self.commit) > 40 else []
        _git(yard, top, "init", "--quiet", "--template=", *algorithm)
        alternates = top / ".git/objects/info/alternates"
        alternates.write_bytes(os.fsencode(self.objects.as_posix()) + b"\n")
        if (self.storage / "shallow").exists():
            shutil.copyfile(self.storage / "shallow", top / ".git/shallow")
        (top / ".git/packed-refs").write_bytes(os.fsencode(self.tags))
        (top / ".git/HEAD").write_text(self.commit + "\n", newline="\n")
        _git(yard, top, "read-tree", "HEAD")
        # Files outside the project are not copied, which must not look like a change.
        names = _git(yard, top, "ls-files", "-z").split("\0")
        absent = tuple(f"{self.prefix}{folder}/" for folder in left_out)
        outside = "".join(
            f"{name}\0"
            for name in filter(None, names)
            if not name.startswith(self.prefix) or f"{name}/".startswith(absent)
        )
        _git(yard, top, "update-index", "-z", "--skip-worktree", "--stdin", given=outside)
        _git(yard, top, "update-index", "-q", "--refresh")
        alternates.write_bytes(os.fsencode((objects or self.objects).as_posix()) + b"\n")


def read_history(yard: Yard, folder: Path) -> History | None:
    """Return the history of ``folder``, unless no commit holds any of its files."""
    questions = ("--show-toplevel", "--show-prefix", "--git-common-dir")
    try:
        top, prefix, storage = _git(yard, folder, "rev-parse", *questions).split("\n")[:3]
    except CommandError as error:
        if "not a git repository" in error.output:
            return None
        raise
    commit = _git(yard, folder, "rev-parse", "--revs-only", "HEAD").strip()
    if not commit or not _git(yard, folder, "ls-tree", "HEAD"):
        return None
    tags = _git(yard, folder, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
    return History(Path(top), prefix, (folder / storage).resolve(), commit, tags)


def _git(yard: Yard, folder: Path, *arguments: str | Path, given: str = "") -> str:
    command = ["git", "--literal-pathspecs", *arguments]
    return yard.runner.ask(command, env=git.env(), cwd=folder, given=os.fsencode(given))
