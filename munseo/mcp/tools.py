"""What each tool does: it makes a job of its arguments, and words the outcome."""

from contextlib import suppress
from typing import NamedTuple, cast

from anyio import CancelScope, to_thread

from munseo.converters.errors import MunseoError, Unavailable
from munseo.desk import Desk, result_of
from munseo.mcp import arguments
from munseo.mcp.text import created_text, edited_text, read_text
from munseo.tasks.jobs import AnyJob, CreateJob, EditJob, ReadJob, build
from munseo.tasks.results import Answer, AnyResult, CreateResult, EditResult, JobRecord, ReadResult
from munseo.tasks.window import joined, shortened
from munseo.waiting import LongPolls

# Hosts give up on a call after a minute or so, and then the model learns nothing of the cause.
_PATIENCE_SECONDS = 45


class Outcome(NamedTuple):
    text: str
    structured: Answer


class Tools:
    def __init__(self, desk: Desk, polls: LongPolls) -> None:
        self._desk, self._polls = desk, polls

    async def read_hwp(self, given: arguments.ReadHwp) -> Outcome:
        job = build(ReadJob, source=given.file_path, tables="pipe", **given.model_dump(exclude={"file_path"}))
        result = cast(ReadResult, await self._run(job))
        return Outcome(read_text(job, result, is_hwp_tool=True), result)

    async def read_document(self, given: arguments.ReadDocument) -> Outcome:
        # Models often fill an optional string with "".
        job = build(
            ReadJob,
            source=given.file_path,
            find=given.find or None,
            encoding=given.encoding or None,
            passwords=[given.password] if given.password else [],
            **given.model_dump(include={"format", "offset", "limit", "outline", "column", "tables"}),
        )
        budget = self._desk.settings.max_text_chars
        result = cast(ReadResult, await self._run(job))
        while (shorter := shortened(result, budget)) is None and given.whole and (rest := _rest(job, result)):
            result = joined(result, cast(ReadResult, await self._run(rest)))
        if shorter is None:
            return Outcome(read_text(job, result), result)
        notice = f"Truncated: this tool returns at most {budget:,} characters of a document (MUNSEO_MAX_TEXT_CHARS)."
        return Outcome(read_text(job, shorter, notice=notice), shorter)

    async def create_document(self, given: arguments.CreateDocument) -> Outcome:
        body = {"content": given.content, "sheets": given.sheets, "rows": given.rows}
        if any(body.values()):
            body = {name: value for name, value in body.items() if value}
        job = build(CreateJob, destination=given.file_path, title=given.title or None, **body)
        result = cast(CreateResult, await self._run(job))
        return Outcome(created_text(result), result)

    async def edit_document(self, given: arguments.EditDocument) -> Outcome:
        job = build(EditJob, source=given.file_path, destination=given.destination, operations=given.operations)
        result = cast(EditResult, await self._run(job))
        return Outcome(edited_text(result), result)

    async def submit_job(self, given: arguments.SubmitJob) -> Outcome:
        return _as_it_is(await to_thread.run_sync(self._desk.submit, given.job))

    async def get_job(self, given: arguments.GetJob) -> Outcome:
        return _as_it_is(await self._polls.record(given.job_id, given.wait))

    async def cancel_job(self, given: arguments.CancelJob) -> Outcome:
        return _as_it_is(await to_thread.run_sync(self._desk.queue.cancel, given.job_id))

    async def _run(self, job: AnyJob) -> AnyResult:
        record = await to_thread.run_sync(self._desk.submit, job)
        try:
            while not record.finished:
                record = await self._polls.record(record.id, _PATIENCE_SECONDS)
                if record.state == "queued" or (self._polls.has_ended and not record.finished):
                    record = await self._give_up(record.id)
        finally:
            if not record.finished:  # the call was cancelled
                with CancelScope(shield=True), suppress(MunseoError):
                    await to_thread.run_sync(self._desk.queue.cancel, record.id)
        return result_of(record)

    async def _give_up(self, job_id: str) -> JobRecord:
        """Returns only if the job is past cancelling."""
        record = await to_thread.run_sync(self._desk.queue.cancel, job_id)
        if record.state != "cancelled":
            return record
        if self._polls.has_ended:
            raise Unavailable("The server is stopping, and nothing was written. Call again once it is back.")
        raise Unavailable(
            f"No worker took the job within {_PATIENCE_SECONDS} s, and nothing was written. "
            "Queue it with submit_job, or have another `munseo worker` started."
        )


def _rest(job: ReadJob, so_far: ReadResult) -> ReadJob | None:
    shown = len(so_far.outline or so_far.lines)
    if so_far.next_offset is None or (job.limit and shown >= job.limit):
        return None
    return job.model_copy(update={"offset": so_far.next_offset, "column": 1, "limit": job.limit and job.limit - shown})


def _as_it_is(record: JobRecord) -> Outcome:
    return Outcome(record.model_dump_json(exclude_none=True), record)
