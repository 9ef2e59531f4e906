"""XML that fetches nothing and expands no entity."""

from typing import TypeAlias

from lxml import etree

from munseo.converters.limits import Budget

Element: TypeAlias = etree._Element


def parse_xml(data: bytes, budget: Budget) -> Element:
    budget.spend_nodes(data.count(b"<") // 2)
    parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True, collect_ids=False)
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        # libxml2 reports exhausted memory as a syntax error.
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY or "unknown error" in str(error):
            raise MemoryError from error
        raise
