"""A few connections to the relay, so that one slow recipient holds up nobody else."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from queue import SimpleQueue

from pbem.config import Settings
from pbem.mail import relay as relaying
from pbem.mail.relay import Deferred, Rejected, Relay, RelayDown
from pbem.operate.accounts import signer, smtp_account
from pbem.store.queues import Parcel

CONNECTIONS = 3  # the most that some providers allow


@dataclass
class Round:
    """Mail for one recipient, sent in order until one fails."""

    parcels: Sequence[Parcel]
    sent: int = 0
    failure: Exception | None = None
    """What `parcels[sent]` met with."""
    failed_after: float = 0.0
    over: threading.Event = field(default_factory=threading.Event)

    @property
    def answered(self) -> bool:
        """Whether the relay showed that it works."""
        return bool(self.sent) or isinstance(self.failure, Deferred | Rejected)


class Blame:
    """Tells a relay that is down from one that hangs or hangs up on a single recipient."""

    def __init__(self) -> None:
        self._failing: set[str] = set()
        """The recipients for whom it has failed since it last answered."""
        self._suspects: set[str] = set()
        """Those for whom it failed before that, and has not worked since."""

    def outage(self, rounds: Sequence[Round]) -> RelayDown | None:
        if any(round_.answered for round_ in rounds):
            self._suspects |= self._failing
            self._failing.clear()
        outage = None
        for round_ in rounds:
            recipient = round_.parcels[0].recipient
            if isinstance(round_.failure, RelayDown):
                self._failing.add(recipient)
                hung = round_.failed_after >= relaying.TIMEOUT_SECONDS
                if len(self._failing) > 1 or not (hung or recipient in self._suspects):
                    outage = round_.failure
            elif round_.answered:
                self._suspects.discard(recipient)
        return outage


class Couriers:
    def __init__(
        self, settings: Settings, may_send: Callable[[], bool], on_return: Callable[[], None]
    ) -> None:
        self._address = settings.address
        self._may_send = may_send
        self._on_return = on_return
        key = signer(settings)
        self._sign: Callable[[bytes], bytes] = key.sign if key else bytes
        account, domain = smtp_account(settings), settings.address.partition("@")[2]
        self._idle = [Relay(account, domain) for _ in range(CONNECTIONS)]
        self._rounds: SimpleQueue[Round | None] = SimpleQueue()

    def start(self) -> None:
        # Not an executor's threads, for which the process would wait at its exit.
        for _ in range(CONNECTIONS):
            threading.Thread(target=self._run, name="courier", daemon=True).start()

    def hand(self, parcels: Sequence[Parcel]) -> Round:
        self._rounds.put(round_ := Round(parcels))
        return round_

    def dismiss(self) -> None:
        for _ in range(CONNECTIONS):
            self._rounds.put(None)

    def _run(self) -> None:
        while round_ := self._rounds.get():
            relay = self._idle.pop()  # the last one used, so a quiet site keeps to one
            self._deliver(round_, relay)
            self._idle.append(relay)
            round_.over.set()
            self._on_return()
        self._idle.pop().close()

    def _deliver(self, round_: Round, relay: Relay) -> None:
        for parcel in round_.parcels:
            if not self._may_send():
                return
            began = time.monotonic()
            try:
                relay.send(self._address, parcel.recipient, self._sign(parcel.raw))
            except Exception as error:
                round_.failure, round_.failed_after = error, time.monotonic() - began
                relay.close()
                return
            round_.sent += 1
