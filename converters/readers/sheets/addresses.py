"""Cell addresses such as B7. Rows and columns count from 0."""

import re
from functools import lru_cache
from typing import NamedTuple

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
_AREA = re.compile(r"\$?([A-Z]{1,3})\$?(\d{1,7})(?::\$?([A-Z]{1,3})\$?(\d{1,7}))?", re.I)


class Area(NamedTuple):
    """A rectangle of cells, both ends included."""

    top: int
    left: int
    bottom: int
    right: int


@lru_cache(maxsize=MAX_COLUMNS)
def column_index(letters: str) -> int:
    number = 0
    for letter in letters.strip("$").upper():
        number = number * 26 + ord(letter) - 64
    return number - 1


@lru_cache(maxsize=MAX_COLUMNS)
def column_letters(index: int) -> str:
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(65 + index % 26)


def address(row: int, column: int) -> str:
    return f"{column_letters(column)}{row + 1}"


def parse_area(text: str) -> Area | None:
    """B7 or B7:D9."""
    match = _AREA.fullmatch(text)
    if match is None:
        return None
    top, bottom = sorted((int(match[2]) - 1, int(match[4] or match[2]) - 1))
    left, right = sorted((column_index(match[1]), column_index(match[3] or match[1])))
    return Area(top, left, bottom, right)
