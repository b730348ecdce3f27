"""Changing the words of a mail that `write_mail` has written, and that has not yet gone."""

import email
import email.policy
import html
from collections.abc import Callable
from typing import Any

from pbem.mail.message import Attachment, OutgoingMail
from pbem.mail.writer import write_mail


def reworded(raw: bytes, change: Callable[[str], str]) -> bytes:
    """A mail that changes loses its HTML, whose markup and links spell words in other ways."""
    mail: Any = email.message_from_bytes(raw, policy=email.policy.default)
    sender, parts = mail["From"].addresses[0], [p for p in mail.walk() if not p.is_multipart()]
    texts = [part.get_payload(decode=True).decode() for part in parts]
    words = html.unescape("\n".join([sender.display_name, mail["Subject"], *texts]))
    if change(words) == words:
        return raw
    files = []
    for part, text in zip(parts, texts, strict=True):
        if name := part.get_filename():
            content = text if name == "record.json" else change(text)  # a record is sealed
            files.append(Attachment(name, part.get_content_type(), content.encode()))
    # Those that `write_mail` does not make by itself are copied as they were written.
    made = ("From", "To", "Subject", "Date", "Message-ID", "MIME-", "Content-")
    return write_mail(
        OutgoingMail(
            sender=sender.addr_spec,
            sender_name=change(sender.display_name),
            recipient=mail["To"],
            subject=change(mail["Subject"]),
            message_id=mail["Message-ID"].strip(),
            date=mail["Date"].datetime.timestamp(),
            text=change(texts[0]),
            headers={name: value for name, value in mail.raw_items() if not name.startswith(made)},
            attachments=files,
        )
    )
