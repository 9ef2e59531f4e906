"""Results as Markdown, ready for the docs."""

import os
import platform
from collections.abc import Iterable, Sequence


def table(header: Sequence[str], rows: Iterable[Sequence[object]], labels: int = 1) -> str:
    """The first `labels` columns stand left; the rest are figures."""
    rule = ["---" if column < labels else "--:" for column in range(len(header))]
    return "".join(map(line, (header, rule, *rows)))


def line(cells: Sequence[object]) -> str:
    return f"| {' | '.join(map(str, cells))} |\n"


def verdict(ratio: float, limit: float) -> str:
    return "met" if ratio <= limit else "**missed**"


def machine() -> str:
    return (
        f"Python {platform.python_version()} on {platform.system()} {platform.machine()}, "
        f"{len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f} at the start."
    )
