"""A mail that was in hand when a process died is handled in a child process.

If the child dies on it and its parent lives to see that, the mail is to blame. A power cut or a
`kill -9` leaves no such witness, so no number of those sets a mail aside.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from enum import IntEnum
from pathlib import Path

from pbem.config import Settings

PATIENCE = 120.0
_AFTER_FAILURE = 5.0


class Reached(IntEnum):
    """How far the child got. It writes a byte at each step."""

    NOTHING = 0
    """It failed for a reason that has nothing to do with the mail."""
    START = 1
    HEADERS = 2
    END = 3


class Trials:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._closed = threading.Event()
        self._one_at_a_time = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None

    def run(self, item_id: int) -> Reached:
        with self._one_at_a_time:
            try:
                reached = Reached.NOTHING if self._closed.is_set() else self._try(item_id)
            except OSError:
                reached = Reached.NOTHING
        if reached == Reached.NOTHING:
            self._closed.wait(_AFTER_FAILURE)
        return Reached.NOTHING if self._closed.is_set() else reached

    def close(self) -> None:
        self._closed.set()
        if child := self._child:
            child.kill()

    def _try(self, item_id: int) -> Reached:
        self._child = child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        try:
            steps, _ = child.communicate(pickle.dumps((self._settings, item_id)), PATIENCE)
        except subprocess.TimeoutExpired:
            child.kill()
            steps, _ = child.communicate()
        told_to_stop = -child.returncode in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
        return Reached(steps[-1]) if steps and not told_to_stop else Reached.NOTHING


def _stand_trial(settings: Settings, item_id: int, parent: int) -> None:
    from pbem.daemon.arrivals import read_headers
    from pbem.daemon.health import Health
    from pbem.daemon.intake import Intake
    from pbem.mail.proof import Prover
    from pbem.operate.opening import open_referee

    def reach(step: Reached) -> None:
        os.write(parent, bytes([step]))

    prover = Prover(settings.address, settings.trusted_receiver)
    intake = Intake(open_referee(settings), prover, Health())
    if delivery := intake.load(item_id):
        reach(Reached.START)
        with suppress(Exception):
            read_headers(delivery)
            reach(Reached.HEADERS)
        try:
            intake.see_through(item_id, delivery)
        except Exception:  # only the database's troubles get this far
            reach(Reached.NOTHING)
            return
    reach(Reached.END)


def _main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # with its parent gone, it ends at the next step
    signal.alarm(round(2 * PATIENCE))
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    parent = os.dup(1)
    os.dup2(2, 1)  # whatever a game prints must not be taken for a step
    settings, item_id = pickle.load(sys.stdin.buffer)
    _stand_trial(settings, item_id, parent)


if __name__ == "__main__":
    _main()
