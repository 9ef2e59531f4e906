"""The client for asyncio. Calls to the queue take a thread for a moment; waiting takes none."""

import asyncio
from collections.abc import AsyncIterator, Collection, Iterable
from concurrent.futures import Future
from contextlib import suppress
from types import TracebackType
from typing import Generic, Self, overload

from munseo.client.blocking import Client, JobHandle, Result, still_running
from munseo.settings import Settings
from munseo.tasks.jobs import AnyJob, CreateJob, EditJob, IngestJob, ReadJob
from munseo.tasks.results import AnyResult, Counts, CreateResult, EditResult, IngestResult, JobRecord, ReadResult


class AsyncJobHandle(Generic[Result]):
    """`JobHandle`, with each method a coroutine. Cancelling a task that waits leaves the job running."""

    def __init__(self, handle: JobHandle[Result]) -> None:
        self.id = handle.id
        self._handle = handle

    def __repr__(self) -> str:
        return f"AsyncJobHandle({self.id!r})"

    async def record(self) -> JobRecord:
        return await asyncio.to_thread(self._handle.record)

    async def progress(self) -> Counts | None:
        return await asyncio.to_thread(self._handle.progress)

    async def wait(self, timeout: float | None = None) -> JobRecord:
        ending = await asyncio.to_thread(self._handle._watch)
        try:
            async for _ in _as_settled([ending], timeout):
                pass
        except TimeoutError:
            raise still_running(self.id, timeout) from None
        return ending.result()

    async def result(self, timeout: float | None = None) -> Result:
        await self.wait(timeout)
        return self._handle.result()

    async def cancel(self) -> JobRecord:
        return await asyncio.to_thread(self._handle.cancel)


class AsyncClient:
    """`Client`, with each method a coroutine."""

    def __init__(self, settings: Settings | None = None) -> None:
        self._client = Client(settings)

    @overload
    async def submit(self, job: ReadJob) -> AsyncJobHandle[ReadResult]: ...
    @overload
    async def submit(self, job: CreateJob) -> AsyncJobHandle[CreateResult]: ...
    @overload
    async def submit(self, job: EditJob) -> AsyncJobHandle[EditResult]: ...
    @overload
    async def submit(self, job: IngestJob) -> AsyncJobHandle[IngestResult]: ...
    async def submit(self, job: AnyJob) -> AsyncJobHandle[AnyResult]:
        return (await self.submit_many([job]))[0]

    async def submit_many(self, jobs: Iterable[AnyJob]) -> list[AsyncJobHandle[AnyResult]]:
        return [AsyncJobHandle(handle) for handle in await asyncio.to_thread(self._client.submit_many, jobs)]

    async def job(self, job_id: str) -> AsyncJobHandle[AnyResult]:
        return AsyncJobHandle(await asyncio.to_thread(self._client.job, job_id))

    async def as_completed(
        self, jobs: Iterable[AsyncJobHandle[Result]], timeout: float | None = None
    ) -> AsyncIterator[AsyncJobHandle[Result]]:
        by_ending = await asyncio.to_thread(lambda: {job._handle._watch(): job for job in jobs})
        async for ending in _as_settled(by_ending, timeout):
            yield by_ending[ending]

    async def close(self, *, wait: bool = True) -> None:
        # Waiting here, not in the thread, lets a cancellation stop the jobs.
        try:
            async for _ in _as_settled(self._client._local_endings.copy() if wait else (), None):
                pass
        finally:
            await asyncio.shield(asyncio.to_thread(self._client.close, wait=False))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        await self.close(wait=error is None)


async def _as_settled(
    endings: Collection[Future[JobRecord]], timeout: float | None
) -> AsyncIterator[Future[JobRecord]]:
    """Unlike `asyncio.wrap_future`, giving up leaves the futures to their other waiters."""
    loop = asyncio.get_running_loop()
    deadline = None if timeout is None else loop.time() + timeout
    settled: asyncio.Queue[Future[JobRecord]] = asyncio.Queue()

    def announce(ending: Future[JobRecord]) -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(settled.put_nowait, ending)

    for ending in endings:
        if ending.done():
            settled.put_nowait(ending)
        else:
            ending.add_done_callback(announce)
    for _ in endings:
        async with asyncio.timeout_at(deadline):
            ending = await settled.get()
        yield ending
