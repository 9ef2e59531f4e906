"""Plain text: the words of the Markdown without its markup."""

from munseo.converters.creators.blocks import title_and_blocks
from munseo.converters.creators.characters import NOT_UNICODE, refuse
from munseo.converters.creators.order import Order
from munseo.converters.model import Document, Heading, Location
from munseo.converters.options import WriteOptions
from munseo.converters.writers import render


def build(order: Order) -> bytes:
    refuse(NOT_UNICODE, order.content.content or "", "the content")
    title, blocks = title_and_blocks(order)
    if title:
        blocks = (Heading((title,), Location(), 1), *blocks)
    return render(Document("markdown", blocks), "text", WriteOptions()).encode()
