"""The coordinator of an ingest: feed the workers no faster than they convert, and record what they say."""

import heapq
import threading
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import Protocol

import msgspec
from msgspec.structs import replace

from munseo.converters.calls import Failure
from munseo.converters.errors import ErrorCode, error_for
from munseo.storage.errors import StorageError
from munseo.storage.location import printable
from munseo.tasks.context import Context
from munseo.tasks.faults import job_errors
from munseo.tasks.ingest.file import FileOutcome, FileTask, failed_line
from munseo.tasks.ingest.ledger import ledger_errors
from munseo.tasks.ingest.manifest import MANIFEST, REPORT, ManifestLine
from munseo.tasks.ingest.recipe import Abilities
from munseo.tasks.ingest.report import render_report
from munseo.tasks.ingest.survey import Finding, Survey
from munseo.tasks.jobs import IngestJob
from munseo.tasks.results import FileProblem, IngestResult

PARTING_SECONDS = 3  # how long a run that was stopped waits for storage
_PROBLEMS_IN_RESULT = 100
_WAIT_SECONDS = 0.1
_TASKS = msgspec.msgpack.Decoder(FileTask)


class Crew(Protocol):
    """The workers that convert one run's files."""

    def abilities(self) -> Sequence[Abilities]: ...

    def room(self) -> int:
        """How many more files it should be given now."""

    def give(self, tasks: Sequence[FileTask]) -> None: ...

    def collect(self, seconds: float) -> list[tuple[FileTask, FileOutcome]]:
        """Wait up to `seconds` for outcomes. Each task that was given comes back exactly once."""

    def close(self) -> None:
        """Withdraw the files that have not come back."""


def ingest(job: IngestJob, context: Context, crew: Crew) -> IngestResult:
    with job_errors(), ledger_errors(), closing(crew), closing(Survey(job, context, crew.abilities()).open()) as survey:
        return _Run(survey, crew, context).complete()


class _Run:
    def __init__(self, survey: Survey, crew: Crew, context: Context) -> None:
        self._survey, self._journal, self._ledger = survey, survey.journal, survey.ledger
        self._crew, self._attempt = crew, context.attempt
        self._counts: Counter[str] = Counter()
        self._unfinished = 0
        self._origin = survey.order.origin

    def complete(self) -> IngestResult:
        started, survey = time.monotonic(), self._survey
        try:
            self._convert_all()
        except BaseException:
            # Storage that stalls may be the very reason why someone pressed Ctrl-C.
            saving = threading.Thread(target=self._save_progress, daemon=True)
            saving.start()
            saving.join(PARTING_SECONDS)
            raise
        self._mark_gone()
        survey.patiently(self._journal.compact)
        result = IngestResult(
            **self._counts,
            manifest=printable(survey.destination.child(MANIFEST)),
            report=printable(survey.destination.child(REPORT)),
            seconds=round(time.monotonic() - started, 3),
            problems=self._first_problems(),
        )
        report = render_report(self._ledger.lines(), result, printable(survey.source), printable(survey.destination))
        survey.patiently(lambda: survey.store.write(REPORT, report.encode()))
        return result

    def _save_progress(self) -> None:
        with suppress(StorageError):
            self._journal.flush()

    def _convert_all(self) -> None:
        is_listing = True
        while is_listing or self._unfinished:
            self._attempt.stop.check()
            if is_listing:
                page = self._survey.next_page()
                is_listing = page is not None
                for finding in page or ():
                    self._admit(finding)
            if self._unfinished:
                self._exchange(0 if is_listing else _WAIT_SECONDS)
            if self._journal.is_due():
                self._survey.patiently(self._journal.checkpoint)
            self._attempt.report(self._counts)

    def _admit(self, finding: Finding) -> None:
        self._counts["total"] += 1
        previous, order = finding.previous, self._survey.order
        if finding.entry.problem:
            failure = Failure(ErrorCode.FORBIDDEN, finding.entry.problem)
            self._record(failed_line(finding.task(order), failure), previous)
        elif previous is None or finding.reason:
            # The backlog is on disk, where passwords do not go.
            self._ledger.push(msgspec.msgpack.encode(finding.task(replace(order, passwords=()))))
            self._unfinished += 1
        else:
            self._counts[finding.verdict] += 1
            # The very same file under another folder: the archive was moved.
            origin = self._origin if previous.error is None or not previous.outputs else previous.origin
            if previous.gone or previous.origin != origin:
                self._journal.record(replace(previous, gone=False, origin=origin), previous)

    def _exchange(self, seconds: float) -> None:
        if room := self._crew.room():
            self._crew.give([replace(_TASKS.decode(task), order=self._survey.order) for task in self._ledger.pop(room)])
        outcomes = self._crew.collect(seconds)
        for task, outcome in outcomes:
            self._unfinished -= 1
            if not outcome.stops_run:
                self._record(outcome.line, task.previous)
        for _, outcome in outcomes:
            if outcome.stops_run and outcome.line.error:
                raise error_for(outcome.line.error.code, outcome.line.error.message)

    def _record(self, line: ManifestLine, previous: ManifestLine | None) -> None:
        self._counts[line.status] += 1
        self._journal.record(line, previous)

    def _mark_gone(self) -> None:
        for line in self._survey.gone():
            self._counts["gone"] += 1
            if not line.gone:
                self._journal.record(replace(line, gone=True), line)
            if self._journal.is_due():
                self._survey.patiently(self._journal.flush)

    def _first_problems(self) -> list[FileProblem]:
        lines = heapq.nsmallest(_PROBLEMS_IN_RESULT, self._ledger.problems(), key=lambda line: line.status != "failed")
        return [
            FileProblem(source=line.source, code=line.error.code, message=line.error.message)
            for line in lines
            if line.error
        ]
