"""Contents/header.xml: shapes, styles and numberings."""

from typing import Final

from munseo.converters.containers.xml import Element
from munseo.converters.readers.hangul import styles as hangul
from munseo.converters.readers.hangul.numbering import LEVELS, shape_named
from munseo.converters.readers.hangul.styles import CharShape, NumberLevel, ParaShape, Styles
from munseo.converters.readers.hwpx.elements import local_name, number
from munseo.converters.readers.hwpx.parts import Parts

_EMPHASES: Final = {
    "bold": hangul.BOLD,
    "italic": hangul.ITALIC,
    "supscript": hangul.SUPERSCRIPT,
    "subscript": hangul.SUBSCRIPT,
}
_HEADS: Final = {"OUTLINE": hangul.OUTLINE, "NUMBER": hangul.NUMBER, "BULLET": hangul.BULLET}
# Hangul writes "3D" for text that is not struck through.
_NO_LINE: Final = ("NONE", "3D")


def read_header(parts: Parts) -> tuple[Styles, dict[str, str]]:
    """The styles, and the author of each tracked change by its id."""
    styles = Styles()
    root = parts.optional_xml("Contents/header.xml")
    if root is None:
        parts.source.warn("The document's styles are missing, so automatic numbers and emphasis were not read.")
        return styles, {}
    authors: dict[str, str] = {}
    changes: dict[str, str] = {}
    names = ("charPr", "paraPr", "style", "numbering", "bullet", "trackChange", "trackChangeAuthor")
    for element in root.iter(*("{*}" + name for name in names)):
        name, key = local_name(element.tag), number(element, "id")
        if name == "charPr":
            styles.char_shapes[key] = _char_shape(element)
        elif name == "paraPr":
            styles.para_shapes[key] = _para_shape(element)
        elif name == "style":
            styles.name_style(key, element.get("name", ""), element.get("engName", ""))
        elif name == "numbering":
            styles.numberings[key] = _numbering(element)
        elif name == "bullet":
            styles.bullets[key] = element.get("char", "")
        elif name == "trackChange":
            changes[str(key)] = element.get("authorID", "")
        else:
            authors[str(key)] = element.get("name", "")
    return styles, {change: authors.get(author, "") for change, author in changes.items()}


def _char_shape(element: Element) -> CharShape:
    emphasis = 0
    for child in element:
        name = local_name(child.tag)
        if name in _EMPHASES:
            emphasis |= _EMPHASES[name]
        elif name == "strikeout" and child.get("shape", "NONE") not in _NO_LINE:
            emphasis |= hangul.STRIKE
    return CharShape(emphasis, number(element, "height", 1000))


def _para_shape(element: Element) -> ParaShape:
    head = level = definition = 0
    centred = False
    for child in element.iter("{*}align", "{*}heading"):
        if local_name(child.tag) == "align":
            centred = child.get("horizontal") == "CENTER"
        elif not head and (head := _HEADS.get(child.get("type", ""), hangul.NO_HEAD)):
            level, definition = max(0, min(number(child, "level"), LEVELS - 1)), number(child, "idRef")
    return ParaShape(head, level, definition, centred)


def _numbering(element: Element) -> tuple[NumberLevel, ...]:
    levels = {
        number(head, "level"): NumberLevel(
            head.text or "", shape_named(head.get("numFormat", "")), number(head, "start", 1)
        )
        for head in element.iter("{*}paraHead")
    }
    return tuple(levels.get(level, NumberLevel("")) for level in range(1, LEVELS + 1))
