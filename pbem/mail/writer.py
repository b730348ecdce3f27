"""Turns an `Outgoing` into bytes.

The standard library's generator takes milliseconds, folds message ids into encoded words and lets
an encoded word in a subject start a new header. We write a few fixed shapes, so we do it here.
"""

import re
from binascii import b2a_base64, b2a_qp
from collections.abc import Iterable
from email.base64mime import body_encode
from email.utils import formatdate
from urllib.parse import quote

from pbem.mail.message import Attachment, Outgoing

LINE = 78
LONGEST_WORD = 900  # with its header's name, within the 998 that a line may have
BYTES_IN_ENCODED_WORD = 39  # keeps the first line of a header within 76

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_ATOMS = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~.-]"
_ADDRESS = re.compile(rf"{_ATOMS}{{1,254}}@[A-Za-z0-9._-]{{1,253}}")
_MESSAGE_ID = re.compile(rf"<[!-;=?-~]{{1,{LONGEST_WORD - 2}}}>")
_MEDIA_TYPE = re.compile(r"[\w.+-]{1,60}/[\w.+-]{1,100}", re.ASCII)
_HEADER_NAME = re.compile(r"[A-Za-z0-9-]{1,76}")


def write_mail(mail: Outgoing) -> bytes:
    """7-bit, with CRLF line ends. The same mail always gives the same bytes."""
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
    content = _text_part("plain", mail.text)
    if mail.html is not None:
        content = _multipart("alternative", [content, _text_part("html", mail.html)])
    if mail.attachments:
        content = _multipart("mixed", [content, *map(_attached, mail.attachments)])
    return "".join(_header(name, words) for name, words in fields if words).encode() + content


def ascii_address(address: str) -> str | None:
    """The address with its domain in ASCII. None if it cannot be written plainly in 7 bits."""
    if not address.isascii():
        local, _, domain = address.rpartition("@")
        try:
            address = f"{local}@{domain.encode('idna').decode()}"
        except UnicodeError:
            return None
    return address if _ADDRESS.fullmatch(address) else None


def _header(name: str, words: list[str]) -> str:
    """Folds between words, and never inside one."""
    lines = [f"{name}: {words[0]}"]
    for word in words[1:]:
        if len(lines[-1]) + 1 + len(word) > LINE:
            lines.append("")
        lines[-1] += f" {word}"
    return "\r\n".join(lines) + "\r\n"


def _words(text: str) -> list[str]:
    """With nothing left that could end a line, or that a reader would decode into a line end."""
    return _CONTROL.sub(" ", text).replace("=?", "= ?").split()


def _free_text(text: str) -> list[str]:
    words = _words(text)
    plain = all(word.isascii() and len(word) < LINE for word in words)
    return words if plain else _encoded_words(" ".join(words))


def _encoded_words(text: str) -> list[str]:
    words = []
    left = text.encode()
    while left:
        piece = left[:BYTES_IN_ENCODED_WORD].decode(errors="ignore").encode()  # whole characters
        words.append(f"=?utf-8?b?{b2a_base64(piece, newline=False).decode()}?=")
        left = left[len(piece) :]
    return words


def _mailbox(address: str, name: str = "") -> list[str]:
    plain = ascii_address(address)
    if plain is None or "=?" in plain:
        # RFC 6857: an address that cannot be written becomes the name of an empty group.
        return [*_encoded_words(" ".join(_words(address)) or "unknown"), ":;"]
    name = " ".join(_words(name))
    if not name:
        return [plain]
    if name.isascii() and len(name) < LINE:
        return ['"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"', f"<{plain}>"]
    return [*_encoded_words(name), f"<{plain}>"]


def _message_ids(ids: Iterable[str]) -> list[str]:
    return [each for each in ids if _MESSAGE_ID.fullmatch(each) and "=?" not in each]


def _verbatim(value: str) -> list[str]:
    return [word[:LONGEST_WORD].encode("ascii", "replace").decode() for word in _words(value)]


def _text_part(subtype: str, text: str) -> bytes:
    content = text.encode(errors="replace")
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not content.endswith(b"\n"):
        content += b"\n"
    # HTML is full of "=", which makes encoding it slow and long, and it seldom has to be.
    as_it_is = subtype == "html" and _is_seven_bit(content)
    head = (
        f"Content-Type: text/{subtype}; charset=utf-8\r\n"
        f"Content-Transfer-Encoding: {'7bit' if as_it_is else 'quoted-printable'}\r\n\r\n"
    )
    return head.encode() + (content if as_it_is else b2a_qp(content)).replace(b"\n", b"\r\n")


def _is_seven_bit(content: bytes) -> bool:
    plain = content.isascii() and b"\0" not in content and b"=_" not in content
    return plain and max(map(len, content.split(b"\n"))) <= LONGEST_WORD


def _attached(attachment: Attachment) -> bytes:
    known = _MEDIA_TYPE.fullmatch(attachment.media_type)
    name = " ".join(_words(attachment.name))[:70]
    escaped = quote(name, safe="")
    filename = f'filename="{name}"' if escaped == name else f"filename*=utf-8''{escaped}"
    return (
        _header("Content-Type", [attachment.media_type if known else "application/octet-stream"])
        + _header("Content-Disposition", ["attachment;", filename])
        + "Content-Transfer-Encoding: base64\r\n\r\n"
        + body_encode(attachment.content, eol="\r\n")
    ).encode()


def _multipart(subtype: str, parts: list[bytes]) -> bytes:
    # No part holds "=_", so no content can look like this line.
    boundary = f"=_{subtype}"
    head = f'Content-Type: multipart/{subtype}; boundary="{boundary}"\r\n'.encode()
    line = f"\r\n--{boundary}".encode()
    return b"".join([head, *(line + b"\r\n" + part for part in parts), line, b"--\r\n"])
