"""Whether the daemon is healthy, and whether a restart would make it so."""

import time

from sqlalchemy.exc import SQLAlchemyError

from pbem.daemon.daemon import Daemon
from pbem.durations import format_duration
from pbem.faults import explain
from pbem.health.figures import STUCK_AFTER, stored_problems


class Liveness:
    def __init__(self, daemon: Daemon, hung_after: float = STUCK_AFTER) -> None:
        self.daemon = daemon
        self._hung_after = hung_after
        self._watched_since: dict[str, float] = {}

    def needing_restart(self) -> dict[str, str]:
        """The parts that are hung or dead. This never waits for the database."""
        now, health = time.monotonic(), self.daemon.health
        self._watched_since = watched = {
            part: self._watched_since.get(part, now) for part in self.daemon.reporting_parts()
        }
        hung = {
            part: f"it has been hung for over {format_duration(self._hung_after)}"
            for part, since in watched.items()
            if now - max(since, health.last_report(part)) > self._hung_after
        }
        dead = [worker.name for worker in self.daemon.workers if not worker.thread.is_alive()]
        return hung | dict.fromkeys(dead, "its thread has died")

    def troubles(self) -> dict[str, str]:
        """All that is wrong and can be known without the database."""
        return self.daemon.health.troubles | self.needing_restart()

    def problems(self) -> dict[str, str]:
        """The troubles, and what the database shows."""
        referee = self.daemon.referee
        try:
            with referee.database.reading() as session:
                return stored_problems(session, referee.site.clock()) | self.troubles()
        except SQLAlchemyError as error:
            return {"database": explain(error)} | self.troubles()
