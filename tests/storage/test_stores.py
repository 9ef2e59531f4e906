"""What every store promises."""

import io
import os
import threading
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest

from munseo.storage import open_object, open_store
from munseo.storage.errors import BadLocation, Changed, Denied, Exists, Missing, Oversized
from munseo.storage.location import Location


@pytest.fixture(params=["local", "s3"])
def folder(request, tmp_path):
    if request.param == "local":
        return Location.parse(str(tmp_path / "new" / "문서"))
    return Location.parse(f"s3://{request.getfixturevalue('s3_bucket')}/new/문서/")


@pytest.fixture
def store(folder):
    return open_store(folder)


def race(attempt, refusal, racers=8):
    """The numbers of the racers that were not refused."""
    barrier = threading.Barrier(racers)

    def run(number):
        barrier.wait()
        try:
            attempt(number)
        except refusal:
            return None
        return number

    with ThreadPoolExecutor(racers) as pool:
        return [number for number in pool.map(run, range(racers)) if number is not None]


@pytest.mark.parametrize(
    "key", ["가/공고문.hwp", unicodedata.normalize("NFD", "공고문.hwp"), "a b+c%20d#e?f=&.txt", "x" * 255]
)
def test_every_call_gives_the_same_entry(store, key):
    entry = store.write(key, b"content")
    pieces, streamed = store.stream(key)

    assert (entry.key, entry.size) == (key, 7)
    assert store.read(key, 7) == (b"content", entry)
    assert (b"".join(pieces), streamed) == (b"content", entry)
    assert store.stat(key) == entry
    assert list(store.list()) == [entry]


def test_a_listing_has_every_key_once(store):
    keys = ["B", "a b/c", "a.b", "a/b", "a/b.c", "a/c/d", "a0", "가", "ｚ", "😀"]
    for key in reversed(keys):
        store.write(key, b"")

    assert sorted(entry.key for entry in store.list()) == keys


@pytest.mark.parametrize("prefix", ["a", "a/"])
def test_a_prefix_is_a_whole_folder(store, folder, prefix):
    for key in ("a/1", "a-private/2", "ab"):
        store.write(key, b"x")

    assert [entry.key for entry in store.list(prefix)] == ["a/1"]
    assert [entry.key for entry in open_store(folder.child("a")).list()] == ["1"]


def test_a_missing_key(store):
    store.write("folder/other", b"x")
    store.delete("gone")

    assert store.stat("gone") is None
    assert store.stat("folder") is None
    assert store.stat("folder/other/below") is None
    with pytest.raises(Missing, match="문서/gone does not exist"):
        store.read("gone", 10)
    with pytest.raises(Missing):
        store.stream("gone")


def test_an_object_over_the_limit_is_refused(store):
    store.write("a", b"12345")

    with pytest.raises(Oversized, match="5 bytes, over the limit of 4"):
        store.read("a", 4)


def test_streams_are_written_from_where_they_stand(store):
    large = os.urandom(2_500_000)
    started = io.BytesIO(b"header,body")
    started.read(7)
    reader, writer = os.pipe()
    os.write(writer, b"piped")
    os.close(writer)

    with open(reader, "rb") as pipe:
        entries = [store.write("a", io.BytesIO(large)), store.create("b", started), store.create("c", pipe)]

    assert [entry.size for entry in entries] == [len(large), 4, 5]
    assert [b"".join(store.stream(key)[0]) for key in "abc"] == [large, b"body", b"piped"]


def test_create_never_overwrites_even_with_equal_bytes(store):
    store.create("a", b"first")

    for data in (b"second", b"first"):
        with pytest.raises(Exists):
            store.create("a", data)
    assert store.read("a", 99)[0] == b"first"


def test_replace_needs_the_current_version(store):
    first = store.create("a", b"one")
    second = store.replace("a", b"two", first.version)

    with pytest.raises(Changed):
        store.replace("a", b"six", first.version)
    assert store.read("a", 99) == (b"two", second)


def test_replace_does_not_bring_a_deleted_object_back(store):
    entry = store.create("a", b"one")
    store.delete("a")

    with pytest.raises(Changed):
        store.replace("a", b"two", entry.version)
    assert store.stat("a") is None


def test_one_racing_create_wins(store):
    (winner,) = race(lambda number: store.create("a/b", b"%d" % number), Exists)

    assert store.read("a/b", 9)[0] == b"%d" % winner


def test_one_racing_replace_wins(store):
    version = store.create("a", b"-").version

    (winner,) = race(lambda number: store.replace("a", b"%d" % number, version), Changed)

    assert store.read("a", 9)[0] == b"%d" % winner


@pytest.mark.parametrize(
    ("key", "refusal"),
    [("../x", Denied), ("a/../../x", Denied), ("", BadLocation), ("a/", BadLocation), ("a\0", BadLocation)],
)
def test_bad_keys_are_refused(store, key, refusal):
    for call in (store.stat, store.stream, store.delete, lambda key: store.write(key, b"x")):
        with pytest.raises(refusal):
            call(key)


def test_an_overlong_name_is_explained(store):
    with pytest.raises(BadLocation, match="Shorten it"):
        store.write("가" * 400, b"x")


def test_an_object_is_opened_by_its_location(store, folder):
    entry = store.write("a/b #1.hwp", b"x")

    parent, key = open_object(Location.parse(f"{folder}/a/b #1.hwp"))

    assert parent.read(key, 1) == (b"x", entry._replace(key="b #1.hwp"))
