"""The process's S3 client, and what its failures mean."""

import os
import threading
from functools import lru_cache
from typing import TYPE_CHECKING

import boto3
from botocore import exceptions as boto
from botocore.config import Config

from munseo.storage.errors import BadCredentials, BadLocation, Denied, MissingBucket, StorageError, Unreachable
from munseo.storage.location import Location, printable
from munseo.storage.refusals import missing

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

_CONFIG = Config(retries={"mode": "standard"}, connect_timeout=5, read_timeout=30, max_pool_connections=64)
_CHECK_KEYS = "Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE."
_CHECK_ENDPOINT = "Check AWS_ENDPOINT_URL and AWS_DEFAULT_REGION."
_REFUSED_KEYS = (BadCredentials, f"the server refused the credentials. {_CHECK_KEYS}")
_STALE_TOKEN = (BadCredentials, "the session token is wrong or has expired. Renew AWS_SESSION_TOKEN.")
_WRONG_REGION = (BadCredentials, f"the bucket is in another region. {_CHECK_ENDPOINT}")
_BUSY = (Unreachable, "the server is busy or failing. Try again later.")
_FAULTS: dict[str, tuple[type[StorageError], str]] = {
    "InvalidAccessKeyId": _REFUSED_KEYS,
    "SignatureDoesNotMatch": _REFUSED_KEYS,
    "InvalidClientTokenId": _REFUSED_KEYS,
    "ExpiredToken": _STALE_TOKEN,
    "InvalidToken": _STALE_TOKEN,
    "TokenRefreshRequired": _STALE_TOKEN,
    "AuthorizationHeaderMalformed": _WRONG_REGION,
    "PermanentRedirect": _WRONG_REGION,
    "RequestTimeTooSkewed": (BadCredentials, "this machine's clock differs from the server's. Set the clock."),
    "NoSuchBucket": (MissingBucket, f"the bucket does not exist. Create it, or check its name. {_CHECK_ENDPOINT}"),
    "InvalidBucketName": (MissingBucket, "no bucket can have this name. Check its spelling."),
    "InvalidObjectState": (Denied, "the object is archived. Restore it first."),
    "KeyTooLongError": (BadLocation, "the key is too long for this server. Shorten it."),
    "RequestTimeout": _BUSY,
    "BadDigest": _BUSY,
    "IncompleteBody": _BUSY,
}
_lock = threading.Lock()


def s3_client() -> "S3Client":
    """Making a client is slow and not thread-safe; using one is both quick and safe."""
    settings = tuple((name, os.environ[name]) for name in os.environ if name.startswith("AWS_"))
    with _lock:
        return _client_for(settings)


@lru_cache(maxsize=1)
def _client_for(settings: tuple[tuple[str, str], ...]) -> "S3Client":
    try:
        return boto3.Session().client("s3", config=_CONFIG)
    except (ValueError, boto.BotoCoreError) as error:
        raise BadCredentials(
            f"The S3 settings cannot be used ({type(error).__name__}). "
            f"AWS_ENDPOINT_URL, if set, starts with http:// or https://. {_CHECK_KEYS}"
        ) from None


def _forget_client() -> None:
    """A forked child must not share its parent's connections, nor a lock that another thread held."""
    global _lock
    _lock = threading.Lock()
    _client_for.cache_clear()


os.register_at_fork(after_in_child=_forget_client)


def status_of(error: Exception) -> int:
    """The HTTP status, or 0 if no answer came."""
    if not isinstance(error, boto.ClientError):
        return 0
    return error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)


def explain(error: Exception, action: str, location: Location) -> StorageError:
    """Only the error's code is passed on: boto's and the server's own words can hold keys and signed URLs."""
    status = status_of(error)
    code = error.response.get("Error", {}).get("Code", "") if isinstance(error, boto.ClientError) else ""
    kind: type[StorageError]
    if code in _FAULTS:
        kind, cause = _FAULTS[code]
    elif status == 404:
        return missing(location)
    elif status in (401, 403):
        kind, cause = Denied, "access is denied. Check what the credentials and the bucket's policy allow."
    elif status in (408, 409, 429) or (status >= 500 and status != 501):
        kind, cause = _BUSY
    elif status or isinstance(error, boto.ParamValidationError):
        kind, cause = BadLocation, f"the request was refused. Check the location. {_CHECK_ENDPOINT}"
    elif isinstance(error, boto.NoCredentialsError | boto.PartialCredentialsError | boto.SSOError):
        kind, cause = BadCredentials, f"no S3 credentials were found. {_CHECK_KEYS}"
    elif isinstance(error, boto.SSLError):
        kind, cause = Unreachable, "no secure connection could be made. Check AWS_ENDPOINT_URL and AWS_CA_BUNDLE."
    else:
        kind, cause = Unreachable, f"the S3 server did not answer in full. See that it is running. {_CHECK_ENDPOINT}"
    return kind(f"Cannot {action} {printable(location)} ({code or type(error).__name__}): {cause}")
