"""A thread that works through one queue."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable

from pbem.faults import explain
from pbem.health.parts import Health
from pbem.referee.referee import Referee
from pbem.store.database import retry_on_conflict

_POLL_INTERVAL = 0.5
"""Other processes add work too, and cannot wake this thread."""
_RETRY_DELAY = 1.0


class Worker(ABC):
    name: str
    min_interval = 0.0
    """The least time between polls of its queue, so that a busy site works in batches."""

    def __init__(self, referee: Referee, health: Health) -> None:
        self.referee, self.database, self.clock = referee, referee.database, referee.site.clock
        self.health = health
        self.stopping = threading.Event()
        self.on_progress: Callable[[], None] = lambda: None
        """Called when it may have made work for the others."""
        self._woken = threading.Event()
        self.thread = threading.Thread(target=self._run, name=self.name, daemon=True)

    @abstractmethod
    def step(self) -> bool:
        """Do some of the work. True if there may be more at once."""

    def finish(self) -> None:  # noqa: B027 (most have nothing to finish)
        """Called on the worker's thread after its last step."""

    def start(self) -> None:
        self.thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self.stopping.set()
        self.wake()

    def _run(self) -> None:
        while not self.stopping.is_set():
            self._woken.clear()
            began = time.monotonic()
            try:
                busy = retry_on_conflict(self.step)
            except Exception as error:
                self.health.report(self.name, explain(error))
                self.stopping.wait(_RETRY_DELAY)
                continue
            self.health.report(self.name, None)
            if not busy and not self.stopping.is_set():
                self._woken.wait(_POLL_INTERVAL)
                if (early := began + self.min_interval - time.monotonic()) > 0:
                    time.sleep(early)
        try:
            self.finish()
        except Exception as error:
            self.health.report(self.name, explain(error))


def backoff(attempts: int, first: float, longest: float) -> float:
    return min(first * 2.0 ** min(attempts, 20), longest)
