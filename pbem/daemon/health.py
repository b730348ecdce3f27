"""What is out of order, by the name of the part."""

import logging
import threading

log = logging.getLogger(__name__)

INBOX = "inbox"
RELAY = "relay"
BUDGET = "sending budget"


class Health:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._troubles: dict[str, str] = {}

    def report(self, part: str, trouble: str | None) -> None:
        """Only a change is logged, so that a long outage is one line."""
        with self._lock:
            if self._troubles.get(part) == trouble:
                return
            if trouble is None:
                del self._troubles[part]
                log.info("%s: working again", part)
            else:
                self._troubles[part] = trouble
                log.error("%s: %s", part, trouble)

    @property
    def troubles(self) -> dict[str, str]:
        with self._lock:
            return dict(self._troubles)
