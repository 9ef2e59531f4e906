"""DOCX. python-docx makes the package and its styles; the body is written as text, which keeps time linear."""

import io

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import nsdecls
from lxml import etree

from munseo.converters.creators.archive import XML_DECLARATION, repack_office
from munseo.converters.creators.docx.body import Body
from munseo.converters.creators.docx.styles import add_numberings, styled_document
from munseo.converters.creators.flow import flow_of
from munseo.converters.creators.order import Order


def build(order: Order) -> bytes:
    body = Body()
    blocks = body.write(flow_of(order))
    document = styled_document()
    add_numberings(document, body.numberings)
    for url, relationship in body.links.items():
        document.part.rels.add_relationship(RELATIONSHIP_TYPE.HYPERLINK, url, relationship, is_external=True)
    section = etree.tostring(document.element.body.sectPr, encoding="unicode")
    saved = io.BytesIO()
    document.save(saved)
    xml = f"{XML_DECLARATION}<w:document {nsdecls('w', 'r')}><w:body>{blocks}{section}</w:body></w:document>"
    return repack_office(saved, order.title, {"word/document.xml": xml})
