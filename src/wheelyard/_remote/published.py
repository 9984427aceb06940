"""A published file that is read in place, so that a wheel's directory costs only its own bytes."""

import io
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import IO, Any

import requests

from wheelyard._core import secrets
from wheelyard._core.errors import WheelyardError
from wheelyard._remote import network

# A wheel ends in its metadata and its directory, so one request for its end often gives both.
_TAIL_BYTES = 1 << 16
_LEAST_BYTES = 1 << 14
_CHUNK_BYTES = 1 << 20
_CONTENT_RANGE = re.compile(r"bytes (?P<start>\d+)-\d+/(?P<size>\d+)")
# What servers that have no ranges answer, if they do not just send the whole file.
_RANGE_REFUSED = (
    HTTPStatus.BAD_REQUEST,
    HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE,
    HTTPStatus.NOT_IMPLEMENTED,
)


@dataclass(frozen=True)
class PublishedFile:
    """A file that a destination lists. Not every listing has the size."""

    name: str
    size: int | None
    open: Callable[[], IO[bytes]]
    is_yanked: bool = False

    @classmethod
    def of_path(cls, path: Path) -> "PublishedFile":
        return cls(path.name, path.stat().st_size, lambda: path.open("rb"))


class RangedFile(io.BytesIO):
    """A seekable file whose parts are fetched when they are read, each once.

    ``fetch`` is given a start and an end, as in a slice. A first read near the end takes the whole
    tail, and any other takes 16 KiB or more, up to the next part that is known. For a file of
    1,000,000 bytes:

        read 22 at 999,978     fetch(934464, 1000000)    the last 64 KiB
        read 900 at 990,000    no fetch
        read 30 at 930,000     fetch(930000, 934464)     it stops at the known tail
        read 30 at 500         fetch(500, 16884)
    """

    def __init__(self, size: int, fetch: Callable[[int, int], bytes]) -> None:
        super().__init__()  # It stays empty, and only keeps the position.
        self._size = size
        self._fetch = fetch
        self._parts: dict[int, bytes] = {}

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self.tell(), io.SEEK_END: self._size}
        position = origins[whence] + offset
        if position < 0:
            raise OSError("the position is before the file's start")
        return super().seek(position)

    def read(self, size: int | None = -1, /) -> bytes:
        start = self.tell()
        end = self._size if size is None or size < 0 else min(start + size, self._size)
        data = b""
        while start + len(data) < end:
            data += self._from(start + len(data), end)
        self.seek(start + len(data))
        return data

    def _from(self, start: int, end: int) -> bytes:
        """Return at least one byte from ``start`` on, and none from ``end`` on."""
        for offset, part in self._parts.items():
            if offset <= start < offset + len(part):
                return part[start - offset : end - offset]
        offset = start if self._parts else min(start, max(self._size - _TAIL_BYTES, 0))
        known_from = min((other for other in self._parts if other > start), default=self._size)
        part = self._fetch(offset, min(max(end, start + _LEAST_BYTES), known_from))
        if offset + len(part) <= start:
            raise EOFError("the file is shorter than it is listed")
        self._parts[offset] = part
        return part[start - offset : end - offset]


class HttpFile(RangedFile):
    """Reads with range requests. From a server that has none, the first read takes the whole file.

    ``session_for`` gives the session for a URL, since credentials must not follow a redirect.
    ``retried`` repeats a request that has failed, by the server's rules.
    """

    def __init__(
        self,
        url: str,
        size: int | None,
        session_for: Callable[[str], requests.Session],
        retried: Callable[[str, Callable[[], Any]], Any] = network.retried,
    ) -> None:
        self._whole: IO[bytes] | None = None
        self._listed_url = url
        self._url = url
        self._session_for = session_for
        self._repeat = retried
        secrets.remember_urls(url)
        super().__init__(size or self._retried(self._ask_size), self._read_range)

    def close(self) -> None:
        if self._whole:
            self._whole.close()
        super().close()

    def _ask_size(self) -> int:
        """Return the size. PyPI refuses a range that counts from the end, so it is needed first."""
        with self._get(0, 1) as reply:
            if found := _CONTENT_RANGE.fullmatch(reply.headers.get("Content-Range", "")):
                return int(found["size"])
            if (length := reply.headers.get("Content-Length", "")).isdecimal():
                return int(length)
            return self._keep_whole(reply).seek(0, io.SEEK_END)

    def _read_range(self, start: int, end: int) -> bytes:
        def attempt() -> bytes:
            whole = self._whole
            if whole is None:
                with self._get(start, end) as reply:
                    if reply.status_code == HTTPStatus.PARTIAL_CONTENT:
                        return reply.content
                    whole = self._keep_whole(reply)
            whole.seek(start)
            return whole.read(end - start)

        return self._retried(attempt)

    def _get(self, start: int, end: int) -> requests.Response:
        """Return a reply that is either that range or the whole file."""
        headers = {"Accept-Encoding": "identity"}
        ranged = headers | {"Range": f"bytes={start}-{end - 1}"}
        with self._session_for(self._url) as session:
            reply = session.get(self._url, headers=ranged, stream=True, timeout=network.TIMEOUT)
            found = _CONTENT_RANGE.fullmatch(reply.headers.get("Content-Range", ""))
            is_partial = reply.status_code == HTTPStatus.PARTIAL_CONTENT
            is_another_range = is_partial and not (found and int(found["start"]) == start)
            if is_another_range or reply.status_code in _RANGE_REFUSED:
                reply.close()
                reply = session.get(
                    self._url, headers=headers, stream=True, timeout=network.TIMEOUT
                )
        reply.raise_for_status()
        self._url = reply.url  # GitHub counts each redirect against its rate limit.
        return reply

    def _keep_whole(self, reply: requests.Response) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115 (It lasts until `close`.)
        for chunk in reply.iter_content(_CHUNK_BYTES):
            file.write(chunk)
        self._whole = file
        return file

    def _retried(self, action: Callable[[], network.T]) -> network.T:
        try:
            result: network.T = self._repeat("downloading a file", action)
        except requests.RequestException as error:
            raise WheelyardError(f"Cannot download {self._listed_url}: {error}") from None
        return result
