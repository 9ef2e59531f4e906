import json

from hypothesis import given
from hypothesis import strategies as st

from munseo.converters.model import Aside, Cell, Location, Note, NoteRef, Paragraph, Table
from munseo.converters.options import WriteOptions
from munseo.converters.writers import render
from tests.support.model import HERE, heading, numbered_documents, paragraph, seeded, table, written


def chunks(*blocks, **options):
    return [json.loads(line) for line in written("chunks", *blocks, **options).splitlines()]


def texts(*blocks, **options):
    return [chunk["text"] for chunk in chunks(*blocks, **options)]


def test_a_chunk_names_its_source_headings_and_locations():
    body = Paragraph(("본문",), Location(page=3))
    first, second = chunks(heading("장"), heading("절", 2), body, heading("다음", 2), body, source_key="a/b.pdf")

    assert len(first.pop("id")) == 32
    assert first == {
        "formatVersion": 1,
        "source": "a/b.pdf",
        "index": 0,
        "kind": "body",
        "headings": ["장", "절"],
        "locations": [{"page": 3}],
        "text": "장\n\n절\n\n본문",
    }
    assert second["headings"] == ["장", "다음"]


def test_ids_are_unique_and_outlive_edits_elsewhere():
    section = heading("같은"), paragraph("글")
    ids = [chunk["id"] for chunk in chunks(*section, *section)]

    assert len(set(ids)) == 2
    assert [chunk["id"] for chunk in chunks(paragraph("새 글"), *section, *section)][1:] == ids
    assert chunks(*section, source_key="other")[0]["id"] not in ids


def test_a_long_table_splits_between_rows_and_repeats_its_header():
    rows = [["번호", "값"], *([f"{number}번", "가나다"] for number in range(4))]

    assert texts(table(rows), chunk_chars=24) == [
        "번호\t값\n0번\t가나다\n1번\t가나다",
        "번호\t값\n2번\t가나다\n3번\t가나다",
    ]


def test_a_header_that_groups_columns_is_repeated_whole():
    header = Cell(0, 0, "구분", row_span=2), Cell(0, 1, "25년", column_span=2), Cell(1, 1, "상"), Cell(1, 2, "하")
    rows = Table(4, 3, (*header, Cell(2, 0, "수입"), Cell(3, 0, "지출")), HERE)

    assert texts(rows, chunk_chars=18) == ["구분\t25년\t\n\t상\t하\n수입\t\t", "구분\t25년\t\n\t상\t하\n지출\t\t"]


def test_a_giant_row_is_cut_under_its_header():
    assert texts(table([["a", "b"], ["c", "가" * 10]]), chunk_chars=10) == ["a\tb\nc\t가가가가", "a\tb\n가가가가가가"]


def test_a_giant_header_is_given_once():
    assert texts(table([["가" * 12, "b"], ["c", "d"]]), chunk_chars=10) == ["가" * 10, "가가\tb\nc\td"]


def test_a_giant_paragraph_is_cut_between_sentences():
    assert texts(paragraph("첫째 문장이다. 둘째 문장이다."), chunk_chars=13) == ["첫째 문장이다.", "둘째 문장이다."]


def test_a_note_follows_its_section_and_asides_come_last():
    blocks = heading("하나"), paragraph("글", NoteRef(1)), heading("둘"), paragraph("끝")
    notes, asides = (Note(1, "footnote", (paragraph("각주"),)),), (Aside("header", (paragraph("머리"),), HERE),)

    assert [(c["kind"], c["headings"], c["text"]) for c in chunks(*blocks, notes=notes, asides=asides)] == [
        ("body", ["하나"], "하나\n\n글[^1]"),
        ("footnote", ["하나"], "[^1]: 각주"),
        ("body", ["둘"], "둘\n\n끝"),
        ("header", [], "[Header] 머리"),
    ]


@seeded(100)
@given(numbered_documents(), st.integers(1, 40))
def test_chunks_fit_and_lose_nothing(case, limit):
    source, words = case
    pieces = [
        json.loads(line)["text"] for line in render(source, "chunks", WriteOptions(chunk_chars=limit)).splitlines()
    ]

    assert all(piece.strip() and len(piece) <= limit for piece in pieces)
    assert "".join(pieces).count("x") >= len(words)
