"""PDF, drawn on reportlab's canvas. Its flowables take quadratic time over long tables and paragraphs."""

import io
import unicodedata
from typing import Any

from reportlab.lib.pagesizes import A4
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfgen.canvas import Canvas

from munseo.converters.creators.characters import named
from munseo.converters.creators.flow import Piece, Text, flow_of, texts_in
from munseo.converters.creators.order import Order
from munseo.converters.creators.pdf.fonts import Typecase
from munseo.converters.creators.pdf.lines import BULLETS, Faces, printed_runs
from munseo.converters.creators.pdf.pages import Pages
from munseo.converters.creators.pdf.tables import NESTED_CELL_SEPARATOR, Table
from munseo.converters.errors import InvalidRequest

_OUR_OWN_CHARACTERS = "0123456789.)- " + BULLETS + NESTED_CELL_SEPARATOR  # page numbers and list markers


def build(order: Order) -> bytes:
    pieces = flow_of(order)
    faces = _faces(pieces, order.font_path)
    output = io.BytesIO()
    try:
        for face in faces:
            registerFont(face.font)
        # The first font would otherwise be Helvetica, which is not embedded. The stubs take its name for a number.
        font: Any = faces.text.font.fontName
        canvas = Canvas(output, A4, invariant=1, pageCompression=1, initialFontName=font, lang="ko")
        canvas.setTitle(order.title)
        canvas.setAuthor("")
        canvas.setSubject("")
        canvas.setCreator("munseo")
        pages = Pages(canvas, faces)
        for piece in pieces:
            if isinstance(piece, Text):
                pages.add(piece)
            else:
                Table(pages, piece, order).draw()
        pages.finish()
        canvas.save()
    finally:
        for face in faces:
            face.font.unregister()
    return output.getvalue()


def _faces(pieces: list[Piece], font_path: str | None) -> Faces:
    plain, code = set(_OUR_OWN_CHARACTERS), {" "}
    for text in texts_in(pieces):
        for run in printed_runs(text):
            (code if run.code else plain).update(run.text.replace("\n", ""))
    if leftward := sorted(each for each in plain | code if unicodedata.bidirectional(each) in ("R", "AL")):
        raise InvalidRequest(
            f"Right-to-left text, such as {named(leftward[:3])}, cannot be set in PDF. Create a .docx or .hwpx file."
        )
    typecase = Typecase(font_path)
    return Faces(typecase.face(plain), typecase.face(code, monospaced=True))
