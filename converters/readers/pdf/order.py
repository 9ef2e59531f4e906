"""Reading order. A stretch of page with a gutter down it is columns of text, a table without lines, or neither."""

from bisect import bisect_right
from itertools import pairwise
from operator import attrgetter
from statistics import median
from typing import TypeAlias

from munseo.converters.readers.pdf.geometry import Line, Spans, cover, extent, merge, rows
from munseo.converters.readers.pdf.inlines import is_right_to_left, line_text
from munseo.converters.readers.pdf.markers import marker_of
from munseo.converters.readers.pdf.tables import NUMBER, Item, Slot, Tabular

Flow: TypeAlias = list[Item]  # one column's content from top to bottom, its lines whole
_Band: TypeAlias = list[Item]  # items with clear space across the region above and below them

# In font sizes.
_MIN_GUTTER = 0.7
_MIN_PROSE_WIDTH = 9
_SECTION_GAP = 3.5

_MAX_NESTING = 8
_MAX_RETRIED_BANDS = 30


def flows(items: list[Item], page: int, tables: bool = True, depth: int = 0) -> list[Flow]:
    if len(items) < 2 or depth > _MAX_NESTING:
        return [_flow(items)] if items else []
    size = median([item.size for item in items if isinstance(item, Line)] or [10.0])
    bands = _bands(items)
    drawn = {id(item): index for index, item in enumerate(items)}
    found: list[Flow] = []
    plain: list[_Band] = []
    start = 0
    while start < len(bands):
        end, spans = _stretch(bands, start, size)
        members = [item for band in bands[start:end] for item in band]
        columns = _columns(members, spans)
        if len(columns) > 1 and (gutter := _gutter(columns, size, drawn)) is not None:
            members += _column_head(plain, bands[start], gutter, size)
            if _opens_next_section(bands, start, end, gutter):
                end -= 1
                members = [item for item in members if not any(item is other for other in bands[end])]
            found.append(_flow([item for band in plain for item in band]))
            plain = []
            members.sort(key=lambda item: drawn[id(item)])
            sides = [[item for item in members if item.x < gutter], [item for item in members if item.x >= gutter]]
            from_right = sum(isinstance(item, Line) and is_right_to_left(item) for item in members) * 2 > len(members)
            for side in sides[:: -1 if from_right else 1]:
                found += flows(side, page, tables, depth + 1)
        elif tables and len(columns) > 1 and (table := _unruled_table(bands, start, end, size, page)):
            plain.append([table[0]])
            end = table[1]
        else:
            end = end if end - start > _MAX_RETRIED_BANDS else start + 1
            plain += bands[start:end]
        start = end
    found.append(_flow([item for band in plain for item in band]))
    return [flow for flow in found if flow]


def _flow(items: list[Item]) -> Flow:
    lines: list[Item] = [merge(row) for row in rows(item for item in items if isinstance(item, Line))]
    others = [item for item in items if not isinstance(item, Line)]
    return sorted(lines + others, key=attrgetter("top")) if others else lines


def _bands(items: list[Item]) -> list[_Band]:
    bands: list[_Band] = []
    bottom = float("-inf")
    for item in sorted(items, key=attrgetter("top")):
        slack = 0.2 * item.size if isinstance(item, Line) else 2  # tightly set lines touch
        if item.top + slack >= bottom or not bands:
            bands.append([])
        bands[-1].append(item)
        bottom = max(bottom, item.bottom)
    return bands


def _gap(above: _Band, below: _Band) -> float:
    return below[0].top - max(item.bottom for item in above)


def _cover(spans: Spans, band: _Band, size: float) -> Spans:
    return cover(spans, band, _MIN_GUTTER * size)


def _stretch(bands: list[_Band], start: int, size: float) -> tuple[int, Spans]:
    """How far down a gutter stays clear, and what is covered on either side of it."""
    spans, end = _cover([], bands[start], size), start + 1
    while len(spans) > 1 and end < len(bands) and _gap(bands[end - 1], bands[end]) < _SECTION_GAP * size:
        wider = _cover(spans, bands[end], size)
        if not any(spans[0][0] < left[1] and right[0] < spans[-1][1] for left, right in pairwise(wider)):
            break
        spans, end = wider, end + 1
    return end, spans


def _columns(items: list[Item], spans: Spans) -> list[list[Item]]:
    lefts = [left for left, _ in spans[1:]]
    columns: list[list[Item]] = [[] for _ in spans]
    for item in items:
        columns[bisect_right(lefts, item.left)].append(item)
    # Hanging bullets and numbers belong to the text beside them.
    for index in range(len(columns) - 1):
        if all(_is_marker(item, bare_numbers=len(columns) == 2) for item in columns[index]):
            columns[index : index + 2] = [], columns[index] + columns[index + 1]
    return [column for column in columns if column]


def _is_marker(item: Item, bare_numbers: bool) -> bool:
    text = line_text(item) if isinstance(item, Line) and len(item.words) < 4 else None
    return text is not None and (marker_of(text) == text or (bare_numbers and text.isdigit() and len(text) < 3))


def _is_prose(column: list[Item], size: float) -> bool:
    left, _, right, _ = extent(column)
    flow = _flow(column)
    if any(not isinstance(item, Line) for item in flow):
        return True
    full = sum(item.width > 0.6 * (right - left) for item in flow)
    return right - left >= _MIN_PROSE_WIDTH * size and full >= max(2, 0.4 * len(flow))


def _gutter(columns: list[list[Item]], size: float, drawn: dict[int, int]) -> float | None:
    """Where to part columns that are read one after the other."""
    boxes = [extent(column) for column in columns]
    gaps = [(left[2], right[0]) for left, right in pairwise(boxes)]
    prose = [index for index, column in enumerate(columns) if _is_prose(column, size)]
    if len(prose) > 1 and len(prose) * 2 >= len(columns) + (len(columns) > 4):
        gaps = gaps[prose[0] : prose[1]]
    elif not _drawn_in_turn(columns, drawn):
        gaps = [gap for index, gap in enumerate(gaps, 1) if _are_unrelated(columns[:index], columns[index:])]
    return sum(max(gaps, key=lambda gap: gap[1] - gap[0])) / 2 if gaps else None


def _drawn_in_turn(columns: list[list[Item]], drawn: dict[int, int]) -> bool:
    """Short lines side by side could be a table, but a table is drawn row by row."""
    for column in columns:
        phrases = sum(isinstance(item, Line) and len(item.words) > 2 and item.text[-1] != ":" for item in column)
        if phrases < max(2, len(column) / 2):
            return False
    orders = [[drawn[id(item)] for item in column] for column in columns]
    return all(max(left) < min(right) for left, right in pairwise(orders))


def _are_unrelated(left: list[list[Item]], right: list[list[Item]]) -> bool:
    """A sidebar's lines are not level with those of the text beside it."""
    sides = [[item for column in side for item in column] for side in (left, right)]
    if any(not isinstance(item, Line) for side in sides for item in side):
        return True
    first, second = ([item for item in side if isinstance(item, Line)] for side in sides)
    heights = len(rows(first)), len(rows(second))
    shared = sum(heights) - len(rows(first + second))
    return len(left) + len(right) < 4 and min(heights) > 2 and shared < 0.5 * min(heights)


def _column_head(plain: list[_Band], below: _Band, gutter: float, size: float) -> list[Item]:
    """Take back the lines by which the right column starts above the left one."""
    head: list[Item] = []
    while plain and all(item.left > gutter for item in plain[-1]) and _gap(plain[-1], below) < 2 * size:
        below = plain.pop()
        head += below
    return head


def _opens_next_section(bands: list[_Band], start: int, end: int, gutter: float) -> bool:
    """A short heading under the columns leaves the gutter clear, but stands nearer to what follows."""
    if end - start < 3 or end == len(bands) or any(item.right > gutter for item in bands[end - 1]):
        return False
    return _gap(bands[end - 2], bands[end - 1]) > _gap(bands[end - 1], bands[end]) + 1


def _unruled_table(bands: list[_Band], start: int, end: int, size: float, page: int) -> tuple[Tabular, int] | None:
    """The table that starts at a band, and the band after it."""
    spans = _cover([], bands[start], size)
    last = start
    for index in range(start + 1, end):
        wider = _cover(spans, bands[index], size)
        is_row = len(_cover([], bands[index], size)) > 1
        if len(wider) < len(spans) and (not is_row or len(wider) * 2 <= len(spans)):
            break
        spans = wider
        if is_row or (bands[index][0].left > spans[0][1] and last == index - 1):
            last = index
    members = [item for band in bands[start : last + 1] for item in band]
    lines = [item for item in members if isinstance(item, Line)]
    columns = _columns(members, _cover([], members, size))
    if len(lines) < len(members) or len(columns) < 2:
        return None
    box = extent(members)
    xs = [*(min(item.left for item in column) for column in columns), box[2]]
    records = _records(lines, xs)
    full = sum(sum(map(bool, record)) > 1 for record in records)
    if full < (2 if len(columns) > 3 else 3) or full * 2 < len(records):
        return None
    slots = [
        Slot(row, column, row + 1, column + 1, items, page)
        for row, record in enumerate(records)
        for column, items in enumerate(record)
    ]
    return Tabular(*box, xs, slots, False), last + 1


def _records(lines: list[Line], xs: list[float]) -> list[list[list[Item]]]:
    records: list[list[list[Item]]] = []
    bottom = 0.0
    for row in rows(lines):
        cells: list[list[Item]] = [[] for _ in xs[1:]]
        for line in row:
            cells[bisect_right(xs, line.left, hi=len(cells)) - 1].append(line)
        is_close = bool(records) and row[0].top - bottom < 0.5 * row[0].size
        if is_close and not cells[0] and not any(NUMBER.fullmatch(line.text) for line in row):
            for cell, wrapped in zip(records[-1], cells, strict=True):
                cell += wrapped
        else:
            records.append(cells)
        bottom = row[0].bottom
    return records
