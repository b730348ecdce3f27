"""The real sender, with a function in the place of its threads and its SMTP connections."""

from pbem.config import Settings
from pbem.daemon.send.relay_pool import Batch, RelayPool
from pbem.daemon.send.sender import Sender
from pbem.health.parts import Health
from tests.support.players import SERVER
from tests.support.servers import HOST


class _DirectPool(RelayPool):
    def __init__(self, settings, take):
        super().__init__(settings, lambda: True, lambda: None)
        self._take = take

    def submit(self, mails):
        self._deliver(batch := Batch(mails), relay=self)
        batch.done.set()
        return batch

    def send(self, _sender, recipient, raw):
        self._take(recipient, raw)

    def close(self):
        pass


class DirectSender(Sender):
    """`take` gets each recipient and mail, and may raise what a relay would."""

    def __init__(self, referee, take):
        settings = Settings(
            address=SERVER,
            smtp_url=f"smtp://{HOST}",  # never connected to
            send_per_day=referee.site.send_per_day,
            send_per_minute=0,
        )
        super().__init__(settings, referee, Health())
        self.pool = _DirectPool(settings, take)

    def send_all_that_may_go(self):
        self.step()
        while self._in_flight:
            self.step()
