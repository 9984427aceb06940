"""Holds the unit tier to its promise: no test here needs a download.

Each test starts with an empty cache. Every request beyond loopback goes to a proxy that refuses
it, and the test that made it fails.
"""

import http.server

import pytest
from support import servers

_PROXY_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")
_LOOPBACK = "127.0.0.1,localhost,::1"
# A mirror on this machine would be reached without the proxy.
_MIRROR_VARIABLES = (
    "CONDA_CHANNEL_ALIAS",
    "DEBIAN_MIRROR",
    "PIP_INDEX_URL",
    "PIP_EXTRA_INDEX_URL",
    "UV_DEFAULT_INDEX",
    "UV_INDEX_URL",
    "UV_EXTRA_INDEX_URL",
)


@pytest.fixture(scope="session")
def refusing_proxy():
    """A proxy with a `url`, and a list of what it `refused`."""
    refused = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            refused.append(self.path)
            self.send_error(http.HTTPStatus.FORBIDDEN, "Unit tests download nothing")

        do_CONNECT = do_HEAD = do_POST = do_PUT = do_GET  # noqa: N815

        def log_message(self, *_):
            """An installer's retries would bury the test's own output."""

    proxy = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    proxy.refused = refused
    with servers.serving(proxy) as proxy.url:
        yield proxy


@pytest.fixture(scope="module", autouse=True)
def _offline_module(refusing_proxy, tmp_path_factory):
    """Module scope, so that it covers a module's own fixtures and ends before the other tier."""
    with pytest.MonkeyPatch.context() as patch:
        for name in _PROXY_VARIABLES:
            patch.setenv(name, refusing_proxy.url)
            patch.setenv(name.lower(), refusing_proxy.url)
        patch.setenv("NO_PROXY", _LOOPBACK)
        patch.setenv("no_proxy", _LOOPBACK)
        for name in _MIRROR_VARIABLES:
            patch.delenv(name, raising=False)
        patch.setenv("UV_HTTP_RETRIES", "0")
        patch.setenv("WHEELYARD_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def _offline_test(refusing_proxy, empty_cache):
    yield
    refused = sorted(set(refusing_proxy.refused))
    refusing_proxy.refused.clear()
    assert not refused, f"This test reached for {refused}. Move it to tests/integration."
