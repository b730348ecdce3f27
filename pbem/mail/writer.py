"""Turns an `OutgoingMail` into bytes.

The standard library's generator is not used. It breaks up long message ids and links, lets an
encoded word in a subject start a new header, and takes longer than all the rest.
"""

import re
import textwrap
from base64 import encodebytes
from binascii import b2a_qp
from collections.abc import Iterable
from email.header import Header
from email.utils import encode_rfc2231, formatdate, quote

from pbem.mail.message import Attachment, OutgoingMail

LINE = 78
LONGEST_WORD = 900  # with its header's name, within the 998 that a line may have

_OVERRUN = re.compile(rb"=(?<=.{75})(20|09)\n")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_ATOMS = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~.-]"
_ADDRESS = re.compile(rf"{_ATOMS}{{1,254}}@[A-Za-z0-9._-]{{1,253}}")
_MESSAGE_ID = re.compile(rf"<[!-;=?-~]{{1,{LONGEST_WORD - 2}}}>")
_MEDIA_TYPE = re.compile(r"[\w.+-]{1,60}/[\w.+-]{1,100}", re.ASCII)
_HEADER_NAME = re.compile(r"[A-Za-z0-9-]{1,70}")


def write_mail(mail: OutgoingMail) -> bytes:
    """Writes 7-bit bytes with CRLF line ends. The same mail always gives the same bytes."""
    fields = [
        ("From", _mailbox(mail.sender, mail.sender_name)),
        ("To", _mailbox(mail.recipient)),
        ("Reply-To", _mailbox(mail.reply_to) if mail.reply_to else []),
        ("Subject", _free_text(mail.subject)),
        ("Date", [formatdate(mail.date, usegmt=True).replace("GMT", "+0000")]),
        ("Message-ID", _message_ids([mail.message_id])),
        ("In-Reply-To", _message_ids([mail.in_reply_to or ""])),
        ("References", _message_ids(mail.references)),
        *(
            (name, _verbatim(value))
            for name, value in mail.headers.items()
            if _HEADER_NAME.fullmatch(name)
        ),
        ("MIME-Version", ["1.0"]),
    ]
    body = _text_part("plain", mail.text)
    if mail.html is not None:
        body = _multipart("alternative", [body, _text_part("html", mail.html)])
    if mail.attachments:
        body = _multipart("mixed", [body, *map(_attachment_part, mail.attachments)])
    head = "".join(f"{name}: {_fold(name, words)}\n" for name, words in fields if words)
    return (head + body).encode("ascii").replace(b"\n", b"\r\n")


def _fold(name: str, words: list[str]) -> str:
    """Folds between words, and never inside one."""
    value, width = " ".join(words), LINE - len(f"{name}: ")
    if len(value) <= width:
        return value
    return "\n ".join(textwrap.wrap(value, width, break_long_words=False, break_on_hyphens=False))


def _words(text: str) -> list[str]:
    """Splits a text into words, less all that could end a line or be decoded into a line end."""
    return _CONTROL.sub(" ", text).replace("=?", "= ?").split()


def _free_text(text: str) -> list[str]:
    words = _words(text)
    plain = all(word.isascii() and len(word) < LINE for word in words)
    return words if plain else _encoded_words(" ".join(words))


def _encoded_words(text: str) -> list[str]:
    """Encodes a text as RFC 2047 words that are short enough to follow any header's name."""
    return Header(text, "utf-8", header_name="Reply-To").encode(maxlinelen=76).split()


def _mailbox(address: str, name: str = "") -> list[str]:
    if not _ADDRESS.fullmatch(address) or "=?" in address:
        return ["undisclosed-recipients:;"]  # only the envelope can carry it
    name = " ".join(_words(name))
    if not name:
        return [address]
    if name.isascii() and len(name) < LINE:
        return [f'"{quote(name)}"', f"<{address}>"]
    return [*_encoded_words(name), f"<{address}>"]


def _message_ids(ids: Iterable[str]) -> list[str]:
    return [each for each in ids if _MESSAGE_ID.fullmatch(each) and "=?" not in each]


def _verbatim(value: str) -> list[str]:
    return [word[:LONGEST_WORD].encode("ascii", "replace").decode() for word in _words(value)]


def _text_part(subtype: str, text: str) -> str:
    data = text.encode(errors="replace").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    # The encoder overruns a full line that ends in white space.
    body = _OVERRUN.sub(rb"=\n=\1\n", b2a_qp(data.removesuffix(b"\n") + b"\n")).decode()
    head = f"Content-Type: text/{subtype}; charset=utf-8\nContent-Transfer-Encoding:"
    return f"{head} quoted-printable\n\n{body}"


def _attachment_part(attachment: Attachment) -> str:
    known = _MEDIA_TYPE.fullmatch(attachment.media_type)
    media_type = attachment.media_type if known else "application/octet-stream"
    name = " ".join(_words(attachment.name))[:70]
    filename = f'="{quote(name)}"' if name.isascii() else f"*={encode_rfc2231(name, 'utf-8')}"
    return (
        f"Content-Type: {media_type}\n"
        f"Content-Disposition: attachment; filename{filename}\n"
        f"Content-Transfer-Encoding: base64\n\n{encodebytes(attachment.content).decode()}"
    )


def _multipart(subtype: str, parts: list[str]) -> str:
    boundary = f"=_{subtype}"  # no part holds "=_", so no content can look like this
    body = "".join(f"--{boundary}\n{part}\n" for part in parts)
    return f'Content-Type: multipart/{subtype}; boundary="{boundary}"\n\n{body}--{boundary}--\n'
