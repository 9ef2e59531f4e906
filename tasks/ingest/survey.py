"""Walk the source beside the destination's records, and say of each file whether it needs work."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice
from typing import NamedTuple, Self, TypeVar

from munseo.converters.errors import InvalidRequest, NotFound
from munseo.storage import open_store
from munseo.storage.errors import Missing
from munseo.storage.location import Location, printable
from munseo.storage.store import Entry
from munseo.tasks.context import Context
from munseo.tasks.faults import job_errors, with_retries
from munseo.tasks.ingest.file import FileTask, Order
from munseo.tasks.ingest.journal import Journal
from munseo.tasks.ingest.ledger import Ledger, ledger_errors
from munseo.tasks.ingest.manifest import ManifestLine
from munseo.tasks.ingest.names import source_name
from munseo.tasks.ingest.plan import Planner
from munseo.tasks.ingest.recipe import Abilities, Wishes
from munseo.tasks.jobs import IngestJob

Result = TypeVar("Result")
_PAGE = 500


class Finding(NamedTuple):
    entry: Entry
    name: str
    previous: ManifestLine | None
    reason: str | None  # None when `previous` still holds

    @property
    def verdict(self) -> str:
        if self.previous is None or self.reason:
            return "pending"
        return "unchanged" if self.previous.status == "converted" else self.previous.status

    def task(self, order: Order) -> FileTask:
        return FileTask(
            order, os.fsencode(self.entry.key), self.name, self.entry.size, self.entry.version, self.previous
        )


class Survey:
    def __init__(self, job: IngestJob, context: Context, abilities: Sequence[Abilities]) -> None:
        self._context = context
        source, self.destination = context.locate(job.source), context.locate(job.destination)
        # This first contact is not retried: a wrong endpoint or key should be told at once.
        self._only = _single_file(source)
        self.source = source.parent if self._only else source
        inside = None if self._only else self.destination.relative_to(source)
        if inside == "":
            raise InvalidRequest("The destination is the source itself. Name another folder; it may lie inside.")
        self._own_prefix = inside and f"{inside}/"
        self.store = open_store(self.destination)
        self.ledger = Ledger()
        self.journal = Journal(self.store, self.ledger)
        self._source_store = open_store(self.source)
        formats = tuple(dict.fromkeys(job.formats))
        wishes = Wishes(job.tables, job.chunk_chars, job.encoding, job.images)
        forced_by = context.attempt.token if job.force else ""
        self.order = Order(str(self.source), str(self.destination), formats, wishes, forced_by, job.passwords)
        self._planner = Planner(formats, wishes, abilities, forced_by, bool(job.passwords), self.ledger.stored_size)
        self._listing: Iterator[Entry] | None = None
        self._found_any = False

    def open(self) -> Self:
        self.journal.load()
        if not self.ledger.is_empty():
            self.patiently(lambda: self.ledger.note_stored(self.store.list()))
        return self

    def close(self) -> None:
        self.ledger.close()

    def patiently(self, work: Callable[[], Result]) -> Result:
        return with_retries(work, self._context.policy.retry_seconds, self._context.attempt.stop)

    def next_page(self) -> list[Finding] | None:
        """None at the end of the source."""
        page = self.patiently(self._next_findings)
        if not page and not self._found_any and self.source.bucket is not None:
            raise NotFound(f"There is nothing under {printable(self.source)}/. Check the prefix.")
        self._found_any = True
        return page or None

    def gone(self) -> Iterator[ManifestLine]:
        """Once the source is walked: the lines whose files it no longer holds."""
        origin = self.order.origin
        return iter(()) if self._only else (line for line in self.ledger.unseen() if line.origin == origin)

    def _next_findings(self) -> list[Finding]:
        # A listing that broke is dropped. The retry starts a new one, and succeeds only once that gives new files.
        listing, self._listing = self._listing, None
        if listing is None:
            listing = iter([self._only]) if self._only else self._source_store.list()
        findings: list[Finding] = []
        while not findings and (entries := list(islice(listing, _PAGE))):
            self._context.attempt.stop.check()
            findings = [finding for entry in entries if (finding := self._examine(entry))]
        self._listing = listing
        return findings

    def _examine(self, entry: Entry) -> Finding | None:
        if self._own_prefix and entry.key.startswith(self._own_prefix):
            return None
        name = source_name(entry.key, self._source_store)
        if not self.ledger.see(name):
            return None
        previous = self.ledger.line(name)
        reason = "unreadable" if entry.problem else self._planner.reason(entry.version, previous)
        return Finding(entry, name, previous, reason)


def _single_file(source: Location) -> Entry | None:
    if source.bucket is None and not os.path.exists(source.path):
        raise NotFound(f"{printable(source)} does not exist. Check the path.")
    if not source.name or (source.bucket is None and os.path.isdir(source.path)):
        return None
    if source.bucket is not None and next(open_store(source).list(), None):
        return None
    with suppress(Missing):
        return open_store(source.parent).stat(source.name)
    return None


def dry_run(job: IngestJob, context: Context, abilities: Sequence[Abilities]) -> Iterator[tuple[str, str, str | None]]:
    """Each source, the count that it falls under, and why a run would convert it. Writes nothing."""
    with job_errors(), ledger_errors(), closing(Survey(job, context, abilities).open()) as survey:
        while (page := survey.next_page()) is not None:
            yield from ((finding.name, finding.verdict, finding.reason) for finding in page)
        yield from ((line.source, "gone", "gone from the source; its output is kept") for line in survey.gone())
