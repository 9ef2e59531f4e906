"""Small HWPX packages. A paragraph is a string, a list of run contents, or the result of `paragraph`."""

import io
import zipfile
from xml.sax.saxutils import escape

NAMESPACE_2011 = "http://www.hancom.co.kr/hwpml/2011"
NAMESPACE_2021 = "http://www.owpml.org/owpml/2021"


class Xml(str):
    """Markup for the inside of a run, where a plain string is text."""


class Run(str):
    """A whole run."""


class Para(str):
    """A whole paragraph."""


def run(*items, shape=0):
    inside = "".join(item if isinstance(item, Xml) else f"<hp:t>{escape(item)}</hp:t>" for item in items)
    return Run(f'<hp:run charPrIDRef="{shape}">{inside}</hp:run>')


def paragraph(*items, shape=0, style=0):
    runs = "".join(item if isinstance(item, Run) else run(item) for item in items)
    layout = '<hp:linesegarray><hp:lineseg textpos="0"/></hp:linesegarray>'
    return Para(f'<hp:p paraPrIDRef="{shape}" styleIDRef="{style}">{runs}{layout}</hp:p>')


def paragraphs(items):
    return "".join(
        item if isinstance(item, Para) else paragraph(*item) if isinstance(item, list) else paragraph(item)
        for item in items
    )


def sub_list(*items):
    return f"<hp:subList>{paragraphs(items)}</hp:subList>"


def control(name, *items, attributes=""):
    """A header, footer, note or hidden comment."""
    return Xml(f"<hp:ctrl><hp:{name} {attributes}>{sub_list(*items)}</hp:{name}></hp:ctrl>")


def cell(row, column, *items, row_span=1, column_span=1, attributes=""):
    return (
        f'<hp:tc {attributes}>{sub_list(*items)}<hp:cellAddr colAddr="{column}" rowAddr="{row}"/>'
        f'<hp:cellSpan colSpan="{column_span}" rowSpan="{row_span}"/><hp:cellSz width="100" height="100"/></hp:tc>'
    )


def table_of(rows, caption=""):
    """From rows of `cell`."""
    return Xml(f"<hp:tbl>{caption}{''.join('<hp:tr>' + ''.join(row) + '</hp:tr>' for row in rows)}</hp:tbl>")


def table(rows, caption=""):
    """From rows of paragraphs, one for each cell."""
    return table_of([[cell(r, c, item) for c, item in enumerate(row)] for r, row in enumerate(rows)], caption)


def field(kind, command, *items, attributes="", inside=""):
    """The run contents of a field around `items`."""
    parameters = f'<hp:parameters><hp:stringParam name="Command">{escape(command)}</hp:stringParam></hp:parameters>'
    begin = f'<hp:ctrl><hp:fieldBegin type="{kind}" {attributes}>{parameters}{inside}</hp:fieldBegin></hp:ctrl>'
    return [Xml(begin), *items, Xml("<hp:ctrl><hp:fieldEnd/></hp:ctrl>")]


def hwpx(*items, header="", more_sections=(), parts=None, metadata="", namespace=NAMESPACE_2011, zip64=False):
    """`header` is markup for header.xml; `parts` are more members, listed under their file's stem."""
    prefixes = {"hp": "paragraph", "hs": "section", "hh": "head", "hc": "core"}
    xmlns = " ".join(f'xmlns:{prefix}="{namespace}/{name}"' for prefix, name in prefixes.items())
    members = {"Contents/header.xml": f"<hh:head {xmlns}><hh:refList>{header}</hh:refList></hh:head>"}
    for index, section in enumerate((items, *more_sections)):
        members[f"Contents/section{index}.xml"] = f"<hs:sec {xmlns}>{paragraphs(section)}</hs:sec>"
    spine = "".join(f'<opf:itemref idref="{_stem(name)}"/>' for name in members)
    members |= parts or {}
    listed = "".join(f'<opf:item id="{_stem(name)}" href="{name}"/>' for name in members)
    members.setdefault(
        "Contents/content.hpf",
        f'<opf:package xmlns:opf="http://www.idpf.org/2007/opf/"><opf:metadata>{metadata}</opf:metadata>'
        f"<opf:manifest>{listed}</opf:manifest><opf:spine>{spine}</opf:spine></opf:package>",
    )
    members["version.xml"] = '<HCFVersion major="5" minor="1" micro="1" buildNumber="0"/>'
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("mimetype"), "application/hwp+zip")
        for name, content in members.items():
            if content is not None:
                with archive.open(name, "w", force_zip64=zip64) as member:
                    member.write(content.encode() if isinstance(content, str) else content)
    return buffer.getvalue()


def _stem(name):
    return name.rpartition("/")[2].partition(".")[0]
