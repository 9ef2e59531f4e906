"""What markdown-it reads from our Markdown is the text and emphasis that we were given, and nothing else."""

import re

import lxml.html
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from munseo.converters.model import Equation, Heading, Link, ListItem, Span
from tests.support.model import HERE, contents, item, paragraph, seeded, table, texts, written

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
STYLES = {"strong": "bold", "b": "bold", "em": "italic", "i": "italic", "s": "strike", "del": "strike"}
STYLES |= {"sup": "superscript", "code": "code"}


def parsed(markdown):
    return lxml.html.fragment_fromstring(PARSER.render(markdown), create_parent="div")


def expected(content, around=frozenset()):
    for inline in content:
        if isinstance(inline, Link):
            yield from expected(inline.content, {inline.url})
        elif isinstance(inline, Span):
            styles = around | {style for style in STYLES.values() if getattr(inline, style)}
            yield from ((character, styles) for character in inline.text)
        else:
            yield from ((character, around) for character in inline)


def found(element, styles=frozenset()):
    yield from ((character, styles) for character in element.text or "")
    for child in element:
        if child.tag == "br":
            yield "\n", styles
        else:
            yield from found(child, styles | {child.get("href") if child.tag == "a" else STYLES[child.tag]})
        yield from ((character, styles) for character in child.tail or "")


def comparable(characters, ignored=frozenset()):
    characters = list(characters)
    words = "".join(character for character, _ in characters).split()
    return words, [styles - ignored for character, styles in characters if not character.isspace()]


PLACES = {
    "paragraph": (lambda content: paragraph(*content), "p"),
    "heading": (lambda content: Heading(content, HERE, 2), "h2"),
    "item": (lambda content: ListItem(content, HERE), "ul/li"),
    "pipe": (lambda content: table([["a"], [[paragraph(*content)]]]), "table/tbody/tr/td"),
    "html": (lambda content: table([["a"], [[paragraph(*content)]]]), "table/tr/td"),
}


def check_round_trip(place, content):
    build, path = PLACES[place]
    ignored = {"bold"} if place == "heading" else frozenset()
    wanted = comparable(expected(content), ignored)
    markdown = written("markdown", build(content), tables="html" if place == "html" else "pipe")
    if not wanted[0] and place not in ("pipe", "html"):
        assert markdown == ""
        return
    root = parsed(markdown)
    (element,) = root.findall(path)
    assert len(root) == 1
    assert comparable(found(element), ignored) == wanted


@pytest.mark.parametrize("place", PLACES)
@seeded(100)
@given(content=contents)
@example(content=(Link((Span("a]: b", code=True),), "https://a.kr"),))
def test_text_and_emphasis_survive(place, content):
    check_round_trip(place, content)


@seeded(300)
@given(st.lists(texts, min_size=1, max_size=3).map("\n".join))
def test_lines_of_plain_text_stay_one_paragraph(text):
    check_round_trip("paragraph", (text,))


@seeded(100)
@given(texts, texts)
def test_an_equation_holds_no_tag_link_or_bare_dollar(latex, after):
    markdown = written("markdown", paragraph(Equation(f"x{latex}"), " ", after))

    assert re.match(r"\$(?:[^$\\\n]|\\.)+(?<! )\$(?:\s|$)", markdown)
    assert {element.tag for element in parsed(markdown).iter()} <= {"div", "p", "br", "em", "strong", "s"}


@seeded(150)
@given(st.lists(st.tuples(st.integers(1, 4), st.sampled_from(["", "1.", "2.", "3.", "10.", "1)", "가."])), max_size=8))
def test_list_items_render_with_their_markers_and_depths(entries):
    wanted, levels = [], []
    for level, marker in entries:
        levels = [*(outer for outer in levels if outer < level), level]
        wanted.append((len(levels), marker.rstrip(".)")))

    rendered = []
    for element in parsed(written("markdown", *(item("글", *entry) for entry in entries))).iter("li"):
        owner = element.getparent()
        own_text = element.text_content().split()[0]
        marker = int(owner.get("start", 1)) + owner.index(element) if owner.tag == "ol" else own_text.strip("글.")
        rendered.append((len(list(element.iterancestors("ul", "ol"))), str(marker)))

    assert rendered == wanted
