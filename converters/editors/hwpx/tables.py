"""Set the cells of a Hangul table, and add rows to it."""

from collections.abc import Sequence
from copy import deepcopy

from munseo.converters.containers.xml import Element
from munseo.converters.editors.elements import add, ancestor, local, make, remove
from munseo.converters.editors.grid import Grid, Slot, text_at
from munseo.converters.editors.hwpx.markup import HangulMarkup, contents, drop_layout
from munseo.converters.readers.hwpx.elements import number


class HangulTable:
    def __init__(self, element: Element, markup: HangulMarkup) -> None:
        self._element = element
        self._markup = markup
        rows = element.findall("{*}tr")
        self._grid = Grid([{} for _ in rows])
        for index, row in enumerate(rows):
            self._lay_out(row, index)

    def set_cell(self, row: int, column: int, text: str) -> None:
        set_cell_text(self._grid.cell_at(row, column), text, self._markup)

    def append_rows(self, rows: Sequence[Sequence[str]]) -> None:
        models = [self._grid.rows[self._grid.model_row(texts) - 1] for texts in rows]
        last = next(self._element.iterchildren("{*}tr", reversed=True))
        for texts, model in zip(rows, models, strict=True):
            index = len(self._grid.rows)
            slots = [slot for slot, _ in (model[column] for column in sorted(model))]
            height = min(_size(slot.element, "cellSz", "height") // _span(slot.element, "rowSpan") for slot in slots)
            last.addnext(row := make(last, "tr"))
            last = row
            for slot in slots:
                cell = self._add_cell_like(row, slot.element, text_at(texts, slot.column))
                _set(cell, "cellAddr", rowAddr=index, colAddr=slot.column - 1)
                _set(cell, "cellSpan", rowSpan=1)
                _set(cell, "cellSz", height=height)
            _set(self._element, "sz", height=_size(self._element, "sz", "height") + height)
            self._grid.rows.append({})
            self._lay_out(row, index)
        self._element.set("rowCnt", str(len(self._grid.rows)))
        drop_layout(ancestor(self._element, "p"))

    def _add_cell_like(self, row: Element, model: Element, text: str) -> Element:
        cell = add(row, "tc")
        cell.attrib.update({**model.attrib, "name": "", "header": "0"})
        for part in model:
            if local(part) != "subList":
                cell.append(deepcopy(part))
                continue
            holder = add(cell, "subList")
            holder.attrib.update(part.attrib)
            self._markup.add_paragraph(holder, part, self._shapes(part), text)
        return cell

    def _shapes(self, holder: Element) -> tuple[str, str, str]:
        paragraph = holder.find("{*}p")
        if paragraph is None:
            return "0", "0", "0"
        plain = (piece for piece in self._markup.pieces(paragraph) if piece.text.strip() and not piece.is_prompt)
        run = next((ancestor(piece.element, "run") for piece in plain), paragraph.find("{*}run"))
        character_shape = "0" if run is None else run.get("charPrIDRef", "0")
        return paragraph.get("styleIDRef", "0"), paragraph.get("paraPrIDRef", "0"), character_shape

    def _lay_out(self, row: Element, index: int) -> None:
        column = 1
        for cell in row.iterchildren("{*}tc"):
            # Other programs write wrong addresses; like the reader, move such a cell to the next free place.
            column = max(column, _size(cell, "cellAddr", "colAddr") + 1)
            while column in self._grid.rows[index]:
                column += self._grid.rows[index][column][1]
            slot, span = Slot(index + 1, column, cell), _span(cell, "colSpan")
            for reached in self._grid.rows[index : index + _span(cell, "rowSpan")]:
                reached[column] = slot, span
            column += span


def set_cell_text(cell: Element, text: str, markup: HangulMarkup) -> None:
    holder = next(cell.iterchildren("{*}subList"))
    if paragraphs := holder.findall("{*}p"):
        markup.archive.touch(cell)
        _unlink(paragraphs)
        markup.set_paragraphs(paragraphs, text)
    else:
        markup.add_paragraph(holder, holder, ("0", "0", "0"), text)


def _unlink(paragraphs: Sequence[Element]) -> None:
    """A new value must not lead to the old link's address, nor be overwritten when Hangul recalculates."""
    starts = {}
    for mark in [element for paragraph in paragraphs for element in contents(paragraph)]:
        if local(mark) in ("compose", "dutmal"):  # decorated characters, which are part of the old value
            drop_layout(ancestor(mark, "p"))
            remove(mark)
        elif local(mark) == "fieldBegin" and mark.get("type") in ("HYPERLINK", "FORMULA", "CROSSREF"):
            starts[mark.get("id")] = mark
        elif local(mark) == "fieldEnd" and mark.get("beginIDRef") in starts:
            for end in (starts.pop(mark.get("beginIDRef")), mark):
                drop_layout(ancestor(end, "p"))
                wrapper = end.getparent()
                remove(wrapper if wrapper is not None and local(wrapper) == "ctrl" and len(wrapper) == 1 else end)


def _size(owner: Element, child: str, attribute: str) -> int:
    found = owner.find(f"{{*}}{child}")
    return 0 if found is None else number(found, attribute, 0)


def _span(cell: Element, attribute: str) -> int:
    return max(_size(cell, "cellSpan", attribute), 1)


def _set(owner: Element, child: str, **numbers: int) -> None:
    if (found := owner.find(f"{{*}}{child}")) is not None:
        found.attrib.update({name: str(value) for name, value in numbers.items()})
