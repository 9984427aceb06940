"""Where an upload goes, and the credentials for it. Both are found as twine finds them."""

import dataclasses
import getpass
import os
import sys
import urllib.parse
from dataclasses import dataclass, field

from twine import auth, exceptions, utils

from wheelyard._config.tables.publish import Publish, kind_of
from wheelyard._core import secrets
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._publish.trusted import Publisher

_NAMED = {"pypi": utils.DEFAULT_REPOSITORY, "testpypi": utils.TEST_REPOSITORY}
_CDN_SECONDS = 660  # PyPI's CDN may serve an old listing for ten minutes.


@dataclass(frozen=True)
class Index:
    """An index that takes uploads."""

    name: str
    url: str
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    ca_cert: str | None = None
    client_cert: str | None = None
    listing: str | None = None
    publisher: Publisher | None = None

    @property
    def has_pypi_rules(self) -> bool:
        """Say whether it is PyPI or TestPyPI, or replaces one under its name."""
        return self.name in _NAMED or self.is_public

    @property
    def is_public(self) -> bool:
        """Say whether this is the real PyPI or TestPyPI."""
        return is_public_host(self.url)

    @property
    def is_pypi(self) -> bool:
        return self.name == "pypi" or _host(self.url) == _host(_NAMED["pypi"])

    def listings(self) -> list[str]:
        """Return where the index may list its projects, the likeliest first."""
        if self.listing:
            return [f"{self.listing.rstrip('/')}/"]
        base = self.url.rstrip("/")
        # Warehouse, and Azure Artifacts.
        beside = f"{base.removesuffix('/legacy').removesuffix('/upload')}/simple/"
        if self.is_public:
            return [beside.replace("//upload.", "//")]
        below = f"{base}/simple/"  # Artifactory, Nexus, GitLab, Gitea and pypiserver.
        devpi = f"{base}/+simple/"
        return list(dict.fromkeys([below, beside, devpi]))

    def listing_delay(self, otherwise: int) -> int:
        """Return how many seconds a new file may take to be listed."""
        return max(otherwise, _CDN_SECONDS) if self.is_public else otherwise


def pypi_listing() -> str:
    """Return where the real PyPI lists its projects."""
    return Index("pypi", _NAMED["pypi"]).listings()[0]


def is_public_host(url: str) -> bool:
    """Say whether a URL is on the real PyPI or TestPyPI."""
    hosts = {_host(address).removeprefix("upload.") for address in _NAMED.values()}
    return _host(url).removeprefix("upload.") in hosts


def find(name: str, settings: Publish, *, to_upload: bool) -> Index:
    """Look an index up. For an upload, missing credentials are an error now, before any work."""
    is_url = kind_of(name) == "url"
    url = name if is_url else None
    if name in _NAMED:
        url = os.environ.get("TWINE_REPOSITORY_URL") or None
    secrets.remember_urls(url or "")
    try:
        config = utils.get_repository_from_config(utils.DEFAULT_CONFIG_FILE, name, url)
    except (exceptions.TwineException, ValueError) as error:
        fix = "check ~/.pypirc. A section needs `repository`, and its name in `index-servers`."
        raise UsageError(f"twine cannot find {name}: {error}", fix) from None
    address = str(config["repository"])
    if name == "testpypi" and _host(address) == _host(_NAMED["pypi"]):
        raise UsageError(
            "testpypi is pointed at the real PyPI.", "correct TWINE_REPOSITORY_URL or ~/.pypirc."
        )
    username = os.environ.get("TWINE_USERNAME") or config.get("username")
    if not username:
        username = auth.TOKEN_USERNAME if name in _NAMED else None
    password = os.environ.get("TWINE_PASSWORD") or config.get("password")
    secrets.remember_login(username, password)
    listings = {key.rstrip("/"): value for key, value in settings.listings.items()}
    found = Index(
        address if is_url else name,
        address,
        username,
        password,
        os.environ.get("TWINE_CERT") or config.get("ca_cert"),
        config.get("client_cert"),
        listings.get(name.rstrip("/")) or listings.get(address.rstrip("/")),
    )
    return _with_credentials(found, config) if to_upload else found


def _with_credentials(index: Index, config: utils.RepositoryConfig) -> Index:
    """Add missing credentials from a keyring, trusted publishing or a prompt."""
    asking = sys.stdin.isatty() and not os.environ.get("TWINE_NON_INTERACTIVE")
    given = auth.CredentialInput(index.username, index.password)
    resolver = auth.Resolver.choose(asking)(config, given)
    try:
        username = resolver.username
        password = index.password or resolver.get_password_from_keyring()
        if not password and index.has_pypi_rules and username == auth.TOKEN_USERNAME:
            publisher = Publisher(index.url, index.ca_cert or True)
            if publisher.token():
                return dataclasses.replace(index, username=username, publisher=publisher)
        password = password or resolver.prompt("password or API token", getpass.getpass)
    except exceptions.TwineException as error:
        raise WheelyardError(
            f"There are no credentials for {index.url}: {error}",
            "set TWINE_PASSWORD to an API token (and TWINE_USERNAME, if the index needs one),"
            " or use ~/.pypirc, a keyring or trusted publishing.",
        ) from None
    secrets.remember_login(username, password)
    return dataclasses.replace(index, username=username, password=password)


def _host(url: str) -> str:
    try:
        return urllib.parse.urlsplit(url).hostname or ""
    except ValueError:
        return ""
