"""`pbem status`."""

import json
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Annotated

import typer
from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

from pbem.cli.options import Configured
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


def status(
    settings: Configured,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object.")] = False,
) -> None:
    found = site_status(settings)
    healthy = found.running and not found.problems
    if as_json:
        print(json.dumps({"format": 1, "healthy": healthy} | asdict(found)))
    else:
        verdict = "running, and all is well" if healthy else "running, with problems"
        print(f"{found.address or 'The server'} is {verdict if found.running else 'not running'}.")
        for label, words in _rows(found):
            print(f"  {label:10}{words}")
    raise typer.Exit(0 if healthy else 1)


def site_status(settings: Settings) -> Status:
    processes = running_processes(settings.data_dir)
    problems = {part: why for process in processes for part, why in process.problems.items()}
    figures, elsewhere, now = None, False, time.time()
    try:
        with existing_database(settings) as database, database.reading() as session:
            if revision_of(session.connection()) != revisions()[-1]:
                raise OperatorError("it is from an older release. Restarting pbem upgrades it.")
            figures = read_figures(session, now)
            elsewhere = not database.is_sqlite and bool(session.scalar(_ANY_PROCESS))
            problems |= stored_problems(session, now)
    except (OperatorError, DBAPIError) as error:
        problems["database"] = explain(error)
    return Status(settings.address, bool(processes) or elsewhere, processes, problems, figures)


def _rows(found: Status) -> Iterator[tuple[str, str]]:
    for part, problem in found.problems.items():
        yield "Problem", f"{part}: {problem}"
    for process in found.processes:
        age, duties = format_duration(time.time() - process.since), " and ".join(process.duties)
        yield "Process", f"{process.pid}, pbem {process.release}, {duties}, up for {age}"
    if found.running and not found.processes:
        yield "Process", "only on other machines, which alone know their own problems"
    if (figures := found.figures) is None:
        return
    for game, by_status in sorted(figures.tables.items()):
        numbers = ", ".join(f"{number} {state}" for state, number in by_status.items() if number)
        yield "Tables", f"{game}: {numbers}"
    yield "People", str(figures.people)
    yield "Mail", f"{figures.received} received and {figures.sent} sent in 24 hours"
    if figures.set_aside:
        yield "Set aside", f"{figures.set_aside} (see pbem admin queue)"
    for name, queue in figures.queues.items():
        oldest = f", the oldest for {format_duration(queue.oldest_seconds)}"
        yield "Queue", f"{name}: {queue.waiting} waiting{oldest if queue.waiting else ''}"
