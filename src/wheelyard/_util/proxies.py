"""One proxy and one set of trusted CAs, however they were set, in the form that every tool reads.

requests, uv, rattler, git and boto3 each look at variables of their own.
"""

import functools
import hashlib
import os
import re
import ssl
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import certifi

from wheelyard._util import console, files, secrets, tool_config
from wheelyard._util.context import cache_folder

LOOPBACK = ("localhost", "127.0.0.1", "127.0.0.0/8", "::1")
_CA_VARIABLES = (
    "SSL_CERT_FILE",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "AWS_CA_BUNDLE",
    "PIP_CERT",
)
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")


def variables() -> Mapping[str, str]:
    """Return the proxy and CA variables for a process that uses the network."""
    return _variables(frozenset(os.environ.items()))


@functools.lru_cache(maxsize=1)
def _variables(_environment: object) -> Mapping[str, str]:
    """The argument is only the cache's key."""
    pip = tool_config.pip_settings()
    conda = tool_config.conda_settings()
    git = tool_config.git_settings()
    found = _proxies(pip, conda, git)
    named = [os.environ.get(name) for name in (*_CA_VARIABLES, "CONDA_SSL_VERIFY")]
    named += [pip.get("cert"), conda.get("ssl_verify")]
    named += [value for name, value in git.items() if name.endswith(".sslcainfo")]
    named += os.environ.get("SSL_CERT_DIR", "").split(os.pathsep)
    if bundle := _ca_bundle(named):
        found |= dict.fromkeys(_CA_VARIABLES, str(bundle))
    return found


def _variable(name: str) -> str:
    return os.environ.get(name) or os.environ.get(name.upper()) or ""


def _proxies(
    pip: Mapping[str, str], conda: Mapping[str, Any], git: Mapping[str, str]
) -> dict[str, str]:
    servers = conda.get("proxy_servers")
    from_conda = servers if isinstance(servers, dict) else {}
    found = {}
    for scheme in ("http", "https"):
        proxy = _variable(f"{scheme}_proxy") or _variable("all_proxy") or pip.get("proxy")
        proxy = str(proxy or from_conda.get(scheme) or git.get("http.proxy") or "")
        if proxy:
            found[f"{scheme}_proxy"] = proxy if "://" in proxy else f"http://{proxy}"
            secrets.remember_urls(found[f"{scheme}_proxy"])
    if found:
        exempt = _variable("no_proxy").replace(",", " ").split()
        # Tools take a star for "every host" only where it stands alone.
        found["no_proxy"] = "*" if "*" in exempt else ",".join(dict.fromkeys([*exempt, *LOOPBACK]))
    return found | {name.upper(): value for name, value in found.items()}


def _ca_bundle(named: Sequence[object]) -> Path | None:
    """Return one file with the system's CAs and every CA that the user named for any tool."""
    # conda's setting may also be true, false or "truststore".
    paths = [Path(name).expanduser() for name in named if name and isinstance(name, str)]
    paths = [path.resolve() for path in paths if os.access(path, os.R_OK)]
    defaults = ssl.get_default_verify_paths()
    system = Path(defaults.openssl_cafile).resolve()
    if system.is_file():
        in_system = (system, Path(defaults.openssl_capath).resolve())
        private = [path for path in paths if path not in in_system]
        return _joined([system, *private]) if private else system
    # With none named, each tool keeps to its own default, such as the keychain of macOS.
    return _joined([Path(certifi.where()), *paths]) if paths else None


def _joined(paths: Sequence[Path]) -> Path:
    certificates = []
    for path in dict.fromkeys(paths):
        members = sorted(path.iterdir()) if path.is_dir() else [path]
        readable = [file for file in members if file.is_file() and os.access(file, os.R_OK)]
        found = _CERTIFICATE.findall(b"".join(file.read_bytes() for file in readable))
        if path.is_file() and not found:
            console.warn(f"{path} is named as a CA file, and holds no certificate in PEM format")
        certificates += found
    text = b"\n".join(dict.fromkeys(certificates)) + b"\n"
    bundle = cache_folder() / "certificates" / f"{hashlib.sha256(text).hexdigest()[:24]}.pem"
    if not (bundle.is_file() and bundle.read_bytes() == text):
        with files.replacing(bundle) as partial:
            partial.write_bytes(text)
    return bundle
