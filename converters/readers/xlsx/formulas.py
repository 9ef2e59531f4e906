"""A shared formula is stored once; each of its other cells moves the relative references along."""

import re

from munseo.converters.readers.sheets.addresses import MAX_COLUMNS, MAX_ROWS, column_index, column_letters

_REFERENCE = re.compile(
    r"""
      "[^"]*" | '[^']*' | \[(?:[^\[\]]|\[[^\]]*\])*+\]
    | (?<![\w.$]) (?P<reference>
        \$?[A-Z]{1,3}\$?\d{1,7} | \$?[A-Z]{1,3}:\$?[A-Z]{1,3} | \$?\d{1,7}:\$?\d{1,7}
      ) (?![\w.(!\[])
    """,
    re.X,
)
_COORDINATE = re.compile(r"\$?(?:[A-Z]+|\d+)")


class SharedFormula:
    def __init__(self, text: str, row: int, column: int) -> None:
        self._steps: list[tuple[str, bool, int]] = []  # the text before a coordinate, whether it is a row, its offset
        done = 0
        for match in _REFERENCE.finditer(text):
            if not match["reference"]:
                continue
            for coordinate in _COORDINATE.finditer(text, *match.span()):
                name = coordinate[0]
                if not name.startswith("$"):
                    offset = int(name) - 1 - row if name.isdecimal() else column_index(name) - column
                    self._steps.append((text[done : coordinate.start()], name.isdecimal(), offset))
                    done = coordinate.end()
        self._tail = text[done:]

    def at(self, row: int, column: int) -> str:
        # References wrap around the sheet's edges.
        parts = [
            before + (str((row + offset) % MAX_ROWS + 1) if is_row else column_letters((column + offset) % MAX_COLUMNS))
            for before, is_row, offset in self._steps
        ]
        return "".join(parts) + self._tail
