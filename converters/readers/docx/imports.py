"""Files that a generated document imports with `w:altChunk`; Word merges them in only when it opens the document."""

from __future__ import annotations

from munseo.converters.containers.opc import Part, main_part
from munseo.converters.detection import detect
from munseo.converters.errors import Encrypted, Malformed, UnsupportedFormat
from munseo.converters.formats import reader_for
from munseo.converters.model import Block
from munseo.converters.options import ReadOptions
from munseo.converters.readers.docx.context import Context
from munseo.converters.readers.docx.names import child
from munseo.converters.readers.docx.story import Story
from munseo.converters.reading import typed_errors
from munseo.converters.source import Source


def imported_blocks(part: Part | None, story: Story, depth: int) -> tuple[Block, ...]:
    outer = story.context.source
    if part is not None:
        source = Source(part.package.read(part.name), ReadOptions(name=part.name, images=outer.options.images))
        source.budget, source.warnings = outer.budget, outer.warnings
        try:
            with typed_errors():
                source_format = detect(source)
                if source_format in ("html", "text"):
                    return reader_for(source_format)(source).blocks
                if source_format == "docx":
                    return _word_blocks(source, story, depth)
        except (UnsupportedFormat, Malformed, Encrypted):
            pass
    outer.warn("A file that the document imports was not read. Open the document in Word and save it again.")
    return ()


def _word_blocks(source: Source, story: Story, depth: int) -> tuple[Block, ...]:
    main = Part(source.package, main_part(source.package))
    context = Context(source, main, story.context.findings)
    context.table_numbers.clear()  # an edit cannot reach these tables
    body = child(main.root, "body")
    return () if body is None else Story(context, main, story.location, depth).blocks(body)
