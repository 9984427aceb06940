"""Downloads, and the retries that a passing fault deserves."""

import functools
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import requests

from wheelyard._util import console

T = TypeVar("T")
TIMEOUT = (10, 120)  # Seconds to connect, and to wait for the next bytes.
_LONGEST_PAUSE = 60


def is_transient_status(status: int) -> bool:
    """Say whether an HTTP status asks for another try."""
    return status in (408, 429) or status >= 500


def is_transient(error: Exception) -> bool:
    """Say whether an HTTP request that failed this way may work next time."""
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return is_transient_status(error.response.status_code)
    lost = requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError
    return isinstance(error, lost)


def retried(
    what: str,
    action: Callable[[], T],
    is_transient: Callable[[Exception], bool] = is_transient,
    patience: float = 3,
) -> T:
    """Call ``action``, and again while it fails in a passing way, after ever longer pauses.

    They add up to at most ``patience`` seconds.
    """
    pause = 1
    while True:
        try:
            return action()
        except Exception as error:
            patience -= pause
            if patience < 0 or not is_transient(error):
                raise
            console.detail(f"{what} failed; trying again in {pause} s")
        time.sleep(pause)
        pause = min(2 * pause, _LONGEST_PAUSE)


def bearer(token: str) -> Callable[[requests.PreparedRequest], requests.PreparedRequest]:
    """Return a session's ``auth``. As a plain header, the token would give way to ``~/.netrc``."""

    def signed(request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {token}"
        return request

    return signed


def download(url: str, file: Path, session: requests.Session | None = None) -> None:
    """Save ``url`` as ``file``, byte for byte."""

    def attempt() -> None:
        get = functools.partial(session.get, verify=session.verify) if session else requests.get
        with (
            get(
                url, headers={"Accept-Encoding": "identity"}, stream=True, timeout=TIMEOUT
            ) as response,
            console.Progress(f"downloading {url.rpartition('/')[2]}") as progress,
            file.open("wb") as stream,
        ):
            response.raise_for_status()
            # Some servers label a .tar.gz as gzip-encoded. Its hash is of the packed bytes.
            response.raw.headers.discard("Content-Encoding")
            for chunk in response.iter_content(1 << 20):
                stream.write(chunk)
                progress.tick()

    retried("the download", attempt)
