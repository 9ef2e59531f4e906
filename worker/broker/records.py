"""Job records in Redis. `records.lua` holds the rules."""

from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from typing import Any, Literal

from munseo.tasks.results import JobRecord
from munseo.worker.broker.connection import QUEUES, RECOVERED_QUEUE, Broker
from munseo.worker.queue import QueueFull, Stats, Tally, unknown_job
from munseo.worker.records import (
    FORMAT_VERSION,
    MAX_ATTEMPTS,
    MAX_INGEST_ATTEMPTS,
    RECORD_FIELDS,
    Claim,
    Ending,
    bucket_of,
    key_taken,
    to_record,
)

FINISHED_CHANNEL = "munseo:finished"
LEASE_SECONDS = 15
_JOB = "munseo:job:"
_ALIAS = "munseo:alias:"


class RedisRecords:
    def __init__(self, broker: Broker, ttl_seconds: int) -> None:
        self._broker, self._redis, self._ttl_seconds = broker, broker.redis, ttl_seconds
        self._script = self._redis.register_script(files(__package__).joinpath("records.lua").read_text("utf-8"))

    def create(self, job_id: str, kind: str, payload: bytes, fingerprint: str, max_queued: int | None) -> None:
        verdict = self._change(
            "create", job_id, FORMAT_VERSION, kind, "single", payload, fingerprint, "", max_queued or ""
        )
        if verdict == b"taken":
            raise key_taken()
        if verdict == b"full":
            raise QueueFull(max_queued or 0)

    def create_files(self, payloads: Mapping[str, bytes], reply_to: str) -> None:
        self._change_each(
            ("create", job_id, FORMAT_VERSION, "file", "bulk", payload, "", reply_to, "")
            for job_id, payload in payloads.items()
        )

    def withdraw_files(self, ids: Iterable[str]) -> None:
        self._change_each(("withdraw", job_id) for job_id in ids)

    def missing(self, ids: Sequence[str]) -> list[str]:
        with self._broker.reached(), self._redis.pipeline(transaction=False) as pipeline:
            for job_id in ids:
                pipeline.exists(_JOB + job_id)
            return [job_id for job_id, exists in zip(ids, pipeline.execute(), strict=True) if not exists]

    def alias(self, other_id: str, job_id: str) -> None:
        """Let a Celery producer find, under its own task id, the job that its idempotency key names."""
        with self._broker.reached():
            self._redis.set(_ALIAS + other_id, job_id, ex=self._ttl_seconds)

    def get(self, job_id: str) -> JobRecord:
        with self._broker.reached():
            values = self._redis.hmget(_JOB + job_id, RECORD_FIELDS)
            if values[0] is None and (real_id := self._redis.get(_ALIAS + job_id)):
                job_id = real_id.decode()
                values = self._redis.hmget(_JOB + job_id, RECORD_FIELDS)
        fields = {name: value and value.decode() for name, value in zip(RECORD_FIELDS, values, strict=True)}
        if fields["kind"] in (None, "file"):
            raise unknown_job(job_id)
        return to_record(job_id, fields)

    def claim(self, job_id: str, owner: str, *, alone: bool) -> Claim | Literal["run alone"] | None:
        reply = self._change("claim", job_id, owner, int(alone), LEASE_SECONDS, MAX_ATTEMPTS, MAX_INGEST_ATTEMPTS)
        if not isinstance(reply, list):
            return None if reply is None else "run alone"
        kind, payload, intent, created, attempts, spent = reply
        return Claim(
            job_id,
            owner,
            kind.decode(),
            payload,
            (intent or b"").decode(),
            float(created),
            int(attempts),
            spent == b"1",
        )

    def renew(self, claims: Iterable[Claim]) -> set[str]:
        """The owners whose jobs were cancelled or given to another worker."""
        held = [part for claim in claims for part in (claim.id, claim.owner)]
        return {owner.decode() for owner in self._change("renew", LEASE_SECONDS, *held)}

    def note(self, claim: Claim, field: Literal["intent", "progress"], value: str) -> bool:
        return bool(self._change("note", claim.id, claim.owner, field, value))

    def finish(self, claim: Claim, ending: Ending, seconds: float) -> None:
        self._change("finish", claim.id, claim.owner, *ending, bucket_of(seconds), f"{seconds:.6f}", self._ttl_seconds)

    def cancel(self, job_id: str) -> None:
        self._change("cancel", job_id, bucket_of(0), self._ttl_seconds)

    def release(self, claim: Claim) -> None:
        if lane := self._change("release", claim.id, claim.owner):
            self._broker.send([claim.id], lane.decode(), recovered=True)

    def sweep(self) -> list[str]:
        """Send a new message for each job whose worker or message was lost, and return their ids."""
        found = self._change("sweep", LEASE_SECONDS, RECOVERED_QUEUE, QUEUES["single"], QUEUES["bulk"])
        for job_id, lane in found:
            self._broker.send([job_id.decode()], lane.decode(), recovered=True)
        return [job_id.decode() for job_id, _ in found]

    def stats(self) -> Stats:
        with self._broker.reached(), self._redis.pipeline() as pipeline:
            for key in ("munseo:waiting:single", "munseo:waiting:bulk", "munseo:leases"):
                pipeline.zcard(key)
            single, bulk, running, tallies = pipeline.hgetall("munseo:tallies").execute()
        finished = []
        for field, jobs in tallies.items():
            kind, state, bucket, measure = field.decode().split("|")
            if measure == "jobs":
                seconds = tallies[field.removesuffix(b"jobs") + b"seconds"]
                finished.append(Tally(kind, state, float(bucket), int(jobs), float(seconds)))
        return Stats(single + bulk, running, finished)

    def _change(self, *arguments: str | bytes | float) -> Any:
        with self._broker.reached():
            return self._script(args=arguments)

    def _change_each(self, changes: Iterable[tuple[str | bytes | float, ...]]) -> None:
        with self._broker.reached(), self._redis.pipeline(transaction=False) as pipeline:
            for arguments in changes:
                self._script(args=arguments, client=pipeline)
            pipeline.execute()
