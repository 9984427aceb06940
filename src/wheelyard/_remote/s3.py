"""A client for Amazon S3 and the services that speak its protocol. It is slow to import."""

import contextlib
from collections.abc import Iterator
from typing import Any

import boto3
import boto3.exceptions
import botocore
import botocore.config
import botocore.exceptions

from wheelyard._core import proxies, secrets
from wheelyard._remote import network

ERRORS = (
    boto3.exceptions.Boto3Error,
    botocore.exceptions.BotoCoreError,
    botocore.exceptions.ClientError,
    ValueError,  # For an endpoint that is no URL.
)


def anonymous_status(signed: Any, bucket: str, key: str) -> int | None:
    """Return the HTTP status that a reader without credentials gets for an object, if any."""
    changes = botocore.config.Config(signature_version=botocore.UNSIGNED)
    unsigned = boto3.Session().client(
        "s3",
        endpoint_url=signed.meta.endpoint_url,
        verify=proxies.variables().get("AWS_CA_BUNDLE"),
        config=signed.meta.config.merge(changes),
    )
    try:
        reply = unsigned.head_object(Bucket=bucket, Key=key)
    except botocore.exceptions.ClientError as error:
        reply = error.response
    except botocore.exceptions.BotoCoreError:
        return None
    return int(reply["ResponseMetadata"]["HTTPStatusCode"])


def client(endpoint: str | None, region: str | None, *, anonymous: bool = False) -> Any:
    """Find credentials as the AWS command line does. With ``anonymous``, none are needed."""
    session = boto3.Session(region_name=region)
    credentials = session.get_credentials()
    if credentials:
        secrets.remember(credentials.secret_key)
        secrets.remember(credentials.token)
    elif not anonymous:
        raise botocore.exceptions.NoCredentialsError
    signing = {} if credentials else {"signature_version": botocore.UNSIGNED}
    # A client is the only way to learn the endpoint, on which the proxy depends.
    probe = session.client("s3", endpoint_url=endpoint, config=botocore.config.Config(**signing))
    config = botocore.config.Config(
        proxies=network.proxies_for(probe.meta.endpoint_url),
        retries={"mode": "standard", "max_attempts": 5},
        # Several other services refuse the checksums that boto3 adds by default.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
        **signing,
    )
    verify = proxies.variables().get("AWS_CA_BUNDLE")
    return session.client("s3", endpoint_url=endpoint, verify=verify, config=config)


@contextlib.contextmanager
def unless_missing() -> Iterator[None]:
    """Leave the block quietly if its object does not exist."""
    try:
        yield
    except botocore.exceptions.ClientError as error:
        if error.response.get("Error", {}).get("Code") not in ("NoSuchKey", "404"):
            raise
