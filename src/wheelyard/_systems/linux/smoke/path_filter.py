"""Runs a command for which some paths do not exist, on a Linux that allows no namespaces.

A seccomp filter stops each system call that looks a path up, in the command and in all its
children, and the kernel asks this process about it. A hidden path gets ``ENOENT``, as it does
in the sandbox. So code that tries the build folder and then falls back behaves as for users.
It needs Linux 5.5 and no privilege. It finds mistakes, and does not contain hostile code.

Run as a script, with the path of a JSON file that ``sandbox.py`` writes.
See seccomp_unotify(2) for the structures and the numbers.
"""

# ruff: noqa: E402 - The assertion comes first, for type checks on other systems.
import sys

assert sys.platform == "linux"

import contextlib
import ctypes
import errno
import fcntl
import json
import os
import select
import signal
import socket
import struct
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn


class Abi(NamedTuple):
    """The numbers of one architecture's system calls."""

    audit_arch: int
    seccomp: int
    path_first: tuple[int, ...]  # The path is the first argument.
    folder_first: tuple[int, ...]  # It is the second, after a folder's descriptor.


_ABIS = {
    "x86_64": Abi(
        audit_arch=0xC000003E,
        seccomp=317,
        # open, stat, lstat, access, execve, chdir, mkdir, creat, link, readlink
        path_first=(2, 4, 6, 21, 59, 80, 83, 85, 86, 89),
        # openat, mkdirat, newfstatat, linkat, readlinkat, faccessat, execveat, statx, openat2,
        # faccessat2
        folder_first=(257, 258, 262, 265, 267, 269, 322, 332, 437, 439),
    ),
    "aarch64": Abi(
        audit_arch=0xC00000B7,
        seccomp=277,
        path_first=(221, 49),  # execve, chdir
        folder_first=(56, 34, 79, 37, 78, 48, 281, 291, 437, 439),  # In the same order as above.
    ),
}
_INSTRUCTION = struct.Struct("HBBI")  # A BPF operation, two jumps and an operand.
_LOAD = 0x20
_JUMP_IF_EQUAL = 0x15
_RETURN = 0x06
_NUMBER_OFFSET = 0
_ARCH_OFFSET = 4
_ALLOW = 0x7FFF0000
_NOTIFY = 0x7FC00000
_PR_SET_CHILD_SUBREAPER = 36
_PR_SET_NO_NEW_PRIVS = 38
_SET_MODE_FILTER = 1
_NEW_LISTENER = 8
_WAIT_KILLABLE = 32
_RECEIVE = 0xC0502100
_SEND = 0xC0182101
_REQUEST = struct.Struct("QI4xi4x8x2Q32x")  # Its ID, the thread, the call and two arguments.
_RESPONSE = struct.Struct("QqiI")  # The ID, a result, an error and flags.
_CONTINUE = 1
_AT_FDCWD = -100
_PATH_MAX = 4096
_SIGNAL_BASE = 128
_CANNOT_START = 126

_libc = ctypes.CDLL(None, use_errno=True)


class View:
    """Which paths exist. The innermost listed folder decides, and the rest is hidden."""

    def __init__(self, visible: Sequence[str], hidden: Sequence[str]) -> None:
        self._shows = dict.fromkeys(hidden, False) | dict.fromkeys(visible, True)
        self._on_the_way = {str(parent) for path in visible for parent in Path(path).parents}

    def has(self, path: str) -> bool:
        # These have links that mean something else to each process, such as /proc/self/exe.
        if path.startswith(("/proc/", "/dev/")):
            return True
        path = os.path.realpath(path)
        if path in self._on_the_way:
            return True
        while path and path not in self._shows:
            path = path.rpartition("/")[0]
        return self._shows.get(path, False)


def _install_filter(abi: Abi) -> int:
    """Have this process's lookups stopped from now on. Return where they are reported."""
    calls = (*abi.path_first, *abi.folder_first)
    # A jump counts the instructions that it skips.
    instructions = [
        (_LOAD, 0, 0, _ARCH_OFFSET),
        (_JUMP_IF_EQUAL, 0, len(calls) + 1, abi.audit_arch),
        (_LOAD, 0, 0, _NUMBER_OFFSET),
    ]
    for index, call in enumerate(calls):
        instructions.append((_JUMP_IF_EQUAL, len(calls) - index, 0, call))
    instructions += [(_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _NOTIFY)]
    code = ctypes.create_string_buffer(b"".join(_INSTRUCTION.pack(*row) for row in instructions))
    program = struct.pack("HP", len(instructions), ctypes.addressof(code))

    _prctl(_PR_SET_NO_NEW_PRIVS)
    # From Linux 5.19, a signal need not interrupt a call that waits for its answer.
    for flags in (_NEW_LISTENER | _WAIT_KILLABLE, _NEW_LISTENER):
        listener: int = _libc.syscall(abi.seccomp, _SET_MODE_FILTER, flags, program)
        if listener >= 0:
            return listener
    raise OSError(f"seccomp: {os.strerror(ctypes.get_errno())}")


def _prctl(option: int) -> None:
    _libc.prctl(option, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def _become(
    command: Sequence[str], env: Mapping[str, str], abi: Abi, parent: socket.socket
) -> NoReturn:
    """In the child: hand the filter's listener over, and start the command."""
    try:
        socket.send_fds(parent, [b"."], [_install_filter(abi)])
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        os.execve(command[0], list(command), env)
    except OSError as error:
        print(error, file=sys.stderr, flush=True)
    finally:
        os._exit(_CANNOT_START)


def _path_of(thread: int, folder: int, address: int) -> str:
    """Read a path from a stopped thread, and make it absolute. A descriptor alone gives ''."""
    with Path(f"/proc/{thread}/mem").open("rb", buffering=0) as memory:
        name = os.fsdecode(os.pread(memory.fileno(), _PATH_MAX, address).partition(b"\0")[0])
    if not name or name.startswith("/"):
        return name
    link = "cwd" if folder == _AT_FDCWD else f"fd/{folder}"
    return f"{Path(f'/proc/{thread}/{link}').readlink()}/{name}"


def _answer(listener: int, abi: Abi, view: View) -> None:
    """Let one stopped call go on, or make it fail."""
    request = bytearray(_REQUEST.size)
    fcntl.ioctl(listener, _RECEIVE, request)
    request_id, thread, call, first, second = _REQUEST.unpack(request)
    try:
        if call in abi.path_first:
            path = _path_of(thread, _AT_FDCWD, first)
        else:
            path = _path_of(thread, ctypes.c_int(first).value, second)
    except (OSError, OverflowError):
        path = ""  # A bad address or descriptor, which the kernel reports by itself.
    if not path or view.has(path):
        response = _RESPONSE.pack(request_id, 0, 0, _CONTINUE)
    else:
        response = _RESPONSE.pack(request_id, 0, -errno.ENOENT, 0)
    fcntl.ioctl(listener, _SEND, response)


def run(command: Sequence[str], env: Mapping[str, str], view: View) -> int:
    """Run a command to its end, and return its exit code as a shell would."""
    abi = _ABIS[os.uname().machine]
    _prctl(_PR_SET_CHILD_SUBREAPER)  # Only a descendant's memory may be read, and orphans stay so.
    ours, theirs = socket.socketpair()
    child = os.fork()
    if not child:
        _become(command, env, abi, theirs)
    theirs.close()
    _, listeners, _, _ = socket.recv_fds(ours, 1, 1)
    if listeners:
        _serve(listeners[0], os.pidfd_open(child), abi, view)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return status if status >= 0 else _SIGNAL_BASE - status


def _serve(listener: int, child: int, abi: Abi, view: View) -> None:
    """Answer calls until the process behind the descriptor ``child`` has ended."""
    waiting = select.poll()
    waiting.register(listener, select.POLLIN)
    waiting.register(child, select.POLLIN)
    while child not in (ready := dict(waiting.poll())):
        if ready[listener] & select.POLLIN:
            with contextlib.suppress(FileNotFoundError):  # The thread was killed meanwhile.
                _answer(listener, abi, view)


if __name__ == "__main__":
    job = json.loads(Path(sys.argv[1]).read_bytes())
    sys.exit(run(sys.argv[2:], job["env"], View(job["visible"], job["hidden"])))
