"""Where an upload goes, and the credentials for it. Both are found as twine finds them."""

import os
import sys
import urllib.parse
from dataclasses import dataclass, field

import requests
from twine import auth, exceptions, utils

from wheelyard._core import secrets
from wheelyard._core.errors import UsageError, WheelyardError

LOCAL = "local"
_NAMED = {"pypi": utils.DEFAULT_REPOSITORY, "testpypi": utils.TEST_REPOSITORY}


@dataclass(frozen=True)
class Destination:
    """An index that takes uploads."""

    name: str
    url: str
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    ca_cert: str | None = None
    client_cert: str | None = None

    @property
    def is_public(self) -> bool:
        """Say whether this is the real PyPI or TestPyPI."""
        return _host(self.url) in map(_host, _NAMED.values())

    @property
    def is_pypi(self) -> bool:
        return _host(self.url) == _host(_NAMED["pypi"])

    def listings(self) -> list[str]:
        """Return where the index may list its projects, the likeliest place first."""
        base = self.url.rstrip("/")
        beside = f"{base.removesuffix('/legacy')}/simple/"
        if self.is_public:
            return [beside.replace("//upload.", "//")]
        return list(dict.fromkeys([f"{base}/simple/", beside]))


def check_name(name: str | None) -> str:
    """Refuse what cannot name a destination, before any work."""
    choices = "give testpypi, pypi, local or an upload URL, as in `nox -s publish -- testpypi`."
    if name is None:
        raise UsageError("No index was named.", choices)
    if name not in (LOCAL, *_NAMED) and not (
        name.startswith(("http://", "https://")) and _host(name)
    ):
        raise UsageError(f"{name} is not an index that wheelyard knows.", choices)
    return name


def find(name: str, *, to_upload: bool) -> Destination:
    """Look an index up. For an upload, missing credentials are an error now, before any work."""
    url = os.environ.get("TWINE_REPOSITORY_URL") if name in _NAMED else name
    try:
        if name in _NAMED and not url:
            config = utils.get_repository_from_config(utils.DEFAULT_CONFIG_FILE, name)
        else:
            config = utils.get_repository_from_config(utils.DEFAULT_CONFIG_FILE, "", url)
    except exceptions.TwineException as error:
        raise UsageError(f"twine cannot find {name}: {error}") from None
    address = str(config["repository"])
    if name == "testpypi" and _host(address) == _host(_NAMED["pypi"]):
        raise UsageError(
            "testpypi is pointed at the real PyPI.", "correct TWINE_REPOSITORY_URL or ~/.pypirc."
        )
    username = os.environ.get("TWINE_USERNAME") or config.get("username")
    username = username or (auth.TOKEN_USERNAME if name in _NAMED else None)
    password = os.environ.get("TWINE_PASSWORD") or config.get("password")
    if to_upload:
        asking = sys.stdin.isatty() and not os.environ.get("TWINE_NON_INTERACTIVE")
        resolver = auth.Resolver.choose(asking)(config, auth.CredentialInput(username, password))
        try:
            username, password = resolver.username, resolver.password
        except (exceptions.TwineException, requests.RequestException) as error:
            raise WheelyardError(
                f"There are no credentials for {address}: {error}",
                "set TWINE_PASSWORD to an API token (and TWINE_USERNAME, if the index needs one),"
                " or use ~/.pypirc, a keyring or trusted publishing.",
            ) from None
    secrets.remember(password)
    ca_cert = os.environ.get("TWINE_CERT") or config.get("ca_cert")
    label = name if name in _NAMED else address
    return Destination(label, address, username, password, ca_cert, config.get("client_cert"))


def _host(url: str) -> str | None:
    try:
        return urllib.parse.urlsplit(url).hostname
    except ValueError:
        return None
