"""XML that fetches nothing and expands no entity."""

from typing import TypeAlias

from lxml import etree

from munseo.converters.errors import Malformed
from munseo.converters.limits import Budget

Element: TypeAlias = etree._Element


def parse_xml(data: bytes, budget: Budget, recover: bool = False) -> Element:
    """With `recover`, damaged XML gives what can be saved of it."""
    budget.spend_nodes(data.count(b"<") // 2)
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, huge_tree=True, collect_ids=False, recover=recover
    )
    try:
        root: Element | None = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        # libxml2 reports exhausted memory as a syntax error.
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY or "unknown error" in str(error):
            raise MemoryError from error
        raise
    if root is None:
        raise Malformed("A part of the document is not XML. Get another copy or save it again.")
    return root
