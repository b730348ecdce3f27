"""What a mail program does: reading the server's mail, and writing to it."""

import json
from dataclasses import dataclass
from email import message_from_bytes
from email.message import EmailMessage
from email.policy import SMTP, default
from email.utils import formataddr, formatdate, make_msgid
from functools import cached_property
from typing import Any

SERVER = "games@pbem.test"
PLAYERS = tuple(f"{name}@players.test" for name in ("fox", "owl", "hare", "wolf", "lynx", "crow"))


def name_of(address: str) -> str:
    return address.partition("@")[0].capitalize()


@dataclass(frozen=True)
class Received:
    number: int
    """Its index among all the mails that the server has sent."""
    recipient: str
    raw: bytes

    @cached_property
    def _message(self) -> EmailMessage:
        return message_from_bytes(self.raw, policy=default)

    def header(self, name: str) -> str:
        return str(self._message.get(name, "")).strip()

    @cached_property
    def sender_name(self) -> str:
        return str(self._message["From"].addresses[0].display_name)

    @cached_property
    def kind(self) -> str:
        return self.header("X-PBEM-Kind")

    @cached_property
    def text(self) -> str:
        return self._body("plain")

    @cached_property
    def html(self) -> str:
        return self._body("html")

    @cached_property
    def attachments(self) -> dict[str, str]:
        return {
            part.get_filename(""): content.decode()
            for part in self._message.iter_attachments()
            if isinstance(content := part.get_payload(decode=True), bytes)
        }

    @cached_property
    def state(self) -> Any:
        return json.loads(self.attachments["state.json"])

    def _body(self, subtype: str) -> str:
        part = self._message.get_body((subtype,))
        return str(part.get_content()).replace("\r\n", "\n") if part else ""


def new_mail(sender: str, text: str, subject: str = "", to: str = SERVER) -> EmailMessage:
    """Raises `ValueError` for a header that cannot be written."""
    mail = EmailMessage(policy=SMTP)
    mail["From"] = formataddr((name_of(sender), sender))
    mail["To"] = to
    mail["Subject"] = subject
    mail["Date"] = formatdate()
    mail["Message-ID"] = make_msgid(domain="players.test")
    mail.set_content(text, cte="quoted-printable")
    return mail


def reply_to(original: Received, text: str) -> EmailMessage:
    """With the whole original quoted below, as mail programs do it."""
    quote = "".join(f"> {line}\n" for line in original.text.splitlines())
    opener = f"On {original.header('Date')}, {original.header('From')} wrote:"
    mail = new_mail(
        original.recipient,
        f"{text}\n\n{opener}\n{quote}",
        f"Re: {original.header('Subject')}",
        original.header("Reply-To"),
    )
    mail["In-Reply-To"] = parent = original.header("Message-ID")
    mail["References"] = f"{original.header('References')} {parent}"
    return mail
