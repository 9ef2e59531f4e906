"""The page that shows a run."""

from collections.abc import Iterable
from html import escape

from munseo.tasks.ingest.manifest import ManifestLine
from munseo.tasks.results import IngestResult


def render_report(lines: Iterable[ManifestLine], result: IngestResult, source: str, destination: str) -> str:
    problems = "".join(f"<li>{escape(line.source)}: {escape(line.error.message)}" for line in lines if line.error)
    title = escape(f"{source} to {destination}")
    return f"<!doctype html><meta charset=utf-8><h1>{title}</h1><p>{result.total} files<ul>{problems}</ul>"
