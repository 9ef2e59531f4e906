"""Preparing the picture of a page for OCR. Pictures are greyscale, and `scale` is points to a pixel."""

import re
from itertools import pairwise
from typing import TypeAlias

from PIL import Image, ImageDraw

from munseo.converters.readers.pdf.engine import Rect

Region: TypeAlias = tuple[int, int, int, int]

# In points.
_MIN_LEVEL_RULE, _MIN_UPRIGHT_RULE, _MAX_RULE_THICKNESS = 36, 11, 2.5
_SQUARE, _MIN_GUTTER, _MIN_COLUMN_HEIGHT, _MIN_COLUMN_WIDTH = 2, 10, 120, 110
_MIN_TITLE_HEIGHT, _MAX_TITLE_HEIGHT = 8, 100

_INK = [0] * 170 + [255] * 86
_ANY_INK = [255] * 240 + [0] * 16


def straightened(image: Image.Image) -> Image.Image:
    """Lines of text are level when the darkness changes most sharply from one row of pixels to the next."""
    small = image.reduce(max(max(image.size) // 900, 1))

    def sharpness(degrees: float) -> int:
        turned = small.rotate(degrees, Image.Resampling.BILINEAR, fillcolor=255)
        return sum((a - b) ** 2 for a, b in pairwise(turned.resize((1, small.height), Image.Resampling.BOX).tobytes()))

    best = 0.0
    for step in (2, 1, 0.5, 0.25, 0.12, 0.06):
        best = max((best, best - step, best + step), key=sharpness)
    return image.rotate(best, Image.Resampling.BICUBIC, fillcolor=255)


def erase_rules(image: Image.Image, scale: float) -> list[Rect]:
    """Find a table's lines and paint them out, since Tesseract skips or misreads text that they enclose."""
    ink = image.point(_INK)
    level = _level_lines(ink, _MIN_LEVEL_RULE / scale, _MAX_RULE_THICKNESS / scale)
    if len(level) < 2:
        return []
    sideways = _level_lines(
        ink.transpose(Image.Transpose.TRANSPOSE), _MIN_UPRIGHT_RULE / scale, _MAX_RULE_THICKNESS / scale
    )

    def ends_on_rule(x: float, y: float) -> bool:
        return any(left - 6 <= x <= right + 6 and top - 6 <= y <= bottom + 6 for left, top, right, bottom in level)

    # The stems of letters are as long as a short rule, but do not run from one line to another.
    upright = [(x0, y0, x1, y1) for y0, x0, y1, x1 in sideways if ends_on_rule(x0, y0) and ends_on_rule(x0, y1)]
    pen = ImageDraw.Draw(image)
    for left, top, right, bottom in level + upright:
        pen.rectangle((left - 2, top - 2, right + 1, bottom + 1), fill=255)
    return [(left * scale, top * scale, right * scale, bottom * scale) for left, top, right, bottom in level + upright]


def _level_lines(ink: Image.Image, min_length: float, max_thickness: float) -> list[Rect]:
    pixels, width = ink.tobytes(), ink.width
    stroke = re.compile(b"\\x00" * max(int(min_length), 2) + b"\\x00*")
    finished: list[Rect] = []
    growing: list[Rect] = []
    for y in range(ink.height + 1):
        touched: list[Rect] = []
        for match in stroke.finditer(pixels, y * width, (y + 1) * width):
            left, right = match.start() - y * width, match.end() - y * width
            above = [box for box in growing + touched if box[0] <= right and left <= box[2]]
            growing, touched = ([box for box in boxes if box not in above] for boxes in (growing, touched))
            lefts, tops, rights, _ = zip((left, y, right, y), *above, strict=True)
            touched.append((min(lefts), min(tops), max(rights), y + 1))
        finished += growing
        growing = touched
    return [box for box in finished if box[3] - box[1] <= max_thickness]


def regions(image: Image.Image, scale: float) -> list[Region]:
    """The parts of a page that have ink, cut along gutters: lines of neighbouring columns are seldom level."""
    factor = max(round(_SQUARE / scale), 1)
    marks = image.point(_INK).reduce(factor).point(_ANY_INK)
    found = _cut(marks, (0, 0, *marks.size), scale * factor)
    return [
        (left * factor, top * factor, min(right * factor, image.width), min(bottom * factor, image.height))
        for left, top, right, bottom in found
    ]


def _cut(marks: Image.Image, region: Region, scale: float) -> list[Region]:
    left, top, right, bottom = region
    if (inked := marks.crop(region).getbbox()) is None:
        return []
    gutter, margin = max(round(_MIN_GUTTER / scale), 1), round(_MIN_COLUMN_WIDTH / scale)
    best = (0, 0, 0, 0)
    for x in range(left + inked[0] + margin, left + inked[2] - margin, 2):
        strip = bytes(marks.crop((x, top, x + gutter, bottom)).getprojection()[1])
        for clear in re.finditer(b"\\x00{%d,}" % max(_MIN_COLUMN_HEIGHT / scale, 1), strip):
            start, end = top + clear.start(), top + clear.end()
            sides = ((x - margin, start, x, end), (x + gutter, start, x + gutter + margin, end))
            beside = min(sum(marks.crop(side).getprojection()[1]) for side in sides)
            best = max(best, (beside, x + gutter // 2, start, end))
    beside, x, start, end = best
    if beside * scale < _MIN_COLUMN_HEIGHT / 2:
        return [region]
    # Move the ends in to clear rows, so as not to cut through the line that closes the gutter.
    rows = bytes(marks.crop((left, start, right, end)).getprojection()[1])
    if 0 in rows:
        start, end = start + rows.index(0), start + rows.rindex(0) + 1
    parts = ((left, top, right, start), (left, start, x, end), (x, start, right, end), (left, end, right, bottom))
    return [found for part in parts for found in _cut(marks, part, scale)]


def unread_regions(image: Image.Image, read: list[Region], scale: float) -> list[Region]:
    """Bands of ink, as high as a line of text, outside the regions that were read."""
    marks = image.point(_INK).point(_ANY_INK)
    for region in read:
        marks.paste(0, region)
    found = []
    for band in re.finditer(b"\\x01+", bytes(marks.getprojection()[1])):
        top, bottom = band.span()
        left, _, right, _ = marks.crop((0, top, marks.width, bottom)).getbbox() or (0, 0, 0, 0)
        if _MIN_TITLE_HEIGHT <= (bottom - top) * scale <= _MAX_TITLE_HEIGHT and right - left > 1.5 * (bottom - top):
            found.append(
                (max(left - 4, 0), max(top - 4, 0), min(right + 4, marks.width), min(bottom + 4, marks.height))
            )
    return found
