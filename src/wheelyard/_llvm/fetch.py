"""Fetches one commit of LLVM, patches it, and checks out the folders that a build reads.

All commits share one bare repository. It is shallow and holds only the files that were checked
out, so a new pin downloads little more than what changed. A checkout takes these git commands:

    fetch --depth=1 --filter=blob:none    the commit and its folders, with no file's contents
    read-tree COMMIT                      an index of every file
    apply --cached PATCH                  downloads and changes only the patched files
    write-tree                            the patched tree
    read-tree -u TREE                     with a sparse checkout: downloads the wanted files

The patches go into the index, so a patch may change a file outside the wanted folders.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from wheelyard._core import console, files, git, locks
from wheelyard._core.context import Context
from wheelyard._core.errors import CommandError, UsageError, WheelyardError
from wheelyard._llvm import patches
from wheelyard._remote import network

_TIMEOUT = 7200
_INIT = ("git", "init", "--quiet", "--bare", "--template=")
_NO_SUCH_COMMIT = re.compile(r"not our ref|couldn't find remote ref|no such remote ref")
_ONLY_BRANCHES = re.compile(r"unadvertised object|dumb http transport")
_NO_ACCESS = re.compile(r"does not appear to be a git|not found|Authentication|Username|denied")
_BAD_PATCH = re.compile(r"error: .*(patch|in index)")
_PERMANENT_ERRORS = (_NO_SUCH_COMMIT, _ONLY_BRANCHES, _NO_ACCESS, _BAD_PATCH)


def location(repository: str, root: Path) -> str:
    """Return the repository as a URL. git takes a shallow copy of a path only in that form."""
    is_scp_style = re.match(r"[^/]+:", repository)  # Such as git@host:llvm-project.
    if "://" in repository or is_scp_style:
        return repository
    return (root / Path(repository).expanduser()).resolve().as_uri()


def resolve(context: Context, url: str, ref: str) -> str:
    """Return the commit that a tag or a branch names."""
    # A name that ends in ^{} is the commit behind an annotated tag.
    names = [f"refs/tags/{ref}^{{}}", f"refs/tags/{ref}", f"refs/heads/{ref}", f"{ref}^{{}}", ref]
    command = ["git", "ls-remote", "--", "origin", *names]
    env = git.env({"remote.origin.url": url}) | {"GIT_DIR": str(_objects(context))}
    listed = network.retried(
        "git ls-remote", lambda: context.runner.ask(command, env=env), _is_transient
    )
    commits = {name: commit for commit, name in map(str.split, listed.splitlines())}
    found = next((commits[name] for name in names if name in commits), None)
    if found is None:
        raise UsageError(
            f"{url} has no tag or branch {ref}.", "give a tag, a branch or a full commit hash."
        )
    return found


def check_out(
    context: Context,
    url: str,
    commit: str,
    patch_files: Sequence[Path],
    wanted: Sequence[str],
    tree: Path,
) -> None:
    """Make ``tree`` hold the gitignore-style ``wanted`` of the commit, and each patched file."""
    objects = _objects(context)
    with (
        locks.hold(objects.with_suffix(".lock"), "LLVM's git objects"),
        context.scratch() as scratch,
    ):
        for stale in (*objects.glob("*.lock"), *objects.glob("refs/**/*.lock")):
            stale.unlink()  # A killed git left it: no other is running, since we hold the lock.
        files.remove_tree(tree)
        tree.mkdir(parents=True)
        repository = _Repository(context, url, objects, scratch, tree)
        try:
            repository.fetch(commit)
        except CommandError as error:
            if not _ONLY_BRANCHES.search(error.output):
                raise
            repository.fetch_through_a_clone(commit)
        repository.run("reading the commit", "read-tree", commit)
        for patch in patch_files:
            repository.apply(patch)
        patched = repository.ask("write-tree", "--missing-ok")
        patterns = [*wanted, *map(_pattern_for, repository.changed_files(commit, patched))]
        # With a fresh index, git checks out every wanted file of the patched tree.
        (scratch / "index").unlink()
        (objects / "info").mkdir(exist_ok=True)
        (objects / "info/sparse-checkout").write_bytes(os.fsencode("\n".join(patterns) + "\n"))
        sparse = ("-c", "core.sparseCheckout=true", "read-tree", "--reset", "-u", patched)
        repository.run("checking out LLVM", *sparse)


def _pattern_for(path: str) -> str:
    """Return the gitignore-style pattern that matches this one path."""
    return "/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path)


def _objects(context: Context) -> Path:
    """Return the shared bare repository, which is made at first use."""
    objects = context.cache / "git" / "llvm.git"
    with locks.hold(objects.with_suffix(".new"), "LLVM's git objects"):
        if not objects.exists():
            with context.scratch() as scratch:
                context.runner.ask([*_INIT, "llvm.git"], env=git.env(), cwd=scratch)
                (scratch / "llvm.git").rename(objects)
    return objects


def _is_transient(error: Exception) -> bool:
    if not isinstance(error, CommandError):
        return False
    return not any(pattern.search(error.output) for pattern in _PERMANENT_ERRORS)


class _Repository:
    """The shared objects, with one remote, one index and one work tree for the time being."""

    def __init__(
        self, context: Context, url: str, objects: Path, scratch: Path, tree: Path
    ) -> None:
        self._runner = context.runner
        self._url = url
        self._scratch = scratch
        self._tree = tree
        self._paths = {
            "GIT_DIR": objects,
            "GIT_INDEX_FILE": scratch / "index",
            "GIT_WORK_TREE": tree,
        }
        self._read_from(url)

    def _read_from(self, url: str) -> None:
        config = {
            "remote.origin.url": url,
            "remote.origin.promisor": "true",
            "remote.origin.partialclonefilter": "blob:none",
            # The user's own settings are not in the cache key, so they must not shape the tree.
            "apply.ignoreWhitespace": "no",
            "apply.whitespace": "nowarn",
            "core.attributesFile": os.devnull,
            "core.autocrlf": "false",
            "core.hooksPath": str(self._scratch),
            "core.sparseCheckoutCone": "false",
            "gc.auto": "0",
            "maintenance.auto": "false",
        }
        if url.startswith("file://"):
            # Unlike the big hosts, a plain repository does not allow partial clones.
            config["remote.origin.uploadpack"] = "git -c uploadpack.allowFilter=true upload-pack"
        self._env = git.env(config) | {name: str(path) for name, path in self._paths.items()}

    def ask(self, *arguments: str) -> str:
        return git.ask(self._runner, self._tree, *arguments, variables=self._env).strip()

    def run(self, title: str, *arguments: str | Path) -> str:
        """Run git as a step, with retries. Any command may download a file that it first reads."""
        fix = "check tool.wheelyard.llvm.repository, the network, and your git credentials."
        return network.retried(
            title,
            lambda: self._runner.run(
                title, ["git", *arguments], env=self._env, cwd=self._tree, timeout=_TIMEOUT, fix=fix
            ),
            _is_transient,
        )

    def fetch(self, commit: str) -> None:
        """Fetch the commit alone, and check that it is what the pin says."""
        pin = f"refs/pins/{commit}"
        fix = "push the commit there, or set the pin with `invoke bump-llvm REF`."
        if not self.ask("for-each-ref", pin):
            console.detail(f"fetching {commit[:12]} from {self._url}")
            options = ("--no-tags", "--no-recurse-submodules", "--depth=1", "--filter=blob:none")
            try:
                self.run("fetching LLVM", "fetch", *options, "origin", f"+{commit}:{pin}")
            except CommandError as error:
                if _NO_SUCH_COMMIT.search(error.output):
                    raise WheelyardError(f"{self._url} has no commit {commit}.", fix) from None
                raise
        found = self.ask("rev-parse", "--verify", f"{pin}^{{commit}}")
        if found != commit:
            raise WheelyardError(f"{commit} is no commit: that is a tag on {found}.", fix)

    def fetch_through_a_clone(self, commit: str) -> None:
        """Get the commit from a server that sends only whole branches."""
        console.detail("this server cannot send one commit, so all of its history is fetched")
        clone = self._scratch / "clone.git"
        env = git.env({"remote.whole.url": self._url}) | {"GIT_DIR": str(clone)}
        self._runner.ask(_INIT, env=env)
        command = ["git", "fetch", "whole", "+refs/*:refs/*"]
        self._runner.run("fetching all of LLVM", command, env=env, timeout=_TIMEOUT)
        self._read_from(clone.as_uri())
        self.fetch(commit)

    def changed_files(self, old: str, new: str) -> list[str]:
        listed = self.ask("diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new)
        return listed.split("\0")[:-1]

    def apply(self, patch: Path) -> None:
        """Patch the index, which has every file of the commit."""
        normalized = self._scratch / "normalized.patch"
        normalized.write_bytes(patches.read(patch))
        try:
            self.run(f"applying {patch.name}", "apply", "--cached", "--verbose", normalized)
        except CommandError as error:
            where = patches.failed_hunk(patch, error.output)
            raise WheelyardError(
                f"The patch {patch} does not apply{where}:\n{error.output}",
                "rebase it on the pinned commit, or take it out of tool.wheelyard.llvm.patches.",
            ) from None
        console.detail(f"applied {patch.name}")
