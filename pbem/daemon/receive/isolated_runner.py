"""A mail that a process had claimed when it died is handled in a child process.

Only if the child dies too, and its parent survives, is the mail known to be the cause. A power cut
or `kill -9` ends both, so no number of those sets a mail aside.
"""

from collections.abc import Callable

from pbem.child import Child, ChildFailed, ChildUnavailable
from pbem.config import Settings
from pbem.daemon.receive.processor import MailProcessor, headers_if_readable
from pbem.mail.message import IncomingMail
from pbem.wiring.opening import open_referee

_TIMEOUT = 120.0
_RETRY_DELAY = 5.0


class IsolatedRunner:
    """For one thread at a time, but any may close its `child`."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.child = Child(_TIMEOUT)

    def run(self, item_id: int, processor: MailProcessor) -> None:
        suspect = None
        try:
            for reported in self.child.call(f"{__name__}:handle_in_child", self._settings, item_id):
                suspect = reported
        except ChildUnavailable:
            suspect = None
        except ChildFailed:
            if suspect:
                processor.set_aside(item_id, suspect, "the server stopped each time it was read")
        self.child.stop()
        if not suspect:
            self.child.closed.wait(_RETRY_DELAY)


def handle_in_child(blame: Callable[[object], None], settings: Settings, item_id: int) -> None:
    """Before each step, it reports as much of the mail as it has survived reading."""
    processor = MailProcessor(open_referee(settings), settings.trusted_receiver)
    if delivery := processor.load(item_id):
        blame(IncomingMail())
        blame(headers_if_readable(delivery))
        del delivery  # it may be large, and is loaded again
        try:
            processor.process(item_id)
        except Exception:  # a transient error of the database, which is no fault of the mail
            blame(None)
