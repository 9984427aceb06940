"""Runs a command as its debugger, and writes down the files that each of its processes maps.

Windows has no variable that makes its loader write a trace, but it tells a debugger of each
process and DLL. Nothing else is done to the command: its exceptions go to its own handlers.

Run as a script: the file for the trace, then the command. See DEBUG_EVENT for the structure.
"""

# ruff: noqa: E402 - The assertion comes first, for type checks on other systems.
import sys

assert sys.platform == "win32"

import ctypes
import json
import os
import subprocess
from ctypes import wintypes
from pathlib import Path

_DEBUG_PROCESS = 1  # With all its descendants.
_FOREVER = 0xFFFFFFFF
_LONGEST_PATH = 32768
# The kinds of event.
_EXCEPTION = 1
_PROCESS_STARTED = 3
_PROCESS_ENDED = 5
_DLL_LOADED = 6
# The replies to one.
_CONTINUE = 0x00010002
_NOT_HANDLED = 0x80010001
# The loader stops each process once for its debugger, and a 32-bit one once more.
_LOADER_BREAKPOINTS = (0x80000003, 0x4000001F)
# Only a process with a debugger gets this exception, for closing a handle twice.
_INVALID_HANDLE = 0xC0000008

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)


class _Details(ctypes.Union):
    _fields_ = (("file", wintypes.HANDLE), ("code", wintypes.DWORD), ("all", ctypes.c_byte * 160))


class _Event(ctypes.Structure):
    _fields_ = (
        ("kind", wintypes.DWORD),
        ("process", wintypes.DWORD),
        ("thread", wintypes.DWORD),
        ("details", _Details),
    )


def _take_path(file: int | None) -> str:
    """Return the path of an event's file, and close it, so that it can be deleted."""
    handle = wintypes.HANDLE(file)
    text = ctypes.create_unicode_buffer(_LONGEST_PATH)
    if file:
        _kernel.GetFinalPathNameByHandleW(handle, text, _LONGEST_PATH, 0)
        _kernel.CloseHandle(handle)
    return text.value.replace("\\\\?\\UNC\\", "\\\\").removeprefix("\\\\?\\")


def _follow(first: int, processes: list[list[str]]) -> int:
    """Add each process to the list: its program, then its DLLs. Return the first's exit code."""
    running: dict[int, list[str]] = {}
    stopped: set[tuple[int, int]] = set()
    event = _Event()
    while _kernel.WaitForDebugEvent(ctypes.byref(event), wintypes.DWORD(_FOREVER)):
        reply = _CONTINUE
        if event.kind == _PROCESS_STARTED:
            running[event.process] = [_take_path(event.details.file)]
            processes.append(running[event.process])
            # An earlier process may have had its number.
            stopped -= {(event.process, code) for code in _LOADER_BREAKPOINTS}
        elif event.kind == _DLL_LOADED:
            running[event.process].append(_take_path(event.details.file))
        elif event.kind == _EXCEPTION:
            stop = (event.process, event.details.code)
            if event.details.code in _LOADER_BREAKPOINTS and stop not in stopped:
                stopped.add(stop)
            elif event.details.code != _INVALID_HANDLE:
                reply = _NOT_HANDLED
        _kernel.ContinueDebugEvent(event.process, event.thread, wintypes.DWORD(reply))
        if event.kind == _PROCESS_ENDED and event.process == first:
            return int(event.details.code)
    raise ctypes.WinError(ctypes.get_last_error())


def main(trace: str, *command: str) -> int:
    env = {**os.environ, "_NO_DEBUG_HEAP": "1"}  # That heap is slow, and hides faults.
    try:
        child = subprocess.Popen(command, env=env, creationflags=_DEBUG_PROCESS)
    except OSError as error:
        print(f"Cannot run {command[0]}: {error.strerror}.")
        return 1
    processes: list[list[str]] = []
    status = _follow(child.pid, processes)
    Path(trace).write_text(json.dumps(processes), "utf-8")
    return ctypes.c_int32(status).value  # The code of a crash is too large for exit().


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
