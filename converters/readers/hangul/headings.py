"""Headings that authors mark by hand: Ⅰ., 제1장, 제1조, a large first line, a title set in a small table.

A line is a heading only on strong evidence: a section mark, the look of a heading, and text beneath it.
"""

import re
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from typing import Final

from msgspec import Struct

from munseo.converters.model import Block, Heading, Inline, Paragraph, Span, Table, plain_text
from munseo.converters.readers.hangul.context import Look
from munseo.converters.readers.hangul.inlines import split_at, without_bold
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
    ARTICLE = 11


_ROMAN: Final = r"[Ⅰ-Ⅻ]+|X?(?:I[VX]|VI{0,3}|I{1,3})(?=[. ] ?[가-힣])"
_MARK: Final = re.compile(
    r"(?P<PART>제\s*\d+\s*[편부](?:\s|$))"
    rf"|(?P<CHAPTER>제\s*\d+\s*장(?:의\s*\d+)?(?:[.\s]|$)|(?:{_ROMAN})[.\s]\s*(?=\S)|부\s*칙\s*(?:[<(]|$))"
    r"|(?P<SECTION>제\s*\d+\s*절(?:의\s*\d+)?(?:[.\s]|$))"
    r"|(?P<SUBSECTION>제\s*\d+\s*관(?:\s|$))"
    r"|(?P<ARTICLE>제\s*\d+\s*조(?:의\s*\d+)?\s*[(（【\[][^\n]{1,60}?[)）】\]](?=[\s①]|$))"
    r"|(?P<NUMBER_3>\d\d?\.\d\d?\.\d\d?\.?\s+(?=[^\d\s]))"
    r"|(?P<NUMBER_2>\d\d?\.\d\d?\.?\s+(?=[^\d\s]))"
    r"|(?P<NUMBER>\d\d?\.\s*(?=[^\d\s]))"
    r"|(?P<SYLLABLE>[가나다라마바사아자차카타파하]\.\s*(?=\S))"
)
_LABEL_CELL: Final = re.compile(
    r"(?P<CHAPTER>[Ⅰ-Ⅻ]+|[IVX]{1,4}|제\s*\d+\s*장|[\[<【]?\s*(?:붙\s*임|별\s*첨|참\s*고|첨\s*부|부\s*록|별\s*지)[\s\d-]*[]>】]?)"
    r"|(?P<SECTION>제\s*\d+\s*절)|(?P<BOXED>\d\d?)|(?P<BOXED_CIRCLE>\d\d?-\d\d?|[①-⑳❶-❿가나다라마바사])"
)
_CIRCLED: Final = re.compile("[①-⑳❶-❿]")
# A sentence, a label with its value, or a line of a table of contents.
_NOT_A_HEADING: Final = re.compile(r"[가-힣)][.,;:]\s*(?:<[^<>]*>)?$|니다|\s:|(?:\t|[·.…‥-]{3})\s*\d+$")
_LABELLED: Final = re.compile(r":\s")
_NOT_A_TITLE: Final = re.compile(
    r"^[\d\s.년월일X’‘']*$|(?:귀\s*[하중]|(?:[청사총원시소처서]\s*장|장\s*관))$|^[※*☞□○❍ㅇ]"
)
_CONTENTS: Final = re.compile(r"\W*(?:목\s*차|차\s*례|순\s*서|contents)\W*", re.IGNORECASE)
_MAX_CHARS: Final = 80
_MAX_NUMBERED_CHARS: Final = 50
_MIN_ARTICLES: Final = 3  # fewer are quotations
_TITLE_WITHIN: Final = 8  # blocks from the start
_LARGE: Final = 1.25  # times the body's size


class _Candidate(Struct):
    rank: Rank
    content: tuple[Inline, ...]
    text: str
    size: int
    is_strong: bool = True
    rest: tuple[Inline, ...] = ()  # an article's text, which follows its heading in one paragraph


def with_headings(blocks: Sequence[Block], looks: dict[int, Look]) -> tuple[Block, ...]:
    judge = _Judge(blocks, looks)
    candidates = {index: found for index, block in enumerate(blocks) if (found := judge.candidate(block))}
    _drop_contents(blocks, candidates)
    _drop_lists(candidates)
    _drop_weak(candidates)
    _add_title(blocks, candidates, judge)
    return _placed(blocks, candidates) if candidates else tuple(blocks)


class _Judge:
    def __init__(self, blocks: Sequence[Block], looks: dict[int, Look]) -> None:
        self._looks: Final = looks
        sizes: Counter[int] = Counter()
        for block in blocks:
            if look := looks.get(id(block)):
                sizes[look.shape.size] += len(plain_text(look.paragraph.content))
        # A form or a cover has too little running text to go by.
        size, characters = sizes.most_common(1)[0] if sizes else (0, 0)
        self.body_size: Final = size if characters > 100 else min(size or 1200, 1200)

    def look(self, paragraph: Paragraph) -> Look:
        return self._looks.get(id(paragraph)) or Look(paragraph, PLAIN, False)

    def candidate(self, block: Block) -> _Candidate | None:
        if isinstance(block, Paragraph):
            return self._marked(block)
        if isinstance(block, Table) and len(block.cells) <= SMALL_TABLE:
            return self._boxed(block)
        return None

    def is_title(self, look: Look, text: str) -> bool:
        stands_out = look.shape.size >= self.body_size * _LARGE and (look.centred or bool(look.shape.emphasis & BOLD))
        return stands_out and _is_phrase(text) and not _NOT_A_TITLE.search(text)

    def _marked(self, paragraph: Paragraph) -> _Candidate | None:
        text = plain_text(paragraph.content)
        mark = _MARK.match(text)
        if mark is None:
            return None
        rank, size = Rank[mark.lastgroup or ""], self.look(paragraph).shape.size
        if rank is Rank.ARTICLE:
            if len(text) <= _MAX_CHARS and text[-1].isdigit():  # its page, in a table of contents
                return None
            content, rest = split_at(paragraph.content, mark.end())
            return _Candidate(rank, content, mark[0], size, rest=rest)
        if not _is_phrase(text):
            return None
        if rank < Rank.NUMBER:
            return _Candidate(rank, paragraph.content, text, size)
        if len(text) > _MAX_NUMBERED_CHARS:
            return None
        bold = sum(len(part.text) for part in paragraph.content if isinstance(part, Span) and part.bold)
        is_strong = bold * 2 > len(text) or (size > self.body_size and rank is not Rank.SYLLABLE)
        if _LABELLED.search(text) and size <= self.body_size:
            return None
        return _Candidate(rank, paragraph.content, text, size, is_strong)

    def _boxed(self, table: Table) -> _Candidate | None:
        cells = [cell for cell in table.cells if cell.content]
        lines = [block for cell in cells for block in cell.content[:4] if isinstance(block, Paragraph)]
        if not 0 < len(cells) <= 2 or len(lines) != sum(len(cell.content) for cell in cells) or len(lines) > 3:
            return None
        content = tuple(part for line in lines for part in (" ", *line.content))[1:]
        text, look = plain_text(content), self.look(lines[-1])
        stands_out = look.shape.size >= self.body_size or bool(look.shape.emphasis & BOLD)
        if not stands_out or not _is_phrase(text):
            return None
        rank = None
        if len(cells) == 2:
            label = _LABEL_CELL.fullmatch(plain_text(lines[0].content).removesuffix("."))
            is_beside = cells[1].row < cells[0].row + cells[0].row_span and len(cells[0].content) == 1
            rank = Rank[label.lastgroup or ""] if label and is_beside else None
        elif len(lines) == 1 and (mark := _MARK.match(text)):
            rank = Rank[mark.lastgroup or ""]
            rank = Rank.BOXED if rank is Rank.NUMBER else None if rank is Rank.ARTICLE else rank
        elif len(lines) == 1 and _CIRCLED.match(text) and look.shape.size >= self.body_size:
            rank = Rank.BOXED_CIRCLE
        elif self.is_title(look := max(map(self.look, lines), key=lambda look: look.shape.size), text):
            rank = Rank.TITLE
        return None if rank is None else _Candidate(rank, content, text, look.shape.size)


def _is_phrase(text: str) -> bool:
    return 0 < len(text) <= _MAX_CHARS and not _NOT_A_HEADING.search(text)


def _drop_contents(blocks: Sequence[Block], candidates: dict[int, _Candidate]) -> None:
    """A table of contents without page numbers: the marked lines after "목차", until one comes again."""
    listed: set[str] | None = None
    for index, block in enumerate(blocks):
        candidate = candidates.get(index)
        text = candidate.text if candidate else plain_text(block.content) if isinstance(block, Paragraph) else ""
        if len(text) < _MAX_NUMBERED_CHARS and _CONTENTS.fullmatch(text):
            listed = set()
        elif listed is not None:
            words = "".join(text.split())
            if words in listed or not isinstance(block, Paragraph) or not _MARK.match(text):
                listed = None
            else:
                listed.add(words)
                candidates.pop(index, None)


def _drop_lists(candidates: dict[int, _Candidate]) -> None:
    """Numbered lines that follow one another with nothing between them are a list."""
    listed = set()
    for index, candidate in candidates.items():
        following = candidates.get(index + 1)
        if following and following.rank is candidate.rank and candidate.rank not in (Rank.TITLE, Rank.ARTICLE):
            listed.add(index)
            if index - 1 in listed or not following.is_strong or following.rank is Rank.SYLLABLE:
                listed.add(index + 1)
    for index in listed:
        del candidates[index]


def _drop_weak(candidates: dict[int, _Candidate]) -> None:
    """A number with no heading's look stays only if it carries on from a heading's number."""
    too_few_articles = sum(candidate.rank is Rank.ARTICLE for candidate in candidates.values()) < _MIN_ARTICLES
    last: _Candidate | None = None
    for index, candidate in list(candidates.items()):
        carries_on = (
            last is not None
            and candidate.rank is Rank.NUMBER
            and _leading_number(candidate) == _leading_number(last) + 1
            and candidate.size >= last.size - 100
        )
        if not (candidate.is_strong or carries_on) or (candidate.rank is Rank.ARTICLE and too_few_articles):
            del candidates[index]
        elif candidate.rank <= Rank.NUMBER:
            last = candidate if candidate.rank is Rank.NUMBER else None


def _leading_number(candidate: _Candidate) -> int:
    return int(candidate.text.partition(".")[0])


def _add_title(blocks: Sequence[Block], candidates: dict[int, _Candidate], judge: _Judge) -> None:
    """The largest line at the start, if no heading comes before it and something follows."""
    best: tuple[int, _Candidate] | None = None
    for index, block in enumerate(blocks[: min(_TITLE_WITHIN, len(blocks) - 1)]):
        if index in candidates or isinstance(block, Heading):
            break
        if isinstance(block, Paragraph):
            look, text = judge.look(block), plain_text(block.content)
            if judge.is_title(look, text) and (best is None or look.shape.size > best[1].size):
                best = index, _Candidate(Rank.TITLE, block.content, text, look.shape.size)
    if best:
        candidates[best[0]] = best[1]


def _placed(blocks: Sequence[Block], candidates: dict[int, _Candidate]) -> tuple[Block, ...]:
    placed: list[Block] = []
    above: list[tuple[Rank, int]] = []  # the rank and level of each heading that is open
    for index, block in enumerate(blocks):
        candidate = candidates.get(index)
        if candidate is None:
            if isinstance(block, Heading):
                mark = _MARK.match(plain_text(block.content))
                rank = Rank[mark.lastgroup or ""] if mark else Rank.PART
                above = [*(entry for entry in above if entry[1] < block.level), (rank, block.level)]
            placed.append(block)
            continue
        level = 1
        while above and above[-1][0] >= candidate.rank:
            rank, level = above.pop()
            if rank is candidate.rank:
                break
        else:
            level = above[-1][1] + 1 if above else 1
        above.append((candidate.rank, level))
        placed.append(Heading(without_bold(candidate.content), block.location, level))
        if candidate.rest:
            placed.append(Paragraph(candidate.rest, block.location))
    return tuple(placed)
