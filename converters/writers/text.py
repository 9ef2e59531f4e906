"""Plain text, with tables as tab-separated rows."""

from collections.abc import Iterator

from munseo.converters.model import Aside, Block, Code, Document, ListItem, Quote, Rule, Table, plain_text
from munseo.converters.options import WriteOptions
from munseo.converters.writers.outline import Outline


def write(document: Document, options: WriteOptions, outline: Outline | None = None) -> str:
    blocks = (*document.blocks, *(block for note in document.notes for block in note.blocks), *document.asides)
    return "".join(f"{line}\n" for line in lines(blocks))


def rows(table: Table) -> list[list[str]]:
    grid = [[""] * table.columns for _ in range(table.rows)]
    for cell in table.cells:
        text = cell.content if isinstance(cell.content, str) else " ".join(lines(cell.content))
        grid[cell.row][cell.column] = " ".join(text.split())
    return grid


def lines(blocks: tuple[Block, ...]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Table):
            yield from map("\t".join, rows(block))
        elif isinstance(block, Quote | Aside):
            yield from lines(block.blocks)
        elif isinstance(block, Code):
            yield block.text
        elif isinstance(block, ListItem):
            yield f"{block.marker or '-'} {plain_text(block.content)}"
        elif not isinstance(block, Rule):
            yield plain_text(block.content)
