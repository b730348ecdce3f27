"""What is out of order, by the name of the part."""

import logging
import threading
import time

log = logging.getLogger(__name__)

INBOX = "inbox"
LISTENER = "listener"
RELAY = "relay"
DELIVERY = "delivery"
BUDGET = "sending budget"


class Health:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._troubles: dict[str, str] = {}
        self._since: dict[str, float] = {}
        self._reported: dict[str, float] = {}

    def report(self, part: str, trouble: str | None) -> None:
        """Only a change is logged, so that a long outage is one line."""
        with self._lock:
            self._reported[part] = time.monotonic()
            if self._troubles.get(part) == trouble:
                return
            if trouble is None:
                del self._troubles[part], self._since[part]
                log.info("%s: working again", part)
            else:
                self._troubles[part] = trouble
                self._since.setdefault(part, time.monotonic())
                log.error("%s: %s", part, trouble)

    def last_report(self, part: str) -> float:
        """On the monotonic clock."""
        return self._reported.get(part, 0.0)

    @property
    def troubles(self) -> dict[str, str]:
        return self.lasting(0)

    def lasting(self, seconds: float) -> dict[str, str]:
        """The troubles that have gone on for at least this long."""
        with self._lock:
            began = time.monotonic() - seconds
            return {part: why for part, why in self._troubles.items() if self._since[part] <= began}
