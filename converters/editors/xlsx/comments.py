"""Keep comments with their cells when rows move."""

import re

from munseo.converters.containers.opc import Part
from munseo.converters.editors.archive import Archive
from munseo.converters.editors.xlsx.references import address, position

_NOTE_BOX = re.compile(rb"""ObjectType=["']Note["'].*?ClientData>""", re.DOTALL)
_ROW = re.compile(rb"(<(?:\w+:)?Row>\s*)(\d+)")
# Column, offset, row and offset of the top left corner, then of the bottom right one.
_ANCHOR = re.compile(rb"(<(?:\w+:)?Anchor>(?:[^,<]*,){2}\s*)(\d+)((?:[^,<]*,){4}\s*)(\d+)")


def move_comments_down(archive: Archive, sheet: Part, first_row: int, distance: int) -> None:
    """Those from `first_row` on all move, since Excel calls a file damaged if a cell has two."""
    for part in (*sheet.related("comments"), *sheet.related("threadedComment")):
        for comment in archive.xml(part.name).iter("{*}comment", "{*}threadedComment"):
            row, column = position(comment.get("ref", ""))
            if row >= first_row:
                comment.set("ref", address(row + distance, column))
                archive.touch(comment)

    def lower(row: bytes) -> bytes:
        return b"%d" % (int(row) + distance)

    def moved(box: re.Match[bytes]) -> bytes:
        row = _ROW.search(box[0])
        if row is None or int(row[2]) + 1 < first_row:
            return box[0]
        text = _ROW.sub(lambda it: it[1] + lower(it[2]), box[0])
        return _ANCHOR.sub(lambda it: it[1] + lower(it[2]) + it[3] + lower(it[4]), text)

    # A comment's box names its cell again, in VML that is often no well-formed XML.
    for part in sheet.related("vmlDrawing"):
        old = archive.read(part.name)
        if (new := _NOTE_BOX.sub(moved, old)) != old:
            archive.write(part.name, new)
