"""Proxies, private CAs, mirrors, and passwords in what is printed."""

import base64
import contextlib
import http.server
import os
import ssl
import subprocess
import sys
import types
from pathlib import Path

import pytest
import requests
from support.project import run
from support.servers import serving
from support.warehouse import Handler

from wheelyard._core import environment, git, proxies, secrets, tool_config
from wheelyard._core.errors import UsageError
from wheelyard._remote import network
from wheelyard._toolchain import uv_tool

CA_VARIABLES = [
    "SSL_CERT_FILE",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "PIP_CERT",
    "GIT_SSL_CAINFO",
    "AWS_CA_BUNDLE",
    "CONDA_SSL_VERIFY",
]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A user who has set nothing yet."""
    for name in list(os.environ):
        prefixes = ("PIP_", "UV_", "CONDA", "SSL_", "XDG_")
        if name in CA_VARIABLES or name.upper().endswith("_PROXY") or name.startswith(prefixes):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("WHEELYARD_CACHE", str(tmp_path / "cache"))
    return tmp_path


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


class Recording(Handler):
    def do_GET(self):  # noqa: N802
        self.server.asked.append((self.path, self.headers["Proxy-Authorization"]))
        self.reply(404 if "missing" in self.path else 200, b"contents")


@pytest.fixture
def server():
    plain = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Recording)
    plain.asked = []
    with serving(plain) as url:
        yield types.SimpleNamespace(url=url, asked=plain.asked)


def new_ca(folder):
    """Make a CA that nothing trusts, and a certificate from it for loopback."""
    folder.mkdir(exist_ok=True)
    new = ["openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt", "group:P-256"]
    authority = ["-subj", f"/CN={folder.name}", "-addext", "keyUsage=keyCertSign"]
    run(*new, *authority, "-keyout", "ca.key", "-out", "ca.pem", cwd=folder)
    leaf = ["-subj", "/CN=host", "-CA", "ca.pem", "-CAkey", "ca.key"]
    leaf += ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:false"]
    run(*new, *leaf, "-keyout", "host.key", "-out", "host.crt", cwd=folder)
    return folder


@contextlib.contextmanager
def tls_server(folder):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "host.crt", folder / "host.key")
    secure = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Recording)
    secure.socket = tls.wrap_socket(secure.socket, server_side=True)
    secure.asked = []
    with serving(secure) as url:
        url = url.replace("http:", "https:")
        yield types.SimpleNamespace(url=url, ca=folder / "ca.pem", asked=secure.asked)


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    with tls_server(new_ca(tmp_path_factory.mktemp("ca"))) as served:
        yield served


@pytest.fixture
def git_with_https(monkeypatch):
    """For the servers here, on a machine that forbids git that protocol."""
    earlier = int(os.environ.get("GIT_CONFIG_COUNT", "0"))
    for name, value in proxies.as_git_variables(
        {"protocol.https.allow": "always"}, earlier
    ).items():
        monkeypatch.setenv(name, value)


def test_an_unknown_ca_is_refused_without_a_retry(private, tmp_path, capsys):
    with pytest.raises(requests.exceptions.SSLError):
        network.download(private.url, tmp_path / "file")
    assert "trying again" not in capsys.readouterr().err


@pytest.mark.parametrize(
    "where", [*CA_VARIABLES, "SSL_CERT_DIR", ".config/pip/pip.conf", ".condarc", ".gitconfig"]
)
@pytest.mark.usefixtures("git_with_https")
def test_a_ca_that_is_named_for_one_tool_serves_all(where, private, home, monkeypatch):
    texts = {
        ".config/pip/pip.conf": f"[global]\ncert = {private.ca}",
        ".condarc": f"ssl_verify: {private.ca}",
        ".gitconfig": f"[http]\nsslCAInfo = {private.ca}",
    }
    if where in texts:
        write(home / where, texts[where])
    else:
        monkeypatch.setenv(where, str(private.ca.parent if where == "SSL_CERT_DIR" else private.ca))
    network.download(private.url, home / "file")
    assert (home / "file").read_bytes() == b"contents"
    repository = f"{private.url}missing-{home.name}"
    subprocess.run(["git", "ls-remote", repository], env=git.env(), capture_output=True)
    assert home.name in private.asked[-1][0]


def ask_uv(context, requirement):
    command = ["pip", "compile", "-", "--python", sys.executable]
    with pytest.raises(Exception, match=requirement):
        uv_tool.ask(context, command, requirement)


def test_uv_trusts_a_ca_that_was_named_for_requests(private, context, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(private.ca))
    monkeypatch.setenv("UV_DEFAULT_INDEX", private.url)
    ask_uv(context, "missing-for-uv")
    assert private.asked[-1][0] == "/missing-for-uv/"


@pytest.mark.parametrize(
    "where",
    ["http_proxy", "HTTP_PROXY", "ALL_PROXY", ".config/pip/pip.conf", ".condarc", ".gitconfig"],
)
def test_a_proxy_that_is_named_for_one_tool_serves_all(where, server, home, monkeypatch):
    proxy = server.url.replace("//", "//me:proxy-password@")
    texts = {
        ".config/pip/pip.conf": f"[install]\nproxy = {proxy}",
        ".condarc": f"proxy_servers: {{http: '{proxy}'}}",
        ".gitconfig": f"[http]\nproxy = {proxy}",
    }
    if where in texts:
        write(home / where, texts[where])
    else:
        monkeypatch.setenv(where, proxy)
    network.download("http://example.invalid/far", home / "file")
    network.download(f"{server.url}near", home / "file")
    for url in ("http://example.invalid/missing", f"{server.url}missing"):
        subprocess.run(["git", "ls-remote", url], env=git.env(), capture_output=True)
    paths = [path.partition("/info")[0] for path, _ in server.asked]
    assert paths == [
        "http://example.invalid/far",
        "/near",
        "http://example.invalid/missing",
        "/missing",
    ]
    assert server.asked[0][1] == "Basic " + base64.b64encode(b"me:proxy-password").decode()
    assert secrets.redact("proxy-password") == "***"


def test_the_users_own_exemptions_stay(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "127.0.0.1:9")
    monkeypatch.setenv("NO_PROXY", "inside.invalid")
    assert network.proxies_for("https://files.inside.invalid/") == {}
    assert network.proxies_for("https://outside.invalid/")["https"] == "http://127.0.0.1:9"
    assert environment.networked()["no_proxy"].startswith("inside.invalid,localhost")


@pytest.mark.parametrize("winner", ["pip", "user", "project"])
def test_uv_asks_the_index_of_pip_conf_unless_it_has_its_own(winner, server, home, context):
    write(home / ".config/pip/pip.conf", f"[global]\nindex-url = {server.url}pip")
    for name, folder in (("user", home / ".config/uv"), ("project", context.root)):
        index = f'[[index]]\nurl = "{server.url}{name}"\ndefault = true'
        write(folder / "uv.toml", index if name == winner else "concurrent-downloads = 2")
    ask_uv(context, "missing-private-tool")
    assert [path for path, _ in server.asked] == [f"/{winner}/missing-private-tool/"]


def test_a_damaged_pip_conf_is_named_and_not_quoted(home):
    write(home / ".config/pip/pip.conf", "index-url = https://me:in-the-file@host.invalid/")
    with pytest.raises(UsageError, match=r"pip\.conf") as raised:
        tool_config.pip_settings()
    assert "in-the-file" not in str(raised.value)


@pytest.mark.parametrize(
    "condarc",
    [
        "channel_alias: https://mirror.invalid/${TEAM}",
        "custom_channels: {conda-forge: 'https://mirror.invalid/ours'}\nchannel_alias: other",
        "\ufeffchannels:\r\n  - defaults\r\n  - https://mirror.invalid/ours/conda-forge/\r\n",
    ],
)
def test_the_mirror_comes_from_condarc(condarc, home, monkeypatch):
    monkeypatch.setenv("TEAM", "ours")
    write(home / ".condarc", condarc)
    assert tool_config.conda_mirror() == "https://mirror.invalid/ours"
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", "https://other.invalid")
    assert tool_config.conda_mirror() == "https://other.invalid"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("http://me@example.org:hunter2@host/a", "http://***@host/a"),
        ("http://me:hun/t#e@r2@host/a and me@host", "http://***@host/a and me@host"),
        ("http://a-token@host/", "http://***@host/"),
        ("refused Basic dXNlcjpodW50ZXIy", "refused Basic ***"),
        ("https://host/a?X-Amz-Signature=abc123&b=1", "https://host/a?X-Amz-Signature=***&b=1"),
        ("https://host:8080/a@v1 https://host/b.git@main", None),
        ("Basic authentication failed", None),
    ],
)
def test_no_form_of_a_password_is_shown(text, shown):
    assert secrets.redact(text) == (shown or text)


def test_a_known_password_is_masked_in_each_spelling():
    secrets.remember_urls("https://me:p%40ss+w%2Frd@host/")
    header = base64.b64encode(b"me:p@ss+w/rd").decode()
    assert secrets.redact(f"p@ss+w/rd p%40ss%2Bw%2Frd {header}") == "*** *** ***"


@pytest.mark.parametrize("has_another", [False, True])
@pytest.mark.usefixtures("git_with_https")
def test_a_ca_for_one_git_host_serves_that_host_alone(private, home, monkeypatch, has_another):
    """Both servers have a certificate from that CA. A third has a CA that is named for all."""
    write(home / ".gitconfig", f'[http "{private.url}"]\nsslCAInfo = {private.ca}')
    with tls_server(private.ca.parent) as other, tls_server(new_ca(home / "third")) as third:
        if has_another:
            monkeypatch.setenv("GIT_SSL_CAINFO", str(third.ca))
        for server, is_trusted in ((private, True), (other, False), (third, has_another)):
            server.asked.clear()
            with contextlib.suppress(requests.exceptions.SSLError):
                network.download(f"{server.url}file", home / "file")
            for env in (git.env(), environment.networked()):  # uv runs git with the second.
                command = ["git", "ls-remote", f"{server.url}missing"]
                subprocess.run(command, env=env, capture_output=True)
            assert len(server.asked) == (3 if is_trusted else 0)
    for name in CA_VARIABLES:
        if file := environment.networked().get(name):
            assert private.ca.read_text().strip() not in Path(file).read_text()
