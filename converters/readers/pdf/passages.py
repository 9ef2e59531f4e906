"""Lines to paragraphs, within a column and across the end of one."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from msgspec import Struct

from munseo.converters.readers.pdf.geometry import Line, extent
from munseo.converters.readers.pdf.inlines import UNSPACED, is_right_to_left, line_text
from munseo.converters.readers.pdf.markers import follows, is_counter, marker_of
from munseo.converters.readers.pdf.order import Flow
from munseo.converters.readers.pdf.tables import Item

_SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)」』]*$")
_LEADER = re.compile(r"(?:[.·…] ?){5,}\s*\S{1,5}$")
_ARTICLE = re.compile(r"제 ?\d+ ?(?:조(?:의 ?\d+)? ?\(|[장절] )")


class Passage(Struct, gc=False):
    """A paragraph, heading or list item."""

    lines: list[Line]
    texts: list[str]
    page: int
    marker: str
    indent: float  # of its first line, from the column's edge
    is_open: bool = False  # its last line reaches the column's far edge

    @property
    def size(self) -> float:
        return self.lines[0].size


def is_bold(line: Line) -> bool:
    return all(word.style.bold for word in line.words if word.text[0].isalnum()) and any(
        word.style.bold for word in line.words
    )


def _same_type(first: Line, second: Line) -> bool:
    end, start = first.words[-1], second.words[0]
    meet_alike = end.style == start.style and end.text[0].isalpha() and start.text[0].isalpha()
    return meet_alike or abs(first.size - second.size) <= 0.08 * first.size


def fonts_of(line: Line) -> set[tuple[str, bool]]:
    return {(word.style.font, word.style.bold) for word in line.words if any(map(str.isalpha, word.text))}


def _changes_font(first: Line, second: Line) -> bool:
    above, below = fonts_of(first), fonts_of(second)
    return bool(above and below) and above.isdisjoint(below)


class Paragrapher:
    def __init__(self, flows: Iterable[Flow]) -> None:
        pitches: dict[int, Counter[float]] = defaultdict(Counter)
        spaced: Counter[bool] = Counter()
        for flow in flows:
            for above, below in pairwise(flow):
                if isinstance(above, Line) and isinstance(below, Line) and _same_type(above, below):
                    pitches[round(above.size)][round((below.baseline - above.baseline) / above.size, 1)] += 1
                    spaced[above.words[-1].space_after] += 1
        # Then a line that wraps ends in a space, or else is full to the last letter.
        self._keeps_spaces = spaced[True] > 0.3 * spaced.total()
        self._pitches = {size: _line_pitch(counts) for size, counts in pitches.items()}
        self._markers: set[str] = set()

    def passages(self, flow: Flow, page: int, width: float = 0, in_cell: bool = False) -> list[Passage | Item]:
        """`width` is the least that the column can be, where its lines may all be short."""
        left, _, right, _ = extent([item for item in flow if isinstance(item, Line)] or flow)
        spare = max(width - (right - left), 0)
        found: list[Passage | Item] = []
        for index, line in enumerate(flow):
            if not isinstance(line, Line):
                found.append(line)
                continue
            text = line_text(line)
            marker = marker_of(text)
            passage = found[-1] if found else None
            if isinstance(passage, Passage):
                above = passage.lines[-1]
                if in_cell:
                    room = right - left + spare - above.width
                elif is_right_to_left(above):
                    room = above.left - left
                else:
                    room = 0 if _is_justified(flow, index - 1) else right + spare - above.right
                if self._continues(passage, line, text, marker, room, in_cell):
                    passage.lines.append(line)
                    passage.texts.append(text)
                    passage.is_open = _reaches(line, right + spare, right - left)
                    continue
            self._markers.add(marker)
            indent = right - line.right if is_right_to_left(line) else line.left - left
            found.append(Passage([line], [text], page, marker, indent, _reaches(line, right + spare, right - left)))
        return found

    def _continues(self, passage: Passage, line: Line, text: str, marker: str, room: float, in_cell: bool) -> bool:
        above, before, size = passage.lines[-1], passage.texts[-1], line.size
        pitch = (line.baseline - above.baseline) / size
        if not _same_type(above, line) or pitch > self._pitches.get(round(above.size), 1.8) * 1.15 + 0.05:
            return False
        if _LEADER.search(before) or _ARTICLE.match(text) or "\t" in before[len(passage.marker) + 1 :]:
            return False
        if (
            len(line.words) > 1
            and line.words[0].text.isdigit()
            and line.words[1].left - line.words[0].right > 0.9 * size
        ):
            return False  # a hanging number
        if _is_split_ending(before, marker) and room < above.width / 2:
            return True
        if marker and (room > 2 * size or not is_counter(marker) or follows(marker, self._markers)):
            return False
        ends_sentence = _SENTENCE_END.search(before)
        if text[0].islower() and not ends_sentence and room < above.width:
            return True
        if _changes_font(above, line) and (len(passage.lines) == 1 or ends_sentence) and not in_cell:
            return False
        if self._keeps_spaces and not above.words[-1].space_after and room > 1.5 * size and not in_cell:
            return False
        shift = above.right - line.right if is_right_to_left(line) else line.left - above.left
        is_centred = abs(line.x - above.x) < 0.3 * size
        if not is_centred and not passage.marker and shift > 0.6 * size and (ends_sentence or len(passage.lines) > 1):
            return False
        if not is_centred and shift < -0.6 * size and len(passage.lines) > 1 and ends_sentence:
            return False
        # A line wraps only when the next word does not fit on it.
        first_word = text.split(maxsplit=1)[0]
        needed = 2 * size if UNSPACED.match(text) else line.width * len(first_word) / len(text) + size
        return room < needed + (0 if ends_sentence else size)


def _is_split_ending(before: str, marker: str) -> bool:
    """The last syllable of a Korean sentence, wrapped, looks like the third item of a list."""
    is_past_tense = unicodedata.normalize("NFD", before[-1]).endswith("\u11bb")  # closes with ㅆ
    return marker == "다." and (is_past_tense or before[-1] in "니한된없이는같")


def _line_pitch(counts: Counter[float]) -> float:
    """The closest spacing that is common: wider ones lie between paragraphs."""
    most = max(counts.values())
    return min(max(min(pitch for pitch, count in counts.items() if count * 3 >= most), 1.2), 2.6)


def _is_justified(flow: Flow, index: int) -> bool:
    """A quotation or abstract has a right edge of its own, which three lines show."""
    line = flow[index]
    level = sum(abs(other.right - line.right) < 1 for other in flow[max(index - 2, 0) : index + 3])
    return isinstance(line, Line) and level >= 3 and line.width > 20 * line.size


def _reaches(line: Line, right: float, width: float) -> bool:
    return line.width > 8 * line.size and right - line.right < max(2 * line.size, 0.15 * width)


def runs_on(passage: Passage, following: Passage) -> bool:
    """Whether the first paragraph of a column is the rest of the last one of the column before."""
    before, last, first = passage.texts[-1], passage.lines[-1], following.lines[0]
    if not passage.is_open or not _same_type(last, first) or _changes_font(last, first):
        return False
    if _SENTENCE_END.search(before) or _LEADER.search(before) or "\t" in before or _ARTICLE.match(following.texts[0]):
        return False
    if following.marker:
        return _is_split_ending(before, following.marker)
    if following.page == passage.page and first.top > last.bottom + last.size:
        return False
    is_indented = following.indent > 0.6 * first.size and not passage.marker
    return following.texts[0][0].islower() or (not is_indented and len(passage.lines) + len(following.lines) > 2)
