"""Listings in the order of whole keys, also from servers that sort each folder by itself."""

from collections.abc import Iterator
from itertools import chain
from operator import itemgetter
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client
    from mypy_boto3_s3.type_defs import ListObjectsV2OutputTypeDef, ObjectTypeDef

PAGE_KEYS = 1000


def objects_below(client: "S3Client", bucket: str, prefix: str) -> Iterator["ObjectTypeDef"]:
    pages = _pages(client, Bucket=bucket, Prefix=prefix)
    first = next(pages)
    received = first.get("Contents", [])
    ordered = sorted(received, key=itemgetter("Key"))  # code points sort as their UTF-8 bytes do
    # SeaweedFS gives "a/b" before "a.b". A proxy may hide its name, but seldom its order.
    server = first["ResponseMetadata"]["HTTPHeaders"].get("server", "")
    if not first.get("IsTruncated"):
        yield from ordered
    elif "seaweedfs" in server.lower() or ordered != received:
        yield from _folder_by_folder(client, bucket, prefix)
    else:
        for page in chain([first], pages):
            yield from page.get("Contents", ())


def _folder_by_folder(client: "S3Client", bucket: str, prefix: str) -> Iterator["ObjectTypeDef"]:
    children: dict[str, ObjectTypeDef | None] = {}
    for page in _pages(client, Bucket=bucket, Prefix=prefix, Delimiter="/"):
        children.update((folder["Prefix"], None) for folder in page.get("CommonPrefixes", ()))
        children.update((found["Key"], found) for found in page.get("Contents", ()))
    for key in sorted(children):
        if found := children[key]:
            yield found
        elif key != prefix:
            yield from objects_below(client, bucket, key)


def _pages(client: "S3Client", **query: Any) -> Iterator["ListObjectsV2OutputTypeDef"]:
    return iter(client.get_paginator("list_objects_v2").paginate(**query, PaginationConfig={"PageSize": PAGE_KEYS}))
