"""Where the running wheelyard came from. Its name on PyPI is not ours, so that is never used."""

import contextlib
import importlib.metadata
import json
import re
import shutil
import tomllib
import urllib.parse
import urllib.request
from pathlib import Path

import wheelyard.docker
import wheelyard.env
from wheelyard._config.load import read_text
from wheelyard._core import files, git
from wheelyard._core.context import Context
from wheelyard._core.errors import CommandError
from wheelyard._wheel import archive

_HEADER = re.compile(r"(?m)^# /// script$\s(?P<body>(^#(| .*)$\s)+)^# ///$")


def requirement(context: Context) -> str:
    """Return a requirement for exactly the running copy.

    Where nothing says how to get it again, it is packed into the project's ``env/``.
    """
    installed = importlib.metadata.distribution("wheelyard")
    source = json.loads(installed.read_text("direct_url.json") or "{}")
    # The noxfile is committed, so a password in the URL stays out of it.
    url = re.sub(r"(?<=^https://)[^/@]+@", "", source.get("url", ""))
    subdirectory = f"#subdirectory={source['subdirectory']}" if "subdirectory" in source else ""
    path = Path(urllib.request.url2pathname(urllib.parse.urlsplit(url).path))
    if found := source.get("vcs_info"):
        return f"wheelyard @ {found['vcs']}+{url}@{found['commit_id']}{subdirectory}"
    if "archive_info" in source:
        sha256 = source["archive_info"].get("hashes", {}).get("sha256")
        if url.startswith("file:"):
            if not path.is_file():
                sha256 = None  # It is gone, so nobody could install it again.
            elif not sha256:
                sha256 = files.sha256(path)
        if sha256:
            return f"wheelyard @ {url.partition('#')[0]}#sha256={sha256}"
    if "dir_info" in source and (path / ".git").exists():
        with contextlib.suppress(CommandError):
            commit = git.ask(context.runner, path, "rev-parse", "HEAD").strip()
            return f"wheelyard @ git+{url}@{commit}"
    return f"wheelyard @ file:{_packed(context, installed).relative_to(context.root).as_posix()}"


def in_noxfile(root: Path) -> str | None:
    """Return the requirement in the header of the project's noxfile."""
    file = root / "noxfile.py"
    header = _HEADER.search(read_text(file)) if file.exists() else None
    if header is None:
        return None
    with contextlib.suppress(tomllib.TOMLDecodeError):
        table = tomllib.loads(re.sub(r"(?m)^# ?", "", header["body"]))
        for dependency in map(str, table.get("dependencies", ())):
            if re.match(r"wheelyard\b[^@]*@", dependency):
                return dependency
    return None


def has_header(text: str) -> bool:
    return bool(_HEADER.search(text))


def _packed(context: Context, installed: importlib.metadata.Distribution) -> Path:
    wheel = context.root / "env" / f"wheelyard-{installed.version}-py3-none-any.whl"
    info = f"wheelyard-{installed.version}.dist-info"
    with context.scratch() as scratch:
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(files.PACKAGE, scratch / "wheelyard", ignore=ignored)
        for package in (wheelyard.env, wheelyard.docker):  # An editable install has them apart.
            folder = Path(package.__file__ or "").parent
            shutil.copytree(
                folder, scratch / "wheelyard" / folder.name, ignore=ignored, dirs_exist_ok=True
            )
        (scratch / info).mkdir()
        (scratch / info / "WHEEL").write_text(
            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        (scratch / info / "METADATA").write_text(
            installed.read_text("METADATA") or installed.read_text("PKG-INFO") or "", "utf-8"
        )
        (scratch / info / "entry_points.txt").write_text(
            installed.read_text("entry_points.txt") or ""
        )
        if not wheel.exists():
            archive.pack(scratch, info, wheel, None)
    return wheel
