"""XLSX through openpyxl. Everything is checked first, as its streaming writer cannot be stopped cleanly."""

import io
import re
from collections import Counter
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import Cell, WriteOnlyCell
from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter

from munseo.converters.creators.archive import repack_office
from munseo.converters.creators.characters import NOT_UNICODE, display_width, refuse
from munseo.converters.creators.formulas import stored_formula
from munseo.converters.creators.order import Order
from munseo.converters.csv_values import csv_text
from munseo.converters.errors import InvalidRequest
from munseo.converters.schema import CellValue, Formula, Rows, Sheet

_MAX_ROWS, _MAX_COLUMNS, _MAX_CELL_UNITS, _MAX_NAME_UNITS = 1_048_576, 16_384, 32_767, 31
_EXACT_BELOW = 10**15  # Excel keeps 15 digits
_EXPONENT_FROM = 10**11  # from here on, the General format shows 1E+11
_NARROWEST, _WIDEST = 9, 60
_BAD_NAME = re.compile(r"[\\/?*\[\]:\x00-\x1f\ud800-\udfff\ufffe\uffff]|^'|'$|_x[0-9A-Fa-f]{4}_")
# SpreadsheetML spells what XML cannot hold as _xHHHH_, so text that looks like that is escaped as well.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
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
        for column, width in _widths(rows).items():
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
        if not name.strip() or _units(name) > _MAX_NAME_UNITS or _BAD_NAME.search(name) or name.lower() == "history":
            raise InvalidRequest(
                f"Excel does not accept the sheet name {name[:60]!r}. Use 1 to {_MAX_NAME_UNITS} characters, none of "
                "\\ / ? * [ ] : or a control character, no apostrophe at either end, and not the reserved 'History'."
            )
        if uses[name.lower()] > 1:
            raise InvalidRequest(f"Two sheets are named {name!r}, letter case aside. Rename one.")


def _checked_rows(sheet: Sheet, order: Order) -> Rows:
    if len(sheet.rows) > _MAX_ROWS or max(map(len, sheet.rows), default=0) > _MAX_COLUMNS:
        raise InvalidRequest(
            f"Sheet {sheet.name!r} is over Excel's {_MAX_ROWS:,} rows or {_MAX_COLUMNS:,} columns. "
            "Split it, or create a .csv file."
        )
    rows = [row.copy() for row in sheet.rows]
    for number, row in enumerate(rows, 1):
        for index, value in enumerate(row):
            try:
                row[index] = _checked(value, order)
            except InvalidRequest as error:
                raise InvalidRequest(f"{sheet.name}!{get_column_letter(index + 1)}{number}: {error}") from None
    return rows


def _checked(value: CellValue, order: Order) -> CellValue:
    if isinstance(value, Formula):
        return Formula(formula=stored_formula(value.formula))
    if isinstance(value, int) and abs(value) >= _EXACT_BELOW:
        order.warn("Integers of more than 15 digits are stored as text, since Excel would round them.")
        value = csv_text(value)
    if isinstance(value, str):
        refuse(NOT_UNICODE, value, "the cell")
        if (units := _units(value)) > _MAX_CELL_UNITS:
            raise InvalidRequest(f"The cell has {units:,} characters, and Excel holds {_MAX_CELL_UNITS:,}. Split it.")
    return value


def _units(text: str) -> int:
    """Excel counts UTF-16 code units."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _widths(rows: Rows) -> dict[int, int]:
    widths: dict[int, int] = {}
    for row in rows:
        for column, value in enumerate(row, 1):
            if value is not None:
                # A formula's result is unknown, and a number that does not fit shows as ####.
                width = 14 if isinstance(value, Formula) else _width(str(value))
                widths[column] = max(widths.get(column, _NARROWEST), min(width + 2, _WIDEST))
    return widths


def _width(text: str) -> int:
    return max(display_width(line[:_WIDEST]) for line in text.split("\n"))


def _cell(worksheet: Any, value: CellValue) -> Cell | int | None:
    if value is None or (isinstance(value, int) and abs(value) < _EXPONENT_FROM):
        return value
    # Left to itself, openpyxl guesses the type of a string, cuts its escapes short, and drops a float's last digit.
    cell: Any = WriteOnlyCell(worksheet)
    if isinstance(value, Formula):
        cell.data_type, cell._value = "f", f"={value.formula}"
    elif isinstance(value, str):
        cell.data_type, cell._value = "s", _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
        if value.startswith(("=", "+", "-", "@")):
            cell.quotePrefix = True  # so that it stays text when someone edits the cell
        if "\n" in value or (len(value) > _WIDEST // 2 and _width(value) >= _WIDEST):
            cell.alignment = _WRAPPED
    else:
        cell.data_type, cell._value = "n", repr(value)
        if _EXPONENT_FROM <= abs(value) < _EXACT_BELOW:
            cell.number_format = "0" if value == int(value) else "0.0###"
    typed: Cell = cell
    return typed
