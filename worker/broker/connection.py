"""The two clients of one Redis: ours for records, and Celery's for messages."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import quote

import redis
from celery import Celery
from kombu.exceptions import OperationalError
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.retry import Retry

from munseo.converters.errors import Forbidden, InvalidRequest, Unavailable
from munseo.worker.sandbox.pool import Lane

JOB_TASK = "munseo.job"  # for other producers: takes a job's JSON
DELIVER_TASK = "munseo.deliver"  # for ours: takes the ids of recorded jobs
RECOVERED_QUEUE = "munseo.recovered"
QUEUES: dict[Lane, str] = {"single": "munseo", "bulk": "munseo.bulk"}
_TIMEOUT_SECONDS = 3
_TRANSPORT = {
    "queue_order_strategy": "priority",
    # A message that comes again while its job runs is dropped by the record, so this can be short. It brings back
    # what a killed worker had fetched but not yet recorded.
    "visibility_timeout": 15,
    "unacked_restore_interval": 3,
    "unacked_restore_throttle": 1,
    "unacked_mutex_expire": 5,  # a worker may die holding it
    "socket_timeout": _TIMEOUT_SECONDS,
    "socket_connect_timeout": _TIMEOUT_SECONDS,
    "socket_keepalive": True,
    "max_retries": 0,  # else a producer's first connection is tried for ever
}


class Broker:
    def __init__(self, url: str) -> None:
        try:
            parts = parse_url(url)  # type: ignore[no-untyped-call]
            host = parts.get("host", "localhost")
            self.address = f"{f'[{host}]' if ':' in host else host}:{parts.get('port', 6379)}"  # without the password
            self.redis: Any = redis.Redis.from_url(
                url,
                protocol=2,
                socket_timeout=_TIMEOUT_SECONDS,
                socket_connect_timeout=_TIMEOUT_SECONDS,
                retry=Retry(NoBackoff(), 1, (redis.ConnectionError,)),
                max_connections=10_000,
            )
        except ValueError:
            raise InvalidRequest(
                "MUNSEO_BROKER_URL is not a URL. Percent-encode any / # ? @ in its password."
            ) from None
        # kombu reads a URL its own way: it splits at ";", and refuses redis-py's options. So it gets a plain one.
        login = ":".join(quote(parts.get(name, ""), safe="") for name in ("username", "password"))
        plain_url = f"redis://{login}@{self.address}/{parts.get('db', 0)}"
        tls = {name: value for name, value in parts.items() if name.startswith("ssl_")}
        self.celery = Celery("munseo", set_as_current=False)
        self.celery.conf.update(
            # Unlike `broker_url`, these two are not overridden by another application's CELERY_BROKER_URL.
            broker_read_url=plain_url,
            broker_write_url=plain_url,
            # kombu does not check the server's certificate unless told to.
            broker_use_ssl={"ssl_cert_reqs": "required", **tls} if url.startswith("rediss:") else None,
            broker_transport_options=_TRANSPORT,
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            broker_channel_error_retry=True,
            accept_content=["json"],
            task_ignore_result=True,
            task_acks_late=True,
            task_default_queue=QUEUES["single"],
            worker_prefetch_multiplier=1,
            worker_enable_prefetch_count_reduction=False,
            worker_enable_remote_control=False,
        )

    @contextmanager
    def reached(self) -> Iterator[None]:
        try:
            yield
        except (redis.AuthenticationError, redis.exceptions.NoPermissionError):
            raise Forbidden(f"Redis at {self.address} refused the password. Check MUNSEO_BROKER_URL.") from None
        except redis.ResponseError as error:
            raise Unavailable(f"Redis at {self.address} refused: {str(error)[:200]}. Check it and its URL.") from error
        except redis.RedisError as error:
            raise Unavailable(
                f"Redis at {self.address} is unavailable ({type(error).__name__}). Start it or check MUNSEO_BROKER_URL."
            ) from error

    def send(self, job_ids: list[str], lane: Lane, *, recovered: bool = False) -> None:
        """A failure is passed over: the jobs are recorded, and the workers' sweep sends them again."""
        with suppress(OperationalError, redis.RedisError, OSError):
            queue = RECOVERED_QUEUE if recovered else QUEUES[lane]
            self.celery.send_task(DELIVER_TASK, (job_ids, lane), queue=queue, retry=False, ignore_result=True)

    def close(self) -> None:
        self.celery.close()
        self.redis.close()
