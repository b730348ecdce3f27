"""The jobs that run at intervals."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from apscheduler.schedulers.background import BackgroundScheduler

from pbem.faults import explain
from pbem.health.parts import Health
from pbem.store.database import retry_on_conflict

_CLOCK_CHECK_INTERVAL = 1.0

# It warns each time that a job is still running when its next turn comes.
logging.getLogger("apscheduler").setLevel(logging.ERROR)


class Schedule:
    """A context manager: the jobs run inside it."""

    def __init__(self, health: Health) -> None:
        self._health = health
        self._scheduler = BackgroundScheduler(timezone=UTC)
        self._stopping = threading.Event()
        self._watch = threading.Thread(target=self._watch_clock, name="clock watch", daemon=True)

    def every(
        self, seconds: float, name: str, job: Callable[[], object], first: float | None = None
    ) -> None:
        def run() -> None:
            try:
                retry_on_conflict(job)
            except Exception as error:
                self._health.report(name, explain(error))
            else:
                self._health.report(name, None)

        self._scheduler.add_job(
            run,
            "interval",
            seconds=seconds,
            next_run_time=datetime.now(UTC) + timedelta(seconds=first or seconds),
            coalesce=True,
            misfire_grace_time=None,
        )

    def __enter__(self) -> None:
        self._scheduler.start()
        self._watch.start()

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._watch.join()
        self._scheduler.shutdown()

    def _watch_clock(self) -> None:
        """APScheduler goes by the date, so a clock set back an hour would stop it for an hour."""
        offset = time.time() - time.monotonic()
        while not self._stopping.wait(_CLOCK_CHECK_INTERVAL):
            before, offset = offset, time.time() - time.monotonic()
            if offset < before - _CLOCK_CHECK_INTERVAL:
                for job in self._scheduler.get_jobs():
                    job.modify(next_run_time=datetime.now(UTC))
