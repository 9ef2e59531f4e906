"""The text of one paragraph: runs of characters, and the places where controls stand."""

import re
from codecs import utf_16_le_decode
from collections.abc import Callable
from struct import Struct, iter_unpack
from typing import Final

from munseo.converters.readers.hangul.flow import Flow
from munseo.converters.readers.hwp5.records import (
    CTRL_HEADER,
    LIST_HEADER,
    MEMO_LIST,
    PARA_CHAR_SHAPE,
    PARA_HEADER,
    PARA_RANGE_TAG,
    PARA_TEXT,
    Records,
    decode,
)

_shape_and_style: Final = Struct("<8xHB").unpack_from
_CONTROL: Final = re.compile(rb"[\x00-\x1f]\x00")
_CHARACTERS: Final = {9: "\t", 10: "\n", 30: " ", 31: " "}
_ONE_UNIT: Final = frozenset({0, 10, 13, *range(24, 32)})  # the other controls take eight
_HAS_RECORD: Final = frozenset({1, 2, 3, 11, 12, 14, 15, 16, 17, 18, 21, 22, 23})
_FIELD_END: Final = 4
_NOT_THE_PARAGRAPHS: Final = frozenset({CTRL_HEADER, LIST_HEADER, MEMO_LIST, PARA_HEADER})
_NEVER: Final = 1 << 62


class Paragraph:
    """Takes a paragraph's own records, and leaves the cursor at its first control."""

    def __init__(self, records: Records) -> None:
        data = records.data
        self.level: Final = records.level
        self.shape, self.style = _shape_and_style(data, records.start) if records.end - records.start > 10 else (0, 0)
        self.text = self.char_shapes = self.ranges = b""
        records.advance()
        while records.level > self.level:
            tag = records.tag
            if tag == PARA_TEXT:
                self.text += data[records.start : records.end]
            elif tag == PARA_CHAR_SHAPE:
                self.char_shapes = data[records.start : records.end]
            elif tag == PARA_RANGE_TAG:
                self.ranges = data[records.start : records.end]
            elif tag in _NOT_THE_PARAGRAPHS:
                break
            records.advance()

    def single_run(self) -> str | None:
        """The text, if it has one shape and no control."""
        if len(self.char_shapes) != 8 or self.ranges:
            return None
        text = utf_16_le_decode(self.text, "replace", True)[0].removesuffix("\r")
        return text if text.isprintable() else None

    def first_char_shape(self) -> int:
        return int.from_bytes(self.char_shapes[4:8], "little")

    def write(self, flow: Flow, read_control: Callable[[Flow, int, int], None]) -> None:
        """`read_control` gets the flow, this paragraph's level and the character shape, at each control's place."""
        text = self.text
        size = len(text) & ~1
        whole = self.char_shapes[: len(self.char_shapes) & ~7]
        shapes: list[tuple[int, int]] = [*iter_unpack("<II", whole), (_NEVER, 0)]
        index = position = 0
        shape = -1
        control = _next_control(text, 0, size)
        while position < size:
            while shapes[index][0] * 2 <= position:
                shape = shapes[index][1]
                index += 1
            if position < control:
                end = min(control, shapes[index][0] * 2)
                if end < control and 0xDC <= text[end + 1] <= 0xDF:  # never between the halves of a surrogate pair
                    end += 2
                flow.text(decode(text[position:end]), shape)
                position = end
                continue
            code = text[position]
            if code in _CHARACTERS:
                flow.text(_CHARACTERS[code], shape)
            elif code in _HAS_RECORD:
                read_control(flow, self.level, shape)
            elif code == _FIELD_END:
                flow.end_field()
            position += 2 if code in _ONE_UNIT else 16
            control = _next_control(text, position, size)


def _next_control(text: bytes, position: int, size: int) -> int:
    while match := _CONTROL.search(text, position):
        if not match.start() & 1:
            return match.start()
        position = match.start() + 1
    return size
