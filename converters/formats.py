"""The table of source formats."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from munseo.converters.model import Document, SourceFormat
from munseo.converters.source import Source

DETECTION_VERSION = 1  # raise it when a new format is told apart: the next ingest then tries unknown files again


class Format(NamedTuple):
    reader: str  # a module of `readers`, imported on first use
    version: int  # raise it when the reader's output changes: the next ingest then reconverts this format


FORMATS: dict[SourceFormat, Format] = {
    "hwp5": Format("hwp5", 1),
    "hwpx": Format("hwpx", 1),
    "hwp3": Format("hwp3", 1),
    "hwpml": Format("hwpml", 1),
    "pdf": Format("pdf", 1),
    "image": Format("image", 1),
    "docx": Format("docx", 1),
    "xlsx": Format("xlsx", 1),
    "pptx": Format("pptx", 1),
    "doc": Format("doc", 1),
    "xls": Format("xls", 1),
    "ppt": Format("ppt", 1),
    "csv": Format("csv", 1),
    "html": Format("html", 1),
    "markdown": Format("markdown", 1),
    "text": Format("text", 1),
}


def reader_for(source_format: SourceFormat) -> Callable[[Source], Document]:
    read: Callable[[Source], Document] = import_module(
        f"munseo.converters.readers.{FORMATS[source_format].reader}"
    ).read
    return read
