import os
import subprocess
import sys
import unicodedata

import pytest

from munseo.storage.errors import BadLocation
from munseo.storage.location import Location


@pytest.mark.parametrize("key", ["a+b %20#c?d.hwp", "가/나", unicodedata.normalize("NFD", "가/나"), "/a//b", " a "])
def test_an_s3_key_is_taken_literally(key):
    location = Location.parse(f"s3://in/{key}")

    assert (location.bucket, location.path, str(location)) == ("in", key, f"s3://in/{key}")


@pytest.mark.parametrize(
    ("text", "base", "expected"),
    [
        ("S3://in", None, "s3://in/"),
        ("s3://in/a/", None, "s3://in/a"),
        ("b/c", "s3://in/a/", "s3://in/a/b/c"),
        ("./b", "s3://in", "s3://in/b"),
        (".", "s3://in/a", "s3://in/a"),
        ("/srv/b", "s3://in/a", "/srv/b"),
        ("./b//c/", "/srv/a", "/srv/a/b/c"),
        ("../b", "/srv/a", "/srv/b"),
        ("12:30 회의.hwp", "/srv", "/srv/12:30 회의.hwp"),
        ("~$lock.docx", "/srv", "/srv/~$lock.docx"),
    ],
)
def test_spellings(text, base, expected):
    assert str(Location.parse(text, base and Location.parse(base))) == expected


def test_paths_start_at_the_working_or_home_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", "/srv/home")

    assert Location.parse("a").path == str(tmp_path / "a")
    assert Location.parse("~/a").path == "/srv/home/a"


def test_dots_after_a_link_mean_what_they_do_to_the_system(tmp_path):
    (tmp_path / "deep/er").mkdir(parents=True)
    (tmp_path / "link").symlink_to("deep/er")

    assert Location.parse(f"{tmp_path}/link/../a").path == str(tmp_path / "deep/a")


@pytest.mark.parametrize("text", ["", "a\0b", "\ud800", "s3://", "s3://me:secret@in/a", "ftp://me:secret@localhost/a"])
def test_bad_locations_are_refused_without_repeating_them(text):
    with pytest.raises(BadLocation) as refusal:
        Location.parse(text)

    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("top", ["s3://in/", "/"])
def test_names_parents_and_children(top):
    folder = Location.parse(top)
    file = folder.child("가/b.hwp")

    assert (file.name, str(file), str(file.parent)) == ("b.hwp", f"{top}가/b.hwp", f"{top}가")
    assert file.parent.parent == folder == folder.parent
    assert [file.relative_to(other) for other in (folder, file.parent, file)] == ["가/b.hwp", "b.hwp", ""]
    assert folder.child("가-private/b").relative_to(file.parent) is None
    assert file.relative_to(Location.parse("s3://other")) is None


def test_local_storage_does_not_load_boto(tmp_path):
    script = "import sys, munseo.storage as s; s.open_store(s.Location.parse('.')); print('botocore' in sys.modules)"

    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == f"False{os.linesep}"


def test_an_s3_location_with_one_slash_is_no_local_folder():
    with pytest.raises(BadLocation, match="two slashes"):
        Location.parse("s3:/bucket/out")
