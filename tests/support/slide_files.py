"""Small PPTX files written as XML."""

from tests.support.word_files import package, xml

_TYPE = "application/vnd.openxmlformats-officedocument.presentationml"
_BODY_STYLE = '<a:lvl1pPr><a:buChar char="•"/></a:lvl1pPr><a:lvl2pPr><a:buChar char="-"/></a:lvl2pPr>'


def line(text, properties="", level=0):
    content = text if text.startswith("<") else f"<a:r><a:t>{text}</a:t></a:r>"
    return f'<a:p><a:pPr lvl="{level}">{properties}</a:pPr>{content}</a:p>'


def text_body(*lines, tag="p:txBody"):
    return f"<{tag}><a:bodyPr/>{''.join(one if one.startswith('<a:p>') else line(one) for one in lines)}</{tag}>"


def transform(box, tag="a:xfrm"):
    """`box` is left, top, width and height, in hundredths of the slide."""
    x, y, width, height = (60_000 * value for value in box)
    return f'<{tag}><a:off x="{x}" y="{y}"/><a:ext cx="{width}" cy="{height}"/></{tag}>'


def shape(*lines, box=None, slot=None, hidden=False):
    """`slot` is the attributes of a placeholder."""
    names = f'<p:cNvPr id="2" name="s" hidden="{int(hidden)}"/><p:cNvSpPr/>'
    role = f"<p:nvPr>{f'<p:ph {slot}/>' if slot else ''}</p:nvPr>"
    place = transform(box) if box else ""
    return f"<p:sp><p:nvSpPr>{names}{role}</p:nvSpPr><p:spPr>{place}</p:spPr>{text_body(*lines)}</p:sp>"


def group(*shapes, box):
    return f"<p:grpSp><p:nvGrpSpPr/><p:grpSpPr>{transform(box)}</p:grpSpPr>{''.join(shapes)}</p:grpSp>"


def frame(content, kind="table"):
    names = '<p:nvGraphicFramePr><p:cNvPr id="3" name="f"/><p:cNvGraphicFramePr/><p:nvPr/></p:nvGraphicFramePr>'
    data = f'<a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/{kind}">{content}</a:graphicData>'
    place = transform((10, 50, 80, 30), "p:xfrm")
    return f"<p:graphicFrame>{names}{place}<a:graphic>{data}</a:graphic></p:graphicFrame>"


def table(*rows):
    """A cell is its text, or its text and its attributes."""

    def cell(text, attributes=""):
        return f"<a:tc {attributes}>{text_body(text, tag='a:txBody')}</a:tc>"

    grid = '<a:gridCol w="2000000"/>' * len(rows[0])
    written = ("".join(cell(one) if isinstance(one, str) else cell(*one) for one in row) for row in rows)
    inside = "".join(f'<a:tr h="600000">{row}</a:tr>' for row in written)
    return frame(f"<a:tbl><a:tblPr/><a:tblGrid>{grid}</a:tblGrid>{inside}</a:tbl>")


def page(*shapes, tag="p:sld", attributes="", after=""):
    return xml(tag, f"<p:cSld><p:spTree>{''.join(shapes)}</p:spTree></p:cSld>{after}", attributes)


def pptx(*slides, layout="", master="", files=None, links=(), deck_links=()):
    """The first slide shown is stored last. `links` are that slide's; `files` are named from ppt/."""
    names = [f"slide{len(slides) - index}.xml" for index in range(len(slides))]
    listed = "".join(f'<p:sldId id="{256 + index}" r:id="{name}"/>' for index, name in enumerate(names))
    masters = '<p:sldMasterIdLst><p:sldMasterId id="2147483648" r:id="master"/></p:sldMasterIdLst>'
    layouts = '<p:sldLayoutIdLst><p:sldLayoutId id="2147483649" r:id="layout"/></p:sldLayoutIdLst>'
    styles = f"<p:txStyles><p:bodyStyle>{_BODY_STYLE}</p:bodyStyle></p:txStyles>"
    parts = {
        "presentation.xml": xml("p:presentation", f"{masters}<p:sldIdLst>{listed}</p:sldIdLst>"),
        "layout.xml": page(layout, tag="p:sldLayout", attributes='type="titleOnly"'),
        "master.xml": page(master, tag="p:sldMaster", after=layouts + styles),
        **dict(zip(names, slides, strict=True)),
        **(files or {}),
    }
    to_layout, to_master = ("layout", "slideLayout", "layout.xml"), ("master", "slideMaster", "master.xml")
    return package(
        {f"ppt/{name}": content for name, content in parts.items()},
        {
            "": [("main", "officeDocument", "/ppt/presentation.xml")],
            "ppt/presentation.xml": [to_master, *((name, "slide", name) for name in names), *deck_links],
            "ppt/layout.xml": [to_master],
            "ppt/master.xml": [to_layout],
            **{f"ppt/{name}": [to_layout, *(links if name == names[0] else ())] for name in names},
        },
        {"ppt/presentation.xml": f"{_TYPE}.presentation.main+xml"},
    )


def chart(*series, title="", axis=""):
    """Each series is its name, its categories and its values; None leaves a point out."""

    def cache(values, kind, code="General"):
        points = "".join(f'<c:pt idx="{at}"><c:v>{v}</c:v></c:pt>' for at, v in enumerate(values) if v is not None)
        cached = f"<c:{kind}Cache><c:formatCode>{code}</c:formatCode>{points}</c:{kind}Cache>"
        return f"<c:{kind}Ref><c:f>A1</c:f>{cached}</c:{kind}Ref>"

    def titled(text):
        return text and f"<c:title><c:tx>{text_body(text, tag='c:rich')}</c:tx></c:title>"

    def one(name, categories, values, category_code=None):
        labels = cache(categories, "num", category_code) if category_code else cache(categories, "str")
        data = f"<c:cat>{labels}</c:cat><c:val>{cache(values, 'num')}</c:val>"
        return f"<c:ser><c:tx>{cache([name], 'str')}</c:tx>{data}</c:ser>"

    plot = f"<c:barChart>{''.join(one(*each) for each in series)}</c:barChart><c:valAx>{titled(axis)}</c:valAx>"
    return xml("c:chartSpace", f"<c:chart>{titled(title)}<c:plotArea>{plot}</c:plotArea></c:chart>")
