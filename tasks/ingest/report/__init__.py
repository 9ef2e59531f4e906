"""The page that shows a run. It needs no other file, runs no script, and has a bounded size."""

import base64
import hashlib
import re
import shlex
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from munseo.tasks.ingest.manifest import ManifestLine
from munseo.tasks.ingest.report.advice import ADVICE
from munseo.tasks.ingest.report.summary import summarise
from munseo.tasks.results import IngestResult

if TYPE_CHECKING:
    from jinja2 import Template

_LONGEST_TEXT = 400
# Control characters would vanish, and those of text direction could make a name read as another.
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def render_report(lines: Iterable[ManifestLine], result: IngestResult, source: str, destination: str) -> str:
    return _template().render(
        summary=summarise(lines),
        result=result,
        source=source,
        destination=destination,
        ended=datetime.now(UTC),
        query=lambda program: _query(result.manifest, program),
    )


@cache
def _template() -> "Template":
    from jinja2 import Environment, StrictUndefined

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(number="{:,}".format, shown=_shown, size=_size, duration=_duration, links=_links)
    page, style = (Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("page.html", "page.css"))
    style_hash = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    return environment.from_string(page, {"style": style, "style_hash": style_hash, "advice": ADVICE})


def _query(manifest: str, program: str) -> str:
    """A shell command that runs a jq program on each line of the manifest."""
    jq, place = f"jq -r {shlex.quote(program)}", shlex.quote(manifest)
    return f"aws s3 cp {place} - | {jq}" if manifest.startswith("s3://") else f"{jq} {place}"


def _links(line: ManifestLine) -> list[tuple[str, str]]:
    """The extension and address of each output but the pictures, which lie in a folder of their own."""
    endings = ((key.removeprefix(f"{line.source}."), key) for key in line.outputs)
    return [(ending, f"../{quote(key)}") for ending, key in endings if "/" not in ending]


def _shown(text: str) -> str:
    if len(text) > _LONGEST_TEXT:
        text = f"{text[: _LONGEST_TEXT // 2]}…{text[-_LONGEST_TEXT // 2 :]}"
    return _INVISIBLE.sub(lambda found: ascii(found[0])[1:-1], text)


def _size(count: int) -> str:
    for unit, power in (("TiB", 40), ("GiB", 30), ("MiB", 20), ("KiB", 10)):
        if count >> power:
            return f"{count / (1 << power):,.1f} {unit}"
    return f"{count:,} B"


def _duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"
