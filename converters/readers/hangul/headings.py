"""Headings that authors mark by hand: Ⅰ., 제1장, 제1조, a large first line, a title set in a small table."""

from munseo.converters.model import Block
from munseo.converters.readers.hangul.context import Look


def with_headings(blocks: list[Block], looks: dict[int, Look]) -> tuple[Block, ...]:
    return tuple(blocks)
