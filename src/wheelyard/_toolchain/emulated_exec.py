"""Copied into an emulated virtual environment, where Python imports it at start-up.

On ``execve``, conda-forge's QEMU copies the program's path over ``argv[0]``. If that is the
shorter of the two, the next arguments are overwritten. So it is given room.
"""

import os
import subprocess
from collections.abc import Callable
from typing import Any

_ROOM = "_" * 4096


def _roomy_exec(real: Callable[..., Any]) -> Callable[..., Any]:
    return lambda path, argv, *rest: real(path, [_ROOM, *argv[1:]], *rest)


def _roomy_child(real: Callable[..., Any]) -> Callable[..., Any]:
    def execute(self: object, args: Any, executable: Any, *rest: Any) -> Any:
        if isinstance(args, (list, tuple)):
            args, executable = [_ROOM, *args[1:]], executable or args[0]
        return real(self, args, executable, *rest)

    return execute


for _owner, _name, _wrap in (
    (os, "execv", _roomy_exec),
    (os, "execve", _roomy_exec),
    (subprocess.Popen, "_execute_child", _roomy_child),
):
    setattr(_owner, _name, _wrap(getattr(_owner, _name)))
