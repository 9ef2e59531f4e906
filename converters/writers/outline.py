"""Where headings and tables stand in rendered text."""

from typing import Literal

from msgspec import Struct


class OutlineEntry(Struct, frozen=True):
    kind: Literal["heading", "table"]
    line: int  # from 1; lines end at "\n" only
    text: str
    level: int | None = None
    number: int | None = None
    rows: int | None = None
    columns: int | None = None


class Outline:
    def __init__(self) -> None:
        self.entries: list[OutlineEntry] = []
