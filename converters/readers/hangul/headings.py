"""Headings that authors mark by hand: Ⅰ., 제1장, 제1조, a large first line, a title set in a small table.

A line is a heading only on strong evidence: a section mark, the look of a heading, and text beneath it.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Final, TypeAlias

from munseo.converters.model import Block, Heading, ListItem, Paragraph, Table, plain_text
from munseo.converters.readers.hangul.context import Look
from munseo.converters.readers.hangul.evidence import (
    MARK,
    MAX_CHARS,
    PAGE_NUMBER,
    Candidate,
    Evidence,
    Rank,
    box_lines,
    is_one_column,
    is_phrase,
    joined,
    rank_of,
)
from munseo.converters.readers.hangul.inlines import without_bold

_Candidates: TypeAlias = dict[int, Candidate]  # by the block's index

_CONTENTS: Final = re.compile(r"\W*(?:목\s*차|차\s*례|순\s*서|contents)\W*", re.IGNORECASE)
_BARE_MARK: Final = re.compile(r"제\s*\d+\s*[편장절관]")
_NUMBER: Final = re.compile(r"\d\d?")
_MIN_ARTICLES: Final = 3  # fewer are quotations
_TITLE_WITHIN: Final = 8  # blocks from the start


def with_headings(blocks: Sequence[Block], looks: dict[int, Look]) -> tuple[Block, ...]:
    evidence = Evidence(blocks, looks)
    candidates = {index: found for index, block in enumerate(blocks) if (found := evidence.candidate(block))}
    if candidates:
        _drop_contents(blocks, candidates)
        _drop_lists(candidates)
        _drop_weak(candidates)
        _nest_insets(candidates)
    absorbed = _join_names(blocks, candidates, evidence) | _add_title(blocks, candidates, evidence)
    return _placed(blocks, candidates, absorbed) if candidates else tuple(blocks)


def _line(block: Block) -> str:
    """The text of a block that is one line, or a box round one."""
    if isinstance(block, Paragraph):
        return plain_text(block.content)
    if isinstance(block, ListItem):
        return f"{block.marker} {plain_text(block.content)}"
    return plain_text(joined(box_lines(block))) if isinstance(block, Table) else ""


def _drop_contents(blocks: Sequence[Block], candidates: _Candidates) -> None:
    """A table of contents: marked lines above one with a page number, or after "목차" until one comes again."""
    for first in [index for index in candidates if index - 1 not in candidates]:
        after = first
        while after in candidates:
            after += 1
        following = _line(blocks[after]) if after < len(blocks) else ""
        if MARK.match(following) and PAGE_NUMBER.search(following[-MAX_CHARS:]):
            for index in range(first, after):
                if candidates[index].rank is not Rank.TITLE:
                    del candidates[index]
            continue
        title = first if first in candidates and candidates[first].rank is Rank.TITLE else first - 1
        if title >= 0 and len(text := _line(blocks[title])) < MAX_CHARS and _CONTENTS.fullmatch(text):
            _drop_listed(blocks, candidates, title + 1)


def _drop_listed(blocks: Sequence[Block], candidates: _Candidates, start: int) -> None:
    listed = set()
    for index in range(start, len(blocks)):
        text = _line(blocks[index])
        words = "".join(text.split())
        if words in listed or isinstance(blocks[index], Table) or not MARK.match(text):
            return
        listed.add(words)
        candidates.pop(index, None)


def _drop_lists(candidates: _Candidates) -> None:
    """Numbered lines that follow one another with nothing between them are a list."""
    listed = set()
    for index, candidate in candidates.items():
        following = candidates.get(index + 1)
        if following and following.rank is candidate.rank and candidate.rank not in (Rank.TITLE, Rank.ARTICLE):
            listed.add(index)
            if index - 1 in listed or following.rank >= Rank.SYLLABLE:
                listed.add(index + 1)
    for index in listed:
        del candidates[index]


def _drop_weak(candidates: _Candidates) -> None:
    """A number with no heading's look stays only if it carries on from a heading's number, or "2.1" is under it."""
    for candidate, following in pairwise(candidates.values()):
        if candidate.rank is Rank.NUMBER and following.rank is Rank.NUMBER_2 and following.is_strong:
            candidate.is_strong |= following.text.startswith(f"{candidate.text.partition('.')[0]}.1")
    too_few_articles = sum(candidate.rank is Rank.ARTICLE for candidate in candidates.values()) < _MIN_ARTICLES
    last: Candidate | None = None
    for index, candidate in list(candidates.items()):
        carries_on = last is not None and _follows(candidate, last) and candidate.size >= last.size - 100
        if not (candidate.is_strong or carries_on) or (candidate.rank is Rank.ARTICLE and too_few_articles):
            del candidates[index]
        elif candidate.rank <= Rank.NUMBER:
            last = candidate


def _follows(candidate: Candidate, last: Candidate) -> bool:
    if candidate.rank is not last.rank or last.rank not in (Rank.NUMBER, Rank.BOXED):
        return False
    number, last_number = _NUMBER.match(candidate.text), _NUMBER.match(last.text)
    return bool(number and last_number and int(number[0]) == int(last_number[0]) + 1)


def _nest_insets(candidates: _Candidates) -> None:
    """A 참고 box between "3." and "4." belongs to section 3, and starts no chapter."""
    last: Candidate | None = None
    insets: list[Candidate] = []
    for candidate in candidates.values():
        if candidate.rank in (Rank.NUMBER, Rank.BOXED):
            if last and _follows(candidate, last):
                for inset in insets:
                    inset.rank = Rank.NUMBER_2
            last, insets = candidate, []
        elif candidate.rank is Rank.TITLE or (candidate.rank is Rank.CHAPTER and "참" in candidate.text[:3]):
            insets.append(candidate)


def _join_names(blocks: Sequence[Block], candidates: _Candidates, evidence: Evidence) -> set[int]:
    """A bare "제2장" takes its name from the next line, if that is set alike. Gives the lines so used."""
    absorbed = set()
    for index, candidate in candidates.items():
        if index + 1 < len(blocks) and index + 1 not in candidates and _BARE_MARK.fullmatch(candidate.text):
            name, look = blocks[index + 1], evidence.look(blocks[index])
            is_alike = evidence.look(name).centred == look.centred and evidence.size(name) >= look.shape.size
            if isinstance(name, Paragraph) and is_alike and is_phrase(plain_text(name.content)):
                candidate.content += (" ", *name.content)
                absorbed.add(index + 1)
    return absorbed


def _add_title(blocks: Sequence[Block], candidates: _Candidates, evidence: Evidence) -> set[int]:
    """The largest line before the first heading. Gives the further lines that the title runs over."""
    best: tuple[int, Candidate, int] | None = None
    opening = blocks[: min(_TITLE_WITHIN, len(blocks) - 1)]
    for index, block in enumerate(opening):
        if index in candidates or isinstance(block, Heading):
            break
        title, length = None, 1
        if isinstance(block, Table) and is_one_column(block) and (lines := box_lines(block)):
            title = evidence.title(lines)
        elif isinstance(block, Paragraph):
            lines = [block]
            for at, line in enumerate(opening[index + 1 :], index + 1):
                if not isinstance(line, Paragraph) or at in candidates or evidence.size(line) != evidence.size(block):
                    break
                lines.append(line)
            if title := evidence.title(lines):
                length, title.after = len(lines) - len(title.after), ()
        if title and (best is None or title.size > best[1].size):
            best = index, title, length
    if best is None:
        return set()
    index, candidates[index], length = best
    return set(range(index + 1, index + length))


def _placed(blocks: Sequence[Block], candidates: _Candidates, absorbed: set[int]) -> tuple[Block, ...]:
    placed: list[Block] = []
    above: list[tuple[Rank, int]] = []  # the rank and level of each heading that is open
    for index, block in enumerate(blocks):
        if candidate := candidates.get(index):
            level = _level(candidate.rank, above)
            above.append((candidate.rank, level))
            heading = Heading(without_bold(candidate.content), block.location, level)
            placed += (*candidate.before, heading, *candidate.after)
        elif index not in absorbed:
            if isinstance(block, Heading):
                rank = rank_of(plain_text(block.content)) or Rank.PART
                above = [*(entry for entry in above if entry[1] < block.level), (rank, block.level)]
            placed.append(block)
    return tuple(placed)


def _level(rank: Rank, above: list[tuple[Rank, int]]) -> int:
    """Closes the open headings that one of this rank ends."""
    while above and above[-1][0] >= rank:
        closed, level = above.pop()
        if closed is rank:
            return level
    return above[-1][1] + 1 if above else 1
