"""Lay a sparse grid of cells out as titles and tables."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import TypeAlias

from msgspec.structs import replace

from munseo.converters.limits import check_grid
from munseo.converters.model import Block, Cell, Location, Paragraph, Table
from munseo.converters.readers.sheets.addresses import Area

# The cells that show something, by row and in column order, at their places in the source.
Rows: TypeAlias = dict[int, list[Cell]]

_MAX_TITLE_ROWS = 10


def grid_blocks(rows: Rows, merges: list[Area], location: Location) -> Iterator[Block]:
    """Empties `rows` as it goes, so that a large sheet is not held twice."""
    merged = {(area.top, area.left): area for area in merges}
    for numbers in _split_tables(rows):
        titles = _count_titles(rows, numbers, merged)
        for number in numbers[:titles]:
            content = rows.pop(number)[0].content
            yield from (Paragraph((content,), location),) if content and isinstance(content, str) else content or ()
        if titles < len(numbers):
            yield _table(rows, numbers[titles:], merged, location)


def _split_tables(rows: Rows) -> Iterator[list[int]]:
    """The row numbers of each table. Empty rows alone do not end a table: what follows must look like another."""
    table: list[int] = []
    columns: set[int] = set()
    for band in _bands(sorted(rows)):
        band_columns = {cell.column for number in band for cell in rows[number]}
        if len(columns) > 1 and (columns.isdisjoint(band_columns) or _has_own_header(rows, band, table[-1])):
            yield table
            table, columns = [], set()
        table += band
        columns |= band_columns
    if table:
        yield table


def _bands(numbers: list[int]) -> Iterator[list[int]]:
    start = 0
    for index in range(1, len(numbers) + 1):
        if index == len(numbers) or numbers[index] != numbers[index - 1] + 1:
            yield numbers[start:index]
            start = index


def _has_own_header(rows: Rows, band: list[int], previous: int) -> bool:
    """Whether the band opens with a row of words, one of which stands between figures above and below."""
    wide = [rows[number] for number in band[: _MAX_TITLE_ROWS + 2] if len(rows[number]) > 1]
    if len(wide) < 2 or _figure_columns(wide[0]):
        return False
    words = {cell.column for cell in wide[0] if isinstance(cell.content, str) and cell.content[:1].isalpha()}
    return len(words) == len(wide[0]) and bool(words & _figure_columns(wide[1]) and _figure_columns(rows[previous]))


def _figure_columns(cells: list[Cell]) -> set[int]:
    return {
        cell.column
        for cell in cells
        if isinstance(cell.value, int | float) or (isinstance(cell.content, str) and cell.content[:1].isdigit())
    }


def _count_titles(rows: Rows, numbers: list[int], merged: dict[tuple[int, int], Area]) -> int:
    """How many rows of one cell stand above the header without being part of it."""
    if len(numbers) == 1 and len(rows[numbers[0]]) == 1:
        cell = rows[numbers[0]][0]
        return int(cell.value is None and cell.formula is None)  # only a table's cell can carry these
    count = next((index for index, number in enumerate(numbers[: _MAX_TITLE_ROWS + 1]) if len(rows[number]) > 1), 0)
    if not count:
        return 0
    header = rows[numbers[count]]
    left = min(rows[number][0].column for number in numbers[count : count + 3])
    for index in range(count):
        cell = rows[numbers[index]][0]
        area = merged.get((cell.row, cell.column))
        if area and area.bottom >= numbers[count]:
            return index
        if index == count - 1 and cell.column > left and cell.row + 1 == numbers[count]:
            # Set in and touching the header, it names the columns below, unless it is a remark such as (단위: 원).
            is_remark = isinstance(cell.content, str) and (
                cell.content.startswith(tuple("([<※*")) or ":" in cell.content
            )
            if not is_remark and (area or len(header) == 2 or header[0].column > left):
                return index
    return count


def _table(rows: Rows, numbers: list[int], merged: dict[tuple[int, int], Area], location: Location) -> Table:
    columns = sorted({cell.column for number in numbers for cell in rows[number]})
    check_grid(len(numbers), len(columns))
    has_all_rows = numbers[-1] == len(numbers) - 1
    has_all_columns = columns[-1] == len(columns) - 1
    place = {column: index for index, column in enumerate(columns)}
    cells: list[Cell] = []
    for row, number in enumerate(numbers):
        if row == number and has_all_columns:
            cells += rows.pop(number)
        else:
            cells += [
                Cell(row, place[cell.column], cell.content, 1, 1, cell.value, cell.formula) for cell in rows.pop(number)
            ]
    if merged:
        _merge(cells, numbers, columns, merged)
    return Table(
        len(numbers),
        len(columns),
        tuple(cells),
        location,
        header_rows=max(cell.row_span for cell in cells[: len(columns)] if cell.row == 0),
        row_numbers=() if has_all_rows else tuple(number + 1 for number in numbers),
        column_numbers=() if has_all_columns else tuple(column + 1 for column in columns),
    )


def _merge(cells: list[Cell], numbers: list[int], columns: list[int], merged: dict[tuple[int, int], Area]) -> None:
    """Give cells their spans. A merge that would hide another cell's text is left undone."""
    width = len(columns)
    taken = bytearray(len(numbers) * width)
    for cell in cells:
        taken[cell.row * width + cell.column] = 1
    for index, cell in enumerate(cells):
        area = merged.get((numbers[cell.row], columns[cell.column]))
        if area is None:
            continue
        row_span = bisect_right(numbers, area.bottom) - bisect_left(numbers, area.top)
        column_span = bisect_right(columns, area.right) - bisect_left(columns, area.left)
        first = cell.row * width + cell.column
        starts = range(first, first + row_span * width, width)
        if row_span < 1 or column_span < 1:
            continue
        if any(taken.find(1, max(start, first + 1), start + column_span) >= 0 for start in starts):
            continue
        for start in starts:
            taken[start : start + column_span] = b"\1" * column_span
        cells[index] = replace(cell, row_span=row_span, column_span=column_span)
