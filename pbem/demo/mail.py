"""What a mail program does: reading the server's mail, and writing to it."""

import json
from email import message_from_bytes
from email.message import EmailMessage
from email.policy import SMTP, default
from email.utils import formataddr, formatdate, make_msgid

SERVER = "games@pbem.test"
PLAYERS = tuple(f"{name}@players.test" for name in ("fox", "owl", "hare", "wolf", "lynx", "crow"))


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
