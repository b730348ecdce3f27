"""An `Office` whose mail leaves through the real sender and SMTP, still under the test's clock."""

from pbem.config import Settings
from pbem.daemon.send.sender import Sender
from pbem.health.figures import stored_problems
from pbem.health.parts import Health
from tests.support.office import Office
from tests.support.players import SERVER, Mail
from tests.support.servers import HOST
from tests.support.smtp_sink import Sink


class ProviderOffice(Office):
    """A context manager. `relay` can be told to refuse. While `bounce_with` is set, all mail that
    the relay takes comes back with that reply, or only the mail to those in `bouncing`."""

    def __init__(self, url, send_per_day=0, send_per_minute=0, **site):
        super().__init__(url, send_per_day=send_per_day, **{"rate_limits": True} | site)
        self.relay = Sink()
        self.bounce_with, self.bouncing = None, set()
        self.accepted = []
        """When the relay took each mail, for whom, and the mail."""
        settings = Settings(
            address=SERVER,
            smtp_url=f"smtp://{HOST}:{self.relay.port}",
            send_per_day=send_per_day,
            send_per_minute=send_per_minute,
        )
        self.sender = Sender(settings, self.referee, Health())

    def __enter__(self):
        self.relay.start()
        self.sender.pool.start()
        return self

    def __exit__(self, *_):
        self.sender.finish()
        self.relay.stop()
        self.database.close()

    def advance(self, seconds):
        super().advance(seconds)
        self.referee.alert_if_mail_fails()
        while self.send():
            self.run()

    def pass_time(self, seconds, step=3600):
        for _ in range(round(seconds / step)):
            self.advance(step)

    @property
    def problems(self):
        with self.database.reading() as session:
            return stored_problems(session, self.now)

    def send(self):
        self.sender.step()
        while batches := self.sender._in_flight.values():
            assert all(batch.done.wait(60) for batch in batches)
            self.sender.step()
        taken, self.relay.mails = self.relay.mails, []
        for _, recipient, raw in taken:
            self.accepted.append((self.now, recipient, mail := Mail(raw)))
            if self.bounce_with and recipient in (self.bouncing or [recipient]):
                self.deliver(bounce(mail, recipient, self.bounce_with))
            else:
                self.mailboxes[recipient].append(mail)
        return taken


def bounce(mail, address, reply):
    """As Postfix writes one. A reply with no status of its own gets 5.0.0, as from Exim."""
    status = next((word for word in reply.split() if word.count(".") == 2), "5.0.0")
    return (
        f"From: MAILER-DAEMON@games.test\nTo: {SERVER}\nSubject: Undelivered Mail\n"
        'Content-Type: multipart/report; report-type=delivery-status; boundary="b"\n\n'
        "--b\n\nYour message could not be delivered.\n"
        "--b\nContent-Type: message/delivery-status\n\nReporting-MTA: dns; games.test\n\n"
        f"Final-Recipient: rfc822; {address}\nAction: failed\nStatus: {status}\n"
        f"Diagnostic-Code: smtp; {reply}\n\n"
        f"--b\nContent-Type: text/rfc822-headers\n\nMessage-ID: {mail.id}\n\n--b--\n"
    ).encode()
