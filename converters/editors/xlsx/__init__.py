"""Edit workbooks by patching the XML of their sheets."""

from collections.abc import Iterable

from munseo.converters.containers.xml import Element
from munseo.converters.creators.workbook_rules import column_widths
from munseo.converters.editors.archive import Archive
from munseo.converters.editors.base import Editor, check_position, listing
from munseo.converters.editors.xlsx.references import Area, address, rewrite_areas
from munseo.converters.editors.xlsx.sheet import Sheet
from munseo.converters.editors.xlsx.staleness import Place, drop_stale_results
from munseo.converters.editors.xlsx.tables import Table
from munseo.converters.editors.xlsx.totals import move_totals_row
from munseo.converters.editors.xlsx.values import stored, write_value
from munseo.converters.editors.xlsx.workbook import Workbook
from munseo.converters.errors import InvalidOperation
from munseo.converters.readers.sheets.addresses import MAX_ROWS
from munseo.converters.schema import AddSheet, AppendRows, CellValue, Formula, GridOperation, Rows, SetCell
from munseo.converters.source import Source


class XlsxEditor(Editor):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._archive = Archive(source)
        self._workbook = Workbook(self._archive)
        self._changed: list[Place] = []
        self._lost_formula = False

    def set_cell(self, operation: SetCell) -> int:
        sheet, row, column = self._sheet(operation), operation.row, operation.column
        check_position(row, column)
        _check_free(sheet.merges, sheet.arrays, row, column)
        value = stored(operation.value, self.source)
        for table in self._tables(sheet):
            if table.area.holds(row, column):
                value = self._set_in_table(table, row, column, value)
        self._write(sheet, row, column, value)
        sheet.cover(Area(row, column, row, column))
        return 1

    def append_rows(self, operation: AppendRows) -> int:
        sheet, rows = self._sheet(operation), operation.rows
        last = sheet.last_filled_row(MAX_ROWS + 1)
        tables = [it for it in self._tables(sheet) if it.area.top <= last <= it.area.bottom and _reach(rows, it.area)]
        totals = last if any(table.has_totals and table.area.bottom == last for table in tables) else None
        if totals:
            last = sheet.last_filled_row(totals)
        last = max([last, *(merge.bottom for merge in sheet.merges if merge.top <= last)])
        bottom = last + len(rows)
        check_position(bottom + bool(totals), max(map(len, rows)))
        if totals and totals <= bottom:
            self._move_totals(sheet, totals, bottom + 1)
        for table in tables:
            if table.area.bottom < bottom:
                self._extend(table, bottom)
        self._extend_filter(sheet, last, bottom)
        self._write_rows(sheet, last + 1, rows, tables)
        return len(rows)

    def add_sheet(self, operation: AddSheet) -> int:
        check_position(len(operation.rows), max(map(len, operation.rows), default=0))
        sheet = self._workbook.add_sheet(operation.name, column_widths(operation.rows))
        self._write_rows(sheet, 1, operation.rows, [])
        return 1

    def save(self) -> bytes:
        outcome = drop_stale_results(self._workbook, self._changed)
        if outcome.has_formulas or outcome.charts_are_stale:
            self._workbook.recalculate_on_opening()
        if outcome.charts_are_stale:
            self.source.warn("A chart keeps its copy of the old values until a spreadsheet program opens the file.")
        if self._lost_formula:
            self._workbook.drop_calculation_chain()
        if self._changed and self._workbook.part.related("pivotCacheDefinition"):
            self.source.warn("Pivot tables show the data from before the edit until they are refreshed in Excel.")
        return self._workbook.to_bytes()

    def _sheet(self, operation: GridOperation) -> Sheet:
        if operation.table is not None:
            raise InvalidOperation(
                f"`table` is for DOCX and HWPX; give `sheet` instead. "
                f"The sheets are: {listing(self._workbook.sheet_names)}."
            )
        return self._workbook.sheet(operation.sheet)

    def _tables(self, sheet: Sheet) -> list[Table]:
        return [table for table in self._workbook.tables if table.sheet == sheet.name]

    def _write(self, sheet: Sheet, row: int, column: int, value: CellValue) -> Element:
        cell = sheet.cell(row, column)
        if (formula := cell.find("{*}f")) is not None:
            self._lost_formula = True
            if formula.get("t") == "shared" and formula.text:
                sheet.unshare({formula.get("si", "")})
            elif results := sheet.arrays.pop((row, column), None):
                self._changed += ((sheet.name.lower(), *place) for place in sheet.cells_in(results))
                sheet.drop_results([results])
                cell = sheet.cell(row, column)
        write_value(cell, value)
        self._changed.append((sheet.name.lower(), row, column))
        return cell

    def _write_rows(self, sheet: Sheet, top: int, rows: Rows, tables: list[Table]) -> None:
        styles = _data_styles(sheet, top - 1, tables)
        merges = [merge for merge in sheet.merges if merge.bottom >= top]
        arrays = {anchor: area for anchor, area in sheet.arrays.items() if area.bottom >= top}
        for row, given in enumerate(rows, top):
            values: dict[int, CellValue] = dict.fromkeys(styles)
            for table in tables:
                if row <= table.area.bottom:
                    values |= dict.fromkeys(range(table.area.left, table.area.right + 1))
                    values |= {column: Formula(formula=text) for column, text in table.column_formulas(row).items()}
            for column, value in enumerate(given, 1):
                if value is not None and value != "":
                    _check_free(merges, arrays, row, column)
                    values[column] = stored(value, self.source)
            prepared = {column for column, cell in sheet.cells(row).items() if cell.get("s", "0") != "0"}
            for column in sorted(values):
                cell = self._write(sheet, row, column, values[column])
                if column in styles and column not in prepared:
                    cell.set("s", styles[column])
            if values:
                sheet.cover(Area(row, min(values), row, max(values)))
            sheet.close_row(row)

    def _set_in_table(self, table: Table, row: int, column: int, value: CellValue) -> CellValue:
        """Keep the table's part in step with its header or totals cell, and return what the cell is to hold."""
        if table.has_header and row == table.area.top:
            old, new = table.rename_column(column, value)
            self._workbook.rewrite_formulas(
                lambda formula, sheet, place: table.with_column_renamed(
                    formula, old, new, inside=sheet == table.sheet and table.area.holds(*place)
                )
            )
            self._archive.touch(table.root)
            return new
        if table.has_totals and row == table.area.bottom:
            table.set_total(column, value)
            self._archive.touch(table.root)
        return value

    def _move_totals(self, sheet: Sheet, old: int, new: int) -> None:
        crossing = [table for table in self._tables(sheet) if table.area.top <= old <= table.area.bottom]
        if torn := [table.name for table in crossing if not table.has_totals or table.area.bottom != old]:
            raise InvalidOperation(
                f"The totals in row {old} would have to move down, but that row also runs through table "
                f"{listing(torn)}. Insert blank rows above the totals in Excel first."
            )
        move_totals_row(self._workbook, sheet, old, new)
        for table in crossing:
            self._extend(table, new)
        self._lost_formula = True
        self._changed += ((sheet.name.lower(), new, column) for column in sheet.cells(new))
        sheet.cover(Area(new, 1, new, 1))

    def _extend(self, table: Table, bottom: int) -> None:
        table.extend(bottom)
        self._archive.touch(table.root)

    def _extend_filter(self, sheet: Sheet, last: int, bottom: int) -> None:
        element = sheet.root.find("{*}autoFilter")
        if element is None or not element.get("ref"):
            return
        area = Area.parse(element.attrib["ref"])
        if not area.top <= last <= area.bottom < bottom:
            return
        area = area._replace(bottom=bottom)
        element.set("ref", str(area))
        scope = str(self._workbook.sheet_names.index(sheet.name))
        for name in self._workbook.defined_names():
            if name.get("name") == "_xlnm._FilterDatabase" and name.get("localSheetId") == scope:
                name.text = rewrite_areas(name.text or "", lambda *_: area.absolute())
                self._archive.touch(name)


def _reach(rows: Rows, area: Area) -> bool:
    return any(value is not None for row in rows for value in row[area.left - 1 : area.right])


def _check_free(merges: Iterable[Area], arrays: dict[tuple[int, int], Area], row: int, column: int) -> None:
    for cause, areas in (("merged cell", merges), ("array formula of", arrays.values())):
        for area in areas:
            if area.holds(row, column) and (row, column) != (area.top, area.left):
                raise InvalidOperation(
                    f"Row {row}, column {column} ({address(row, column)}) is covered by the {cause} {area}. "
                    f"Set row {area.top}, column {area.left} instead."
                )


def _data_styles(sheet: Sheet, row: int, tables: list[Table]) -> dict[int, str]:
    """The styles of a row by column, for the rows after it to take. A header gives none."""
    if any(table.has_header and table.area.top == row for table in tables):
        return {}
    cells = sheet.cells(row)
    filled = [cell for cell in cells.values() if len(cell)]
    above = sum(len(cell) > 0 for cell in sheet.cells(row - 1).values())
    is_text = all(cell.get("t") in ("s", "inlineStr") for cell in filled)
    # A row of words with at most a title over it is a header.
    if is_text and above < min(len(filled), 2):
        return {}
    return {column: style for column, cell in cells.items() if (style := cell.get("s", "0")) != "0"}
