"""What speaks for a block being a heading: its section mark and its look."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise, takewhile
from typing import Final

from msgspec import Struct

from munseo.converters.model import Block, Inline, ListItem, Paragraph, Span, Table, plain_text
from munseo.converters.readers.hangul.context import Look
from munseo.converters.readers.hangul.inlines import split_at
from munseo.converters.readers.hangul.styles import BOLD, PLAIN
from munseo.converters.readers.hangul.tables import SMALL_TABLE


class Rank(IntEnum):
    """Outermost first. A document's levels come from the ranks that it uses."""

    TITLE = 0
    PART = 1
    CHAPTER = 2
    SECTION = 3
    SUBSECTION = 4
    BOXED = 5
    BOXED_CIRCLE = 6
    NUMBER = 7
    NUMBER_2 = 8
    NUMBER_3 = 9
    SYLLABLE = 10
    CIRCLE = 11
    ARTICLE = 12


_ROMAN: Final = r"[Ⅰ-Ⅻ]+|X?(?:I[VX]|VI{0,3}|I{1,3})(?=[. ] ?[^\W\dA-Za-z])"  # in Latin letters, only before Korean
MARK: Final = re.compile(
    r"(?P<PART>제\s*\d+\s*[편부](?:\s|$))"
    rf"|(?P<CHAPTER>제\s*\d+\s*장(?:의\s*\d+)?(?:[.\s]|$)|(?:{_ROMAN})[.\s]\s*(?=\S)|부\s*칙\s*(?:[<(]|$)"
    r"|(?i:chapter)\s+\d+\.\s)"
    r"|(?P<SECTION>제\s*\d+\s*절(?:의\s*\d+)?(?:[.\s]|$))"
    r"|(?P<SUBSECTION>제\s*\d+\s*관(?:\s|$))"
    r"|(?P<ARTICLE>제\s*\d+\s*조(?:의\s*\d+)?\s*[(（【\[][^\n]{1,60}?[)）】\]](?=[\s①]|$))"
    r"|(?P<NUMBER_3>\d\d?\.\d\d?\.\d\d?\.?\s+(?=[^\d\s]))"
    r"|(?P<NUMBER_2>\d\d?\.\d\d?\.?\s+(?=[^\d\s]))"
    r"|(?P<NUMBER>\d\d?\.\s*(?=[^\d\s]))"
    r"|(?P<SYLLABLE>[가나다라마바사아자차카타파하]\.\s*(?=\S))"
    r"|(?P<CIRCLE>[①-⑳❶-❿]\s*(?=\S))"
)
_LABEL_CELL: Final = re.compile(
    r"(?P<CHAPTER>[Ⅰ-Ⅻ]+|[IVX]{1,4}|제\s*\d+\s*장|[\[<【]?\s*(?:붙\s*임|별\s*첨|참\s*고|첨\s*부|부\s*록|별\s*지)[\s\d-]*[]>】]?)"
    r"|(?P<SECTION>제\s*\d+\s*절)|(?P<BOXED>\d\d?)|(?P<BOXED_CIRCLE>\d\d?-\d\d?|[①-⑳❶-❿가나다라마바사])"
)
_IN_A_BOX: Final = {Rank.NUMBER: Rank.BOXED, Rank.CIRCLE: Rank.BOXED_CIRCLE, Rank.ARTICLE: None}
PAGE_NUMBER: Final = re.compile(r"(?:\t|[·.…‥-]{3})\s*\d+$")  # ends a line of a table of contents
# A sentence, or a label with its value.
_NOT_A_PHRASE: Final = re.compile(r"(?:[^\W\d]|\))[.,;:]\s*(?:<[^<>]*>)?$|니다|\s:")
_LABELLED: Final = re.compile(r":\s")
_NOT_A_TITLE: Final = re.compile(
    r"^[\d\s.년월일X’‘']*$|(?:귀\s*[하중]|(?:[청사총원시소처서]\s*장|장\s*관))$|^[※*☞□○❍ㅇ]"
)
MAX_CHARS: Final = 80
_MAX_NUMBERED_CHARS: Final = 50
_MAX_PLAIN_CHARS: Final = 30  # of "2.1 구조", set like the text around it
_MAX_TITLE_LINES: Final = 8  # of a box with a title, its subtitles and a date
_LARGE: Final = 1.25  # times the body's size


class Candidate(Struct):
    rank: Rank
    content: tuple[Inline, ...]
    text: str
    size: int
    is_strong: bool = True
    # What shared the heading's paragraph or box, and stays text.
    before: tuple[Block, ...] = ()
    after: tuple[Block, ...] = ()


def rank_of(text: str) -> Rank | None:
    mark = MARK.match(text)
    return None if mark is None else Rank[mark.lastgroup or ""]


def is_phrase(text: str) -> bool:
    return 0 < len(text) <= MAX_CHARS and not _NOT_A_PHRASE.search(text) and not PAGE_NUMBER.search(text)


def joined(lines: Sequence[Paragraph]) -> tuple[Inline, ...]:
    return tuple(part for line in lines for part in (" ", *line.content))[1:]


class Evidence:
    def __init__(self, blocks: Sequence[Block], looks: dict[int, Look]) -> None:
        self._looks: Final = looks
        sizes: Counter[int] = Counter()
        for block in blocks[:: len(blocks) // 200 + 1]:
            if isinstance(block, Paragraph):
                sizes[self.size(block)] += len(plain_text(block.content))
        # A form or a cover has too little running text to go by.
        size, characters = sizes.most_common(1)[0] if sizes else (0, 0)
        self._body_size: Final = size if characters > 100 else min(size or 1200, 1200)

    def look(self, block: Block) -> Look:
        return self._looks.get(id(block)) or Look(block, PLAIN, False)

    def size(self, block: Block) -> int:
        return self.look(block).shape.size

    def candidate(self, block: Block) -> Candidate | None:
        if isinstance(block, Paragraph):
            return self._marked(block, block.content)
        if isinstance(block, ListItem) and block.marker:
            return self._marked(block, (f"{block.marker} ", *block.content))
        if isinstance(block, Table) and (lines := box_lines(block)):
            return self._boxed(block, lines)
        return None

    def title(self, lines: Sequence[Paragraph]) -> Candidate | None:
        """The largest of some lines, with those that continue it, if it is set as a title."""
        first = max(range(len(lines)), key=lambda index: self.size(lines[index]))
        look = self.look(lines[first])
        title = list(takewhile(lambda line: self.size(line) == look.shape.size, lines[first : first + 3]))
        if not is_phrase(plain_text(joined(title))):
            title = title[:1]
        content = joined(title)
        text = plain_text(content)
        stands_out = look.shape.size >= self._body_size * _LARGE and (look.centred or look.shape.emphasis & BOLD)
        if not stands_out or not is_phrase(text) or _NOT_A_TITLE.search(text):
            return None
        before, after = tuple(lines[:first]), tuple(lines[first + len(title) :])
        return Candidate(Rank.TITLE, content, text, look.shape.size, True, before, after)

    def _marked(self, block: Block, content: tuple[Inline, ...]) -> Candidate | None:
        text = plain_text(content)
        mark = MARK.match(text)
        if mark is None:
            return None
        rank, size = Rank[mark.lastgroup or ""], self.size(block)
        if rank is Rank.ARTICLE:
            if PAGE_NUMBER.search(text[-MAX_CHARS:]):
                return None
            heading, rest = split_at(content, mark.end())
            return Candidate(rank, heading, mark[0], size, after=(Paragraph(rest, block.location),) if rest else ())
        if not is_phrase(text):
            return None
        if rank < Rank.NUMBER:
            return Candidate(rank, content, text, size)
        if len(text) > _MAX_NUMBERED_CHARS or (_LABELLED.search(text) and size <= self._body_size):
            return None
        bold = sum(len(part.text) for part in content if isinstance(part, Span) and part.bold)
        is_bold, is_large = bold * 2 > len(text) - mark.end(), size > self._body_size
        if rank is Rank.CIRCLE:
            is_strong = is_bold and is_large
        elif rank is Rank.SYLLABLE:
            is_strong = is_bold
        else:
            is_strong = is_bold or is_large or (rank is Rank.NUMBER_2 and len(text) <= _MAX_PLAIN_CHARS)
        return Candidate(rank, content, text, size, is_strong)

    def _boxed(self, table: Table, lines: list[Paragraph]) -> Candidate | None:
        content = joined(lines)
        text, shape = plain_text(content), self.look(lines[-1]).shape
        if not is_phrase(text):
            return None
        cells = [cell for cell in table.cells if cell.content]
        rank = None
        if len(cells) == 2 and len(cells[0].content) == 1:
            label = _LABEL_CELL.fullmatch(plain_text(lines[0].content).removesuffix("."))
            rank = Rank[label.lastgroup or ""] if label else None
            # A number above some words, in a column of two, is as likely data.
            if rank is Rank.BOXED and is_one_column(table):
                rank = None
        elif len(lines) == 1 and (rank := rank_of(text)) is not None:
            rank = None if rank is Rank.CIRCLE and shape.size < self._body_size else _IN_A_BOX.get(rank, rank)
        elif len(cells) == 1:
            return self.title(lines)
        stands_out = shape.size >= self._body_size or shape.emphasis & BOLD or rank is Rank.CHAPTER
        return Candidate(rank, content, text, shape.size) if rank is not None and stands_out else None


def box_lines(table: Table) -> list[Paragraph]:
    """The paragraphs of a small table that holds a few of them and nothing else."""
    if len(table.cells) > SMALL_TABLE:
        return []
    blocks = [block for cell in table.cells for block in cell.content[: _MAX_TITLE_LINES + 1]]
    lines = [block for block in blocks if isinstance(block, Paragraph)]
    return lines if len(lines) == len(blocks) <= _MAX_TITLE_LINES else []


def is_one_column(table: Table) -> bool:
    """No text stands beside other text."""
    filled = (cell for cell in table.cells if cell.content)
    return all(below.row >= above.row + above.row_span for above, below in pairwise(filled))
