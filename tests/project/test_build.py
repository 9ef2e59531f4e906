"""Builds that are not compiled."""

import os
import subprocess
import sys
import zipfile

import pytest

from hatch_build import SOURCES
from tests.support.commands import CHECKOUT


def build(folder, target="wheel", **variables):
    """The wheel's path, and what the build printed."""
    environment = {name: value for name, value in os.environ.items() if name != "MUNSEO_BUILD_PURE"} | variables
    command = [sys.executable, "-m", "hatchling", "build", "--target", target, "--directory", folder]
    done = subprocess.run(command, cwd=CHECKOUT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    (wheel,) = folder.glob("*.whl")
    return wheel, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("variables", "reason"),
    [
        ({"CC": "no-such-compiler"}, "there is no C compiler"),
        ({"CC": "false"}, "cannot compile Python.h"),
        ({"MUNSEO_BUILD_PURE": "1"}, "MUNSEO_BUILD_PURE is set"),
    ],
)
def test_a_build_that_cannot_compile_says_so_and_gives_a_pure_wheel_that_reads(tmp_path, variables, reason):
    wheel, printed = build(tmp_path, **variables)
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")

    script = "import munseo, sys; print(munseo.__file__, munseo.read(sys.argv[1]).markdown)"
    command = [sys.executable, "-c", script, CHECKOUT / "examples/archive/공고문.hwpx"]
    output = subprocess.check_output(command, cwd=tmp_path / "site", text=True)

    assert "built as pure Python" in printed
    assert reason in printed
    assert wheel.name.endswith("-py3-none-any.whl")
    assert output.startswith(str(tmp_path))
    assert "| 도서 구입 | 12곳 | 300만 원 |" in output


def test_an_editable_install_is_not_compiled(tmp_path):
    wheel, _ = build(tmp_path, "wheel:editable")

    assert wheel.name.endswith("-py3-none-any.whl")


def test_no_compiled_module_looks_for_its_own_file():
    assert [source for source in SOURCES if "__file__" in (CHECKOUT / source).read_text()] == []
