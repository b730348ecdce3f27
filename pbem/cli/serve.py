"""`pbem serve`."""

import ctypes
import faulthandler
import gc
import logging
import os
import signal
import time
from contextlib import ExitStack
from importlib.metadata import version

from pbem.cli.options import Configured
from pbem.daemon.daemon import Daemon
from pbem.daemon.monitor.liveness import Liveness
from pbem.daemon.monitor.systemd import Notifier, set_up_logging
from pbem.health.status_file import Process, status_file

log = logging.getLogger("pbem")

_CHECK_INTERVAL = 1.0
_NEW_OBJECTS_PER_COLLECTION = 10_000  # one mail alone makes more than the default of 700
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
_LARGE_BLOCK_BYTES = 2_000_000


def serve(
    settings: Configured,
) -> None:
    daemon = Daemon(settings)
    set_up_logging()
    gc.set_threshold(_NEW_OBJECTS_PER_COLLECTION)
    _return_large_blocks()
    faulthandler.enable()  # the watchdog's SIGABRT then shows where each thread was
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: daemon.stopping.set())
    run(daemon, Liveness(daemon), Notifier())
    log.info("stopped")


def _return_large_blocks() -> None:
    """Left to itself, glibc keeps the memory of a large mail for each thread that has held one."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK_BYTES)
        mallopt(_M_TRIM_THRESHOLD, 2 * _LARGE_BLOCK_BYTES)


def run(daemon: Daemon, liveness: Liveness, systemd: Notifier) -> None:
    settings = daemon.settings
    process = Process(os.getpid(), time.time(), version("pbem"), list(settings.duties))
    with daemon, status_file(settings.data_dir, process) as report, ExitStack() as stack:
        if settings.http:
            from pbem.daemon.monitor.http import monitor  # loaded only if used
            from pbem.web.listening import listening

            stack.enter_context(listening("http", settings.http, monitor(liveness)))
        log.info("serving as %s", settings.address)
        systemd.send(READY=1)
        reported = None
        while not daemon.stopping.is_set():
            hung_or_dead, troubles = liveness.needing_restart(), liveness.troubles()
            # It is fed through any outage elsewhere, as restarts would only add refused logins.
            if not hung_or_dead:
                systemd.send(WATCHDOG=1)
            if troubles != reported:
                for part, trouble in hung_or_dead.items():
                    log.critical("%s: %s, and the server needs a restart", part, trouble)
                summary = "; ".join(f"{part}: {trouble}" for part, trouble in troubles.items())
                systemd.send(STATUS=summary or f"serving as {settings.address}")
                reported = troubles
            report(troubles)
            daemon.stopping.wait(min(_CHECK_INTERVAL, systemd.watchdog_seconds / 4))
        systemd.send(STOPPING=1, STATUS="stopping")
