"""The standard library's MIME parser, held within our limits."""

import hashlib
import re
from collections import Counter
from datetime import datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.parser import BytesFeedParser, BytesHeaderParser
from email.policy import Compat32
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any, cast

import webencodings

from pbem.mail import limits
from pbem.mail.parse.sanitize import clean

TEXTUAL_TYPES = ("text/", "message/", "multipart/")

_BLANK_LINE = re.compile(rb"(?:\A|\n)\r?\n")
_BARE_CR = re.compile(rb"\r(?!\n)")
_EMBEDDED_PICTURE = re.compile(rb";base64,[A-Za-z0-9+/=\s]{100,}+")
_CHUNK = 1 << 16
_MAX_CONTENT_TYPE = 2_000  # parsing its parameters takes quadratic time
_MAX_DECODED_HEADER = 8_000  # and so does `decode_header`
# `decode_header` garbles any text that is not ASCII, so it gets only these stretches.
_ENCODED_WORDS = re.compile(r"=\?[ -~]*\?=")
_ENCRYPTED = ("multipart/encrypted", "pkcs7-mime", "x-microsoft-rpmsg-message")


class Part(Message):
    """A mail or one of its parts. Header values are unfolded, but otherwise as written."""

    policy: "_Policy"
    depth = 0

    @property
    def children(self) -> list["Part"]:
        return cast(list[Part], self.get_payload()) if self.is_multipart() else []

    @cached_property
    def media_type(self) -> str:
        return super().get_content_type().split()[0]

    @cached_property
    def parameters(self) -> dict[str, str]:
        try:
            pairs = self.get_params([])[1:]
        except TypeError:  # raised for a parameter with both numbered and unnumbered sections
            return {}
        # An RFC 2231 value comes as (charset, language, text).
        return {name: value if isinstance(value, str) else value[2] for name, value in pairs}

    @property
    def is_attachment(self) -> bool:
        disposition = self.get("content-disposition", "").lower()
        return disposition.startswith("attachment") or "name" in self.parameters

    @property
    def is_encrypted(self) -> bool:
        if self.media_type == "text/plain" and not self.is_attachment:
            return self.content[:200].lstrip().startswith(b"-----BEGIN PGP MESSAGE-----")
        return self.media_type.endswith(_ENCRYPTED)

    @property
    def files(self) -> list["Part"]:
        """The files that the writer added, which a signature or its key is not."""
        if self.media_type.startswith("multipart/"):
            return [file for child in self.children for file in child.files]
        is_file = self.is_attachment or not self.media_type.startswith("text/")
        return [self] if is_file and not self.media_type.endswith(("-signature", "-keys")) else []

    @cached_property
    def date(self) -> datetime | None:
        try:
            return parsedate_to_datetime(self.get("date", "")[:100])
        except (ValueError, IndexError, OverflowError):
            return None

    @property
    def charset(self) -> str:
        return self.parameters.get("charset", "")

    @cached_property
    def content(self) -> bytes:
        content = cast(bytes, self.get_payload(decode=True))
        return _EMBEDDED_PICTURE.sub(b"", content) if self.media_type == "text/html" else content

    def get_content_type(self) -> str:
        """Keeps the parser out of attached mail, whose parts are not this mail's."""
        media_type = self.media_type
        return "application/octet-stream" if media_type.startswith("message/") else media_type

    def get_boundary(self, failobj: Any = None) -> Any:
        """The inherited method raises on some malformed parameters."""
        return self.parameters.get("boundary", "").rstrip() or failobj

    def set_payload(self, payload: Any, charset: Any = None) -> None:
        """Drops pictures and other files, which are never read, and which the parser would scan."""
        is_text = self.media_type.startswith(TEXTUAL_TYPES)
        super().set_payload(payload if is_text else "", charset)

    def attach(self, payload: Any) -> None:
        """The parser calls this before it reads a part, so it stops before it recurses too far."""
        payload.depth = self.depth + 1
        self.policy.used["parts"] += 1
        limits.check(self.policy.used["parts"] + 1, limits.MAX_PARTS, "parts")
        limits.check(payload.depth, limits.MAX_MIME_DEPTH, "levels of parts within parts")
        super().attach(payload)


class _Policy(Compat32):
    """For one mail, whose use of the limits it counts."""

    message_factory = Part

    @cached_property
    def used(self) -> Counter[str]:
        return Counter()

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        self.used["header bytes"] += sum(map(len, sourcelines))
        limits.check(self.used["header bytes"], limits.MAX_HEADER_BYTES, "bytes of headers")
        name, value = super().header_source_parse(sourcelines)
        # The parser escapes 8-bit bytes, which in a header are UTF-8 (RFC 6532).
        value = " ".join(value.encode(errors="surrogateescape").decode(errors="replace").split())
        return name, value[:_MAX_CONTENT_TYPE] if name.lower() == "content-type" else value


def split_mail(raw: bytes) -> tuple[bytes, memoryview]:
    """The header block and the body, undecoded. A long block is cut just past the limit."""
    stop = limits.MAX_HEADER_BYTES + 1
    blank = _BLANK_LINE.search(raw, 0, stop)
    head_end, body_start = blank.span() if blank else (stop, stop)
    # Mail servers do not end a header at a bare CR. The parser would, and see other headers.
    return _BARE_CR.sub(b" ", raw[:head_end]), memoryview(raw)[body_start:]


def parse_headers(raw: bytes) -> Part:
    """Only the headers, as far as the limit. Never raises."""
    head = split_mail(raw)[0][: limits.MAX_HEADER_BYTES]
    return cast(Part, BytesHeaderParser(policy=_Policy()).parsebytes(head))


def parse_mail(raw: bytes) -> Part:
    """The headers and all parts. Raises `OverLimit`."""
    head, body = split_mail(raw)
    limits.check(len(head), limits.MAX_HEADER_BYTES, "bytes of headers")
    lines = raw.count(b"\n") + raw.count(b"\r") - raw.count(b"\r\n")
    limits.check(lines, limits.MAX_MAIL_LINES, "lines")
    parser = BytesFeedParser(policy=_Policy())
    parser.feed(head + b"\n\n" if head else b"\n")
    # In chunks, because the parser's buffer takes four bytes for each one that it is fed.
    for start in range(0, len(body), _CHUNK):
        parser.feed(bytes(body[start : start + _CHUNK]))
    mail = cast(Part, parser.close())
    limits.check(max(map(len, mail.walk())), limits.MAX_HEADER_FIELDS, "headers")
    return mail


def body_digest(raw: bytes, prefix: str) -> str:
    """A hash of the prefix and the body, without the white space that relays change."""
    digest, body = hashlib.sha256(prefix.encode()), split_mail(raw)[1]
    for start in range(0, len(body), _CHUNK):
        digest.update(bytes(body[start : start + _CHUNK]).translate(None, b" \t\r\n"))
    return digest.hexdigest()


def decode(data: bytes, charset: str = "") -> str:
    """A missing or unknown charset means UTF-8."""
    return str(webencodings.decode(data, webencodings.lookup(charset) or "utf-8")[0])


def header_text(value: str) -> str:
    """A header's encoded words decoded, on one line."""
    return " ".join(clean(_ENCODED_WORDS.sub(_decode_words, value[:_MAX_DECODED_HEADER])).split())


def _decode_words(words: re.Match[str]) -> str:
    try:
        pieces = decode_header(words[0])
    except HeaderParseError:
        return words[0]
    # RFC 2231 lets a language follow the charset, as in "utf-8*en".
    return "".join(
        piece if isinstance(piece, str) else decode(piece, (label or "").partition("*")[0])
        for piece, label in pieces
    )
