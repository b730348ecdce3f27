"""A thread that works through one queue."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TypeVar

from sqlalchemy.exc import DBAPIError

from pbem.daemon.health import Health
from pbem.faults import explain
from pbem.store.database import is_clash

_LOOK_AGAIN = 0.5
"""Other processes add work too, and cannot ring."""
_AFTER_TROUBLE = 1.0
_MOST_TRIES = 5

Outcome = TypeVar("Outcome")


class Worker(ABC):
    name: str
    pace = 0.0
    """The least time between two looks at its queue. On a busy site, work then comes in batches."""

    def __init__(self, health: Health) -> None:
        self.health = health
        self.stopping = threading.Event()
        self.on_progress: Callable[[], None] = lambda: None
        """Called when it may have made work for the others."""
        self._bell = threading.Event()
        self._thread = threading.Thread(target=self._run, name=self.name, daemon=True)

    @abstractmethod
    def step(self) -> bool:
        """Do some of the work. True if there may be more at once."""

    def finish(self) -> None:  # noqa: B027 (most have nothing to finish)
        """Called on the worker's thread after its last step."""

    def start(self) -> None:
        self._thread.start()

    def ring(self) -> None:
        self._bell.set()

    def stop(self) -> None:
        self.stopping.set()
        self.ring()

    def join(self, timeout: float) -> None:
        if self._thread.is_alive():
            self._thread.join(timeout)

    def _run(self) -> None:
        while not self.stopping.is_set():
            self._bell.clear()
            began = time.monotonic()
            try:
                busy = despite_clashes(self.step)
            except Exception as error:
                self.health.report(self.name, explain(error))
                self.stopping.wait(_AFTER_TROUBLE)
                continue
            self.health.report(self.name, None)
            if not busy and not self.stopping.is_set():
                self._bell.wait(_LOOK_AGAIN)
                if (early := began + self.pace - time.monotonic()) > 0:
                    time.sleep(early)
        try:
            self.finish()
        except Exception as error:
            self.health.report(self.name, explain(error))


def despite_clashes(transaction: Callable[[], Outcome]) -> Outcome:
    """Run it again if it deadlocks with another process, or loses a race for a name."""
    for _ in range(_MOST_TRIES - 1):
        try:
            return transaction()
        except DBAPIError as error:
            if not is_clash(error):
                raise
    return transaction()


def backoff(attempts: int, first: float, longest: float) -> float:
    return min(first * 2.0 ** min(attempts, 20), longest)
