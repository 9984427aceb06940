"""What Windows does differently from Linux and macOS. ``machine`` chooses."""

import sys

assert sys.platform == "win32"

import contextlib
import ctypes
import functools
import msvcrt
import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from ctypes import wintypes
from pathlib import Path
from typing import Any

from wheelyard._systems.windows import git_shell

_ROOT = os.environ.get("SYSTEMROOT", r"C:\Windows")
SYSTEM_PATH = [rf"{_ROOT}\System32", _ROOT]
# Without these, programs find neither sockets nor other programs.
ALWAYS_INHERITED = (
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "OS"),
    *("PROGRAMDATA", "PROGRAMFILES*", "PROCESSOR_*", "NUMBER_OF_PROCESSORS"),
)
SHELL = "cmd.exe"
CONDA_CONFIG = "C:/ProgramData/conda"  # The folder of conda's settings for all users.
SYNC_MODE = "r+b"  # Windows flushes only a file that is open for writing.
_RETRY_PAUSES = (0.05, 0.2, 1, 3)  # In seconds.
_FAIL_AT_ONCE = 1  # LOCKFILE_FAIL_IMMEDIATELY
_EXCLUSIVE = 2  # LOCKFILE_EXCLUSIVE_LOCK
_SUSPENDED = 4  # CREATE_SUSPENDED
_EXTENDED_LIMITS = 9  # JobObjectExtendedLimitInformation
_KILL_ON_CLOSE = 0x2000  # JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = wintypes.HANDLE


@functools.cache
def base_path() -> list[str]:
    """Return the folders that every command has on its PATH. Builds need git and a shell too."""
    return git_shell.around(SYSTEM_PATH, shutil.which("git"))


def default_cache() -> Path:
    """Return a short path, since builds happen in it and a path may have only 260 characters."""
    return Path.home() / ".wy"


def config_folders(env: Mapping[str, str]) -> list[str]:
    """Return where programs keep the user's settings, and then those for all users."""
    return [env.get("APPDATA", ""), env.get("PROGRAMDATA", "C:/ProgramData")]


def file_owner() -> str | None:
    """Return nothing, since files have no numeric owner here."""
    return None


def change_file(change: Callable[[], object]) -> None:
    """Rename or remove something, and wait if a reader or a virus scanner has it open."""
    for pause in _RETRY_PAUSES:
        with contextlib.suppress(PermissionError):
            change()
            return
        time.sleep(pause)
    change()


def blocking_removal(subfolders: Sequence[str], files: Sequence[str]) -> Sequence[str]:
    """Return all entries of a folder: a file's own mode counts, and git's objects are read-only."""
    return [*subfolders, *files]


def try_lock(descriptor: int, *, shared: bool) -> bool:
    """Take a lock that lasts until the descriptor is closed, if it is free."""
    handle = wintypes.HANDLE(msvcrt.get_osfhandle(descriptor))
    overlapped = (ctypes.c_uint64 * 4)()  # An OVERLAPPED structure, at offset 0.
    flags = _FAIL_AT_ONCE | (0 if shared else _EXCLUSIVE)
    return bool(_kernel.LockFileEx(handle, flags, 0, 1, 0, overlapped))


@contextlib.contextmanager
def process_tree(
    arguments: Sequence[str],
    env: Mapping[str, str],
    cleanup: Sequence[str],
    held: Iterable[int],
    **options: Any,
) -> Iterator["subprocess.Popen[bytes]"]:
    """Start a process in a job, which the kernel ends with the block, or with us."""
    job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
    limits = (ctypes.c_uint32 * 36)()  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION
    limits[4] = _KILL_ON_CLOSE  # LimitFlags, which follows two 64-bit time limits.
    if not _kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, ctypes.sizeof(limits)):
        raise ctypes.WinError(ctypes.get_last_error())
    # It starts suspended, so that no child of its own can come before the job.
    with subprocess.Popen(arguments, env=env, creationflags=_SUSPENDED, **options) as child:
        try:
            handle = wintypes.HANDLE(vars(child)["_handle"])
            if not _kernel.AssignProcessToJobObject(job, handle):
                raise ctypes.WinError(ctypes.get_last_error())
            ctypes.WinDLL("ntdll").NtResumeProcess(handle)
            yield child
        finally:
            _kernel.CloseHandle(job)
            child.kill()


def memory() -> int:
    """Return the bytes of memory that this machine has."""
    status = (ctypes.c_uint64 * 8)(64)  # MEMORYSTATUSEX, which starts with its own size.
    _kernel.GlobalMemoryStatusEx(status)
    return int(status[1])  # ullTotalPhys
