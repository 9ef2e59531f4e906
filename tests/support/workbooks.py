"""Small workbooks, and a plain view of what was read from them."""

import io
import struct
import zipfile
from xml.sax.saxutils import quoteattr

from munseo.converters.model import Table, plain_text

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
NAMESPACES = f'xmlns="{MAIN}" xmlns:r="{RELATIONSHIPS}"'


def relationships(*links):
    """Each link is a type and a target; ids count from r1."""
    entries = "".join(
        f'<Relationship Id="r{number}" Type="{RELATIONSHIPS}/{kind}" Target="{target}"'
        + (' TargetMode="External"/>' if "://" in target else "/>")
        for number, (kind, target) in enumerate(links, 1)
    )
    return (
        f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{entries}</Relationships>'
    )


def xlsx(rows="", *, strings=(), formats=(), after="", links=(), parts=None, properties="", state="visible"):
    """A workbook of one sheet. `formats` are the ids or codes of styles 1, 2, ...; `parts` add or replace members."""
    codes = {164 + index: code for index, code in enumerate(formats) if isinstance(code, str)}
    ids = [0, *(164 + index if isinstance(code, str) else code for index, code in enumerate(formats))]
    number_formats = "".join(f'<numFmt numFmtId="{key}" formatCode={quoteattr(code)}/>' for key, code in codes.items())
    styles = "".join(f'<xf numFmtId="{key}"/>' for key in ids)
    members = {
        "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>',
        "_rels/.rels": relationships(("officeDocument", "xl/workbook.xml")),
        "xl/workbook.xml": f"<workbook {NAMESPACES}><workbookPr {properties}/>"
        f'<sheets><sheet name="자료" sheetId="1" state="{state}" r:id="r1"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": relationships(
            ("worksheet", "sheet.xml"),
            ("sharedStrings", "strings.xml"),
            ("styles", "styles.xml"),
            ("person", "people.xml"),
        ),
        "xl/sheet.xml": f"<worksheet {NAMESPACES}><sheetData>{rows}</sheetData>{after}</worksheet>",
        "xl/_rels/sheet.xml.rels": relationships(*links),
        "xl/strings.xml": f"<sst {NAMESPACES}>{''.join(f'<si>{item}</si>' for item in strings)}</sst>",
        "xl/styles.xml": f"<styleSheet {NAMESPACES}><numFmts>{number_formats}</numFmts>"
        f"<cellXfs>{styles}</cellXfs></styleSheet>",
        **(parts or {}),
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def text_rows(*rows):
    """The XML of rows of inline strings. None leaves a cell empty."""
    return "".join(
        "<row>" + "".join(f'<c t="inlineStr"><is><t>{text}</t></is></c>' if text else "<c/>" for text in row) + "</row>"
        for row in rows
    )


def record(kind, data=b""):
    return struct.pack("<HH", kind, len(data)) + data


def biff_string(text, count="H"):
    return struct.pack(f"<{count}B", len(text), 1) + text.encode("utf_16_le")


def biff_cell(row, column, value, style=0):
    place = struct.pack("<HHH", row, column, style)
    if isinstance(value, str):
        return record(0x204, place + biff_string(value))
    return record(0x203, place + struct.pack("<d", value))


def biff8(*sheets, formats=()):
    """An Excel 97 workbook's stream. A sheet is its name, its records, whether it is hidden, and its kind."""

    def start(kind):
        return record(0x809, struct.pack("<HH12x", 0x600, kind))

    head = start(5) + record(0x31, struct.pack("<HHHH6x", 200, 0, 8, 400) + biff_string("Arial", "B"))
    for index, code in enumerate(("General", *formats)):
        if isinstance(code, str):
            head += record(0x41E, struct.pack("<H", 164 + index) + biff_string(code))
        head += record(0xE0, struct.pack("<HHH14x", 0, 164 + index if isinstance(code, str) else code, 0))
    offset = len(head) + sum(10 + len(biff_string(name, "B")) for name, *_ in sheets) + 4
    bodies = b""
    for name, records, is_hidden, kind in sheets:
        head += record(0x85, struct.pack("<IBB", offset + len(bodies), is_hidden, kind) + biff_string(name, "B"))
        bodies += start(0x20 if kind == 2 else 0x10) + records + record(0x0A)
    return head + record(0x0A) + bodies


def view(blocks):
    """Tables as lists of rows, blocks of blocks as tuples, and the rest as text."""
    return [_view(block) for block in blocks]


def _view(block):
    if isinstance(block, Table):
        grid = [[""] * block.columns for _ in range(block.rows)]
        for cell in block.cells:
            grid[cell.row][cell.column] = cell.content if isinstance(cell.content, str) else view(cell.content)
        return grid
    if hasattr(block, "blocks"):
        return tuple(view(block.blocks))
    return plain_text(block.content) if hasattr(block, "content") else getattr(block, "text", "")
