"""Cell addresses, and the references that formulas make to them."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from munseo.converters.readers.sheets.addresses import MAX_COLUMNS, MAX_ROWS, column_index, column_letters

_CELL = r"\$?[A-Za-z]{1,3}\$?\d{1,7}"
_WORD = r"""[^\s!"'#%&()*+,\-/:;<=>@\[\]^{}]+"""
_BRACKETS = r"\[(?:'.|[^\[\]']|\[(?:'.|[^\[\]'])*+\])*+\]"
# One token of a formula that can lead to other cells, or a literal that must not be taken for one.
TOKEN = re.compile(
    rf"""
    "(?:[^"]|"")*+" | \#[A-Z0-9/]+[!?]?
    | (?:(?P<sheet>'(?:[^']|'')++'|(?:\[\d+\])?(?:(?!{_CELL}:){_WORD}(?::{_WORD})?)?)!)?
      (?: (?P<area>{_CELL}(?::{_CELL})?|\$?[A-Za-z]{{1,3}}:\$?[A-Za-z]{{1,3}}|\$?\d{{1,7}}:\$?\d{{1,7}})(?![\w.(\[!])
        | (?P<table>{_WORD})?(?P<specifier>{_BRACKETS})
        | (?P<name>{_WORD}) )
    | (?P<colon>:)
    """,
    re.VERBOSE | re.DOTALL,
)


class Area(NamedTuple):
    """A rectangle of cells, from 1 and inclusive."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, text: str) -> Area:
        first, _, last = text.partition(":")
        top, left = position(first)
        if top and left and not last:
            return cls(top, left, top, left)
        bottom, right = position(last or first)
        bottom, right = bottom or MAX_ROWS, right or MAX_COLUMNS
        return cls(min(top or 1, bottom), min(left or 1, right), max(top, bottom), max(left, right))

    def holds(self, row: int, column: int) -> bool:
        return self.top <= row <= self.bottom and self.left <= column <= self.right

    def absolute(self) -> str:
        return re.sub(r"[A-Z]+|\d+", r"$\g<0>", str(self))

    def __str__(self) -> str:
        first, last = address(self.top, self.left), address(self.bottom, self.right)
        return first if first == last else f"{first}:{last}"


def position(text: str) -> tuple[int, int]:
    """Row and column of "B3"; 0 for the one that "B" or "3" leaves out."""
    letters = text.rstrip("0123456789")
    return int(text[len(letters) :] or 0), column_index(letters) + 1


def address(row: int, column: int) -> str:
    return f"{column_letters(column - 1)}{row}"


def sheet_of(token: re.Match[str]) -> str | None:
    """The sheet that a token names, unquoted and in lower case."""
    sheet = token["sheet"]
    if sheet and sheet.startswith("'"):
        sheet = sheet[1:-1].replace("''", "'")
    return sheet.lower() if sheet else None


def area_of(token: re.Match[str]) -> Area | None:
    """None also for a name that only looks like a cell, such as ZZZ1."""
    area = Area.parse(token["area"]) if token["area"] else None
    return area if area and area.right <= MAX_COLUMNS and area.bottom <= MAX_ROWS else None


def rewrite_areas(formula: str, rewrite: Callable[[str | None, str], str]) -> str:
    """Pass each reference through `rewrite(sheet, area)`."""

    def rewritten(token: re.Match[str]) -> str:
        if area_of(token) is None:
            return token[0]
        return formula[token.start() : token.start("area")] + rewrite(sheet_of(token), token["area"])

    return TOKEN.sub(rewritten, formula)


def with_row_moved(area: str, old: int, new: int) -> str:
    """The reference with each end that lies in row `old` put in row `new`."""
    return re.sub(r"\d+", lambda row: str(new) if int(row[0]) == old else row[0], area)
