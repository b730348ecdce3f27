"""`pbem serve`."""

import faulthandler
import logging
import os
import signal
import time
from contextlib import ExitStack

from pbem.cli.options import ConfigFile
from pbem.config import load_settings
from pbem.daemon.daemon import Daemon
from pbem.daemon.systemd import Notifier, set_up_logging
from pbem.daemon.vitals import Vitals
from pbem.operate.beacon import Beacon, Process
from pbem.operate.figures import release

log = logging.getLogger("pbem")

_ROUND = 1.0


def serve(config: ConfigFile = None) -> None:
    """Run the server until it is told to stop."""
    daemon = Daemon(load_settings(config))
    set_up_logging()
    faulthandler.enable()  # the watchdog's SIGABRT then shows where each thread was
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: daemon.stopping.set())
    run(daemon, Vitals(daemon), Notifier())
    log.info("stopped")


def run(daemon: Daemon, vitals: Vitals, systemd: Notifier) -> None:
    settings, monitor = daemon.settings, None
    process = Process(os.getpid(), time.time(), release(), list(settings.duties))
    with ExitStack() as stack:
        if settings.http:
            from pbem.daemon.http import Monitor

            monitor = stack.enter_context(Monitor(settings.http, vitals))
        stack.enter_context(daemon)
        beacon = stack.enter_context(Beacon(settings.data_dir, process))
        if monitor:
            monitor.start()
        log.info("serving as %s", settings.address)
        systemd.send(READY=1)
        _watch(daemon, vitals, systemd, beacon)
        systemd.send(STOPPING=1, STATUS="stopping")


def _watch(daemon: Daemon, vitals: Vitals, systemd: Notifier, beacon: Beacon) -> None:
    """The watchdog is fed through any outage elsewhere: restarts would only add refused logins."""
    pause = min(_ROUND, systemd.watchdog_seconds / 4) if systemd.watchdog_seconds else _ROUND
    told = None
    while not daemon.stopping.is_set():
        lifeless, troubles = vitals.lifeless(), vitals.troubles()
        if not lifeless:
            systemd.send(WATCHDOG=1)
        if troubles != told:
            for part, trouble in lifeless.items():
                log.critical("%s: %s, and the server needs a restart", part, trouble)
            summary = "; ".join(f"{part}: {trouble}" for part, trouble in troubles.items())
            systemd.send(STATUS=summary or f"serving as {daemon.settings.address}")
            told = troubles
        beacon.tell(troubles)
        daemon.stopping.wait(pause)
