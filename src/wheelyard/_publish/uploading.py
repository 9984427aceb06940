"""Uploads one file with twine, and believes that it arrived only when the index lists it."""

import contextlib
import importlib.util
import os
import re
import shutil
from http import HTTPStatus
from pathlib import Path

from wheelyard._core import console, environment, files, proxies
from wheelyard._core.context import Context
from wheelyard._core.errors import CommandError, WheelyardError
from wheelyard._core.runner import module_command
from wheelyard._publish import listing
from wheelyard._publish.index import Index
from wheelyard._publish.preflight import Upload
from wheelyard._remote import network
from wheelyard._toolchain import uv_tool
from wheelyard._wheel.filenames import project_of

_STATUS = re.compile(r"HTTPError: (\d{3})")
_LOST = re.compile(
    r"Connection(Error| aborted| reset| refused)|RemoteDisconnected|Timeout|ChunkedEnc"
)
_SIGN_IN = re.compile(r"(?i)<form\b|type=.?password")
_AGAIN = "correct the cause, then publish again; files that arrived are skipped."


class _NotListedYetError(WheelyardError):
    """The index says that it has the name, and does not say with which contents."""


def stage(context: Context, index: Index, upload: Upload, folder: Path) -> None:
    """Copy a file to where nothing else can change it, and sign its attestation there."""
    file = upload.path
    settings = upload.settings
    copy = Path(shutil.copy(file, folder))
    if files.sha256(copy) != upload.artifact.sha256:
        raise WheelyardError(f"{file.name} changed after the gates.", "run `nox -s wheels`.")
    wanted = index.is_public if settings.attestations is None else settings.attestations
    if not (wanted and index.publisher):
        return
    # An attestation names the commit that the run was started on. A run by hand may build another.
    is_by_hand = os.environ.get("GITHUB_EVENT_NAME") == "workflow_dispatch"
    if not is_by_hand or os.environ.get("GITHUB_SHA") == upload.commit:
        _sign(context, copy)
    elif settings.attestations:
        raise WheelyardError(
            f"An attestation would name another commit than the one that {file.name} is from.",
            "start the run on the tag itself, and leave its `ref` empty.",
        )
    else:
        console.warn("no attestation is made, since this run was started on another commit")


def _sign(context: Context, file: Path) -> None:
    """Write the file's PEP 740 attestation beside it."""
    if importlib.util.find_spec("pypi_attestations"):
        tool = module_command("pypi_attestations")
    else:
        tool = uv_tool.extra("pypi-attestations")
    env = uv_tool.env(context) | environment.inherited(
        "PYTHONPATH", "ACTIONS_ID_*", "GITHUB_ACTIONS", "GITLAB_CI", "SIGSTORE_*"
    )
    fix = "publish again, or set publish.attestations = false."
    command = [*tool, "sign", file.name]
    context.runner.run(f"signing {file.name}", command, env=env, cwd=file.parent, fix=fix)


def send(context: Context, index: Index, upload: Upload, folder: Path) -> None:
    """Upload a staged file, with retries after transient errors, and see it listed."""
    file = folder / upload.path.name
    sha256 = upload.artifact.sha256
    settings = upload.settings
    renewed = False

    def attempt() -> None:
        try:
            output = _twine(context, index, file, settings.timeout)
        except CommandError as error:
            if _has_arrived(context, index, file.name, sha256):
                return
            # PyPI answers 200 to the same bytes, so its 400 needs no second look.
            exists = "already exist" in error.output and not index.has_pypi_rules
            if not (exists or _status(error) == HTTPStatus.CONFLICT):
                raise
        else:
            if _SIGN_IN.search(output) and not _has_arrived(context, index, file.name, sha256):
                cause = (
                    f"{index.name} answered {file.name} with a sign-in page, and does not list it."
                )
                raise WheelyardError(cause, "check the upload URL and your credentials.")
            if not settings.require_listing and not _has_listing(index, file.name):
                console.warn(f"{index.name} accepted {file.name}, but no listing confirms that")
                return
        _await_listing(context, index, file.name, sha256, index.listing_delay(settings.patience))

    def is_transient(error: Exception) -> bool:
        nonlocal renewed
        if not isinstance(error, CommandError):
            return False
        status = _status(error)
        is_denied = status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
        if is_denied and index.publisher and not renewed:
            index.publisher.forget()  # It may have expired on the way.
            renewed = True
            return True
        if status:
            return network.is_transient_status(status)
        return bool(_LOST.search(error.output))

    # Another publisher may have come since the preflight, and some indexes would replace its file.
    if _has_arrived(context, index, file.name, sha256):
        return
    network.retried(f"uploading {file.name}", attempt, is_transient, settings.patience)


def _has_listing(index: Index, name: str) -> bool:
    """Say whether there is a listing now. With no front page, it shows only after an upload."""
    with contextlib.suppress(WheelyardError):  # Then there is one, and it is worth waiting for.
        return listing.files_of(index, project_of(name)) is not None
    return True


def _await_listing(context: Context, index: Index, name: str, sha256: str, seconds: int) -> None:
    def look() -> None:
        if not _has_arrived(context, index, name, sha256):
            raise _NotListedYetError(
                f"{index.name} answered as if it had {name}, but does not list it.",
                "check the upload URL and publish.listings. If the index is only slow, raise"
                " publish.patience and publish again; files that arrived are skipped.",
            )

    def is_unlisted(error: Exception) -> bool:
        return isinstance(error, _NotListedYetError)

    network.retried("finding it in the listing", look, is_unlisted, seconds)


def _status(error: CommandError) -> int:
    """Return the HTTP status that twine reports, or 0 if it got no answer."""
    found = _STATUS.search(error.output)
    return int(found[1]) if found else 0


def _has_arrived(context: Context, index: Index, name: str, sha256: str) -> bool:
    """Say whether the index lists the file. Fail if it lists other contents under that name."""
    found = None
    with contextlib.suppress(WheelyardError):  # The error may have hit the listing too.
        listed = (listing.files_of(index, project_of(name)) or {}).get(name)
        found = listed and listing.sha256_of(context, index, listed)
    if found and found != sha256:
        raise WheelyardError(f"{index.name} has {name}, with other contents.", "raise the version.")
    return bool(found)


def _twine(context: Context, index: Index, file: Path, timeout: float) -> str:
    command = [*module_command("twine"), "--no-color", "upload"]
    command += ["--non-interactive", "--disable-progress-bar", "--verbose"]
    if index.client_cert:
        command += ["--client-cert", index.client_cert]
    attestation = f"{file.name}.publish.attestation"
    if file.with_name(attestation).exists():
        command += ["--attestations", attestation]
    env = environment.networked("PYTHONPATH") | {
        "TWINE_REPOSITORY_URL": index.url,
        "TWINE_USERNAME": index.username or "",
        "TWINE_PASSWORD": index.publisher.token() if index.publisher else index.password or "",
        "COLUMNS": "1000",  # A secret that was wrapped over two lines would not be masked.
    }
    # With --cert, these variables would still win inside twine.
    if ca_file := index.ca_cert or proxies.ca_for(index.url):
        env |= dict.fromkeys(("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"), ca_file)
    # twine takes its arguments as glob patterns, and a distribution's own name has no wildcard.
    return context.runner.run(
        f"uploading {file.name}",
        [*command, file.name],
        env=env,
        cwd=file.parent,
        timeout=timeout,
        fix=_AGAIN,
    )
