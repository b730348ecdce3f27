"""A few connections to the relay, so that one slow recipient holds up nobody else."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from queue import SimpleQueue

from pbem.config import Settings
from pbem.mail.transport.relay import Relay
from pbem.store.outbox import QueuedMail
from pbem.wiring.accounts import signer, smtp_account

CONNECTIONS = 3  # the most that some providers allow


@dataclass
class Batch:
    """Mail for one recipient, sent in order until one fails."""

    mails: Sequence[QueuedMail]
    sent: int = 0
    failure: Exception | None = None
    """The error for `mails[sent]`."""
    done: threading.Event = field(default_factory=threading.Event)


class RelayPool:
    def __init__(
        self, settings: Settings, may_send: Callable[[], bool], on_done: Callable[[], None]
    ) -> None:
        self._address = settings.address
        self._may_send = may_send
        self._on_done = on_done
        key = signer(settings)
        self._sign: Callable[[bytes], bytes] = key.sign if key else bytes
        account = smtp_account(settings)
        self._idle = [Relay(account, settings.domain) for _ in range(CONNECTIONS)]
        self._batches: SimpleQueue[Batch | None] = SimpleQueue()

    def start(self) -> None:
        # Not an executor's threads, for which the process would wait at its exit.
        for _ in range(CONNECTIONS):
            threading.Thread(target=self._run, name="relay", daemon=True).start()

    def submit(self, mails: Sequence[QueuedMail]) -> Batch:
        self._batches.put(batch := Batch(mails))
        return batch

    def stop(self) -> None:
        for _ in range(CONNECTIONS):
            self._batches.put(None)

    def _run(self) -> None:
        while batch := self._batches.get():
            relay = self._idle.pop()  # the last one used, so a quiet site keeps to one
            self._deliver(batch, relay)
            self._idle.append(relay)
            batch.done.set()
            self._on_done()
        self._idle.pop().close()

    def _deliver(self, batch: Batch, relay: Relay) -> None:
        for mail in batch.mails:
            if not self._may_send():
                return
            try:
                relay.send(self._address, mail.recipient, self._sign(mail.raw))
            except Exception as error:
                batch.failure = error
                relay.close()
                return
            batch.sent += 1
