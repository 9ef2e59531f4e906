"""Address the cells of a DOCX or HWPX table by their place in its grid."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from munseo.converters.containers.xml import Element
from munseo.converters.csv_values import csv_text
from munseo.converters.editors.base import xml_text
from munseo.converters.errors import InvalidOperation
from munseo.converters.schema import CellValue, Formula, GridOperation

T = TypeVar("T")


class Slot(NamedTuple):
    """A cell, and the row and column (from 1) where it starts."""

    row: int
    column: int
    element: Element


class Grid(NamedTuple):
    """For each row, the cells that reach into it by the column where they start, and how many columns each spans."""

    rows: list[dict[int, tuple[Slot, int]]]

    def cell_at(self, row: int, column: int) -> Element:
        if row > len(self.rows):
            raise InvalidOperation(f"The table ends at row {len(self.rows)}. Add rows with append_rows.")
        for slot, span in self.rows[row - 1].values():
            if (slot.row, slot.column) == (row, column):
                return slot.element
            if slot.column <= column < slot.column + span:
                raise InvalidOperation(
                    f"Row {row}, column {column} is covered by a merged cell. "
                    f"Set row {slot.row}, column {slot.column} instead."
                )
        raise InvalidOperation(f"Row {row} has no column {column}. {self._describe(row)}")

    def model_row(self, texts: Sequence[str]) -> int:
        """The last row with a cell for each value or, failing that, for each value that is not empty."""
        columns = range(1, len(texts) + 1)
        for needed in (set(columns), {column for column in columns if texts[column - 1]}):
            for row in range(len(self.rows), 0, -1):
                if self.rows[row - 1] and needed <= self.rows[row - 1].keys():
                    return row
        raise InvalidOperation(
            f"No row of the table has a cell for each of the {len(texts)} values. {self._describe(len(self.rows))} "
            "Give null for a column that a merged cell covers."
        )

    def _describe(self, row: int) -> str:
        columns = sorted(self.rows[row - 1]) if row else []
        return f"The cells of row {row} start at columns: {', '.join(map(str, columns)) or 'none'}."


def pick_table(tables: Sequence[T], operation: GridOperation) -> T:
    if not tables:
        raise InvalidOperation("The document has no tables. Use replace_text or append_paragraph.")
    known = "The document has only table 1." if len(tables) == 1 else f"The document has tables 1 to {len(tables)}."
    if operation.sheet is not None:
        raise InvalidOperation(f"`sheet` is for workbooks; give `table` instead. {known}")
    if operation.table is None and len(tables) > 1:
        raise InvalidOperation(f"Say which `table` to change. {known}")
    number = operation.table or 1
    if number > len(tables):
        raise InvalidOperation(f"There is no table {number}. {known}")
    return tables[number - 1]


def cell_text(value: CellValue) -> str:
    if isinstance(value, Formula):
        raise InvalidOperation("Only a workbook or CSV file takes a formula. Give the result instead.")
    return xml_text(value) if isinstance(value, str) else csv_text(value)


def text_at(texts: Sequence[str], column: int) -> str:
    return texts[column - 1] if column <= len(texts) else ""
