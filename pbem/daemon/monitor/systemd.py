"""For systemd: readiness, the watchdog, and log lines with journald's priorities."""

import logging
import os
import socket
import sys
import threading
from contextlib import suppress
from math import inf

from pbem.faults import describe

_PRIORITIES = {logging.CRITICAL: 2, logging.ERROR: 3, logging.WARNING: 4, logging.INFO: 6}


class Notifier:
    """sd_notify(3). Outside systemd it does nothing."""

    def __init__(self) -> None:
        address = os.environ.pop("NOTIFY_SOCKET", "")  # so that no child process inherits it
        self._address = "\0" + address[1:] if address.startswith("@") else address
        microseconds = os.environ.get("WATCHDOG_USEC", "")
        self.watchdog_seconds = int(microseconds) / 1e6 if microseconds.isdigit() else inf

    def send(self, **fields: object) -> None:
        if not self._address:
            return
        text = "".join(f"{name}={_one_line(str(value))}\n" for name, value in fields.items())
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as connection:
            connection.settimeout(5)
            connection.sendto(text.encode(errors="replace"), self._address)


class _Formatter(logging.Formatter):
    """One line a record. An exception's own message is left out: it may hold a player's words."""

    def __init__(self, for_journal: bool) -> None:
        super().__init__()
        self._for_journal = for_journal

    def format(self, record: logging.LogRecord) -> str:
        text = _one_line(record.getMessage())
        if record.exc_info and record.exc_info[1]:
            text += f": {describe(record.exc_info[1])}"
        if self._for_journal:
            return f"<{_PRIORITIES.get(record.levelno, 7)}>{text}"
        return f"{self.formatTime(record)} {record.levelname} {text}"


def set_up_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(_writes_to_journal()))
    logging.basicConfig(level=logging.ERROR, handlers=[handler])
    logging.getLogger("pbem").setLevel(logging.INFO)
    threading.excepthook = _log_thread_exception


def _log_thread_exception(death: threading.ExceptHookArgs) -> None:
    name = death.thread.name if death.thread else "a thread"
    logging.getLogger("pbem").critical("%s has died", name, exc_info=death.exc_value)


def _writes_to_journal() -> bool:
    """The variable is inherited, even by a program whose output goes elsewhere."""
    stream = os.fstat(sys.stderr.fileno())
    return os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}"


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())
