"""A cursor over a stream of records, and the values inside one."""

from codecs import utf_16_le_decode
from collections.abc import Callable
from struct import Struct
from typing import Final

from munseo.converters.limits import Budget

DOCUMENT_PROPERTIES: Final = 16
BIN_DATA: Final = 18
CHAR_SHAPE: Final = 21
NUMBERING: Final = 23
BULLET: Final = 24
PARA_SHAPE: Final = 25
STYLE: Final = 26
PARA_HEADER: Final = 66
PARA_TEXT: Final = 67
PARA_CHAR_SHAPE: Final = 68
PARA_RANGE_TAG: Final = 70
CTRL_HEADER: Final = 71
LIST_HEADER: Final = 72
OLE: Final = 84
PICTURE: Final = 85
CTRL_DATA: Final = 87
EQUATION: Final = 88
TEXT_ART: Final = 90
FORM_OBJECT: Final = 91
MEMO_LIST: Final = 93
VIDEO: Final = 98

_FIRST_TAG: Final = 16
_LONG: Final = 0xFFF  # in place of a size: the size follows the header
_COUNTED_TOGETHER: Final = 4096
_shape_and_style: Final = Struct("<8xHB").unpack_from
_uint32: Final = Struct("<I").unpack_from
# Of the control characters, only tab and line feed are text.
_NO_CONTROLS: Final = dict.fromkeys(code for code in range(32) if code not in (9, 10))


class Records:
    """`tag`, `level`, `start` and `end` describe the current record. Past the last one, `level` is -1."""

    def __init__(self, data: bytes, budget: Budget, on_cut: Callable[[], None]) -> None:
        self.data: Final = data
        self._size: Final = len(data)
        self._budget: Final = budget
        self._on_cut: Final = on_cut
        self._paid = 0
        self.tag = self.level = self.start = self.end = 0
        self.advance()

    def advance(self) -> None:
        start = self.end + 4
        if start > self._size:
            self._stop(self.end != self._size)
            return
        header: int = _uint32(self.data, start - 4)[0]
        size = header >> 20
        if size == _LONG:
            size = uint32(self.data, start)
            start += 4
        self.tag = header & 0x3FF
        self.level = header >> 10 & 0x3FF
        self.start = start
        self.end = end = start + size
        if end > self._size:
            self._stop(True)
        elif header & 0x3FF < _FIRST_TAG:  # no record: either padding or damage
            self._stop(self.data.count(0, start - 4) != self._size - start + 4)
        self._paid -= 1
        if self._paid < 0:
            self._budget.spend_nodes(_COUNTED_TOGETHER)
            self._paid = _COUNTED_TOGETHER

    def take_paragraph(self) -> tuple[int, int, bytes, bytes, bytes]:
        """A paragraph's shape, style, text, character shapes and ranges. The cursor stops at its first control.

        Four records in five are these, so their headers are read here rather than by `advance`.
        """
        data, size, position = self.data, self._size, self.end
        shape, style = _shape_and_style(data, self.start) if position - self.start > 10 else (0, 0)
        text = char_shapes = ranges = b""
        count = 0
        while position + 4 <= size:
            header: int = _uint32(data, position)[0]
            tag = header & 0x3FF
            if not PARA_TEXT <= tag <= PARA_RANGE_TAG:
                break
            start, length = position + 4, header >> 20
            if length == _LONG:
                start, length = start + 4, uint32(data, start)
            position = start + length
            if tag == PARA_TEXT:
                text = data[start:position]
            elif tag == PARA_CHAR_SHAPE:
                char_shapes = data[start:position]
            elif tag == PARA_RANGE_TAG:
                ranges = data[start:position]
            count += 1
            if count == _COUNTED_TOGETHER:
                break
        self._paid -= count
        self.end = position
        self.advance()
        return shape, style, text, char_shapes, ranges

    def take(self) -> bytes:
        """The current record's content; the cursor moves on."""
        content = self.data[self.start : self.end]
        self.advance()
        return content

    def skip_below(self, level: int) -> None:
        while self.level > level:
            self.advance()

    def _stop(self, is_cut: bool) -> None:
        self.tag, self.level, self.start, self.end = 0, -1, self._size, self._size
        if is_cut:
            self._on_cut()


# Old versions write shorter records, so a value past a record's end reads as zero, or as no text.
def uint16(data: bytes, offset: int) -> int:
    return int.from_bytes(data[offset : offset + 2], "little")


def uint32(data: bytes, offset: int) -> int:
    return int.from_bytes(data[offset : offset + 4], "little")


def decode(data: bytes) -> str:
    return utf_16_le_decode(data, "replace", True)[0]


def character(data: bytes, offset: int) -> str:
    return without_controls(decode(data[offset : offset + 2]))


def raw_string(data: bytes, offset: int) -> tuple[str, int]:
    """A string that follows its length, and the offset after it."""
    end = offset + 2 + 2 * uint16(data, offset)
    return decode(data[offset + 2 : end]), end


def string(data: bytes, offset: int) -> str:
    return without_controls(raw_string(data, offset)[0])


def without_controls(text: str) -> str:
    return text if text.isprintable() else text.translate(_NO_CONTROLS)
