"""Uploads one file with twine, and finds out what happened when no clear answer comes."""

import contextlib
import importlib.util
import re
import shutil
from pathlib import Path

from wheelyard._config.tables.publish import Publish
from wheelyard._publish import listing
from wheelyard._publish.index import Index
from wheelyard._toolchain import uv_tool
from wheelyard._util import environment, files, network
from wheelyard._util.context import Context
from wheelyard._util.errors import CommandError, WheelyardError
from wheelyard._util.runner import module_command

_STATUS = re.compile(r"HTTPError: (\d{3})")
_LOST = re.compile(
    r"Connection(Error| aborted| reset| refused)|RemoteDisconnected|Timeout|ChunkedEnc"
)
_AGAIN = "correct the cause, then publish again; files that arrived are skipped."


class _NotListedYetError(WheelyardError):
    """The index says that it has the name, and does not say with which contents."""


def stage(
    context: Context, index: Index, file: Path, sha256: str, folder: Path, settings: Publish
) -> None:
    """Copy a file to where nothing else can change it, and sign its attestation there."""
    copy = Path(shutil.copy(file, folder))
    if files.sha256(copy) != sha256:
        raise WheelyardError(f"{file.name} changed after the gates.", "run `nox -s wheels`.")
    wanted = index.is_public if settings.attestations is None else settings.attestations
    if wanted and index.publisher:
        installed = importlib.util.find_spec("pypi_attestations")
        tool = (
            module_command("pypi_attestations") if installed else uv_tool.extra("pypi-attestations")
        )
        env = uv_tool.env(context) | environment.inherited(
            "PYTHONPATH", "ACTIONS_ID_*", "GITHUB_ACTIONS", "GITLAB_CI", "SIGSTORE_*"
        )
        fix = "publish again, or set publish.attestations = false."
        context.runner.run(
            f"signing {file.name}", [*tool, "sign", copy.name], env=env, cwd=folder, fix=fix
        )


def send(context: Context, index: Index, file: Path, sha256: str, settings: Publish) -> None:
    """Upload a staged file, again and again while the faults are passing ones."""
    renewed = False

    def attempt() -> None:
        try:
            _twine(context, index, file, settings.timeout)
        except CommandError as error:
            if _has_arrived(context, index, file.name, sha256):
                return
            # PyPI answers 200 to the same bytes, so its 400 needs no second look.
            exists = "already exist" in error.output and not index.has_pypi_rules
            if not (exists or _status(error) == 409):
                raise
            _await_listing(context, index, file.name, sha256, settings.patience)

    def is_transient(error: Exception) -> bool:
        nonlocal renewed
        if not isinstance(error, CommandError):
            return False
        status = _status(error)
        if status in (401, 403) and index.publisher and not renewed:
            index.publisher.forget()  # It may have expired on the way.
            renewed = True
            return True
        return network.is_transient_status(status) if status else bool(_LOST.search(error.output))

    network.retried(f"uploading {file.name}", attempt, is_transient, settings.patience)


def _await_listing(context: Context, index: Index, name: str, sha256: str, patience: int) -> None:
    def look() -> None:
        if not _has_arrived(context, index, name, sha256):
            raise _NotListedYetError(f"{index.name} has {name}, and does not list it yet.", _AGAIN)

    def is_unlisted(error: Exception) -> bool:
        return isinstance(error, _NotListedYetError)

    network.retried("finding it in the listing", look, is_unlisted, patience)


def _status(error: CommandError) -> int:
    return int(found[1]) if (found := _STATUS.search(error.output)) else 0


def _has_arrived(context: Context, index: Index, name: str, sha256: str) -> bool:
    found = None
    with contextlib.suppress(WheelyardError):  # The fault may have hit the listing too.
        listed = listing.files_of(index, listing.project_of(name)).get(name)
        found = listed and listing.sha256_of(context, index, listed)
    if found and found != sha256:
        raise WheelyardError(f"{index.name} has {name}, with other contents.", "raise the version.")
    return bool(found)


def _twine(context: Context, index: Index, file: Path, timeout: float) -> None:
    command = [*module_command("twine"), "--no-color", "upload"]
    command += ["--non-interactive", "--disable-progress-bar", "--verbose"]
    command += ["--cert", index.ca_cert] if index.ca_cert else []
    command += ["--client-cert", index.client_cert] if index.client_cert else []
    signed = f"{file.name}.publish.attestation"
    command += ["--attestations", signed] if file.with_name(signed).exists() else []
    env = environment.networked("PYTHONPATH") | {
        "TWINE_REPOSITORY_URL": index.url,
        "TWINE_USERNAME": index.username or "",
        "TWINE_PASSWORD": index.publisher.token() if index.publisher else index.password or "",
        "COLUMNS": "1000",  # A secret that was wrapped over two lines would not be masked.
    }
    # twine takes its arguments as glob patterns, and a distribution's own name has no wildcard.
    title, arguments = f"uploading {file.name}", [*command, file.name]
    context.runner.run(title, arguments, env=env, cwd=file.parent, timeout=timeout, fix=_AGAIN)
