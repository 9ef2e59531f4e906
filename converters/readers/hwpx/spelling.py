"""Hangul spells its XML in one way, and a pattern reads that several times faster than a parser builds elements.

So the commonest elements are cut out of a part before it is parsed. Whatever is spelled otherwise stays in, and the
parser reads it: the result is the same either way.
"""

import re
from typing import Final

# The attributes of a tag that are not needed. The bound keeps the search linear where a tag never ends.
ATTRIBUTES: Final = rb"[^>]{0,500}+"
OPENED: Final = ATTRIBUTES + rb'(?<=")>'
CLOSED: Final = ATTRIBUTES + rb"(?<=/)>"
NUMBER: Final = rb'"([0-9]{1,9}+)"'

_DECLARATION: Final = re.compile(rb"(?:\xef\xbb\xbf)?<\?xml version=.1\.0. encoding=.(?i:utf-8)\W[^>]*>")
_NOT_A_TAG: Final = re.compile(rb"<[!?]")


def is_only_tags(xml: bytes) -> bool:
    """It is UTF-8 with no comment, CDATA section or the like, in which what looks like a tag would be text."""
    declaration = _DECLARATION.match(xml)
    return _NOT_A_TAG.search(xml, declaration.end() if declaration else 0) is None
