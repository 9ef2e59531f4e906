"""Pages of words to the blocks of a document."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import TypeAlias

from msgspec import Struct

from munseo.converters.limits import Budget, check_depth, check_grid
from munseo.converters.model import Aside, Block, Caption, Cell, Heading, Image, ListItem, Location, Paragraph, Table
from munseo.converters.readers.pdf.continuation import extend, title_rows
from munseo.converters.readers.pdf.furniture import take_furniture
from munseo.converters.readers.pdf.geometry import Figure, Line, Page, is_turned, usual_size
from munseo.converters.readers.pdf.inlines import Piece, line_pieces, to_inlines
from munseo.converters.readers.pdf.markers import PLAIN_BULLETS, is_counter
from munseo.converters.readers.pdf.order import Flow, flows
from munseo.converters.readers.pdf.passages import Paragrapher, Passage, fonts_of, is_bold, runs_on
from munseo.converters.readers.pdf.tables import Item, Slot, Tabular, page_items
from munseo.converters.readers.pdf.wrapping import Wrapping

_CAPTION = re.compile(
    r"(?:[\[<〈]\s*(?:표|그림)|(?:Figure|Fig\.|Table|표|그림|表|图|図))\s*\d+(?:[-.]\d+)*(?:[.:\]>〉]|\s+[^a-z])"
)
_CELL_PADDING = 8
_MAX_HEADING_LEVEL = 6


class _Sheet(Struct):
    """A table with its cells laid out."""

    page: int
    columns: int
    cells: list[tuple[Slot, list[_Part]]]


class _Placed(Struct):
    page: int
    figure: Figure


_Part: TypeAlias = Passage | _Sheet | _Placed


def lay_out(pages: list[Page], budget: Budget) -> tuple[tuple[Block, ...], list[Aside]]:
    """The body, and the running headers and footers."""
    contents = [page_items(page, budget) for page in pages]
    loose = [word for items in contents for item in items if isinstance(item, Line) for word in item.words]
    everything = [word for page in pages for word in page.words]
    # Tables are often set smaller than the text, but may be nearly all there is.
    body_size = usual_size(loose if len(loose) > 0.15 * len(everything) else everything)
    asides = take_furniture(pages, contents, max(body_size, usual_size(loose)))
    parts = _Arranger(pages, contents).parts()
    return _Builder(parts, body_size).blocks(parts, in_cell=False), asides


def _without_placeholders(found: list[Flow]) -> list[Flow]:
    kept = ([item for item in flow if not isinstance(item, Figure) or item.asset] for flow in found)
    return [flow for flow in kept if flow]


class _Arranger:
    def __init__(self, pages: list[Page], contents: list[list[Item]]) -> None:
        self._pages = pages
        self._turned = [[item for item in items if is_turned(item)] for items in contents]
        self._flows = [
            _without_placeholders(flows([item for item in items if not is_turned(item)], page.number))
            for page, items in zip(pages, contents, strict=True)
        ]
        self._paragrapher = Paragrapher(flow for page_flows in self._flows for flow in page_flows)

    def parts(self) -> list[_Part]:
        self._join_tables()
        parts: list[_Part] = []
        unfinished: list[Passage] = []
        for page, page_flows, turned in zip(self._pages, self._flows, self._turned, strict=True):
            least_width = 0.45 * page.box.width if len(page_flows) == 1 else 0
            for flow in filter(None, page_flows):
                found = self._parts(flow, page.number, least_width, 0)
                ends = _unfinished(found)
                if isinstance(first := found[0], Passage):
                    start = next((passage for passage in unfinished if runs_on(passage, first)), None)
                    if start is not None:
                        start.lines += first.lines
                        start.texts += first.texts
                        start.is_open = first.is_open
                        ends = [start if end is first else end for end in ends]
                        del found[0]
                parts += found
                unfinished = ends
            for line in turned:
                parts += self._parts([line], page.number, 0, 0)
        return parts

    def _join_tables(self) -> None:
        last: Item | None = None
        for index, page_flows in enumerate(self._flows):
            first = page_flows[0][0] if page_flows else None
            end = page_flows[-1][-1] if page_flows else None
            if (
                isinstance(last, Tabular)
                and isinstance(first, Tabular)
                and extend(last, first, self._pages[index - 1].box)
            ):
                del page_flows[0][0]
                end = last if end is first else end
            last = end

    def _parts(self, flow: Flow, page: int, width: float, depth: int) -> list[_Part]:
        check_depth(depth)
        parts: list[_Part] = []
        for item in self._paragrapher.passages(flow, page, width, in_cell=depth > 0):
            if isinstance(item, Tabular):
                parts += self._table(item, page, depth)
            elif isinstance(item, Figure):
                parts.append(_Placed(page, item))
            elif isinstance(item, Passage):
                parts.append(item)
        return parts

    def _table(self, table: Tabular, page: int, depth: int) -> list[_Part]:
        titles, is_frame = title_rows(table), table.is_frame
        above: list[_Part] = []
        sheet = _Sheet(page, len(table.xs) - 1, [])
        for slot in table.slots:
            width = table.xs[slot.end_column] - table.xs[slot.column] - _CELL_PADDING
            content = [
                part
                for flow in _without_placeholders(flows(slot.items, slot.page, tables=table.is_ruled))
                for part in self._parts(flow, slot.page, width, depth + 1)
            ]
            if slot.row < titles or is_frame:
                above += content
            else:
                slot.row, slot.end_row = slot.row - titles, slot.end_row - titles
                sheet.cells.append((slot, content))
        return [*above, sheet] if sheet.cells else above


def _unfinished(parts: list[_Part]) -> list[Passage]:
    """What may go on in the next column: the last paragraph, or the last one above the footnotes."""
    ends: list[Passage] = []
    for part in reversed(parts):
        if not isinstance(part, Passage):
            break
        if not ends or part.size > 1.08 * ends[-1].size:
            ends.append(part)
    return ends[:2]


def _passages(parts: list[_Part]) -> Iterator[Passage]:
    for part in parts:
        if isinstance(part, Passage):
            yield part
        elif isinstance(part, _Sheet):
            for _, content in part.cells:
                yield from _passages(content)


class _Builder:
    def __init__(self, parts: list[_Part], body_size: float) -> None:
        passages = list(_passages(parts))
        breaks = [
            (before, after, line.words[-1].space_after)
            for passage in passages
            for line, (before, after) in zip(passage.lines, pairwise(passage.texts), strict=False)
        ]
        self._wrapping = Wrapping((text for passage in passages for text in passage.texts), breaks)
        self._body_size = body_size
        body = [part for part in parts if isinstance(part, Passage)]
        lines = [line for passage in body for line in passage.lines]
        self._bold_stands_out = sum(map(is_bold, lines)) <= 0.6 * len(lines)
        fonts = Counter(font for line in lines for font in fonts_of(line))
        self._rare_fonts = {font for font, count in fonts.items() if count < 0.15 * len(lines)}
        sizes = sorted({round(passage.size) for passage in body if self._is_heading(passage)}, reverse=True)
        self._levels = {size: min(level, _MAX_HEADING_LEVEL) for level, size in enumerate(sizes, 1)}

    def blocks(self, parts: list[_Part], in_cell: bool) -> tuple[Block, ...]:
        blocks: list[Block] = []
        indents: list[float] = []
        for part in parts:
            location = Location(page=part.page)
            if isinstance(part, _Sheet):
                blocks.append(self._table(part, location))
            elif isinstance(part, _Placed):
                blocks.append(Paragraph((Image(asset=part.figure.asset),), location))
            else:
                blocks.append(self._text(part, location, indents, in_cell))
            if not isinstance(blocks[-1], ListItem):
                indents.clear()
        return tuple(blocks)

    def _text(self, passage: Passage, location: Location, indents: list[float], in_cell: bool) -> Block:
        pieces = self._pieces(passage)
        if not in_cell and self._is_heading(passage):
            plain = (piece._replace(look=piece.look._replace(bold=False)) for piece in pieces)
            return Heading(to_inlines(plain), location, self._levels[round(passage.size)])
        if not in_cell and _CAPTION.match(passage.texts[0]):
            return Caption(to_inlines(pieces), location)
        if passage.marker and (rest := _after(pieces, len(passage.marker))):
            while indents and passage.indent < indents[-1] - 0.4 * passage.size:
                indents.pop()
            if not indents or passage.indent > indents[-1] + 0.4 * passage.size:
                indents.append(passage.indent)
            # In a cell, a dash may be a minus sign.
            is_plain = PLAIN_BULLETS.fullmatch(passage.marker) and not (in_cell and passage.marker == "-")
            return ListItem(to_inlines(rest), location, len(indents), "" if is_plain else passage.marker)
        return Paragraph(to_inlines(pieces), location)

    def _is_heading(self, passage: Passage) -> bool:
        length, first, last = sum(map(len, passage.texts)), passage.texts[0], passage.texts[-1]
        is_bullet = passage.marker and not is_counter(passage.marker)
        if len(passage.lines) > 3 or length > 160 or is_bullet or _CAPTION.match(first) or is_turned(passage.lines[0]):
            return False
        if sum(map(str.isalpha, first)) < 2 or last.endswith(("다.", ",", ";")):
            return False
        if passage.size >= 1.15 * self._body_size:
            return length < 60 or not last.endswith(".")
        is_short = len(passage.lines) < 3 and length < 90 and not last.endswith(".") and "\t" not in first
        # A heading's font is not always called bold.
        has_own_font = passage.marker and fonts_of(passage.lines[0]) <= self._rare_fonts
        is_emphatic = bool(has_own_font) or (self._bold_stands_out and all(map(is_bold, passage.lines)))
        return is_short and is_emphatic and passage.size >= 0.95 * self._body_size

    def _pieces(self, passage: Passage) -> list[Piece]:
        pieces = line_pieces(passage.lines[0])
        for (above, line), (before, after) in zip(pairwise(passage.lines), pairwise(passage.texts), strict=True):
            drops_hyphen, gap = self._wrapping.join(before, after, above.words[-1].space_after)
            if drops_hyphen:
                pieces[-1] = pieces[-1]._replace(text=pieces[-1].text[:-1])
            first, *rest = line_pieces(line)
            pieces += [first._replace(gap=gap), *rest]
        return pieces

    def _table(self, sheet: _Sheet, location: Location) -> Table:
        cells = tuple(
            Cell(s.row, s.column, self.blocks(content, in_cell=True), s.end_row - s.row, s.end_column - s.column)
            for s, content in sheet.cells
        )
        height = max(cell.row + cell.row_span for cell in cells)
        check_grid(height, sheet.columns)
        # A heading over several columns has their own headings under it.
        depth = max(max(cell.row_span, 1 + (cell.column_span > 1)) for cell in cells if cell.row == cells[0].row)
        return Table(height, sheet.columns, cells, location, depth if depth < min(height, 5) else 1)


def _after(pieces: list[Piece], letters: int) -> list[Piece]:
    for index, piece in enumerate(pieces):
        if letters < len(piece.text):
            return [piece._replace(text=piece.text[letters:]), *pieces[index + 1 :]]
        letters -= len(piece.text)
    return []
