"""XML that fetches nothing and expands no entity."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeAlias

from lxml import etree

from munseo.converters.errors import Malformed
from munseo.converters.limits import Budget

Element: TypeAlias = etree._Element


@contextmanager
def exhaustion_as_memory_error() -> Iterator[None]:
    """libxml2 reports exhausted memory as a syntax error."""
    try:
        yield
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY or "unknown error" in str(error):
            raise MemoryError from error
        raise


def parse_xml(data: bytes, budget: Budget, recover: bool = False) -> Element:
    """With `recover`, damaged XML gives what can be saved of it."""
    budget.spend_nodes(data.count(b"<") // 2)
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, huge_tree=True, collect_ids=False, recover=recover
    )
    with exhaustion_as_memory_error():
        root: Element | None = etree.fromstring(data, parser)
    if root is None:
        raise Malformed("A part of the document is not XML. Get another copy or save it again.")
    return root
