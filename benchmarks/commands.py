"""The cost of every command, on a usual site and on one ten times its size.

python -m benchmarks.commands [WORD...] runs only the commands whose names hold one of the words.
"""

import os
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from datetime import date, timedelta
from email.utils import formatdate
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Engine, event

from benchmarks.command_cases import CASES
from benchmarks.sites import describe, site_with
from pbem.cli import SUBCOMMANDS
from pbem.kit.registry import installed_games
from pbem.referee.commands.catalogue import COMMANDS
from pbem.referee.upkeep.prune import prune_in_batches
from pbem.store.database import default_url
from tests.support.office import SIGNED
from tests.support.players import SERVER, compose
from tests.support.postgres import Postgres
from tests.support.servers import HOST, free_port
from tests.support.snapshots import Snapshot

USUAL_CIRCLES = 50
ROUNDS = 3
STEPS_PER_COUNT = 50
NEED_NO_SITE = {"demo", "init", "login", "models", "translate", "inspect", "verify", "simulate"}


class Cost(NamedTuple):
    seconds: float
    """Of the processor."""
    steps: int = 0
    """Of SQLite's virtual machine. They show a scan that is too quick to stand out in the time."""


class StepCounter:
    def __init__(self):
        self.steps = 0
        event.listen(Engine, "connect", self._watch)

    def _watch(self, connection, _):
        if isinstance(connection, sqlite3.Connection):
            connection.set_progress_handler(self._count, STEPS_PER_COUNT)

    def _count(self):
        self.steps += STEPS_PER_COUNT

    def cost_of(self, work):
        steps, began = self.steps, time.process_time()
        work()
        return Cost(time.process_time() - began, self.steps - steps)


def by_mail(counter, scene, text, office):
    """From the stored mail to the queued answers, with a confirmation if one is asked for."""

    def handle():
        while office.intake.step():
            pass

    writer, blanks = scene(office)
    text = text.format(next_week=date.today() + timedelta(7), **blanks)
    signed, costs = SIGNED | {"Date": formatdate(office.now)}, []
    while text:
        before = len(writer.mails)
        office.accept(compose(writer.address, text, writer.last if before else None, "", signed))
        costs.append(counter.cost_of(handle))
        office.run()
        answer = writer.mails[before]
        assert answer.kind != "error", answer
        text = "CONFIRM" if answer.kind == "confirm" else None
    return Cost(*map(sum, zip(*costs, strict=True)))


def pruning(counter, office):
    """The hourly run, when little has aged since the last."""
    return counter.cost_of(lambda: list(prune_in_batches(office.database, office.site)))


def in_shell(arguments, office, **settings):
    """A whole process. `serve` is stopped as soon as it is ready."""
    folder = Path(office.database.url.database).parent
    usual = {"address": SERVER, "data_dir": folder, "models_dir": folder / "models"}
    environment = {f"PBEM_{key.upper()}": str(value) for key, value in (usual | settings).items()}
    with subprocess.Popen(
        [sys.executable, "-m", "pbem", *map(str, arguments)],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        output = ""
        for line in process.stdout:
            output += line
            if "serving as" in line:
                process.send_signal(signal.SIGTERM)
        _, status, used = os.wait4(process.pid, 0)
    assert status == 0 or "is not running" in output, output
    return Cost(used.ru_utime + used.ru_stime)


def back_up(office):
    return in_shell(["backup", f"{office.database.url.database}.zip"], office)


def restore(office):
    back_up(office)
    with tempfile.TemporaryDirectory() as empty:
        return in_shell(["restore", f"{office.database.url.database}.zip"], office, data_dir=empty)


def move_database(office):
    with Postgres() as postgres:
        return in_shell(["move-database", postgres.new_database()], office)


def serve(office):
    unused = f"smtp://{HOST}:{free_port()}"  # no mail waits, so no relay is needed
    return in_shell(["serve"], office, listen=f"smtp://{HOST}:0", smtp_url=unused)


def all_cases(counter):
    return {name: partial(by_mail, counter, *case) for name, case in CASES.items()} | {
        "the hourly pruning": partial(pruning, counter),
        "pbem status": partial(in_shell, ["status"]),
        "pbem admin": partial(in_shell, ["admin", "queue"]),
        "pbem doctor": partial(in_shell, ["doctor"], duties="translation"),  # it sends no probe
        "pbem serve": serve,
        "pbem backup": back_up,
        "pbem restore": restore,
        "pbem move-database": move_database,
    }


def without_a_case(cases):
    games = installed_games().values()
    moves = [f"{game.name}: {move.pattern}" for game in games for move in game.commands]
    shell = [f"pbem {name}" for name in SUBCOMMANDS if name not in NEED_NO_SITE]
    return [name for name in [*COMMANDS, *moves, *shell] if name not in cases]


def open_site(circles, stack):
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    office = site_with(default_url(folder), circles)
    office.circles = circles
    stack.enter_context(closing(office.database))
    print(f"A site of {describe(office)}")
    return office, Snapshot(office)


def main(words):
    os.umask(0o077)  # or the doctor finds the database open to others
    cases = all_cases(StepCounter())
    with ExitStack() as stack:
        sites = [open_site(circles, stack) for circles in (USUAL_CIRCLES, 10 * USUAL_CIRCLES)]
        print(f"\n{'':52}{'Processor time, ms':>24}{'Database steps':>27}")
        print(f"{'':52}{'usual':>8}{'large':>9}{'ratio':>7}{'usual':>10}{'large':>10}{'ratio':>7}")
        for name, case in cases.items():
            if words and not any(word.lower() in name.lower() for word in words):
                continue
            rounds = [
                [snapshot.restore(office) or case(office) for office, snapshot in sites]
                for _ in range(ROUNDS)
            ]
            print_row(name, *map(min, zip(*rounds, strict=True)))


def print_row(name, usual, large):
    line = f"{name:52}{usual.seconds * 1000:8.1f}{large.seconds * 1000:9.1f}"
    line += f"{large.seconds / usual.seconds:7.1f}"
    if usual.steps:
        line += f"{usual.steps:10,}{large.steps:10,}{large.steps / usual.steps:7.1f}"
    print(line, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
