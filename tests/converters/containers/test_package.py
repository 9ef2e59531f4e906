import io
import struct
import zipfile

import pytest

from munseo.converters.containers.package import Package
from munseo.converters.errors import Malformed, TooLarge
from munseo.converters.limits import MAX_MEMBERS, Budget


def zipped(name, content, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


def test_names_ignore_case_and_backslashes():
    assert Package(zipped("Word\\Document.xml", "a"), Budget(10)).read("word/document.xml") == b"a"


def test_a_member_past_the_budget_is_refused():
    with pytest.raises(TooLarge):
        Package(zipped("a", bytes(1001)), Budget(1000)).read("a")


def test_a_member_that_understates_its_size_is_not_inflated_whole():
    data = bytearray(zipped("a", bytes(1 << 20)))
    struct.pack_into("<I", data, data.index(b"PK\x01\x02") + 24, 10)

    with pytest.raises(zipfile.BadZipFile, match="CRC"):
        Package(bytes(data), Budget(1000)).read("a")


def test_a_compression_that_cannot_be_bounded_is_refused():
    with pytest.raises(Malformed, match="compression"):
        Package(zipped("a", "a", zipfile.ZIP_BZIP2), Budget(10)).read("a")


def test_too_many_members_are_refused_before_they_are_listed():
    with pytest.raises(TooLarge, match="parts"):
        Package(b"PK\x01\x02".ljust(47, b"\0") * (MAX_MEMBERS + 1), Budget(10))
