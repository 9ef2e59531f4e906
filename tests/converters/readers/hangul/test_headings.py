import pytest

from munseo.converters.model import Heading, Paragraph, Table, plain_text
from munseo.converters.readers.hangul.inlines import text_of
from munseo.converters.reading import read_document
from tests.support import hwpx as x

BODY = "이 문단은 본문의 글자 크기를 알 수 있을 만큼 길게 이어지는 보통의 문장이다. " * 3
SHAPES = (
    '<hh:charPr id="0" height="1000"/><hh:charPr id="1" height="1000"><hh:bold/></hh:charPr>'
    '<hh:charPr id="2" height="2000"><hh:bold/></hh:charPr>'
)


def bold(text):
    return x.paragraph(x.run(text, shape=1))


def large(text):
    return x.paragraph(x.run(text, shape=2))


def blocks_of(*items):
    return read_document(x.hwpx(*items, header=SHAPES)).blocks


def outline(*items):
    return [f"{'#' * b.level} {plain_text(b.content)}" for b in blocks_of(*items) if isinstance(b, Heading)]


def test_levels_follow_the_marks_that_the_document_uses():
    items = [
        large("업무"),
        large("계획"),
        "Ⅰ. 개요",
        bold("1. 배경"),
        bold("가. 현황"),
        BODY,
        "2. 목표",
        BODY,
        "Ⅱ. 과제",
        BODY,
    ]

    assert outline(*items) == ["# 업무 계획", "## Ⅰ. 개요", "### 1. 배경", "#### 가. 현황", "### 2. 목표", "## Ⅱ. 과제"]


@pytest.mark.parametrize("line", ["II. 과제", "제2절 신고", "부칙 <제1호>", "Chapter 2. 개괄"])
def test_a_section_mark_is_enough(line):
    assert outline(line, BODY) == [f"# {line}"]


def test_articles_are_split_from_their_text():
    blocks = blocks_of(
        "제1장", "총칙", "제1조(목적) 이 법은 정한다.", "제2조의2(정의)① 뜻은 같다.", "제3조(적용)", BODY
    )

    assert [(type(block), plain_text(block.content)) for block in blocks[:6]] == [
        (Heading, "제1장 총칙"),
        (Heading, "제1조(목적)"),
        (Paragraph, "이 법은 정한다."),
        (Heading, "제2조의2(정의)"),
        (Paragraph, "① 뜻은 같다."),
        (Heading, "제3조(적용)"),
    ]


@pytest.mark.parametrize(
    "items",
    [
        ["1. 보통 글씨의 항목"],
        [bold("1. 사과"), bold("2. 배"), bold("3. 감")],
        [bold("1. 기간 : 6개월")],
        [large("2025. 12. 11.")],
        [large("교육부장관 귀하")],
        ["제3장 및 제4장의 규정을 준용한다."],
        ["제5조(정의) 한 번 인용한 조문"],
        ["제1조(목적)에 따라"] * 3,
        ["Ⅰ. 개요\t1", "Ⅱ. 과제 ······ 4"],
        ["Ⅰ. 개요", "1. 배경\t1"],
        ["목 차", "Ⅰ. 개요", "1. 배경", "Ⅱ. 과제"],
        [x.table([["성명", "홍길동"]])],
        [x.table([["1", "사과"], ["2", "배"]])],
        [x.table([["상자에 넣은 보통 글"]])],
    ],
)
def test_weak_evidence_makes_no_heading(items):
    assert outline(*items, BODY) == []


def test_title_boxes():
    cover = x.table([["보도 자료"], [large("새 청사 개청")], ["- 부제 -"]])
    items = [cover, x.table([["Ⅰ", "", "개요"]]), x.table([["1. 배경"]]), BODY, x.table([["붙임 1", "사진"]]), BODY]

    assert outline(*items) == ["# 새 청사 개청", "## Ⅰ 개요", "### 1. 배경", "## 붙임 1 사진"]
    assert text_of(blocks_of(*items)[:3]) == "보도 자료\n새 청사 개청\n- 부제 -"


def test_an_inset_does_not_swallow_the_next_section():
    items = [bold("1. 정의"), BODY, x.table([["참고", "입법례"]]), BODY, bold("2. 책무"), BODY]

    assert outline(*items) == ["# 1. 정의", "## 참고 입법례", "# 2. 책무"]


def test_a_page_frame_gives_up_its_headings_and_tables():
    frame = x.table_of([[x.cell(0, 0, "[별표]")], [x.cell(1, 0, "제1장 구조", *[BODY] * 5, x.table([["a", "b"]]))]])

    assert [type(block) for block in blocks_of(frame)] == [Paragraph, Heading, *[Paragraph] * 5, Table]


def test_long_cells_side_by_side_stay_a_table():
    comparison = x.table_of([[x.cell(0, column, "제1장 구조", *[BODY] * 30) for column in range(2)]])

    assert [type(block) for block in blocks_of(comparison)] == [Table]
