"""How an ingest's time and the producer's memory grow from 10,000 to 100,000 small documents."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from tests.support.commands import write_files
from tests.support.hwpx import hwpx

SIZES = (10_000, 100_000)
# The producer reports its own peak; that of `wait4` would include the sandboxes'.
_PRODUCER = (
    "import resource, sys; from munseo.cli import main; main(); "
    "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, file=sys.stderr)"
)


class Run(NamedTuple):
    seconds: float
    mebibytes: float


def ingest(folder: Path, expected: dict[str, int]) -> Run:
    started = time.perf_counter()
    command = [sys.executable, "-c", _PRODUCER, "ingest", "in", "out", "--json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    seconds, counts = time.perf_counter() - started, json.loads(done.stdout)
    assert all(counts[name] == count for name, count in expected.items()), counts
    return Run(seconds, int(done.stderr.split()[-1]) / 1024)


def main() -> None:
    firsts = []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            for number in range(size):
                document = hwpx(*(f"문서 {number}의 {line}번째 문단입니다." for line in range(20)))
                write_files(folder / "in", {f"{number // 1000}/{number}.hwpx": document})
            first, again = ingest(folder, {"converted": size}), ingest(folder, {"unchanged": size})
        firsts.append(first)
        print(f"{size:,} documents: {first.seconds:.1f} s, {first.mebibytes:.0f} MiB; ", end="")
        print(f"unchanged re-run {again.seconds:.2f} s, {again.seconds / first.seconds:.3f} of it (target 0.1)")
    small, large = firsts
    print(f"time grows {large.seconds / small.seconds:.1f} x (target 11), ", end="")
    print(f"memory {large.mebibytes / small.mebibytes:.2f} x (target 1.5)")


if __name__ == "__main__":
    main()
