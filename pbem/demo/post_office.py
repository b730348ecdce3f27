"""The demo's mail system: the daemon's relay, everybody's mailbox, and the way back to it."""

import smtplib
import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from email.message import EmailMessage
from email.utils import parseaddr
from tempfile import TemporaryDirectory

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import SMTP, Envelope, Session

from pbem.config import Settings, check_settings
from pbem.daemon.daemon import Daemon
from pbem.demo.mail import PLAYERS, SERVER, Received

HOST = "127.0.0.1"
_NAME = "post.pbem.test"


class PostOffice:
    def __init__(self) -> None:
        self.mails: list[Received] = []
        self.daemon_port = 0
        self._arrival = threading.Condition()

    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        with self._arrival:
            for recipient in envelope.rcpt_tos:
                raw = envelope.original_content or b""
                self.mails.append(Received(len(self.mails), recipient.lower(), raw))
            self._arrival.notify_all()
        return "250 OK"

    def wait_for(self, number: int, seconds: float) -> Received | None:
        with self._arrival:
            arrived = self._arrival.wait_for(lambda: len(self.mails) > number, seconds)
        return self.mails[number] if arrived else None

    def send(self, mail: EmailMessage) -> None:
        """Vouches for the sender, as a provider would, which spares them the CONFIRM."""
        domain = parseaddr(mail["From"])[1].rpartition("@")[2]
        mail["Authentication-Results"] = f"{_NAME}; dmarc=pass header.from={domain}"
        with smtplib.SMTP(HOST, self.daemon_port, _NAME, timeout=30) as smtp:
            smtp.send_message(mail)


@contextmanager
def running_site(models: Settings) -> Iterator[PostOffice]:
    """A post office and a daemon that leave nothing behind. Only `models_dir` is taken over."""
    office = PostOffice()
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory(prefix="pbem-demo-"))
        relay = Controller(office, HOST, _free_port(), server_hostname=_NAME)
        relay.start()
        stack.callback(relay.stop)
        office.daemon_port = _free_port()
        settings = {
            "address": SERVER,
            "data_dir": folder,
            "listen": f"smtp://{HOST}:{office.daemon_port}",
            "smtp_url": f"smtp://{HOST}:{relay.port}",
            "trusted_receiver": _NAME,
            "moderators": PLAYERS[0],
            "rate_limits": False,
            "min_deadline": "1s",
            "models_dir": models.models_dir,
        }
        stack.enter_context(Daemon(check_settings(settings)))
        yield office


def _free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])
