import errno
import fcntl
import io
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from munseo.storage import atomic, open_object, open_store
from munseo.storage.errors import BadLocation, Denied, Exists, Missing, Unreachable
from munseo.storage.location import Location

PRELUDE = """
import os, sys
from munseo.storage import Location, open_store
from munseo.storage.errors import Changed
store = open_store(Location.parse(sys.argv[1]), durable=False)
"""


def store_at(path, **options):
    return open_store(Location.parse(str(path)), **options)


def failing(code):
    def fail(*arguments, **options):
        raise OSError(code, os.strerror(code))

    return fail


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root").mkdir()
    (tmp_path / "secret").write_text("secret")
    return tmp_path / "root"


@pytest.fixture(params=["both", "nameless files", "hard links", "neither"])
def store(request, root, monkeypatch):
    """On file systems that offer less and less."""
    if request.param in ("hard links", "neither"):
        monkeypatch.setattr(atomic, "_CAN_BE_NAMELESS", False)
    if request.param in ("nameless files", "neither"):
        monkeypatch.setattr(os, "link", failing(errno.EPERM))
    return store_at(root)


def test_writes_leave_only_their_file(store, root):
    name = "가" * 85
    entry = store.create(name, b"one")
    with pytest.raises(Exists):
        store.create(name, b"two")
    entry = store.replace(name, b"six", entry.version)

    assert os.listdir(root) == [name]
    assert store.read(name, 3) == (b"six", entry)


def test_a_new_file_obeys_the_umask_and_a_replaced_one_keeps_its_mode(store, root):
    before = os.umask(0o027)
    try:
        store.write("a/b", b"x")
        assert [(root / key).stat().st_mode & 0o777 for key in ("a", "a/b")] == [0o750, 0o640]
        (root / "a/b").chmod(0o606)
        store.write("a/b", b"y")
    finally:
        os.umask(before)

    assert (root / "a/b").stat().st_mode & 0o777 == 0o606


def test_a_full_disk_keeps_the_old_file(store, root, monkeypatch):
    store.write("a", b"old")
    monkeypatch.setattr(os, "fsync", failing(errno.ENOSPC))

    with pytest.raises(Unreachable, match="root/a: the disk or its quota is full"):
        store.write("a", b"new")
    assert [path.read_bytes() for path in root.iterdir()] == [b"old"]


def test_bulk_writes_do_not_wait_for_the_disk(root, monkeypatch):
    monkeypatch.setattr(os, "fsync", failing(errno.EIO))

    assert store_at(root, durable=False).write("a/b", b"x").size == 1


def test_a_replace_changes_the_version_even_if_the_clock_is_behind(root):
    store = store_at(root)
    store.write("a", b"0")
    os.utime(root / "a", (4_000_000_000, 4_000_000_000))
    versions = [store.stat("a").version]
    for _ in range(20):
        versions.append(store.replace("a", b"1", versions[-1]).version)

    assert len(set(versions)) == 21


def test_no_update_is_lost_between_processes(root):
    (root / "count").write_text("0")
    script = """
done = 0
while done < 50:
    data, entry = store.read("count", 9)
    try:
        store.replace("count", b"%d" % (int(data) + 1), entry.version)
        done += 1
    except Changed:
        pass
"""
    racers = [subprocess.Popen([sys.executable, "-c", PRELUDE + script, root]) for _ in range(4)]

    assert [racer.wait() for racer in racers] == [0] * 4
    assert (root / "count").read_text() == "200"


def test_a_killed_writer_leaves_nothing(root):
    try:
        os.close(os.open(root, os.O_TMPFILE | os.O_WRONLY))
    except (AttributeError, OSError):
        pytest.skip("this file system has no nameless files")
    script = """
class Fatal:
    def read(self, size):
        os.kill(os.getpid(), 9)
store.write("a", Fatal())
"""

    assert subprocess.run([sys.executable, "-c", PRELUDE + script, root]).returncode == -signal.SIGKILL
    assert os.listdir(root) == []


def test_a_draft_is_never_listed(store):
    class Watching(io.BytesIO):
        def read(self, size):
            seen.extend(store.list())
            return super().read(size)

    seen = []
    store.write("a", Watching(b"x"))

    assert seen == []


@pytest.mark.parametrize("key", ["file", "folder/secret", "dangling", "folder/new/file", "/secret"])
def test_no_link_leads_outside(root, key):
    (root / "file").symlink_to("../secret")
    (root / "folder").symlink_to("..")
    (root / "dangling").symlink_to("../new")
    store = store_at(root)

    for call in (store.stat, store.stream, lambda key: store.write(key, b"x"), lambda key: store.create(key, b"x")):
        with pytest.raises(Denied):
            call(key)
    with pytest.raises(Denied):
        store.delete("folder/secret")
    assert sorted(os.listdir(root.parent)) == ["root", "secret"]


def test_a_link_that_the_user_names_is_followed_and_kept(root):
    (root / "link").symlink_to("../secret")

    store, key = open_object(Location.parse(str(root / "link")))
    store.replace(key, b"edited", store.read(key, 9)[1].version)

    assert (root / "link").is_symlink()
    assert (root.parent / "secret").read_text() == "edited"


def test_listing_names_what_it_cannot_offer(root):
    (root / "a").write_text("a")
    os.mkfifo(root / "fifo")
    for name, target in {"broken": "gone", "cycle": "cycle", "inside": "a", "out": "../secret", "self": "."}.items():
        (root / name).symlink_to(target)
    store = store_at(root)

    problems = {entry.key: entry.problem for entry in store.list()}

    assert list(problems) == ["a", "broken", "cycle", "fifo", "inside", "out"]
    assert problems["a"] == problems["inside"] == ""
    for key, cause in {"broken": "broken", "cycle": "loop", "fifo": "pipe", "out": "leads outside"}.items():
        assert cause in problems[key]
    with pytest.raises(BadLocation, match="pipe"):
        store.read("fifo", 9)


@pytest.fixture
def unprivileged_folder():
    """Root may read anything, so the test runs as nobody."""
    user = os.geteuid()
    os.seteuid(user or 65534)
    try:
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder)
    finally:
        os.seteuid(user)


def test_an_unreadable_folder_is_listed_as_a_problem(unprivileged_folder):
    store = store_at(unprivileged_folder)
    for key in ("a.b", "a/b", "c"):
        store.write(key, b"x")
    (unprivileged_folder / "a").chmod(0)

    entries = list(store.list())

    assert sorted((entry.key, "permission" in entry.problem) for entry in entries) == [
        ("a.b", False),
        ("a/", True),
        ("c", False),
    ]
    with pytest.raises(Denied, match="permission"):
        store.write("a/new", b"x")


def test_cp949_names_work_and_messages_about_them_are_text(root):
    key = os.fsdecode("공고.hwp".encode("cp949"))
    store = store_at(root)
    store.write("가", b"")
    store.write(key, b"x")

    assert {entry.key for entry in store.list()} == {key, "가"}
    with pytest.raises(Exists) as refusal:
        store.create(key, b"y")
    assert rb"\xb0\xf8" in str(refusal.value).encode()


def test_paths_of_the_wrong_kind(root):
    store = store_at(root)
    store.write("folder/file", b"x")

    with pytest.raises(Missing):
        list(store_at(root / "gone").list())
    with pytest.raises(BadLocation, match="is a file, not a folder"):
        list(store.list("folder/file"))
    with pytest.raises(BadLocation, match="is a file, not a folder"):
        store.write("folder/file/below", b"x")
    with pytest.raises(BadLocation, match="is a folder"):
        store.read("folder", 9)
    with pytest.raises(BadLocation, match="is a folder"):
        store.write("folder", b"x")


def test_a_file_that_grows_while_it_is_read_is_not_passed_off_as_whole(root):
    (root / "a").write_text("half")
    pieces, _ = store_at(root).stream("a")
    with (root / "a").open("a") as file:
        file.write(" and more")

    with pytest.raises(Unreachable, match="being written"):
        list(pieces)


def test_a_write_protected_file_is_not_replaced(tmp_path):
    store = store_at(tmp_path)
    version = store.create("a", b"one").version
    (tmp_path / "a").chmod(0o444)

    with pytest.raises(Denied, match="write-protected"):
        store.replace("a", b"two", version)


def test_another_programs_lock_on_the_folder_is_named_instead_of_waited_for(tmp_path, monkeypatch):
    monkeypatch.setattr(atomic, "LOCK_SECONDS", 0.05)
    folder = os.open(tmp_path, os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)

    with pytest.raises(Denied, match="holds a lock"):
        store_at(tmp_path).write("a", b"one")
    os.close(folder)


def test_a_folder_larger_than_one_sorted_part_is_listed_whole(tmp_path):
    for number in range(4500):
        (tmp_path / str(number)).touch()

    assert sorted(int(entry.key) for entry in store_at(tmp_path).list()) == list(range(4500))
