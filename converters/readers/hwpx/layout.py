"""Line positions, fonts and borders are half of the XML, and cutting them out costs a fifth of parsing them.

Only Hangul's own spelling is matched. Whatever is spelled otherwise is parsed, and ignored later.
"""

import re
from typing import Final

_SECTION_LAYOUT: Final = re.compile(
    rb"<hp:(?:linesegarray>(?:<hp:lineseg [^<]*+)*+</hp:linesegarray>|cellSz [^<]*+(?<=/>)<hp:cellMargin [^<]*+(?<=/>))"
)
_LIST_ATTRIBUTES: Final = re.compile(rb'<hp:subList id=[^<]*+(?<=">)')
_HEADER_LAYOUT: Final = re.compile(
    rb"<hh:(?:(?:fontRef|ratio|spacing|relSz|offset|breakSetting|autoSpacing|lineSpacing|border) [^<]*+(?<=/>)"
    rb"|margin>(?:<hc:[^<]*+(?<=/>))*+</hh:margin>)"
)
_HEADER_LISTS: Final = (b"hh:fontfaces", b"hh:borderFills", b"hh:tabProperties")


def without_layout(xml: bytes) -> bytes:
    if b"<!" in xml:  # in a comment or a CDATA section, what looks like a tag is text
        return xml
    if b"<hh:head" not in xml[:1024]:
        return _LIST_ATTRIBUTES.sub(b"<hp:subList>", _SECTION_LAYOUT.sub(b"", xml))
    for name in _HEADER_LISTS:
        start, end = xml.find(b"<%b " % name), xml.find(b"</%b>" % name)
        if 0 < start < end:
            xml = xml[:start] + xml[end + len(name) + 3 :]
    return _HEADER_LAYOUT.sub(b"", xml)
