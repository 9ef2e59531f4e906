"""The document model as JSON, and back."""

from typing import Final

import msgspec

from munseo.converters.errors import Malformed
from munseo.converters.model import Asset, Document
from munseo.converters.options import WriteOptions

FORMAT_VERSION: Final = 1


class _StoredAsset(msgspec.Struct):
    name: str


def write(document: Document, options: WriteOptions) -> str:
    """Each block, note and aside has its own line, so that a window of lines can page through the result."""
    encode = msgspec.json.Encoder().encode
    members = [b'"formatVersion":%d' % FORMAT_VERSION]
    for field in msgspec.structs.fields(Document):
        value = getattr(document, field.name)
        if field.name == "assets":
            value = tuple(_StoredAsset(asset.name) for asset in document.assets)
        if value and isinstance(value, tuple):
            members.append(b"%b:[\n%b\n]" % (encode(field.encode_name), b",\n".join(map(encode, value))))
        else:
            members.append(b"%b:%b" % (encode(field.encode_name), encode(value)))
    return (b"{\n%b\n}\n" % b",\n".join(members)).decode()


def load(text: str | bytes) -> Document:
    """The document that `write` was given. Its pictures have their names and no bytes."""
    try:
        members = msgspec.json.decode(text, type=dict[str, msgspec.Raw])
        if "formatVersion" not in members or msgspec.json.decode(members["formatVersion"]) != FORMAT_VERSION:
            raise Malformed(f"The JSON is not a document of formatVersion {FORMAT_VERSION}. Convert its source again.")
        assets = msgspec.json.decode(members.pop("assets", b"[]"), type=list[_StoredAsset])
        document = msgspec.json.decode(msgspec.json.encode(members), type=Document)
    except msgspec.DecodeError as error:
        raise Malformed(f"The JSON is not a document ({error}). Convert its source again.") from error
    return msgspec.structs.replace(document, assets=tuple(Asset(asset.name, b"") for asset in assets))
