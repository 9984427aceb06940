"""The project's place in git, and a private repository that shows it to a build."""

import os
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from wheelyard._core import files, git
from wheelyard._core.context import Context
from wheelyard._core.errors import CommandError

_SHA1_DIGITS = 40


@dataclass(frozen=True)
class History:
    """A checked-out commit, and the tags that a version may be worked out from."""

    top: Path
    prefix: str  # The project's folder below ``top``: empty, or ending in a slash.
    storage: Path
    commit: str
    tags: str  # In the form of a ``packed-refs`` file.

    def changes(self, context: Context, paths: Iterable[Path]) -> dict[Path, str]:
        """Map each file below ``paths`` that differs from the commit to git's two-letter status."""
        inside = [path for path in paths if path.is_relative_to(self.top)]
        # `.gitmodules` may ask git to hide a submodule's edits.
        options = ["--untracked-files=all", "--ignore-submodules=none"]
        return status_of(context, self.top, *options, "--", *inside)

    def state(self, context: Context) -> str:
        """Digest what else git can tell a build: its edited files, and where history is cut off."""
        status = ["status", "--porcelain=v2", "--untracked-files=no"]
        shallow = self.storage / "shallow"
        edits = git.ask(context.runner, self.top, "--no-optional-locks", *status)
        return files.digest([edits, files.sha256(shallow) if shallow.exists() else None])

    def tags_here(self, context: Context) -> list[str]:
        """Return the tags of the checked-out commit."""
        if not self.tags:
            return []
        return git.ask(context.runner, self.top, "tag", "--points-at", self.commit).split()

    def nearest_tag(self, context: Context, nightly: str) -> str:
        """Return the tag that `git describe` starts from, which is no rolling nightly's."""
        if not self.tags:
            return ""
        query = ["describe", "--tags", "--abbrev=0"]
        query += [f"--exclude={nightly}", f"--exclude={nightly}-*"]
        try:
            return git.ask(context.runner, self.top, *query, self.commit).strip()
        except CommandError:  # No tag is on an ancestor.
            return ""

    def time(self, context: Context) -> int:
        """Return when the commit was made, in seconds since 1970."""
        query = ["log", "-1", "--no-show-signature", "--format=%ct", self.commit]
        return int(git.ask(context.runner, self.top, *query))

    @property
    def objects(self) -> Path:
        return self.storage / "objects"

    def recreate(self, context: Context, top: Path, *, objects: Path | None = None) -> None:
        """Make ``top`` a repository at this commit, which borrows the real one's objects.

        The real one's config stays out of reach, since CI systems put credentials in it.
        ``objects`` is where a container will find them.
        """
        algorithm = "sha256" if len(self.commit) > _SHA1_DIGITS else "sha1"
        # The files below are written by hand, so neither format is left to git's defaults.
        formats = {"GIT_DEFAULT_HASH": algorithm, "GIT_DEFAULT_REF_FORMAT": "files"}
        variables = _env_of_copy() | formats
        git.ask(context.runner, top, "init", "--quiet", "--template=", variables=variables)
        alternates = top / ".git/objects/info/alternates"
        alternates.write_bytes(os.fsencode(self.objects.as_posix()) + b"\n")
        if (self.storage / "shallow").exists():
            shutil.copyfile(self.storage / "shallow", top / ".git/shallow")
        (top / ".git/packed-refs").write_bytes(os.fsencode(self.tags))
        (top / ".git/HEAD").write_text(self.commit + "\n", newline="\n")
        self._copy_index(context, top)
        self.hide_false_edits(context, top)
        _freeze_submodules(context, top)
        alternates.write_bytes(os.fsencode((objects or self.objects).as_posix()) + b"\n")

    def hide_false_edits(self, context: Context, top: Path) -> None:
        """Have git in the copy at ``top`` report no file as edited that the checkout's would not.

        The copy lacks the settings that explain such a file: an LFS filter, or other line ends.
        """
        query = ["diff-files", "--name-only", "-z", "--ignore-submodules"]
        differing = _ask_copy(context, top, *query).split("\0")[:-1]
        if not differing:
            return
        # The second letter of a status compares the file with the index.
        changes = self.changes(context, [self.top])
        edited = {path for path, status in changes.items() if status[1] != " "}
        unedited = [name for name in differing if self.top / name not in edited]
        assume_unchanged(context, top, unedited)

    def _copy_index(self, context: Context, top: Path) -> None:
        """Give the copy the checkout's index. Backends ask git for the tracked and staged files."""
        entries = git.ask(context.runner, self.top, "ls-files", "--stage", "-z")
        _ask_copy(context, top, "update-index", "-z", "--index-info", given=entries)
        # Tracked files that were not copied must not look like deletions.
        not_copied = []
        for name, mode in _modes(entries).items():
            is_in_checkout = os.path.lexists(self.top / name) or mode == git.SUBMODULE_MODE
            if is_in_checkout and not os.path.lexists(top / name):
                not_copied.append(f"{name}\0")
        skip = ["update-index", "-z", "--skip-worktree", "--stdin"]
        _ask_copy(context, top, *skip, given="".join(not_copied))
        _ask_copy(context, top, "update-index", "-q", "--unmerged", "--refresh")


def status_of(context: Context, top: Path, *options: str | Path) -> dict[Path, str]:
    """Map each path that `git status` lists with these options to its two-letter status."""
    query = ["--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", *options]
    listed = git.ask(context.runner, top, *query)
    return {top / line[3:]: line[:2] for line in listed.split("\0") if line}


def assume_unchanged(context: Context, folder: Path, names: Iterable[str]) -> None:
    """Have git in a build's copy take these files for unedited, without reading them."""
    mark = ["update-index", "-z", "--assume-unchanged", "--stdin"]
    _ask_copy(context, folder, *mark, given="".join(f"{name}\0" for name in names))


def _modes(entries: str) -> Mapping[str, str]:
    """Map each name in the output of ``ls-files --stage -z`` to its mode."""
    return {line.partition("\t")[2]: line.split()[0] for line in entries.split("\0") if line}


def _freeze_submodules(context: Context, top: Path) -> None:
    """Make `git submodule update`, which many builds run, change and fetch nothing in a copy."""
    for submodule in git.submodules(context.runner, top):
        _ask_copy(context, top, "config", f"submodule.{submodule.name}.update", "none")


def read_history(context: Context, folder: Path) -> History | None:
    """Return the history of ``folder``, unless no commit holds any of its files."""
    questions = ("--show-toplevel", "--show-prefix", "--git-common-dir")
    try:
        answers = git.ask(context.runner, folder, "rev-parse", *questions)
    except CommandError as error:
        if "not a git repository" in error.output:
            return None
        raise
    top, prefix, storage = answers.split("\n")[:3]
    commit = git.ask(context.runner, folder, "rev-parse", "--revs-only", "HEAD").strip()
    if not commit or not git.ask(context.runner, folder, "ls-tree", "HEAD"):
        return None
    tags = git.ask(
        context.runner, folder, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"
    )
    return History(Path(top), prefix, (folder / storage).resolve(), commit, tags)


def _ask_copy(context: Context, top: Path, *arguments: str, given: str = "") -> str:
    """Run git in a build's private repository."""
    return git.ask(context.runner, top, *arguments, variables=_env_of_copy(), given=given)


def _env_of_copy() -> dict[str, str]:
    """A build has none of the user's git settings, so its repository is set up without them."""
    return git.env() | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
