"""Markdown is stored as it was given, below its title."""

from munseo.converters.creators.blocks import title_and_blocks
from munseo.converters.creators.characters import NOT_UNICODE, refuse
from munseo.converters.creators.order import Order
from munseo.converters.model import Document, Heading, Location
from munseo.converters.options import WriteOptions
from munseo.converters.writers import render


def build(order: Order) -> bytes:
    text = order.content.content or ""
    refuse(NOT_UNICODE, text, "the content")
    if order.title and title_and_blocks(order)[0]:
        heading = render(Document("markdown", (Heading((order.title,), Location(), 1),)), "markdown", WriteOptions())
        newline = "\r\n" if "\r\n" in text else "\n"
        text = heading.rstrip("\n") + newline * 2 + text.removeprefix("\ufeff")
    return text.encode()
