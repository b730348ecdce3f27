"""The demo's mail system. It keeps what the daemon sends, and delivers what the players write."""

import json
import smtplib
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from email import message_from_bytes
from email.policy import default
from email.utils import make_msgid, parseaddr
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import SMTP, Envelope, Session

from pbem.config import check_settings
from pbem.daemon.daemon import Daemon
from pbem.mail.message import OutgoingMail
from pbem.mail.writer import write_mail

HOST = "127.0.0.1"
SERVER = "games@pbem.test"
PLAYERS = tuple(f"{name}@players.test" for name in ("fox", "owl", "hare", "wolf", "lynx", "crow"))
_NAME = "post.pbem.test"


def name_of(address: str) -> str:
    return address.partition("@")[0].capitalize()


class Received:
    """`number` is its index among all the mails that the server has sent."""

    def __init__(self, number: int, recipient: str, raw: bytes) -> None:
        self.number, self.recipient, self.raw = number, recipient, raw
        self.message = message_from_bytes(raw, policy=default)
        self.kind = self.header("X-PBEM-Kind")
        self.text, self.html = self._body("plain"), self._body("html")
        self.attachments = {
            part.get_filename(""): content.decode()
            for part in self.message.iter_attachments()
            if isinstance(content := part.get_payload(decode=True), bytes)
        }
        self.state = json.loads(self.attachments.get("state.json", "{}"))

    def header(self, name: str) -> str:
        return str(self.message.get(name, "")).strip()

    def _body(self, subtype: str) -> str:
        part = self.message.get_body((subtype,))
        return str(part.get_content()).replace("\r\n", "\n") if part else ""


class MailServer:
    def __init__(self) -> None:
        self.mails: list[Received] = []
        self.unread: SimpleQueue[Received] = SimpleQueue()
        self.daemon_port = _free_port()
        self.web_url = f"http://{HOST}:{_free_port()}"

    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        for recipient in envelope.rcpt_tos:
            mail = Received(len(self.mails), recipient.lower(), envelope.original_content or b"")
            self.mails.append(mail)
            self.unread.put(mail)
        return "250 OK"

    def send(self, sender: str, text: str, subject: str = "", to: str = SERVER, **ids: str) -> None:
        """Adds a DMARC pass, as a provider would, so that the sender needs no CONFIRM."""
        domain = sender.rpartition("@")[2]
        headers = {"Authentication-Results": f"{_NAME}; dmarc=pass header.from={domain}"} | ids
        id_, now = make_msgid(domain=domain), time.time()
        mail = OutgoingMail(sender, name_of(sender), to, subject, id_, now, text, headers=headers)
        # No QUIT: after a Ctrl-C in mid-reply it would fail, and hide the interruption.
        with closing(smtplib.SMTP(HOST, self.daemon_port, _NAME, timeout=30)) as smtp:
            smtp.sendmail(sender, to, write_mail(mail))

    def reply(self, original: Received, text: str) -> None:
        """With the whole original quoted below, as mail programs do it."""
        header, parent = original.header, original.header("Message-ID")
        quote = "".join(f"> {line}\n" for line in original.text.splitlines())
        text += f"\n\nOn {header('Date')}, {header('From')} wrote:\n{quote}"
        thread = {"In-Reply-To": parent, "References": f"{header('References')} {parent}"}
        _, to = parseaddr(header("Reply-To") or SERVER)
        self.send(original.recipient, text, f"Re: {header('Subject')}", to, **thread)


@contextmanager
def running_site(models_dir: Path | None) -> Iterator[MailServer]:
    """A mail server and a daemon in a temporary folder."""
    server = MailServer()
    with TemporaryDirectory(prefix="pbem-demo-") as folder, ExitStack() as stack:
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
        with Daemon(check_settings(settings)):
            yield server


def _free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])
