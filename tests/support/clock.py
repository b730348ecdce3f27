"""A clock that stands still until a test moves it, for a daemon in a process of its own.

Run as a script, this is the `pbem` command with the time read from a file.
"""

import os
import sys
import time
from functools import partial
from pathlib import Path
from types import SimpleNamespace

INSTANT_TICKS = SimpleNamespace(monotonic=lambda: 0.0)
"""In place of the timekeeper's `time`, so that a slow tick does not count as time passing."""


class FileClock:
    def __init__(self, folder):
        self.folder = Path(folder)

    @classmethod
    def create(cls, folder):
        folder.mkdir()
        _write(folder / "now", round(time.time()))
        return cls(folder)

    def __call__(self):
        return float((self.folder / "now").read_text())

    def jump(self, seconds):
        """The daemon takes more than three seconds at once for an outage."""
        _write(self.folder / "now", self() + seconds)

    def has_ticked(self, pid):
        """Whether that process has finished a tick that it began at the present time."""
        file = self.folder / str(pid)
        return file.exists() and float(file.read_text()) == self()


def _write(file, number):
    scratch = file.with_suffix(".new")
    scratch.write_text(str(number))
    scratch.replace(file)


def _run_pbem(clock):
    from pbem.cli import main
    from pbem.daemon import timekeeper
    from pbem.daemon.daemon import Daemon
    from pbem.wiring import opening

    def tick(daemon, tick=Daemon.tick):
        began = clock()
        try:
            return tick(daemon)
        finally:
            _write(clock.folder / str(os.getpid()), began)

    opening.Site = partial(opening.Site, clock=clock)
    timekeeper.time = INSTANT_TICKS
    Daemon.tick = tick
    main()


if __name__ == "__main__":
    _run_pbem(FileClock(sys.argv.pop(1)))
