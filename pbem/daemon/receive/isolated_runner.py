"""A mail that a process had claimed when it died is handled in a child process.

Only if the child dies too, and its parent survives, is the mail known to be the cause. A power cut
or `kill -9` ends both, so no number of those sets a mail aside.
"""

from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto

from pbem.child import Child, ChildFailed, ChildUnavailable
from pbem.config import Settings
from pbem.daemon.receive.inbox_writer import read_headers
from pbem.daemon.receive.processor import MailProcessor
from pbem.mail.auth.verification import SenderVerifier
from pbem.wiring.opening import open_referee

_TIMEOUT = 120.0
_RETRY_DELAY = 5.0


class Reached(Enum):
    """How far the child got."""

    NOTHING = auto()
    """It failed for a reason that has nothing to do with the mail."""
    START = auto()
    HEADERS = auto()
    END = auto()


class IsolatedRunner:
    """For one thread at a time, but any may close its `child`."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.child = Child(_TIMEOUT)

    def run(self, item_id: int) -> Reached:
        reached = Reached.NOTHING
        try:
            for step in self.child.call(f"{__name__}:handle_in_child", self._settings, item_id):
                reached = step
        except ChildUnavailable:
            reached = Reached.NOTHING
        except ChildFailed:
            pass  # the last step tells how far it got
        self.child.stop()
        if reached == Reached.NOTHING:
            self.child.closed.wait(_RETRY_DELAY)
        return reached


def handle_in_child(report: Callable[[Reached], None], settings: Settings, item_id: int) -> None:
    verifier = SenderVerifier(settings.address, settings.trusted_receiver)
    processor = MailProcessor(open_referee(settings), verifier)
    if delivery := processor.load(item_id):
        report(Reached.START)
        with suppress(Exception):
            read_headers(delivery)
            report(Reached.HEADERS)
        parsed = processor.verify(delivery, processor.parse(delivery))
        try:
            processor.handle(item_id, parsed)
        except Exception:  # a transient error of the database
            report(Reached.NOTHING)
            return
    report(Reached.END)
