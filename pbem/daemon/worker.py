"""A thread that works through one queue."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable

from sqlalchemy.exc import DBAPIError

from pbem.daemon.health import Health
from pbem.referee.referee import describe

_LOOK_AGAIN = 0.5
"""Other processes add work too, and cannot ring."""
_AFTER_TROUBLE = 2.0


class Worker(ABC):
    name: str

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
            try:
                busy = self.step()
            except Exception as error:
                self.health.report(self.name, explain(error))
                self.stopping.wait(_AFTER_TROUBLE)
                continue
            self.health.report(self.name, None)
            if not busy:
                self._bell.wait(_LOOK_AGAIN)


def explain(error: Exception) -> str:
    if isinstance(error, DBAPIError):
        return f"the database says: {str(error.orig).strip().partition(chr(10))[0]}"
    return describe(error)


def backoff(attempts: int, first: float, longest: float) -> float:
    return min(first * 2.0 ** min(attempts, 20), longest)
