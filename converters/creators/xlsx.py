"""XLSX through openpyxl. Everything is checked first, as its streaming writer cannot be stopped cleanly."""

import io
from collections import Counter
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import Cell, WriteOnlyCell
from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter

from munseo.converters.creators.archive import repack_office
from munseo.converters.creators.order import Order
from munseo.converters.creators.workbook_rules import (
    EXACT_BELOW,
    check_sheet_name,
    column_widths,
    escaped,
    needs_wrapping,
    stored_value,
)
from munseo.converters.errors import InvalidRequest
from munseo.converters.readers.sheets.addresses import MAX_COLUMNS, MAX_ROWS
from munseo.converters.schema import CellValue, Formula, Rows, Sheet

_EXPONENT_FROM = 10**11  # from here on, the General format shows 1E+11
_WRAPPED = Alignment(wrap_text=True, vertical="top")


def build(order: Order) -> bytes:
    sheets = order.content.sheets
    if sheets is None:
        sheets = [Sheet.model_construct(name="Sheet1", rows=order.content.rows or [])]
    _check_names([sheet.name for sheet in sheets])
    checked = {sheet.name: _checked_rows(sheet, order) for sheet in sheets}
    workbook = Workbook(write_only=True)
    for name, rows in checked.items():
        worksheet = workbook.create_sheet(name)
        for column, width in column_widths(rows).items():
            worksheet.column_dimensions[get_column_letter(column)].width = width
        for row in rows:
            worksheet.append([_cell(worksheet, value) for value in row])
    saved = io.BytesIO()
    workbook.save(saved)
    return repack_office(saved, order.title)


def _check_names(names: list[str]) -> None:
    if not names:
        raise InvalidRequest("`sheets` is empty. Give at least one sheet.")
    uses = Counter(name.lower() for name in names)
    for name in names:
        check_sheet_name(name)
        if uses[name.lower()] > 1:
            raise InvalidRequest(f"Two sheets are named {name!r}, letter case aside. Rename one.")


def _checked_rows(sheet: Sheet, order: Order) -> Rows:
    if len(sheet.rows) > MAX_ROWS or max(map(len, sheet.rows), default=0) > MAX_COLUMNS:
        raise InvalidRequest(
            f"Sheet {sheet.name!r} is over Excel's {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns. "
            "Split it, or create a .csv file."
        )
    rows = [row.copy() for row in sheet.rows]
    for number, row in enumerate(rows, 1):
        for index, value in enumerate(row):
            try:
                row[index] = stored_value(value, order.warn)
            except InvalidRequest as error:
                raise InvalidRequest(f"{sheet.name}!{get_column_letter(index + 1)}{number}: {error}") from None
    return rows


def _cell(worksheet: Any, value: CellValue) -> Cell | int | None:
    if value is None or (isinstance(value, int) and abs(value) < _EXPONENT_FROM):
        return value
    # Left to itself, openpyxl guesses the type of a string, cuts its escapes short, and drops a float's last digit.
    cell: Any = WriteOnlyCell(worksheet)
    if isinstance(value, Formula):
        cell.data_type, cell._value = "f", f"={value.formula}"
    elif isinstance(value, str):
        cell.data_type, cell._value = "s", escaped(value)
        if value.startswith(("=", "+", "-", "@")):
            cell.quotePrefix = True  # so that it stays text when someone edits the cell
        if needs_wrapping(value):
            cell.alignment = _WRAPPED
    else:
        cell.data_type, cell._value = "n", repr(value)
        if _EXPONENT_FROM <= abs(value) < EXACT_BELOW:
            cell.number_format = "0" if value == int(value) else "0.0###"
    typed: Cell = cell
    return typed
