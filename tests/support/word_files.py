"""Small DOCX files written as XML, and the packaging that PPTX fixtures share."""

import io
import posixpath
import zipfile

BASE = "http://schemas.openxmlformats.org"
NAMESPACES = " ".join(
    f'xmlns:{prefix}="{uri}"'
    for prefix, uri in {
        "w": f"{BASE}/wordprocessingml/2006/main",
        "p": f"{BASE}/presentationml/2006/main",
        "a": f"{BASE}/drawingml/2006/main",
        "c": f"{BASE}/drawingml/2006/chart",
        "dgm": f"{BASE}/drawingml/2006/diagram",
        "pic": f"{BASE}/drawingml/2006/picture",
        "wp": f"{BASE}/drawingml/2006/wordprocessingDrawing",
        "r": f"{BASE}/officeDocument/2006/relationships",
        "m": f"{BASE}/officeDocument/2006/math",
        "mc": f"{BASE}/markup-compatibility/2006",
        "wps": "http://schemas.microsoft.com/office/word/2010/wordprocessingShape",
        "a14": "http://schemas.microsoft.com/office/drawing/2010/main",
        "v": "urn:schemas-microsoft-com:vml",
        "o": "urn:schemas-microsoft-com:office:office",
    }.items()
)
_WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"


def xml(tag, inside="", attributes=""):
    return f"<{tag} {NAMESPACES} {attributes}>{inside}</{tag}>"


def package(parts, links, content_types=None):
    """`links` maps a part ("" for the package) to its (id, type, target) rows; a target with "://" is external."""
    overrides = "".join(f'<Override PartName="/{n}" ContentType="{t}"/>' for n, t in (content_types or {}).items())
    members = {
        "[Content_Types].xml": f'<Types xmlns="{BASE}/package/2006/content-types"><Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{overrides}</Types>',
        **parts,
    }
    for owner, rows in links.items():
        listed = "".join(
            f'<Relationship Id="{key}" Type="{BASE}/officeDocument/2006/relationships/{kind}" Target="{target}" '
            f'TargetMode="{"External" if "://" in target else "Internal"}"/>'
            for key, kind, target in rows
        )
        folder, name = posixpath.split(owner)
        members[posixpath.join(folder, "_rels", f"{name}.rels")] = (
            f'<Relationships xmlns="{BASE}/package/2006/relationships">{listed}</Relationships>'
        )
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def docx(*body, files=None, links=(), **parts):
    """Each keyword is a part such as `styles` or `header`, given by its inner XML; its name is also its id."""
    roots = {"header": "hdr", "footer": "ftr"}
    members = {f"word/{name}.xml": xml(f"w:{roots.get(name, name)}", inside) for name, inside in parts.items()}
    types = {f"word/{name}.xml": f"{_WORD_TYPE}.{name}+xml" for name in parts}
    return package(
        {"word/document.xml": xml("w:document", f"<w:body>{''.join(body)}</w:body>"), **members, **(files or {})},
        {
            "": [("main", "officeDocument", "word/document.xml")],
            "word/document.xml": [*((name, name, f"{name}.xml") for name in parts), *links],
        },
        {"word/document.xml": f"{_WORD_TYPE}.document.main+xml", **types},
    )


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*content, properties="", style=None):
    """Content that is not XML becomes a run."""
    inside = "".join(item if item.startswith("<") else run(item) for item in content)
    styled = f'<w:pStyle w:val="{style}"/>' if style else ""
    return f"<w:p><w:pPr>{styled}{properties}</w:pPr>{inside}</w:p>"


def item(text, list_id=1, level=0):
    return paragraph(text, properties=f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>')


def numbering(*levels, lists=("",)):
    """One definition from (format, pattern, more XML...) levels, and a list with each of the overrides in `lists`."""
    defined = "".join(
        f'<w:lvl w:ilvl="{index}"><w:start w:val="1"/><w:numFmt w:val="{name}"/>{"".join(more)}'
        f'<w:lvlText w:val="{pattern}"/></w:lvl>'
        for index, (name, pattern, *more) in enumerate(levels)
    )
    return f'<w:abstractNum w:abstractNumId="0">{defined}</w:abstractNum>' + "".join(
        f'<w:num w:numId="{number}"><w:abstractNumId w:val="0"/>{override}</w:num>'
        for number, override in enumerate(lists, 1)
    )


def style(style_id, name, inside="", kind="paragraph"):
    return f'<w:style w:type="{kind}" w:styleId="{style_id}"><w:name w:val="{name}"/>{inside}</w:style>'


def cell(content="", properties=""):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{content if content.startswith('<') else paragraph(content)}</w:tc>"


def row(*cells, properties=""):
    inside = "".join(one if one.startswith(("<w:tc>", "<w:sdt>")) else cell(one) for one in cells)
    return f"<w:tr><w:trPr>{properties}</w:trPr>{inside}</w:tr>"


def table(*rows):
    return f"<w:tbl>{''.join(rows)}</w:tbl>"


def field(code, result=None, form=""):
    def mark(kind, inside=""):
        return f'<w:r><w:fldChar w:fldCharType="{kind}">{inside}</w:fldChar></w:r>'

    written = code if code.startswith("<") else f"<w:r><w:instrText>{code}</w:instrText></w:r>"
    shown = "" if result is None else mark("separate") + run(result)
    return mark("begin", form and f"<w:ffData>{form}</w:ffData>") + written + shown + mark("end")


def control(content, properties=""):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def drawing(content, alt=""):
    graphic = f"<a:graphic><a:graphicData>{content}</a:graphicData></a:graphic>"
    return f'<w:drawing><wp:inline><wp:docPr id="1" name="d" descr="{alt}"/>{graphic}</wp:inline></w:drawing>'


def text_box(content):
    """As Word saves it: once as DrawingML and once more as VML."""
    inside = f"<w:txbxContent>{content}</w:txbxContent>"
    modern = drawing(f"<wps:wsp><wps:txbx>{inside}</wps:txbx></wps:wsp>")
    legacy = f'<w:pict><v:rect style="width:99pt;height:40pt"><v:textbox>{inside}</v:textbox></v:rect></w:pict>'
    return (
        f'<w:r><mc:AlternateContent><mc:Choice Requires="wps">{modern}</mc:Choice>'
        f"<mc:Fallback>{legacy}</mc:Fallback></mc:AlternateContent></w:r>"
    )
