"""A prefix of an S3 bucket as a store."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cached_property
from typing import IO, TYPE_CHECKING, Any

from botocore.exceptions import BotoCoreError, ClientError
from urllib3.exceptions import HTTPError

from munseo.storage.atomic import PIECE_BYTES
from munseo.storage.errors import BadLocation, Missing, MissingBucket, StorageError
from munseo.storage.location import Location, check_key, printable
from munseo.storage.refusals import changed, exists, oversized
from munseo.storage.s3_client import explain, s3_client, status_of
from munseo.storage.store import Entry

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

PAGE_KEYS = 1000
_MAX_KEY_BYTES = 1024
# A conditional PUT whose answer is lost is sent again, and then fails on its own first try. So each one leaves a
# random mark in the object's metadata. A replacement carries the latest marks along, since it may land in between.
_MARKS = "munseo-writes-v1"
_MARKS_KEPT = 32
_KEPT_ON_REPLACE = (
    "CacheControl",
    "ContentDisposition",
    "ContentLanguage",
    "ContentType",
    "ServerSideEncryption",
    "SSEKMSKeyId",
    "StorageClass",
)


class S3Store:
    def __init__(self, bucket: str, prefix: str) -> None:
        self._bucket = bucket
        self._prefix = prefix  # empty, or ending in "/"
        self._bucket_exists = False

    def list(self, prefix: str = "") -> Iterator[Entry]:
        folder = self._full_key(prefix.removesuffix("/") + "/" if prefix else "")
        with self._explained("list", prefix):
            pages = self._client.get_paginator("list_objects_v2").paginate(
                Bucket=self._bucket, Prefix=folder, PaginationConfig={"PageSize": PAGE_KEYS}
            )
            for found in (found for page in pages for found in page.get("Contents", ())):
                if found["Key"].endswith("/") and not found["Size"]:
                    continue  # a console's marker for a folder
                entry = Entry(found["Key"].removeprefix(self._prefix), found["Size"], _version(found))
                try:
                    self._address(entry.key)
                except StorageError as error:
                    entry = entry._replace(problem=str(error))
                yield entry

    def stat(self, key: str) -> Entry | None:
        head = self._head(key)
        return None if head is None else _entry(key, head)

    def read(self, key: str, max_bytes: int) -> tuple[bytes, Entry]:
        with self._explained("read", key):
            response = self._client.get_object(**self._address(key))
            entry = _entry(key, response)
            with closing(response["Body"]) as body:
                if entry.size > max_bytes:
                    raise oversized(self._location(key), entry.size, max_bytes)
                return body.read(), entry

    def stream(self, key: str) -> tuple[Iterator[bytes], Entry]:
        with self._explained("read", key):
            response = self._client.get_object(**self._address(key))

        def pieces() -> Iterator[bytes]:
            with self._explained("read", key), closing(response["Body"]) as body:
                yield from body.iter_chunks(PIECE_BYTES)

        return pieces(), _entry(key, response)

    def write(self, key: str, data: bytes | IO[bytes]) -> Entry:
        with self._explained("write", key), _rewindable(data) as (body, size):
            return Entry(key, size, _version(self._client.put_object(**self._address(key), Body=body)))

    def create(self, key: str, data: bytes | IO[bytes]) -> Entry:
        return self._put_if(key, data, None, {})

    def replace(self, key: str, data: bytes | IO[bytes], version: str) -> Entry:
        # MinIO lets If-Match pass on a missing key, which would bring a deleted object back.
        old = self._head(key)
        if old is None or _version(old) != version:
            raise changed(self._location(key))
        return self._put_if(key, data, version, old)

    def delete(self, key: str) -> None:
        with self._explained("delete", key):
            self._client.delete_object(**self._address(key))

    def _put_if(self, key: str, data: bytes | IO[bytes], version: str | None, old: Mapping[str, Any]) -> Entry:
        """Write only if the object is at `version`; None stands for no object."""
        mark = os.urandom(8).hex()
        # boto refuses to send metadata that is not ASCII.
        metadata = {name.lower(): value for name, value in old.get("Metadata", {}).items() if value.isascii()}
        metadata[_MARKS] = " ".join([mark, *_marks(old)][:_MARKS_KEPT])
        request = {name: old[name] for name in _KEPT_ON_REPLACE if name in old} | self._address(key)
        request |= {"IfNoneMatch": "*"} if version is None else {"IfMatch": f'"{version}"'}
        with self._explained("write", key), _rewindable(data) as (body, size):
            try:
                return Entry(key, size, _version(self._client.put_object(**request, Body=body, Metadata=metadata)))
            except (ClientError, BotoCoreError) as error:
                status = status_of(error)
                if 0 < status < 500 and status not in (404, 409, 412):
                    raise
                # The object tells what happened; the answer may not. SeaweedFS gives a loser a 500 or no answer.
                now = self._head(key)
                if now is not None and mark in _marks(now):
                    # If a later write has replaced ours, no version that we could give is current.
                    return Entry(key, size, _version(now) if _marks(now)[0] == mark else mark)
                if status == 412 or (None if now is None else _version(now)) != version:
                    raise (exists if version is None else changed)(self._location(key)) from None
                raise

    def _head(self, key: str) -> Mapping[str, Any] | None:
        try:
            with self._explained("read", key):
                try:
                    return self._client.head_object(**self._address(key))
                except ClientError as error:
                    status = status_of(error)
                    if status >= 500 or (status == 404 and self._bucket_exists):
                        raise
                # An answer to HEAD has no body, so only GET tells a bad key from a bad bucket or bad credentials.
                response = self._client.get_object(**self._address(key))
                response["Body"].close()
                return response
        except MissingBucket:
            raise
        except Missing:
            self._bucket_exists = True
            return None

    @cached_property
    def _client(self) -> "S3Client":
        return s3_client()

    def _address(self, key: str) -> dict[str, Any]:
        full_key = self._full_key(key)
        if not key or key.endswith("/"):
            raise BadLocation(f"{printable(self._location(key))} is named like a folder. Give it a file's name.")
        return {"Bucket": self._bucket, "Key": full_key}

    def _full_key(self, key: str) -> str:
        full_key = self._prefix + key
        check_key(full_key, self._location(""))
        try:
            size = len(full_key.encode())
        except UnicodeEncodeError:
            raise BadLocation(f"{printable(self._location(key))} is not UTF-8, as S3 requires. Rename it.") from None
        if size > _MAX_KEY_BYTES:
            raise BadLocation(f"{self._location(key)} is longer than S3's {_MAX_KEY_BYTES} bytes. Shorten it.")
        return full_key

    def _location(self, key: str) -> Location:
        return Location(self._bucket, self._prefix + key)

    @contextmanager
    def _explained(self, action: str, key: str) -> Iterator[None]:
        try:
            yield
        except (ClientError, BotoCoreError, HTTPError) as error:  # boto lets a TLS fault in a body through
            raise explain(error, action, self._location(key)) from None


@contextmanager
def _rewindable(data: bytes | IO[bytes]) -> Iterator[tuple[bytes | IO[bytes], int]]:
    """The body and its size. boto reads a stream once for its checksum and once for each try, always from byte 0."""
    if isinstance(data, bytes | bytearray):
        yield data, len(data)
    elif data.seekable() and data.tell() == 0:
        size = data.seek(0, os.SEEK_END)
        data.seek(0)
        yield data, size
    else:
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(data, copy)
            size = copy.tell()
            copy.seek(0)
            yield copy, size


def _marks(head: Mapping[str, Any]) -> list[str]:
    """Newest first. Servers differ in the letter case of metadata names."""
    found = (value for name, value in head.get("Metadata", {}).items() if name.lower() == _MARKS)
    return str(next(found, "")).split()


def _version(response: Mapping[str, Any]) -> str:
    return str(response["ETag"]).strip('"')


def _entry(key: str, response: Mapping[str, Any]) -> Entry:
    return Entry(key, response["ContentLength"], _version(response))
