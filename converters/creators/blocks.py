"""An order's Markdown as blocks."""

from munseo.converters.creators.order import Order
from munseo.converters.model import Block, Heading, plain_text
from munseo.converters.readers.markdown import parse_markdown


def title_and_blocks(order: Order) -> tuple[str, tuple[Block, ...]]:
    """The title to print above the blocks is empty if they already open with it."""
    blocks = parse_markdown(order.content.content or "")
    if blocks and isinstance(blocks[0], Heading) and plain_text(blocks[0].content).split() == order.title.split():
        return "", blocks
    return order.title, blocks
