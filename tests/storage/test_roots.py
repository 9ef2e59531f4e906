import pytest

from munseo.storage.errors import Denied
from munseo.storage.roots import Roots


@pytest.fixture
def roots(tmp_path):
    (tmp_path / "root/sub").mkdir(parents=True)
    (tmp_path / "root-private").mkdir()
    (tmp_path / "root/out").symlink_to("../root-private")
    (tmp_path / "root/dangling").symlink_to("../root-private/new.docx")
    (tmp_path / "root/in").symlink_to("sub")
    (tmp_path / "alias").symlink_to("root")
    return Roots([str(tmp_path / "alias"), "s3://in/a/"])


@pytest.mark.parametrize("text", ["sub/x", "in/x", "sub/../in/x", "{}/root/sub/x", "{}/alias/sub/x"])
def test_a_path_inside_resolves_to_its_real_place(roots, tmp_path, text):
    assert str(roots.resolve(text.format(tmp_path))) == str(tmp_path / "root/sub/x")


@pytest.mark.parametrize("text", ["s3://in/a", "s3://in/a/b..c/x"])
def test_a_key_inside_is_kept(roots, text):
    assert str(roots.resolve(text)) == text


@pytest.mark.parametrize(
    "text",
    [
        *("..", "../x", "out/x", "out/../x", "dangling", "missing/../out/x", "{}/root-private/x"),
        *("s3://in/a-private/x", "s3://in/a/../b", "s3://in/a/..", "s3://other/a/x", "s3://in"),
    ],
)
def test_every_way_out_is_denied(roots, tmp_path, text):
    with pytest.raises(Denied, match="outside"):
        roots.resolve(text.format(tmp_path))


def test_a_relative_path_under_an_s3_root():
    roots = Roots(["s3://in/a"])

    assert str(roots.resolve("b/c.hwp")) == "s3://in/a/b/c.hwp"
    with pytest.raises(Denied):
        roots.resolve("../c.hwp")
