"""The demo's mail server. It keeps what the daemon sends, and delivers the players' mail."""

import smtplib
import socket
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from email.message import EmailMessage
from email.utils import parseaddr
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import SMTP, Envelope, Session

from pbem.config import check_settings
from pbem.daemon.daemon import Daemon
from pbem.demo.mail import PLAYERS, SERVER, Received

HOST = "127.0.0.1"
_NAME = "post.pbem.test"


class MailServer:
    def __init__(self) -> None:
        self.mails: list[Received] = []
        self.daemon_port = _free_port()
        self.web_url = f"http://{HOST}:{_free_port()}"
        self.unread: SimpleQueue[Received] = SimpleQueue()

    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        for recipient in envelope.rcpt_tos:
            mail = Received(len(self.mails), recipient.lower(), envelope.original_content or b"")
            self.mails.append(mail)
            self.unread.put(mail)
        return "250 OK"

    def send(self, mail: EmailMessage) -> None:
        """Adds a DMARC pass, as a provider would, so that the sender needs no CONFIRM."""
        domain = parseaddr(mail["From"])[1].rpartition("@")[2]
        mail["Authentication-Results"] = f"{_NAME}; dmarc=pass header.from={domain}"
        # No QUIT: after a Ctrl-C in mid-reply it would fail, and hide the interruption.
        with closing(smtplib.SMTP(HOST, self.daemon_port, _NAME, timeout=30)) as smtp:
            smtp.send_message(mail)


@contextmanager
def running_site(models_dir: Path | None) -> Iterator[MailServer]:
    """A mail server and a daemon in a temporary folder."""
    server = MailServer()
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory(prefix="pbem-demo-"))
        relay = Controller(server, HOST, _free_port(), server_hostname=_NAME)
        relay.start()
        stack.callback(relay.stop)
        settings = {
            "address": SERVER,
            "data_dir": folder,
            "listen": f"smtp://{HOST}:{server.daemon_port}",
            "smtp_url": f"smtp://{HOST}:{relay.port}",
            "web": server.web_url,
            "web_url": server.web_url,
            "trusted_receiver": _NAME,
            "moderators": PLAYERS[0],
            "rate_limits": False,
            "min_deadline": "1s",
            "models_dir": models_dir,
        }
        stack.enter_context(Daemon(check_settings(settings)))
        yield server


def _free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])
