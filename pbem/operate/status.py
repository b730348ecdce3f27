"""What `pbem status` shows."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

from pbem.config import Settings
from pbem.durations import format_duration
from pbem.errors import OperatorError
from pbem.faults import explain
from pbem.health.figures import Figures, read_figures, stored_problems
from pbem.health.status_file import Process, running_processes
from pbem.store.advisory_locks import Lock
from pbem.store.schema import revision_of, revisions
from pbem.wiring.database import existing_database

_ANY_PROCESS = text(
    "SELECT 1 FROM pg_locks JOIN pg_database ON database = pg_database.oid "
    f"WHERE datname = current_database() AND classid = {Lock.PROCESS} "
    "AND locktype = 'advisory' AND mode = 'ExclusiveLock'"
)


@dataclass(frozen=True)
class Status:
    """`pbem status --json` prints these names, so they must stay."""

    address: str
    running: bool
    processes: list[Process]
    """Those on this machine."""
    problems: dict[str, str]
    figures: Figures | None

    @property
    def healthy(self) -> bool:
        return self.running and not self.problems


def site_status(settings: Settings) -> Status:
    processes = running_processes(settings.data_dir)
    problems = {part: why for process in processes for part, why in process.problems.items()}
    figures, elsewhere, now = None, False, time.time()
    try:
        with existing_database(settings) as database, database.reading() as session:
            if revision_of(session.connection()) != revisions()[-1]:
                raise OperatorError(
                    "it is from an older release. Restart the server to upgrade it."
                )
            figures = read_figures(session, now)
            elsewhere = not database.is_sqlite and bool(session.scalar(_ANY_PROCESS))
            problems |= stored_problems(session, now)
    except OperatorError as error:
        problems["database"] = str(error)
    except DBAPIError as error:
        problems["database"] = explain(error)
    return Status(settings.address, bool(processes) or elsewhere, processes, problems, figures)


def format_status(status: Status, now: float) -> Iterator[str]:
    name = status.address or "The server"
    if not status.running:
        yield f"{name} is not running."
    else:
        yield f"{name} is running{', with problems' if status.problems else ', and all is well'}."
    for part, problem in status.problems.items():
        yield _row("Problem", f"{part}: {problem}")
    for process in status.processes:
        age, duties = format_duration(now - process.since), " and ".join(process.duties)
        yield _row("Process", f"{process.pid}, pbem {process.release}, {duties}, up for {age}")
    if status.running and not status.processes:
        yield _row("Process", "only on other machines, which alone know their own problems")
    if (figures := status.figures) is None:
        return
    for game, by_status in sorted(figures.tables.items()):
        numbers = ", ".join(f"{number} {state}" for state, number in by_status.items() if number)
        yield _row("Tables", f"{game}: {numbers}")
    yield _row("People", str(figures.people))
    yield _row("Mail", f"{figures.received} received and {figures.sent} sent in 24 hours")
    if figures.set_aside:
        yield _row("Set aside", f"{figures.set_aside} (see pbem admin queue)")
    for name, queue in figures.queues.items():
        oldest = (
            f", the oldest for {format_duration(queue.oldest_seconds)}" if queue.waiting else ""
        )
        yield _row("Queue", f"{name}: {queue.waiting} waiting{oldest}")


def _row(label: str, words: str) -> str:
    return f"  {label:10}{words}"
