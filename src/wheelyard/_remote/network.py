"""Downloads, through the user's proxy and CA, and retries after transient errors."""

import time
import urllib.parse
import urllib.request
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path
from typing import Any, TypeVar

import requests

from wheelyard._core import console, proxies, secrets

T = TypeVar("T")
TIMEOUT = (10, 120)  # Seconds to connect, and to wait for the next bytes.
RETRY_SECONDS = 3  # Enough for two more tries, after one second and after two.
_LONGEST_PAUSE = 60
_CHUNK_BYTES = 1 << 20
_TRY_AGAIN = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


class _Session(requests.Session):
    """A session that heeds every way to set a proxy or a CA. requests knows only some."""

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        url = str(request.url)  # Each redirect comes through here, with its own.
        options["proxies"] = proxies_for(url)
        # requests lets a variable win over the session's own CA file, such as that of `.pypirc`.
        options["verify"] = (proxies.ca_for(url) or True) if self.verify is True else self.verify
        return super().send(request, **options)


def session() -> requests.Session:
    """Return a session for any download or upload."""
    return _Session()


def proxies_for(url: str) -> dict[str, str]:
    """Return the proxy for a URL, by its scheme. Loopback never has one."""
    found = proxies.variables()
    exempt = found.get("no_proxy") or ",".join(proxies.LOOPBACK)
    if requests.utils.should_bypass_proxies(url, exempt):
        return {}
    chosen = {scheme: found.get(f"{scheme}_proxy") for scheme in ("http", "https")}
    # On macOS and Windows, this also finds the proxy of the system's settings.
    system = urllib.request.getproxies()
    return system | {scheme: proxy for scheme, proxy in chosen.items() if proxy}


def is_transient_status(status: int) -> bool:
    """Say whether an HTTP status asks for another try."""
    return status in _TRY_AGAIN or status >= HTTPStatus.INTERNAL_SERVER_ERROR


def is_transient(error: Exception) -> bool:
    """Say whether an HTTP request that failed this way may work next time."""
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return is_transient_status(error.response.status_code)
    if isinstance(error, requests.exceptions.SSLError) and "CERTIFICATE" in str(error):
        return False  # requests counts it as a ConnectionError, but no retry makes it trusted.
    lost = requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError
    return isinstance(error, lost)


def retried(
    what: str,
    action: Callable[[], T],
    is_transient: Callable[[Exception], bool] = is_transient,
    retry_seconds: float = RETRY_SECONDS,
) -> T:
    """Call ``action``, and again after each transient error, with ever longer pauses.

    The pauses add up to at most ``retry_seconds``.
    """
    pause = 1
    while True:
        try:
            return action()
        except Exception as error:
            retry_seconds -= pause
            if retry_seconds < 0 or not is_transient(error):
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


def download(
    url: str,
    file: Path,
    session: requests.Session | None = None,
    retry_seconds: float = RETRY_SECONDS,
) -> None:
    """Save ``url`` as ``file``, byte for byte."""
    secrets.remember_urls(url)
    name = url.partition("?")[0].rpartition("/")[2]
    get = (session or _Session()).get
    headers = {"Accept-Encoding": "identity"}

    def attempt() -> None:
        with (
            get(url, headers=headers, stream=True, timeout=TIMEOUT) as response,
            console.Progress(f"downloading {name}") as progress,
            file.open("wb") as stream,
        ):
            response.raise_for_status()
            # Some servers label a .tar.gz as gzip-encoded. Its hash is of the packed bytes.
            response.raw.headers.discard("Content-Encoding")
            for chunk in response.iter_content(_CHUNK_BYTES):
                stream.write(chunk)
                progress.tick()

    retried("the download", attempt, retry_seconds=retry_seconds)
