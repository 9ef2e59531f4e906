"""Celery beat, driving the schedules in Redis. It needs no leader, so every instance that runs is a standby."""

import logging
import signal
from typing import Any

from celery import beat

from munseo.converters.errors import Conflict, Unavailable
from munseo.worker.broker.queue import BrokerQueue
from munseo.worker.broker.schedules import Schedules

log = logging.getLogger("munseo")
_TICK_SECONDS = 1


def run_scheduler(queue: BrokerQueue) -> None:
    """Until SIGTERM or Ctrl-C."""
    schedules = Schedules(queue)

    class RedisScheduler(beat.Scheduler):
        def setup_schedule(self) -> None:
            log.info("scheduler ready")

        def tick(self, *_: Any, **__: Any) -> float:
            try:
                schedules.fire_due()
            except (Unavailable, Conflict) as error:
                log.warning("%s", error.message, extra={"code": error.code})
            return _TICK_SECONDS

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    beat.Service(queue.broker.celery, scheduler_cls=RedisScheduler).start()
