"""`pbem serve`."""

import logging
import os
import signal

from pbem.cli.options import ConfigFile
from pbem.config import load_settings
from pbem.daemon.daemon import Daemon

log = logging.getLogger("pbem")


def serve(config: ConfigFile = None) -> None:
    """Run the server until it is told to stop."""
    daemon = Daemon(load_settings(config))
    _set_up_logging()
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: daemon.stopping.set())
    with daemon:
        log.info("serving as %s", daemon.settings.address)
        daemon.stopping.wait()
    log.info("stopped")


def _set_up_logging() -> None:
    time = "" if "JOURNAL_STREAM" in os.environ else "%(asctime)s "
    logging.basicConfig(format=f"{time}%(levelname)s %(message)s", level=logging.ERROR)
    log.setLevel(logging.INFO)
