import json
import shutil
import subprocess
import sys
import tempfile
import time

import psutil
import pytest

from munseo.converters.errors import ConverterFailed, InvalidRequest
from munseo.converters.external.converter import check_converter, convert
from munseo.converters.options import ConverterOptions


def shell(script, **limits):
    return ConverterOptions(command="/bin/sh", args=("-c", script, "converter", "{input}"), **limits)


@pytest.fixture(autouse=True)
def scratch_is_left_empty(tmp_path_factory, monkeypatch):
    scratch = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    yield
    assert list(scratch.iterdir()) == []


def ends(pid):
    for _ in range(500):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.01)
    return False


def test_the_input_is_both_a_file_and_standard_input():
    assert convert(b"ab", "rtf", shell('cat "$1"; cat')) == b"abab"


@pytest.mark.parametrize(
    ("extension", "name"),
    [("ODT", "odt"), (".rtf", "rtf"), ("", "bin"), ("../x", "bin"), ("a b", "bin"), ("a\n", "bin"), ("문서", "bin")],
)
def test_only_a_plain_extension_reaches_the_command_line(extension, name):
    assert convert(b"", extension, shell('basename "$1"')) == f"document.{name}\n".encode()


def test_the_environment_holds_no_credentials(monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
    script = "import json, os; print(json.dumps([dict(os.environ), os.getcwd(), os.stat('.').st_mode & 0o777]))"

    environment, directory, mode = json.loads(
        convert(b"", "bin", ConverterOptions(command=sys.executable, args=("-c", script)))
    )

    assert set(environment) == {"PATH", "LANG", "HOME", "TMPDIR"}
    assert environment["HOME"] == environment["TMPDIR"] == directory
    assert mode == 0o700


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (shell("seq 100000 >&2; echo 마지막 >&2; exit 3"), r"(?s)status 3.{0,2200}마지막$"),
        (shell("echo part; kill -9 $$"), "signal 9"),
        (shell("echo; echo why >&2"), "printed nothing.*why"),
        (shell("yes", max_output_bytes=1000), "more than 1,000 bytes"),
        (shell("exec >&- 2>&-; sleep 60", timeout_seconds=0.2), "0.2 seconds"),
        (shell("mkdir d; touch d/f; chmod 0 d; exit 1"), "status 1"),
        (ConverterOptions(command="/no/such/program"), "could not be started"),
        (ConverterOptions(command="cat"), "absolute"),
    ],
)
def test_a_failure_names_its_cause(options, message):
    with pytest.raises(ConverterFailed, match=message):
        convert(b"", "bin", options)


def test_children_are_killed_after_a_normal_exit():
    assert ends(int(convert(b"", "bin", shell("sleep 600 & echo $!"))))


@pytest.mark.parametrize("then", ["wait", "yes"])
def test_children_are_killed_at_a_limit(tmp_path, then):
    options = shell(f"sleep 600 & echo $! > '{tmp_path}/pid'; {then}", timeout_seconds=1, max_output_bytes=1000)

    with pytest.raises(ConverterFailed):
        convert(b"", "bin", options)

    assert ends(int((tmp_path / "pid").read_text()))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"command": "pandoc"}, "COMMAND must be an absolute path"),
        ({"command": "/no/such/program"}, "COMMAND .* not a file"),
        ({"command": "/"}, "COMMAND .* not a file"),
        ({"command": __file__}, "COMMAND .* not executable"),
        ({"command": "/opt/convert.CMD"}, "batch file"),
        ({"command": "/opt/convert.Bat. "}, "batch file"),
        ({"args": ("a\0",)}, "ARGS"),
        ({"timeout_seconds": 0}, "TIMEOUT_SECONDS"),
        ({"timeout_seconds": float("nan")}, "TIMEOUT_SECONDS"),
        ({"max_output_bytes": 0}, "MAX_OUTPUT_BYTES"),
        ({"mode": "always"}, "MODE"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(InvalidRequest, match=message):
        check_converter(ConverterOptions(**settings))


@pytest.mark.skipif(not shutil.which("pandoc"), reason="pandoc is not installed")
@pytest.mark.parametrize("extension", ["rtf", "odt"])
def test_the_documented_pandoc_recipe(extension):
    made = subprocess.run(
        ["pandoc", "-s", "-t", extension, "-o", "-"],
        input="2026 **입찰공고**".encode(),
        capture_output=True,
        check=True,
    )
    options = ConverterOptions(
        command=shutil.which("pandoc"), args=("--sandbox", "-t", "gfm", "--wrap=none", "{input}")
    )
    check_converter(options)

    assert convert(made.stdout, extension, options).decode().strip() == "2026 **입찰공고**"
