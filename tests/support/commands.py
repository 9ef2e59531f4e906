"""Run the `munseo` command as real processes, and look at what they leave."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

CHECKOUT = Path(__file__).parents[2]


class Commands:
    """`settings` become MUNSEO_* variables. Whatever is still running at the end is killed."""

    def __init__(self, folder, module="tests.support.faulty", **settings):
        self.folder = Path(folder)
        self.module = module
        self.settings = settings
        self.temporary = self.folder / ".temporary"
        self.temporary.mkdir(exist_ok=True)
        self.started = []

    def run(self, *arguments, input=None, **settings):
        return subprocess.run(
            self._command(arguments), input=input, capture_output=True, text=True, timeout=200, **self._place(settings)
        )

    def json(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    def start(self, *arguments, **settings):
        """Its standard output and error go to the file at `.log`."""
        descriptor, log = tempfile.mkstemp(".log", dir=self.folder)
        with open(descriptor, "wb") as output:
            process = subprocess.Popen(
                self._command(arguments),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                **self._place(settings),
            )
        process.log = Path(log)
        self.started.append(process)
        return process

    def worker(self, slots=2, **settings):
        process = self.start("worker", "--workers", slots, **settings)
        eventually(lambda: "worker ready" in process.log.read_text() or process.poll() is not None)
        assert process.poll() is None, process.log.read_text()
        return process

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in self.started:
            process.kill()
            process.wait()

    def _command(self, arguments):
        return [sys.executable, "-m", self.module, *map(str, arguments)]

    def _place(self, settings):
        variables = {f"MUNSEO_{name.upper()}": str(value) for name, value in (self.settings | settings).items()}
        environment = os.environ | variables | {"PYTHONPATH": str(CHECKOUT), "TMPDIR": str(self.temporary)}
        return {"env": environment, "cwd": self.folder}


def eventually(condition, seconds=90):
    """The condition's first true value. The limit only ends a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return value


def descendants(process):
    return psutil.Process(process.pid).children(recursive=True)


def hanging(process):
    """All that the process has started, once a `hang` fault is under way among them."""
    with suppress(psutil.NoSuchProcess):
        family = descendants(process)
        return family if any(member.name() == "sleep" for member in family) else None


def all_ended(processes):
    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return not any(map(is_alive, processes))


def write_files(folder, files):
    for name, data in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return Path(folder)


def manifest(destination):
    text = Path(destination, "_munseo/manifest.jsonl").read_text()
    lines = [json.loads(line) for line in text.split("\n") if line]
    by_source = {line["source"]: line for line in lines}
    assert len(by_source) == len(lines), "a source has two lines"
    return by_source


def codes(destination):
    return {source: line.get("error", {}).get("code") for source, line in manifest(destination).items()}
