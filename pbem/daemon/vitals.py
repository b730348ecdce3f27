"""Whether the daemon is well, and whether a restart would make it so."""

import threading
import time
from collections.abc import Iterable

from sqlalchemy.exc import SQLAlchemyError

from pbem.daemon.daemon import Daemon
from pbem.daemon.health import INBOX
from pbem.durations import tell_duration
from pbem.faults import explain
from pbem.operate.figures import STUCK_AFTER, Figures, read_figures, read_queues, stuck_queues


class Vitals:
    """Every part reports its health after each round of work, so one that is silent is hung."""

    def __init__(self, daemon: Daemon, patience: float = STUCK_AFTER) -> None:
        self._daemon = daemon
        self._patience = patience
        self._health = daemon.health
        self._watched_since: dict[str, float] = {}

    def lifeless(self) -> dict[str, str]:
        """The parts that a restart would bring back. It never waits for the database."""
        workers = [worker.name for worker in self._daemon.workers]
        watched = [*workers, *(["clock"] if "mail" in self._daemon.settings.duties else [])]
        threads = {thread.name for thread in threading.enumerate()}
        # Only one process watches the inbox, and after a refused login it is silent on purpose.
        if self._daemon.watches_inbox and INBOX not in self._health.troubles:
            watched.append(INBOX)
        else:
            self._watched_since.pop(INBOX, None)
        dead = {name: "its thread has died" for name in workers if name not in threads}
        return self._silent(watched) | dead

    def troubles(self) -> dict[str, str]:
        """All that is wrong and can be known without the database."""
        return self._health.troubles | self.lifeless()

    def problems(self) -> dict[str, str]:
        referee = self._daemon.referee
        try:
            with referee.database.reading() as session:
                return stuck_queues(read_queues(session, referee.site.clock())) | self.troubles()
        except SQLAlchemyError as error:
            return {"database": explain(error)} | self.troubles()

    def figures(self) -> Figures | None:
        referee = self._daemon.referee
        try:
            with referee.database.reading() as session:
                return read_figures(session, referee.site.clock())
        except SQLAlchemyError:
            return None

    def _silent(self, parts: Iterable[str]) -> dict[str, str]:
        now = time.monotonic()
        return {
            part: f"it has been hung for over {tell_duration(self._patience)}"
            for part in parts
            if now - max(self._watched_since.setdefault(part, now), self._health.last_report(part))
            > self._patience
        }
