"""Edit delimited text. Only the field that is set, or the rows that are added, are spelled anew."""

import re

from munseo.converters.csv_values import csv_text
from munseo.converters.editors.base import check_position
from munseo.converters.editors.text import PlainEditor
from munseo.converters.errors import InvalidOperation
from munseo.converters.readers.csv import sniff_dialect
from munseo.converters.schema import AppendRows, CellValue, GridOperation, SetCell
from munseo.converters.source import Source


class CsvEditor(PlainEditor):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._dialect = sniff_dialect(self.text, source.options.name)
        self._delimiter, self._quote = self._dialect.delimiter, self._dialect.quotechar or '"'
        mark, quote = re.escape(self._delimiter), self._quote
        inside = rf"[^{quote}\\]|\\(?s:.)" if self._dialect.escapechar else f"[^{quote}]"
        # As in the reader, only quotes that enclose a whole field are quoting.
        field = rf"(?> *{quote}(?:{inside}|{quote}{quote})*+{quote} *(?![^{mark}\r\n])|[^{mark}\r\n]*)"
        self._field = re.compile(f"({field}){mark}")
        records = re.findall(rf"(?!\Z)({field}(?:{mark}{field})*+)(\r\n?|\n|\Z)", self.text)
        self._rows: list[str] = [row for row, _ in records]
        self._endings: list[str] = [ending for _, ending in records]
        self.newline = next(filter(None, self._endings), "\r\n")
        self._preamble = ""
        if records and re.match(r'"?sep=', self.text, re.IGNORECASE):  # Excel's hint is no row
            self._preamble = self._rows.pop(0) + (self._endings.pop(0) or self.newline)

    def set_cell(self, operation: SetCell) -> int:
        _check_address(operation)
        if operation.row > len(self._rows):
            check_position(operation.row, 1)
            self._insert(len(self._rows), [""] * (operation.row - len(self._rows)))
        check_position(1, operation.column)
        fields = self._fields(self._rows[operation.row - 1])
        fields += [""] * (operation.column - len(fields))
        fields[operation.column - 1] = self._spelled(operation.value)
        self._rows[operation.row - 1] = self._joined(fields)
        return 1

    def append_rows(self, operation: AppendRows) -> int:
        _check_address(operation)
        end = len(self._rows)
        while end and not self._rows[end - 1].strip(self._delimiter + " "):
            end -= 1
        width = len(self._fields(self._rows[end - 1])) if end else 0
        rows = [[self._spelled(value) for value in row] + [""] * (width - len(row)) for row in operation.rows]
        self._insert(end, [self._joined(row) for row in rows])
        return len(rows)

    def save(self) -> bytes:
        self.text = self._preamble + "".join(map(str.__add__, self._rows, self._endings))
        if self.source.data.isascii() and not self.text.isascii() and not self.source.options.encoding:
            self.source.warn(
                "The file was ASCII and is now UTF-8 with no byte order mark. In Excel, import it as UTF-8."
            )
        return super().save()

    def _insert(self, index: int, rows: list[str]) -> None:
        if index and not self._endings[index - 1]:
            self._endings[index - 1] = self.newline
        self._rows[index:index] = rows
        self._endings[index:index] = [self.newline] * len(rows)

    def _fields(self, row: str) -> list[str]:
        return self._field.findall(row + self._delimiter)

    def _joined(self, fields: list[str]) -> str:
        # Parsers skip a blank line, so a lone empty field is quoted.
        return self._delimiter.join(fields) or self._quote * 2

    def _spelled(self, value: CellValue) -> str:
        text = self.storable(csv_text(value))
        # A spreadsheet may split at another mark than the file's, and would run what follows it as a formula.
        hides_formula = re.search(r"[,;\t]\s*[=+\-@]", text)
        if self._dialect.escapechar:
            text = text.replace("\\", "\\\\")
        if (
            hides_formula
            or text != text.strip()
            or any(mark in text for mark in (self._delimiter, self._quote, *"\r\n"))
        ):
            return self._quote + text.replace(self._quote, self._quote * 2) + self._quote
        return text


def _check_address(operation: GridOperation) -> None:
    if operation.sheet not in (None, 1) or operation.table not in (None, 1):
        raise InvalidOperation("A CSV file is one table with no name. Leave out `sheet` and `table`.")
