"""Short ways to build documents, and strategies that build awkward ones."""

from hypothesis import settings
from hypothesis import strategies as st

from munseo.converters.model import (
    Aside,
    Caption,
    Cell,
    Code,
    Document,
    Heading,
    Link,
    ListItem,
    Location,
    Note,
    NoteRef,
    Paragraph,
    Quote,
    Rule,
    Span,
    Table,
)
from munseo.converters.options import WriteOptions
from munseo.converters.writers import render

HERE = Location()


def seeded(examples):
    return settings(derandomize=True, deadline=None, database=None, max_examples=examples)


def paragraph(*content):
    return Paragraph(content, HERE)


def heading(text, level=1):
    return Heading((text,), HERE, level)


def item(text, level=1, marker=""):
    return ListItem((text,), HERE, level, marker)


def bold(text):
    return Span(text, bold=True)


def table(rows, **fields):
    """A cell is a string, or a list of blocks."""
    cells = tuple(
        Cell(row, column, content if isinstance(content, str) else tuple(content))
        for row, contents in enumerate(rows)
        for column, content in enumerate(contents)
    )
    return Table(len(rows), max(map(len, rows)), cells, HERE, **fields)


def document(*blocks, **fields):
    return Document("hwpx", blocks, **fields)


def written(format, *blocks, notes=(), asides=(), **options):
    return render(document(*blocks, notes=notes, asides=asides), format, WriteOptions(**options))


FRAGMENTS = [
    *"\\`*_~$<>&[]()!#+-=|:^\"'.;/ \t\n\n  가나ab1※「」\u3000\xa0",
    *["**", "~~", "```", "---", "1. ", "2) ", "- ", "# ", "    ", "&amp;", "&#35;", "<b>", "</b>", "<div", "<!--"],
    *["](", "]: ", "[^1]", "<http://a.kr>", "<a@b.kr>", "| - |"],
]
texts = st.lists(st.sampled_from(FRAGMENTS), max_size=9).map("".join)
_rarely = st.sampled_from([False, False, False, False, True])
spans = st.builds(Span, texts, st.booleans(), st.booleans(), _rarely, _rarely, st.just(False), _rarely)
links = st.builds(
    Link,
    st.lists(texts | spans, max_size=2).map(lambda content: ("링크", *content)),
    st.sampled_from(["https://a.kr/x_(y)", "https://a.kr/?a=1&amp;b=)", "https://a.kr/~*"]),
)
contents = st.lists(st.one_of(texts, spans, spans, links), min_size=1, max_size=5).map(tuple)


@st.composite
def numbered_documents(draw):
    """A document of every kind of block, with damaged tables, and the unique words that it holds."""
    words = []

    def word():
        words.append(f"w{len(words)}x")
        return words[-1]

    def content():
        return (draw(texts), f" {word()} ", *([NoteRef(1)] if draw(_rarely) else []))

    def cell(depth):
        place, span = st.integers(-1, 3), st.integers(0, 3)
        inside = word() if draw(st.booleans()) else blocks(depth + 1)
        return Cell(draw(place), draw(place), inside, draw(span), draw(span))

    def block(depth):
        match draw(st.integers(0, 9 if depth < 2 else 5)):
            case 0:
                return Paragraph(content(), HERE)
            case 1:
                return Heading((word(),), HERE, draw(st.integers(1, 7)))
            case 2:
                marker = draw(st.sampled_from(["", "1.", "2.", "3)", "가."]))
                return ListItem(content(), HERE, draw(st.integers(1, 3)), marker)
            case 3:
                return Code(f"{draw(texts)} {word()}", HERE)
            case 4:
                return Caption(content(), HERE)
            case 5:
                return Rule(HERE)
            case 6:
                return Quote(blocks(depth + 1), HERE)
            case 7:
                return Aside("comment", blocks(depth + 1), HERE, word())
        cells = tuple(cell(depth) for _ in range(draw(st.integers(0, 4))))
        return Table(draw(st.integers(0, 3)), draw(st.integers(0, 3)), cells, HERE, number=len(words))

    def blocks(depth):
        return tuple(block(depth) for _ in range(draw(st.integers(0, 2 if depth else 5))))

    notes = (Note(1, "footnote", blocks(1), word()),)
    return document(*blocks(0), notes=notes, asides=(Aside("footer", blocks(1), HERE),)), words
