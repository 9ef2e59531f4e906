"""Ruling lines to the cells that they enclose."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from msgspec import Struct

from munseo.converters.limits import Budget, check_grid
from munseo.converters.readers.pdf.engine import Rect
from munseo.converters.readers.pdf.geometry import Box

SNAP = 3.0  # lines nearer than this are one line, and lines that miss by less meet
_MIN_LENGTH = 5.0
_bottom = itemgetter(3)


class Stroke(NamedTuple):
    at: float
    start: float
    end: float


class Grid(Box, gc=False):
    xs: list[float]
    ys: list[float]
    level: list[Stroke]
    upright: list[Stroke]


class Area(Struct, gc=False):
    """A cell's place, counted in its table's rows and columns. The ends are exclusive."""

    row: int
    column: int
    end_row: int
    end_column: int


def find_grids(rules: list[Rect], shades: list[Rect], budget: Budget) -> list[Grid]:
    """Sets of lines that cross, smallest first so that a nested table comes before the one around it."""
    level = _joined(Stroke((y0 + y1) / 2, x0, x1) for x0, y0, x1, y1 in rules if x1 - x0 >= y1 - y0)
    upright = _joined(Stroke((x0 + x1) / 2, y0, y1) for x0, y0, x1, y1 in rules if x1 - x0 < y1 - y0)
    parents = list(range(len(level) + len(upright)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    heights = [stroke.at for stroke in level]
    for number, stroke in enumerate(upright, len(level)):
        crossed = range(bisect_left(heights, stroke.start - SNAP), bisect_right(heights, stroke.end + SNAP))
        budget.spend_nodes(len(crossed) // 8)
        for index in crossed:
            if level[index].start - SNAP <= stroke.at <= level[index].end + SNAP:
                parents[root(index)] = root(number)
    groups: dict[int, tuple[list[Stroke], list[Stroke]]] = {}
    for index, stroke in enumerate(level + upright):
        groups.setdefault(root(index), ([], []))[index >= len(level)].append(stroke)
    shades = sorted(shades, key=_bottom)
    grids = [_grid(*_with_shading(across, down, shades)) for across, down in groups.values() if across and down]
    tables = [grid for grid in grids if len(grid.xs) > 2 and len(grid.ys) > 1 and len(grid.level) > 1]
    return sorted(tables, key=lambda grid: grid.width * (grid.bottom - grid.top))


def _joined(strokes: Iterable[Stroke]) -> list[Stroke]:
    """Borders are drawn cell by cell, dash by dash, and twice over."""
    tracks: list[list[Stroke]] = []
    for stroke in sorted(strokes):
        if not tracks or stroke.at - tracks[-1][0].at > SNAP / 2:
            tracks.append([])
        tracks[-1].append(stroke)
    joined = []
    for track in tracks:
        spans: list[list[float]] = []
        for _, start, end in sorted(track, key=lambda stroke: stroke.start):
            if spans and start <= spans[-1][1] + SNAP:
                spans[-1][1] = max(spans[-1][1], end)
            else:
                spans.append([start, end])
        joined += [Stroke(track[len(track) // 2].at, start, end) for start, end in spans if end - start >= _MIN_LENGTH]
    return joined


def _with_shading(level: list[Stroke], upright: list[Stroke], shades: list[Rect]) -> tuple[list[Stroke], list[Stroke]]:
    """A row that is shaded from side to side, as headers are, needs no lines of its own."""
    left, right = min(stroke.start for stroke in level) - SNAP, max(stroke.end for stroke in level) + SNAP
    top, bottom = min(stroke.start for stroke in upright), max(stroke.end for stroke in upright)
    beside = shades[bisect_right(shades, top - SNAP, key=_bottom) : bisect_left(shades, bottom, key=_bottom)]
    near = [box for box in beside if left <= box[0] and box[2] <= right]
    cells = [box for box in near if box[1] > top - SNAP or box[2] - box[0] < right - left - 4 * SNAP]
    edges = _joined(Stroke(y, x0, x1) for x0, y0, x1, y1 in cells for y in (y0, y1))
    edges = [edge for edge in edges if edge.end - edge.start > right - left - 4 * SNAP]
    above = [box for box in cells if box[1] < top - SNAP and any(abs(edge.at - box[1]) < SNAP for edge in edges)]
    return level + edges, upright + [Stroke(x, y0, y1) for x0, y0, x1, y1 in above for x in (x0, x1)]


def _grid(level: list[Stroke], upright: list[Stroke]) -> Grid:
    # Korean tables are often open at the sides, and a table cut by a page is open at the top or bottom.
    sides = [min(stroke.start for stroke in level), max(stroke.end for stroke in level)]
    ends = [end for stroke in upright for end in stroke[1:]]
    xs = _positions([stroke.at for stroke in upright], sides)
    ys = _positions([stroke.at for stroke in level], ends)
    return Grid(xs[0], ys[0], xs[-1], ys[-1], xs, ys, level, upright)


def _positions(drawn: list[float], implied: list[float]) -> list[float]:
    positions: list[float] = []
    for values, reach in ((drawn, SNAP), (implied, 1.5 * SNAP)):
        for value in values:
            if not positions or abs(positions[nearest(positions, value)] - value) > reach:
                positions.insert(bisect_left(positions, value), value)
    return positions


def nearest(positions: list[float], value: float) -> int:
    index = min(bisect_left(positions, value), len(positions) - 1)
    return index - 1 if index and value - positions[index - 1] < positions[index] - value else index


def _walls(strokes: list[Stroke], across: list[float], along: list[float]) -> set[tuple[int, int]]:
    middles = [(start + end) / 2 for start, end in pairwise(along)]
    walls = set()
    for stroke in strokes:
        line = nearest(across, stroke.at)
        walls |= {(line, step) for step in range(bisect_left(middles, stroke.start), bisect_left(middles, stroke.end))}
    return walls


def cell_areas(grid: Grid, budget: Budget) -> tuple[list[Area], list[list[int]]]:
    """The cells, each as large a rectangle as no line crosses, and the cell that each square of the grid is in."""
    height, width = len(grid.ys) - 1, len(grid.xs) - 1
    check_grid(height, width)
    budget.spend_nodes(height * width)
    floors, sides = _walls(grid.level, grid.ys, grid.xs), _walls(grid.upright, grid.xs, grid.ys)
    owners = [[-1] * width for _ in range(height)]
    areas: list[Area] = []
    for row in range(height):
        for column in range(width):
            if owners[row][column] >= 0:
                continue
            end_row, end_column = row + 1, column + 1
            while end_column < width and (end_column, row) not in sides and owners[row][end_column] < 0:
                end_column += 1
            while end_row < height and not any(
                (end_row, step) in floors or (step > column and (step, end_row) in sides)
                for step in range(column, end_column)
            ):
                end_row += 1
            for covered in owners[row:end_row]:
                covered[column:end_column] = [len(areas)] * (end_column - column)
            areas.append(Area(row, column, end_row, end_column))
    return areas, owners
