"""The local queue."""

from concurrent.futures import Future, ThreadPoolExecutor

from munseo.tasks.jobs import AnyJob
from munseo.tasks.results import JobRecord
from munseo.worker.local.crew import LocalCrew
from munseo.worker.local.records import SqliteRecords
from munseo.worker.queue import Stats, Watchers, new_id
from munseo.worker.runner import Runner
from munseo.worker.workshop import Workshop


class LocalQueue:
    def __init__(self, workshop: Workshop, *, max_queued: int, ttl_seconds: int, path: str | None = None) -> None:
        """With `path`, records are kept in that file, and the jobs that an earlier process left are taken up."""
        self._workshop, self._max_queued, self._is_kept = workshop, max_queued, path is not None
        self._watchers = Watchers()
        self._records = SqliteRecords(path, ttl_seconds, self._announce)
        self._runner = Runner(self._records, workshop, lambda _: LocalCrew(workshop))
        self._threads = ThreadPoolExecutor(workshop.threads, "job")
        for job_id in self._records.queued():
            self._threads.submit(self._runner.deliver, job_id)

    def submit(self, job: AnyJob) -> JobRecord:
        job_id = new_id(job)
        self._records.create(job_id, job, self._max_queued)
        record = self.get(job_id)
        self._threads.submit(self._runner.deliver, job_id)
        return record

    def get(self, job_id: str) -> JobRecord:
        return self._records.get(job_id)

    def watch(self, job_id: str) -> Future[JobRecord]:
        return self._watchers.watch(job_id, self)

    def cancel(self, job_id: str) -> JobRecord:
        self._records.cancel(job_id)
        record = self.get(job_id)
        for delivery in self._runner.deliveries():
            if record.finished and delivery.claim.id == job_id:
                delivery.stop.set()
        return record

    def stats(self) -> Stats:
        return self._records.stats()

    def close(self, *, wait: bool = True) -> None:
        try:
            if wait and not self._is_kept:
                self._threads.shutdown()
                self._runner.wait_idle()
            elif wait:
                self._leave(interrupt=False)
        finally:
            self._leave(interrupt=True)
            self._workshop.close()
            self._watchers.close()
            self._records.close()

    def _leave(self, *, interrupt: bool) -> None:
        self._runner.leave(interrupt=interrupt)
        self._threads.shutdown(cancel_futures=True)
        self._runner.wait_idle()

    def _announce(self, job_id: str) -> None:
        if job_id in self._watchers:
            self._watchers.settle(job_id, self.get(job_id))
