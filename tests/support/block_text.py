"""Blocks as short values that a test can compare."""

from munseo.converters.model import Aside, Code, Heading, ListItem, Quote, Table, plain_text


def lines(blocks):
    """Text with "#" before a heading and the marker before an item; a table is its cells, an aside (kind, lines)."""
    return [_line(block) for block in blocks]


def _line(block):
    match block:
        case Table():
            return {
                (cell.row, cell.column, cell.row_span, cell.column_span): (
                    [cell.content] if isinstance(cell.content, str) else lines(cell.content)
                )
                for cell in block.cells
            }
        case Aside():
            return block.kind, lines(block.blocks)
        case Quote():
            return "quote", lines(block.blocks)
        case Code():
            return "code", block.text
        case Heading():
            return f"{'#' * block.level} {plain_text(block.content)}"
        case ListItem():
            return f"{'  ' * (block.level - 1)}{block.marker or '-'} {plain_text(block.content)}"
    return plain_text(block.content)
