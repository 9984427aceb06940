"""Follows a page of the docs as a reader would."""

import os
import re
import sys
from pathlib import Path

from support.project import REPOSITORY, run

# A file name before a block makes it that whole file, unless the reader is told to add to it.
_BLOCK = re.compile(r"(?:(?<!Add this to )`([\w./]+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)


def blocks(page):
    """Return each block's file name, if the text gives one, its language and its contents."""
    return _BLOCK.findall((REPOSITORY / "docs" / page).read_text())


def follow(page, project, env=None, programs=Path(sys.executable).parent, commands=None):
    """Write its files, add its TOML to the config, and run its first few blocks of commands."""
    env, outputs = {"PATH": f"{programs}:{os.environ['PATH']}", **(env or {})}, []
    for file, language, text in blocks(page):
        if file:
            project.write(file, text)
        elif language == "toml":
            project.configure(f"{(project.root / 'pyproject.toml').read_text()}\n{text}")
        else:
            outputs.append(run("bash", "-ec", text, cwd=project.root, env=env))
            if len(outputs) == commands:
                break
    return "".join(outputs)
