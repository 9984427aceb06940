"""Trusted publishing: a CI job's identity is exchanged for a token that lasts 15 minutes.

twine can do this too, but only once a run, and never for an index that `.pypirc` has moved.
"""

import os
import time
import urllib.parse
from dataclasses import dataclass, field
from http import HTTPStatus

import id as identity
import requests

from wheelyard._core import secrets
from wheelyard._core.errors import WheelyardError
from wheelyard._remote import network

_CI_SYSTEMS = (
    "GITHUB_ACTIONS",
    "GITLAB_CI",
    "BUILDKITE",
    "CIRCLECI",
    "GOOGLE_SERVICE_ACCOUNT_NAME",
)
_RENEW_AFTER_SECONDS = 600
# The last two are for a reply that is JSON of another shape.
_ERRORS = (identity.IdentityError, requests.RequestException, LookupError, TypeError)
_FIX = "register this workflow as a trusted publisher, and give its job `id-token: write`."


@dataclass
class Publisher:
    """Gets and renews the token for one index."""

    url: str
    verify: str | bool
    _token: str = field(default="", repr=False)
    _minted: float = 0.0

    def token(self) -> str:
        """Return a token with time left. It is empty where no CI system gives an identity."""
        if not self._token or time.monotonic() > self._minted + _RENEW_AFTER_SECONDS:
            try:
                self._token = network.retried("the token exchange", self._mint)
            except _ERRORS as error:
                cause = f"Trusted publishing failed: {str(error).strip()}"
                raise WheelyardError(cause, _FIX) from None
            self._minted = time.monotonic()
        return self._token

    def forget(self) -> None:
        self._token = ""

    def _mint(self) -> str:
        """Exchange a new proof of identity for a token. The index takes each proof only once."""
        if not any(map(os.environ.get, _CI_SYSTEMS)):
            return ""
        session = network.session()
        session.verify = self.verify
        address = urllib.parse.urljoin(self.url, "/_/oidc/audience")
        asked = session.get(address, timeout=network.TIMEOUT)
        asked.raise_for_status()
        proof = _identity(asked.json()["audience"])
        if proof is None:
            return ""
        secrets.remember(proof)
        address = urllib.parse.urljoin(self.url, "/_/oidc/mint-token")
        reply = session.post(
            address,
            json={"token": proof},
            timeout=network.TIMEOUT,
            allow_redirects=False,
        )
        if reply.status_code == HTTPStatus.UNPROCESSABLE_ENTITY:
            reasons = "; ".join(
                f"{error['code']}: {error['description']}" for error in reply.json()["errors"]
            )
            raise WheelyardError(f"The index refused this job's identity ({reasons}).", _FIX)
        reply.raise_for_status()
        token = str(reply.json()["token"])
        secrets.remember(token)
        return token


def _identity(audience: str) -> str | None:
    """Ask the CI system who this job is. `id` would ask GitHub without the user's proxy or CA."""
    url = os.environ.get("ACTIONS_ID_TOKEN_REQUEST_URL")
    token = os.environ.get("ACTIONS_ID_TOKEN_REQUEST_TOKEN")
    if not (url and token):
        return identity.detect_credential(audience)
    query = {"audience": audience}
    with network.session() as session:
        reply = session.get(url, params=query, auth=network.bearer(token), timeout=network.TIMEOUT)
    reply.raise_for_status()
    return str(reply.json()["value"])
