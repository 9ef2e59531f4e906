"""A table's cells laid out in full rows, whatever a damaged source claims about their places."""

from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from msgspec.structs import replace

from munseo.converters.limits import check_grid
from munseo.converters.model import Block, Cell, Location, Paragraph, Table

EMPTY: Final = Cell(0, 0, "")
COVERED: Final = Cell(-1, -1, "")  # lies under a merged cell
_MAX_GROUPED_HEADER_ROWS: Final = 3


class Grid(NamedTuple):
    rows: list[list[Cell]]
    merged: bool
    header_rows: int


def is_frame(table: Table) -> bool:
    """A table of one cell is a box around paragraphs."""
    cells = table.cells
    if len(cells) == 1:
        return cells[0].row_span >= table.rows and cells[0].column_span >= table.columns
    return not cells and table.rows * table.columns <= 1


def cell_blocks(cell: Cell, location: Location) -> tuple[Block, ...]:
    return (Paragraph((cell.content,), location),) if isinstance(cell.content, str) else cell.content


def framed_blocks(frame: Table) -> tuple[Block, ...]:
    return cell_blocks(frame.cells[0], frame.location) if frame.cells else ()


def unframed(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Table) and is_frame(block):
            yield from unframed(framed_blocks(block))
        else:
            yield block


def has_nested_table(table: Table) -> bool:
    for cell in table.cells:
        if not isinstance(cell.content, str):
            for block in cell.content:
                if isinstance(block, Table) and (not is_frame(block) or has_nested_table(block)):
                    return True
    return False


def lay_out(table: Table) -> Grid:
    """Cells outside the table extend it, cells in one place are joined, and a span stops short of other cells' text."""
    height, width = max(table.rows, 0), max(table.columns, 0)
    if not table.cells and not height * width:
        return Grid([], False, 0)
    check_grid(max(height, 1), max(width, 1))
    rows = [[EMPTY] * width for _ in range(height)]
    spanning: list[Cell] = []
    sharing: dict[tuple[int, int], list[Block]] = {}
    for cell in table.cells:
        row, column = cell.row, cell.column
        if not (0 <= row < height and 0 <= column < width):
            return lay_out(_extended(table))
        first = rows[row][column]
        if first is not EMPTY:
            blocks = sharing.setdefault((row, column), [*cell_blocks(first, table.location)])
            blocks += cell_blocks(cell, table.location)
            continue
        rows[row][column] = cell
        if cell.row_span != 1 or cell.column_span != 1:
            spanning.append(cell)
    for (row, column), blocks in sharing.items():
        rows[row][column] = replace(rows[row][column], content=tuple(blocks))
    merged = False
    for cell in spanning:
        merged = _cover(rows, cell.row, cell.column) or merged
    return Grid(rows, merged, _header_rows(rows, table.header_rows))


def _header_rows(rows: list[list[Cell]], stated: int) -> int:
    """A header that groups columns (a year over its quarters) reaches as far down as the merged cells beside them."""
    if not 0 < stated < len(rows):
        return 0  # a header needs rows under it
    reach = max((cell.row_span for cell in rows[0]), default=1)
    groups = any(cell.column_span > 1 and cell.row_span < reach and cell.content for cell in rows[0])
    return reach if groups and stated < reach <= min(_MAX_GROUPED_HEADER_ROWS, len(rows) - 1) else stated


def _extended(table: Table) -> Table:
    """Stray cells keep their order in new rows and columns right after the last, however far out they claim to be."""
    height, width = max(table.rows, 1), max(table.columns, 1)
    stray_rows = sorted({cell.row for cell in table.cells if cell.row >= height})
    stray_columns = sorted({cell.column for cell in table.cells if cell.column >= width})
    rows = {row: height + index for index, row in enumerate(stray_rows)}
    columns = {column: width + index for index, column in enumerate(stray_columns)}
    cells = tuple(
        replace(cell, row=rows.get(cell.row, max(cell.row, 0)), column=columns.get(cell.column, max(cell.column, 0)))
        for cell in table.cells
    )
    return replace(table, rows=height + len(rows), columns=width + len(columns), cells=cells)


def _cover(rows: list[list[Cell]], top: int, left: int) -> bool:
    """Mark the places under a merged cell, and say whether there are any."""
    cell = rows[top][left]
    if cell is COVERED:
        return False
    row, row_span, column_span = rows[top], cell.row_span, cell.column_span
    width = 1 + _count_free(row, left + 1, left + column_span)
    height = 1
    while height < row_span and top + height < len(rows):
        if _count_free(rows[top + height], left, left + width) < width:
            break
        height += 1
    for index in range(top, top + height):
        for column in range(left, left + width):
            rows[index][column] = COVERED
    fits = height == row_span and width == column_span
    row[left] = cell if fits else replace(cell, row_span=height, column_span=width)
    return height * width > 1


def _count_free(row: list[Cell], start: int, end: int) -> int:
    """How many places from `start` on a span may cover."""
    column = start
    while column < end and column < len(row):
        cell = row[column]
        if cell is not EMPTY and (cell is COVERED or cell.content or cell.row_span != 1 or cell.column_span != 1):
            break
        column += 1
    return column - start
