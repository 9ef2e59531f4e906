"""PDF: an engine finds the glyphs and lines, and our own layout makes blocks of them."""

from __future__ import annotations

from contextlib import ExitStack, closing
from functools import cache
from typing import TYPE_CHECKING

from munseo.converters.errors import Malformed, UnsupportedFormat
from munseo.converters.model import Document
from munseo.converters.readers.pdf.collector import ENABLE_OCR, Collector, Recognise
from munseo.converters.readers.pdf.engine import Engine
from munseo.converters.readers.pdf.geometry import Page
from munseo.converters.readers.pdf.layout import lay_out
from munseo.converters.source import Source

if TYPE_CHECKING:
    from munseo.converters.readers.pdf.pdfium import Pdfium

_NO_PAGE = "The PDF is damaged or cut short: it has no page that can be loaded. Get another copy or save it again."


def read(source: Source) -> Document:
    if source.options.pdf_engine == "pdfminer":
        return _read_with_pdfminer(source)
    from munseo.converters.readers.pdf.pdfium import Pdfium

    try:
        return _read(source, Pdfium(source))
    except Malformed:
        document = _read_with_pdfminer(source)
    if not document.blocks:
        raise Malformed(_NO_PAGE)
    source.warn("The file is damaged: PDFium could not read it, so pdfminer did. Check that the text is complete.")
    return document


def _read_with_pdfminer(source: Source) -> Document:
    from munseo.converters.readers.pdf.miner import Miner

    return _read(source, Miner(source))


def _read(source: Source, engine: Engine) -> Document:
    with closing(engine), ExitStack() as stack:
        collector = Collector(source, _recogniser(source, stack) if source.options.ocr_command else None)
        for drawing in engine.pages():
            collector.add(drawing)
        if collector.damaged == collector.count:
            raise Malformed(_NO_PAGE)
        blocks, furniture = lay_out(collector.pages, source.budget)
        if not blocks and collector.unread_cause:
            step = "OCR found no text either. Check MUNSEO_OCR_LANGUAGES." if source.options.ocr_command else ENABLE_OCR
            raise UnsupportedFormat(f"No page of the PDF has readable text: {collector.unread_cause}. {step}")
        for warning in collector.warnings():
            source.warn(warning)
        if not blocks and not furniture:
            source.warn("Every page of the PDF is blank.")
        if count := engine.attachments():
            source.warn(f"Files attached to the PDF were not read ({count}). Save them from a PDF viewer.")
        if engine.has_xfa():
            source.warn("The PDF's XFA form was not read. Print it to a new PDF from Adobe Reader.")
        return Document(
            "pdf",
            blocks,
            asides=(*furniture, *collector.comments),
            fields=tuple(collector.fields),
            assets=tuple(collector.assets.values()),
            metadata=engine.metadata(),
            version=engine.version(),
            sections=collector.count,
            protection="password" if engine.was_locked else None,
        )


def _recogniser(source: Source, stack: ExitStack) -> Recognise:
    @cache
    def renderer() -> Pdfium | None:
        """Whichever engine reads the text, only PDFium can draw a page."""
        from munseo.converters.readers.pdf.pdfium import Pdfium

        try:
            return stack.enter_context(closing(Pdfium(source)))
        except Malformed:
            return None

    def recognise(number: int) -> Page | None:
        from munseo.converters.readers.pdf.scan import DPI, MAX_PIXELS, read_scan

        pdfium = renderer()
        return read_scan(*pdfium.render(number - 1, DPI, MAX_PIXELS), number, source) if pdfium else None

    return recognise
