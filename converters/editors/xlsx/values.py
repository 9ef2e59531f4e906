"""Write a value into a cell."""

import re

from munseo.converters.containers.xml import Element
from munseo.converters.creators.characters import display_width
from munseo.converters.creators.formulas import stored_formula
from munseo.converters.csv_values import csv_text
from munseo.converters.editors.base import xml_text
from munseo.converters.editors.elements import XML_SPACE, add, make, remove
from munseo.converters.editors.xlsx.sheet import drop_value
from munseo.converters.errors import InvalidOperation, InvalidRequest
from munseo.converters.schema import CellValue, Formula, Rows
from munseo.converters.source import Source

_MAX_TEXT = 32_767
_NARROWEST, _WIDEST = 9, 60
_MAX_EXACT = 10**15  # Excel keeps fifteen digits


def stored(value: CellValue, source: Source) -> CellValue:
    """The value as a workbook can hold it."""
    if isinstance(value, Formula):
        try:
            return Formula(formula=stored_formula(value.formula))
        except InvalidRequest as error:
            raise InvalidOperation(error.message) from None
    if isinstance(value, int) and abs(value) >= _MAX_EXACT:
        source.warn("Integers of more than 15 digits are stored as text, since Excel would round them.")
        value = csv_text(value)
    if isinstance(value, str):
        value = xml_text(value)
        if len(value.encode("utf_16_le")) // 2 > _MAX_TEXT:
            raise InvalidOperation(f"A cell holds at most {_MAX_TEXT:,} characters. Split the text over several cells.")
    return value


def column_widths(rows: Rows) -> list[int]:
    widths = [_NARROWEST] * max(map(len, rows), default=0)
    for row in rows:
        for index, value in enumerate(row):
            width = 14 if isinstance(value, Formula) else display_width(csv_text(value)[:_WIDEST])
            widths[index] = max(widths[index], min(width + 2, _WIDEST))
    return widths


def write_value(cell: Element, value: CellValue) -> None:
    """Text is stored in the cell itself, so the shared strings keep their bytes."""
    drop_value(cell)
    remove(*cell.iterchildren("{*}f"))
    cell.attrib.pop("cm", None)
    if value is None or value == "":
        return
    if isinstance(value, Formula):
        content = make(cell, "f")
        content.text = value.formula
    elif isinstance(value, bool):
        cell.set("t", "b")
        content = make(cell, "v")
        content.text = str(int(value))
    elif isinstance(value, int | float):
        content = make(cell, "v")
        content.text = repr(value)
    else:
        cell.set("t", "inlineStr")
        content = make(cell, "is")
        add(content, "t", **{XML_SPACE: "preserve"}).text = escaped(value)
    cell.insert(0, content)


def escaped(text: str) -> str:
    """Excel would read the text _x0041_ as the letter A."""
    return re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", text)
