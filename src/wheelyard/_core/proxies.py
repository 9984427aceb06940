"""One proxy and one set of trusted CAs, however they were set, in the form that every tool reads.

requests, uv, rattler, git and boto3 each look at variables of their own. A CA that git's
``http.<url>.sslCAInfo`` names is in none of those variables: it is trusted for that URL alone.
"""

import functools
import hashlib
import os
import re
import ssl
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import certifi

from wheelyard._core import console, files, git_settings, secrets, tool_config
from wheelyard._core.context import cache_folder

LOOPBACK = ("localhost", "127.0.0.1", "127.0.0.0/8", "::1")
_CA_VARIABLES = (
    "SSL_CERT_FILE",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "AWS_CA_BUNDLE",
    "PIP_CERT",
)
_GIT_CA = "http.sslcainfo"
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")


def variables() -> Mapping[str, str]:
    """Return the proxy and CA variables for a process that uses the network."""
    return _settings(frozenset(os.environ.items())).variables


def git_config() -> Mapping[str, str]:
    """Return the settings that give git its CAs, if some of those are for one URL alone."""
    return _settings(frozenset(os.environ.items())).git_config


def ca_for(url: str) -> str | None:
    """Return the file of the CAs that are trusted for a URL."""
    if git_config() and (named := git_settings.for_url(_GIT_CA, url)):
        return str(_with_ca(variables().get("SSL_CERT_FILE"), named))
    return variables().get("SSL_CERT_FILE")


def as_git_variables(config: Mapping[str, str], first: int = 0) -> dict[str, str]:
    """Return the variables that give git these settings, after ``first`` earlier ones."""
    found = {"GIT_CONFIG_COUNT": str(first + len(config))}
    for number, (key, value) in enumerate(config.items(), first):
        found[f"GIT_CONFIG_KEY_{number}"] = key
        found[f"GIT_CONFIG_VALUE_{number}"] = value
    return found


@dataclass(frozen=True)
class _Settings:
    variables: Mapping[str, str]
    git_config: Mapping[str, str]


@functools.lru_cache(maxsize=1)
def _settings(_environment: object) -> _Settings:
    """Gather every tool's settings. The argument only renews them when the environment changes."""
    pip = tool_config.pip_settings()
    conda = tool_config.conda_settings()
    git = git_settings.http()
    found = _proxies(pip, conda, git)
    named = [os.environ.get(name) for name in (*_CA_VARIABLES, "CONDA_SSL_VERIFY")]
    named += [pip.get("cert"), conda.get("ssl_verify"), git.get(_GIT_CA)]
    named += os.environ.get("SSL_CERT_DIR", "").split(os.pathsep)
    if bundle := _ca_bundle(named):
        found |= dict.fromkeys(_CA_VARIABLES, str(bundle))
    config = _cas_by_url(git, found.get("SSL_CERT_FILE"))
    if config:
        found.pop("GIT_SSL_CAINFO", None)  # It would win over every setting.
        found |= as_git_variables(config)  # Not only for wheelyard's own git: uv runs one too.
    return _Settings(found, config)


def _cas_by_url(git: Mapping[str, str], bundle: str | None) -> dict[str, str]:
    """Return git's settings, in which each URL has its own CA beside those that serve all."""
    config = {}
    for name, value in git.items():
        if name.endswith(".sslcainfo") and name != _GIT_CA:
            config[name] = str(_with_ca(bundle, value))
    if config and bundle:
        config[_GIT_CA] = bundle
    return config


def _with_ca(bundle: str | None, named: str) -> Path:
    return _joined([Path(bundle or certifi.where()), *_readable([named])])


def _readable(named: Sequence[object]) -> list[Path]:
    # conda's setting may also be true, false or "truststore".
    paths = [Path(name).expanduser() for name in named if name and isinstance(name, str)]
    return [path.resolve() for path in paths if os.access(path, os.R_OK)]


def _variable(name: str) -> str:
    return os.environ.get(name) or os.environ.get(name.upper()) or ""


def _proxies(
    pip: Mapping[str, str], conda: Mapping[str, Any], git: Mapping[str, str]
) -> dict[str, str]:
    """Return the proxy variables. The environment's win, then pip's, conda's and git's settings."""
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
    paths = _readable(named)
    defaults = ssl.get_default_verify_paths()
    system = Path(defaults.openssl_cafile).resolve()
    if system.is_file():
        in_system = (system, Path(defaults.openssl_capath).resolve())
        private = [path for path in paths if path not in in_system]
        return _joined([system, *private]) if private else system
    # With none named, each tool keeps to its own default, such as the keychain of macOS.
    return _joined([Path(certifi.where()), *paths]) if paths else None


def _joined(paths: Sequence[Path]) -> Path:
    """Return one file in the cache with the certificates of these files and folders."""
    certificates = []
    for path in dict.fromkeys(paths):
        members = sorted(path.iterdir()) if path.is_dir() else [path]
        readable = [file for file in members if file.is_file() and os.access(file, os.R_OK)]
        found = _CERTIFICATE.findall(b"".join(file.read_bytes() for file in readable))
        if path.is_file() and not found:
            console.warn(
                f"{path} is named as a CA file, and holds no certificate in PEM format",
                lasting=False,
            )
        certificates += found
    text = b"\n".join(dict.fromkeys(certificates)) + b"\n"
    bundle = cache_folder() / "certificates" / f"{hashlib.sha256(text).hexdigest()[:24]}.pem"
    if not (bundle.is_file() and bundle.read_bytes() == text):
        with files.replacing(bundle) as partial:
            partial.write_bytes(text)
    return bundle
