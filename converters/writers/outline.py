"""Where a heading or a table stands in the output."""

from typing import Literal

from msgspec import Struct


class OutlineEntry(Struct, frozen=True):
    kind: Literal["heading", "table"]
    line: int  # from 1; lines end at "\n" only
    text: str  # a heading's words, or a table's first cells
    level: int | None = None
    number: int | None = None
    rows: int | None = None
    columns: int | None = None
