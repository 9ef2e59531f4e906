"""A picture of a page to its words and ruling lines."""

import io
import re
from itertools import pairwise
from statistics import median

from PIL import Image, ImageDraw, ImageOps

from munseo.converters.external.tesseract import Recognised, Tesseract
from munseo.converters.readers.pdf.engine import Rect, Style
from munseo.converters.readers.pdf.geometry import ASCENT, DESCENT, Box, Page, Word
from munseo.converters.source import Source

DPI = 300
MAX_PIXELS = 36_000_000  # A2 at that resolution
_SURE, _NOISE = 70, 35  # Tesseract's confidence, of 100
_MIN_LEVEL_RULE, _MIN_UPRIGHT_RULE, _MAX_RULE_THICKNESS = 36, 11, 2.5  # points
_INK = [0] * 170 + [255] * 86


def read_scan(image: Image.Image, dpi: float, number: int, source: Source) -> Page:
    """`image` is greyscale. The result is in points, from its top left corner once it is upright."""
    tesseract = Tesseract(source)
    image = ImageOps.autocontrast(image)
    page, confidence = _read(image, dpi, number, tesseract)
    if confidence < _SURE and (degrees := tesseract.rotation(_file(image), dpi)):
        turned, turned_confidence = _read(image.rotate(-degrees, expand=True), dpi, number, tesseract)
        if turned_confidence > confidence:
            return turned
    return page


def _read(image: Image.Image, dpi: float, number: int, tesseract: Tesseract) -> tuple[Page, float]:
    scale = 72 / dpi
    image = _straightened(image)
    rules = _erase_rules(image, scale)
    lines = tesseract.lines(_file(image), dpi, has_table=len(rules) > 3)
    confidences = [word.confidence for line in lines for word in line]
    legible = [line for line in lines if median(word.confidence for word in line) > _NOISE]
    page = Page(number, Box(0, 0, image.width * scale, image.height * scale), _words(legible, scale), rules)
    return page, sum(confidences) / max(len(confidences), 1)


def _file(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PPM")
    return file.getvalue()


def _straightened(image: Image.Image) -> Image.Image:
    """Lines of text are level when the darkness changes most sharply from one row of pixels to the next."""
    small = image.reduce(max(max(image.size) // 900, 1))

    def sharpness(degrees: float) -> int:
        turned = small.rotate(degrees, Image.Resampling.BILINEAR, fillcolor=255)
        return sum((a - b) ** 2 for a, b in pairwise(turned.resize((1, small.height), Image.Resampling.BOX).tobytes()))

    best = 0.0
    for step in (2, 1, 0.5, 0.25, 0.12, 0.06):
        best = max((best, best - step, best + step), key=sharpness)
    return image.rotate(best, Image.Resampling.BICUBIC, fillcolor=255)


def _erase_rules(image: Image.Image, scale: float) -> list[Rect]:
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


def _words(lines: list[list[Recognised]], scale: float) -> list[Word]:
    if not lines:
        return []
    heights = [sorted(word.height for word in line)[len(line) * 3 // 4] * scale for line in lines]
    usual = median(height for height, line in zip(heights, lines, strict=True) for _ in line)
    words = []
    for line, height in zip(lines, heights, strict=True):
        # The height of ink varies with the letters, so only a clear difference is another size.
        size = round(max(usual if height < 1.3 * usual else height, 1) * 1.1, 1)
        baseline = median(word.top + word.height / 2 for word in line) * scale + 0.3 * size
        top, bottom = baseline - ASCENT * size, baseline + DESCENT * size
        for word, following in zip(line, [*line[1:], None], strict=True):
            right = min(word.left + word.width, following.left) if following else word.left + word.width
            left = word.left * scale
            words.append(
                Word(left, top, max(right * scale, left), bottom, word.text, Style(size), word.space_after, size)
            )
    return words
