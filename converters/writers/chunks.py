"""JSON Lines for retrieval: plain text in pieces of bounded size, each saying where it comes from."""

from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Final

import msgspec

from munseo.converters.errors import InvalidRequest
from munseo.converters.model import (
    Aside,
    Block,
    Document,
    Heading,
    ListItem,
    Location,
    Note,
    Paragraph,
    Quote,
    Rule,
    Table,
)
from munseo.converters.options import WriteOptions
from munseo.converters.writers.flatten import aside_label
from munseo.converters.writers.grid import lay_out, unframed
from munseo.converters.writers.inlines import clean
from munseo.converters.writers.text import PlainText

FORMAT_VERSION: Final = 1
_MAX_HEADING_CHARS: Final = 200  # the path is repeated in every chunk
_NOWHERE: Final = Location()
_BOUNDARIES: Final = ("\n", "\t", ". ", " ")  # where to cut, best first


class Chunk(msgspec.Struct, rename="camel"):
    format_version: int
    id: str
    source: str
    index: int
    kind: str  # "body", "footnote", "endnote" or the kind of an aside
    headings: tuple[str, ...]
    locations: tuple[Location, ...]
    text: str


def write(document: Document, options: WriteOptions) -> str:
    if options.chunk_chars < 1:
        raise InvalidRequest("A chunk must hold at least one character. Raise --chunk-chars.")
    packer = _Packer(options)
    _Walker(document, packer).walk()
    return msgspec.json.Encoder().encode_lines(packer.chunks).decode()


def split(text: str, first: int, limit: int) -> Iterator[str]:
    """Pieces within `limit` characters, the first within `first`, cut at the best boundary in their later half."""
    start, room = 0, first
    while len(text) - start > room:
        end = start + room
        for boundary in _BOUNDARIES:
            if (found := text.rfind(boundary, start + room // 2, end)) >= 0:
                end = found + len(boundary)
                break
        if piece := text[start:end].rstrip():
            yield piece
        start, room = end, limit
    if text[start:].strip():
        yield text[start:]


class _Packer:
    """Fills one chunk after another."""

    def __init__(self, options: WriteOptions) -> None:
        self.chunks: list[Chunk] = []
        self.limit = options.chunk_chars
        self.kind = "body"
        self.headings: tuple[str, ...] = ()
        self.only_lead = True  # the open chunk holds nothing but what introduces the text to come
        self._source = options.source_key
        self._parts: list[str] = []
        self._size = 0
        self._locations: dict[Location, None] = {}
        self._seen: Counter[bytes] = Counter()

    def room(self, separator: str) -> int:
        return self.limit - self._size - len(separator) if self._parts else self.limit

    def add(self, text: str, location: Location | None, separator: str = "\n\n") -> None:
        """Text that fits a chunk is cut only to stay with its heading."""
        room = self.room(separator)
        if len(text) <= room:
            self._append(text, location, separator)
            return
        if room < self.limit / 2 or (len(text) <= self.limit and not self.only_lead):
            self.flush()
        for number, piece in enumerate(split(text, self.room(separator), self.limit)):
            if number or len(piece) > self.room(separator):
                self.flush()
            self._append(piece, location, separator)

    def flush(self) -> None:
        if self._parts:
            text = "".join(self._parts)
            # The id owes nothing to the chunk's place, so it outlives edits to other sections.
            digest = sha256(msgspec.json.encode((self._source, self.kind, self.headings, text))).digest()
            self._seen[digest] += 1
            name = sha256(b"%b%d" % (digest, self._seen[digest])).hexdigest()[:32]
            locations = tuple(self._locations)
            self.chunks.append(
                Chunk(FORMAT_VERSION, name, self._source, len(self.chunks), self.kind, self.headings, locations, text)
            )
        self._parts, self._size, self._locations, self.only_lead = [], 0, {}, True

    def _append(self, text: str, location: Location | None, separator: str) -> None:
        self._parts.append(separator + text if self._parts else text)
        self._size += len(self._parts[-1])
        if location is not None and location != _NOWHERE:
            self._locations[location] = None


class _Walker:
    def __init__(self, document: Document, packer: _Packer) -> None:
        self._document = document
        self._packer = packer
        self._plain = PlainText(document)
        self._path: list[tuple[int, str]] = []
        self._unwritten = {note.id: note for note in document.notes}

    def walk(self) -> None:
        self._blocks(self._document.blocks)
        self._end_section()
        self._packer.headings = ()
        self._blocks(self._document.asides)
        self._notes(list(self._unwritten))
        self._packer.flush()

    def _blocks(self, blocks: Sequence[Block]) -> None:
        packer = self._packer
        after_item = False
        for block in unframed(blocks):
            if isinstance(block, Table):
                self._table(block)
            elif isinstance(block, Quote):
                self._blocks(block.blocks)
            elif isinstance(block, Aside):
                self._apart(block.kind, [(f"[{clean(aside_label(block))}]", block)])
            elif isinstance(block, Heading) and packer.kind == "body":
                self._heading(block)
            elif not isinstance(block, Rule) and (text := self._plain.block(block)):
                packer.add(text, block.location, "\n" if after_item and isinstance(block, ListItem) else "\n\n")
                packer.only_lead = False
            after_item = isinstance(block, ListItem)

    def _heading(self, heading: Heading) -> None:
        cited, self._plain.cited = self._plain.cited, []
        text = self._plain.block(heading)
        own, self._plain.cited = self._plain.cited, cited
        if text:
            # A heading shares its chunk with those above it that have no text of their own.
            if not self._packer.only_lead or (self._path and self._path[-1][0] >= heading.level):
                self._end_section()
            self._path = [entry for entry in self._path if entry[0] < heading.level]
            self._path.append((heading.level, text[:_MAX_HEADING_CHARS]))
            self._packer.headings = tuple(title for _, title in self._path)
            self._packer.add(text, heading.location)
        self._plain.cited += own

    def _end_section(self) -> None:
        """A note follows the section that first cites it, under the same headings."""
        self._packer.flush()
        while self._plain.cited:
            cited, self._plain.cited = self._plain.cited, []
            self._notes(cited)

    def _notes(self, ids: Sequence[int]) -> None:
        notes = [self._unwritten.pop(note_id) for note_id in ids if note_id in self._unwritten]
        for kind in ("footnote", "endnote"):
            self._apart(kind, [(self._plain.note_opening(note), note) for note in notes if note.kind == kind])

    def _apart(self, kind: str, labelled: Sequence[tuple[str, Note | Aside]]) -> None:
        packer = self._packer
        packer.flush()
        outer, packer.kind = packer.kind, kind
        for label, holder in labelled:
            blocks = holder.blocks
            if blocks and isinstance(blocks[0], Paragraph):
                packer.add(f"{label} {self._plain.block(blocks[0]).lstrip()}", blocks[0].location)
                blocks = blocks[1:]
            else:
                packer.add(label, holder.location if isinstance(holder, Aside) else None)
            packer.only_lead = False
            self._blocks(blocks)
        packer.flush()
        packer.kind = outer

    def _table(self, table: Table) -> None:
        packer, location = self._packer, table.location
        cells, _, count = lay_out(table)
        rows = [self._plain.row(row) for row in cells]
        header = "\n".join(row for row in rows[:count] if row.strip())
        body = [row for row in rows[count:] if row.strip()]
        if not body:
            header, body = "", [header] if header else []
        size = len(header) + sum(len(row) + 1 for row in body) - (not header)
        if packer.room("\n\n") < size <= packer.limit and not packer.only_lead:
            packer.flush()  # a table that fits one chunk stays whole
        beside_header = packer.limit - len(header) - 1
        if header and beside_header < packer.limit / 4:
            header, body = "", [header, *body]  # repeated, it would crowd out the rows
        started = False
        for row in body:
            for piece in split(row, beside_header, beside_header) if header else (row,):
                if started and len(piece) <= packer.room("\n"):
                    packer.add(piece, location, "\n")
                    continue
                text = f"{header}\n{piece}" if header else piece
                if len(text) > packer.room("\n\n"):
                    packer.flush()
                packer.add(text, location)
                packer.only_lead, started = False, True
