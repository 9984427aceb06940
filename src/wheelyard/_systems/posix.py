"""What Linux and macOS do differently from Windows. ``machine`` chooses."""

import sys

assert sys.platform != "win32"

import contextlib
import fcntl
import os
import subprocess
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import platformdirs

SYSTEM_PATH = ["/usr/bin", "/bin"]
if sys.platform == "linux":
    # The manylinux images have git only there. On macOS, that folder is Homebrew's.
    SYSTEM_PATH.append("/usr/local/bin")
ALWAYS_INHERITED: tuple[str, ...] = ()
SHELL = "/bin/bash"
CONDA_CONFIG = "/etc/conda"  # The folder of conda's settings for all users.
SYNC_MODE = "rb"  # How to open a file to flush it. It may be read-only.
_CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
# Leads the child's process group, and ends that group when our end of its input closes
# without a word, as it does if we are killed. TERM comes first so that Ninja can pass it on.
_WATCHDOG = """trap '' TERM; read -r done || { kill -TERM 0; sleep 1; "$@"; }; kill -KILL 0"""


def base_path() -> list[str]:
    """Return the folders that every command has on its PATH."""
    return SYSTEM_PATH


def default_cache() -> Path:
    return Path(platformdirs.user_cache_dir("wheelyard"))


def config_folders(env: Mapping[str, str]) -> list[str]:
    """Return where programs keep the user's settings, and then those for all users."""
    user = env.get("XDG_CONFIG_HOME") or f"{env.get('HOME', '')}/.config"
    return [user, *env.get("XDG_CONFIG_DIRS", "/etc/xdg").split(":"), "/etc"]


def file_owner() -> str | None:
    """Return the ``USER:GROUP`` that this process's files belong to."""
    return f"{os.getuid()}:{os.getgid()}"


def change_file(change: Callable[[], object]) -> None:
    """Rename or remove something. That others have it open is no obstacle here."""
    change()


def blocking_removal(subfolders: Sequence[str], files: Sequence[str]) -> Sequence[str]:
    """Return the entries of a folder that stop its removal while they are read-only."""
    return subfolders


def try_lock(descriptor: int, *, shared: bool) -> bool:
    """Take a lock that lasts until the descriptor is closed, if it is free."""
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextlib.contextmanager
def process_tree(
    arguments: Sequence[str],
    env: Mapping[str, str],
    cleanup: Sequence[str],
    held: Iterable[int],
    **options: Any,
) -> Iterator["subprocess.Popen[bytes]"]:
    """Start a process. It and its children end with the block, or with us.

    The descriptors in ``held`` stay open until they have ended.
    """
    with subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG, "watchdog", *cleanup],
        env={"PATH": os.defpath, **(env if cleanup else {})},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=tuple(held),
        process_group=0,
    ) as watchdog:
        # A child that inherits the terminal can read from it only in our own process group.
        group = watchdog.pid if "stdin" in options else None
        with subprocess.Popen(arguments, env=env, process_group=group, **options) as child:
            try:
                yield child
            finally:
                has_ended = child.poll() is not None
                watchdog.communicate(b"done\n" if has_ended else b"")
                child.kill()  # It may have left the group.


def memory() -> int:
    """Return the bytes of memory that this machine, or this container, may use."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for file in _CGROUP_LIMITS:
        with contextlib.suppress(OSError, ValueError):
            limits.append(int(Path(file).read_text()))
    return min(limits)
