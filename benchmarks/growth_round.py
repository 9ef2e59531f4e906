"""One reader, writer or creator works once: `python -m benchmarks.growth_round ROLE FORMAT WARM_UP INPUT`."""

import gc
import json
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from benchmarks.meter import cpu_seconds, peak_mib, reset_peak
from munseo.converters.creators import TARGETS, create
from munseo.converters.options import ReadOptions, WriteOptions
from munseo.converters.reading import read_document
from munseo.converters.schema import Content
from munseo.converters.writers import render

_NAMES = {"csv": "input.csv", "markdown": "input.md", "text": "input.txt"}


def work_on(role: str, format: Any, given: Any) -> Callable[[], object]:
    if role == "read":
        return lambda: read_document(given, ReadOptions(name=_NAMES.get(format, "")))
    if role == "write":
        return lambda: render(given, format, WriteOptions())
    extension = next(extension for extension, target in TARGETS.items() if target.format == format)
    content = Content(**given)
    return lambda: create(extension, content).data


def main() -> None:
    role, format, *paths = sys.argv[1:]
    # The pickles stay in memory: freed, they would make room that hides some of the work's growth.
    pickles = [Path(path).read_bytes() for path in paths]
    work_on(role, format, pickle.loads(pickles[0]))()
    given = pickle.loads(pickles[1])
    work = work_on(role, format, given)
    gc.collect()
    idle_mib, started = reset_peak(), cpu_seconds()
    result = work()
    seconds, mib = cpu_seconds() - started, peak_mib() - idle_mib
    print(json.dumps([seconds, mib, len(msgspec.msgpack.encode(result))]))


if __name__ == "__main__":
    main()
