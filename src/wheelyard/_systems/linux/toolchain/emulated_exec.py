"""Copied into an emulated virtual environment, where Python imports it at start-up.

On ``execve``, conda-forge's QEMU copies the program's path over ``argv[0]``. If that is the
shorter of the two, the next arguments are overwritten. So ``argv[0]`` is padded.
"""

import os
import subprocess
from collections.abc import Callable
from typing import Any

_PADDING = "_" * 4096  # PATH_MAX


def _padded_exec(real: Callable[..., Any]) -> Callable[..., Any]:
    return lambda path, argv, *rest: real(path, [_PADDING, *argv[1:]], *rest)


def _padded_child(real: Callable[..., Any]) -> Callable[..., Any]:
    def execute(self: object, args: Any, executable: Any, *rest: Any) -> Any:
        if isinstance(args, (list, tuple)):
            executable = executable or args[0]
            args = [_PADDING, *args[1:]]
        return real(self, args, executable, *rest)

    return execute


for _owner, _name, _wrap in (
    (os, "execv", _padded_exec),
    (os, "execve", _padded_exec),
    (subprocess.Popen, "_execute_child", _padded_child),
):
    setattr(_owner, _name, _wrap(getattr(_owner, _name)))
