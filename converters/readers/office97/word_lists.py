"""Korean and other list formats, which the library would print as 1, 2, 3.

Each such level is made to count from a large number that names its format. The library does the counting, and
`restore_numbers` turns the numbers that it prints back into 가, ① or ㄱ.
"""

import re
import struct

from munseo.converters.readers.office97.word_file import Index, WordFile
from munseo.converters.readers.ooxml.numerals import format_number

# MSONFC codes ([MS-OSHARED] 2.2.1.3)
_FORMATS = {
    5: "ordinal", 6: "cardinalText", 7: "ordinalText", 10: "ideographDigital", 11: "japaneseCounting", 12: "aiueo",
    13: "iroha", 14: "decimalFullWidth", 18: "decimalEnclosedCircle", 20: "aiueoFullWidth", 21: "irohaFullWidth",
    22: "decimalZero", 24: "ganada", 25: "chosung", 26: "decimalEnclosedFullstop", 27: "decimalEnclosedParen",
    28: "decimalEnclosedCircleChinese", 29: "ideographEnclosedCircle", 30: "ideographTraditional",
    31: "ideographZodiac", 33: "taiwaneseCounting", 35: "taiwaneseCountingThousand", 37: "chineseCounting",
    39: "chineseCountingThousand", 41: "koreanDigital", 42: "koreanCounting", 43: "koreanLegal", 44: "koreanDigital2",
    58: "russianLower", 59: "russianUpper",
}  # fmt: skip
_BASE, _STEP = 1_937_000_000, 10_000
_DISGUISED = re.compile(r"1937(\d\d)(\d{4})")
_LIST_SIZE, _LEVEL_SIZE, _OVERRIDE_SIZE = 28, 28, 16
_SIMPLE_LIST, _OVERRIDES_START, _OVERRIDES_LEVEL = 0x01, 0x10, 0x20


def disguise_numbers(file: WordFile) -> bool:
    """Whether any level was changed."""
    table, before = file.table, bytes(file.table)
    formats: dict[tuple[bytes, int], int] = {}  # by list id and level
    offset, size = file.place(Index.LISTS)
    count = int.from_bytes(table[offset : offset + 2], "little") if size else 0
    at = offset + 2 + count * _LIST_SIZE
    for start in range(offset + 2, at, _LIST_SIZE):
        for level in range(1 if table[start + 26] & _SIMPLE_LIST else 9):
            formats[bytes(table[start : start + 4]), level] = table[at + 4]
            at = _disguise_level(table, at)

    offset, size = file.place(Index.LIST_OVERRIDES)
    count = int.from_bytes(table[offset : offset + 4], "little") if size else 0
    at = offset + 4 + count * _OVERRIDE_SIZE
    for start in range(offset + 4, at, _OVERRIDE_SIZE):
        at += 4
        for _ in range(table[start + 12]):
            flags = table[at + 4]
            if flags & _OVERRIDES_START:
                code = table[at + 12] if flags & _OVERRIDES_LEVEL else None
                _disguise_start(table, at, code or formats.get((bytes(table[start : start + 4]), flags & 15), 0))
            at = _disguise_level(table, at + 8) if flags & _OVERRIDES_LEVEL else at + 8
    return table != before


def restore_numbers(text: str) -> str:
    return _DISGUISED.sub(
        lambda n: format_number(int(n[2]), _FORMATS[int(n[1])]) if int(n[1]) in _FORMATS else n[0], text
    )


def _disguise_level(table: bytearray, at: int) -> int:
    """Gives the offset after the level."""
    _disguise_start(table, at, table[at + 4])
    text = at + _LEVEL_SIZE + table[at + 24] + table[at + 25]
    return text + 2 + 2 * int.from_bytes(table[text : text + 2], "little")


def _disguise_start(table: bytearray, at: int, code: int) -> None:
    (start,) = struct.unpack_from("<i", table, at)
    if code in _FORMATS and 0 <= start < _STEP // 2:
        struct.pack_into("<i", table, at, _BASE + code * _STEP + start)
