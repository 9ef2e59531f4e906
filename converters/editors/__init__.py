"""Edits patch the original bytes and leave the rest alone."""

from collections.abc import Sequence
from typing import NamedTuple

from munseo.converters.model import SourceFormat
from munseo.converters.options import ReadOptions
from munseo.converters.schema import Operation


class Edited(NamedTuple):
    data: bytes
    format: SourceFormat
    changes: tuple[int, ...]  # one count for each operation
    warnings: tuple[str, ...]


def edit(data: bytes, operations: Sequence[Operation], options: ReadOptions) -> Edited:
    """Apply every operation or none. The same input and operations always give the same bytes."""
    raise NotImplementedError
