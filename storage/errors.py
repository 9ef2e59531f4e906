"""What a store can refuse. `code` is the public error code that a job reports for it."""

from typing import ClassVar


class StorageError(Exception):
    code: ClassVar[str]


class Missing(StorageError):
    code = "NOT_FOUND"


class Exists(StorageError):
    code = "ALREADY_EXISTS"


class Changed(StorageError):
    code = "CONFLICT"


class Oversized(StorageError):
    code = "TOO_LARGE"


class Denied(StorageError):
    code = "FORBIDDEN"


class BadLocation(StorageError):
    code = "INVALID_REQUEST"


class Unreachable(StorageError):
    """A passing fault, worth another try."""

    code = "UNAVAILABLE"


class BadCredentials(Denied):
    """No other key will fare better, so a bulk run stops."""


class MissingBucket(Missing):
    """No other key will fare better, so a bulk run stops."""


class DiskFull(Unreachable):
    """If it does not pass, no other key will fare better, so a bulk run stops."""
