"""A mail's parts, as offsets into its bytes.

The standard library's parser makes a string of every line of every attachment and recurses without
limit. Here an attachment costs one search for the next boundary, and is never copied.
"""

import binascii
import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from pbem.mail import limits
from pbem.mail.limits import OverLimit
from pbem.mail.reading.charsets import decode, from_base64

_BLANK_LINE = re.compile(rb"\n\r?\n")
_FIELD = re.compile(rb"^([!-9;-~]++)[ \t]*+:(.*+(?:\n[ \t].*+)*+)", re.MULTILINE)
_PARAMETER = re.compile(r'[;\s]([\w-]++)(\*\d*\*?)?\s*+=\s*+(?:"([^"]*+)|([^;\s]*+))')
_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+")
_AFTER_BOUNDARY = re.compile(rb"(--)?[ \t]{0,80}(?:\r?\n|\r?\Z)")


class Headers:
    """Header fields by their names in lower case, unfolded but otherwise as written."""

    def __init__(self, block: bytes) -> None:
        self._fields: dict[str, list[bytes]] = {}
        fields = _FIELD.findall(block)
        self.count = len(fields)
        for name, value in fields[: limits.MAX_HEADER_FIELDS]:
            self._fields.setdefault(name.decode().lower(), []).append(value)

    def __contains__(self, name: str) -> bool:
        return name in self._fields

    def all(self, name: str) -> list[str]:
        return [" ".join(decode(value).split()) for value in self._fields.get(name, ())]

    def get(self, name: str) -> str:
        return self.all(name)[0] if name in self._fields else ""


@dataclass
class Part:
    raw: bytes
    headers: Headers
    header_size: int
    start: int
    end: int
    children: list["Part"] = field(default_factory=list)

    @cached_property
    def media_type(self) -> str:
        named = _MEDIA_TYPE.match(self.headers.get("content-type"))
        return named[0].lower() if named else "text/plain"

    @cached_property
    def parameters(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for name, section, quoted, bare in _PARAMETER.findall(self.headers.get("content-type")):
            value = quoted or bare
            if section.endswith("*"):
                value = value.rpartition("'")[2]
            found[name.lower()] = (found.get(name.lower(), "") if section else "") + value
        return found

    @property
    def encoding(self) -> str:
        return self.headers.get("content-transfer-encoding").lower().strip('"; ')

    @property
    def is_attachment(self) -> bool:
        disposition = self.headers.get("content-disposition").lower()
        return disposition.startswith("attachment") or "name" in self.parameters

    def content(self, at_most: int = limits.MAX_MAIL_BYTES) -> bytes:
        data = self.raw[self.start : min(self.end, self.start + at_most)]
        if self.encoding == "base64":
            return from_base64(data)
        return binascii.a2b_qp(data) if self.encoding == "quoted-printable" else data

    def digest(self, prefix: str) -> str:
        """A hash of the prefix and the body, blind to the white space that relays change."""
        digest, step = hashlib.sha256(prefix.encode()), 1 << 20
        for start in range(self.start, self.end, step):
            digest.update(self.raw[start : min(start + step, self.end)].translate(None, b" \t\r\n"))
        return digest.hexdigest()

    def walk(self) -> Iterator["Part"]:
        yield self
        for child in self.children:
            yield from child.walk()


def read_part(raw: bytes, start: int = 0, end: int | None = None) -> Part:
    """Read the headers, as far as the limit, and find the body."""
    end = len(raw) if end is None else end
    stop = min(end, start + limits.MAX_HEADER_BYTES + 1)
    if raw.startswith((b"\n", b"\r\n"), start, end):
        head_end, body = start, raw.index(b"\n", start) + 1
    elif blank := _BLANK_LINE.search(raw, start, stop):
        head_end, body = blank.span()
    else:
        head_end = body = stop
    return Part(raw, Headers(raw[start:head_end]), head_end - start, body, end)


class Splitter:
    """Fills in the children of one mail's parts, within the limits."""

    def __init__(self) -> None:
        self._parts = self._header_bytes = self._boundaries = 0

    def split(self, part: Part, depth: int = 0) -> None:
        self._parts += 1
        self._header_bytes += part.header_size
        if self._parts > limits.MAX_PARTS:
            raise OverLimit(limits.MAX_PARTS, "parts")
        if depth > limits.MAX_MIME_DEPTH:
            raise OverLimit(limits.MAX_MIME_DEPTH, "levels of parts within parts")
        if self._header_bytes > limits.MAX_HEADER_BYTES:
            raise OverLimit(limits.MAX_HEADER_BYTES, "bytes of headers")
        if part.headers.count > limits.MAX_HEADER_FIELDS:
            raise OverLimit(limits.MAX_HEADER_FIELDS, "headers")
        if part.media_type.startswith("multipart/"):
            for start, end in self._spans(part):
                part.children.append(read_part(part.raw, start, end))
                self.split(part.children[-1], depth + 1)

    def _spans(self, part: Part) -> Iterator[tuple[int, int]]:
        raw = part.raw
        boundary = b"\n--" + part.parameters.get("boundary", "").encode()
        opened = None
        position = max(part.start - 1, 0)
        while (found := raw.find(boundary, position, part.end)) >= 0:
            # One boundary may be the start of another, so each can be met at every level.
            self._boundaries += 1
            if self._boundaries > 2 * limits.MAX_PARTS * limits.MAX_MIME_DEPTH:
                raise OverLimit(limits.MAX_PARTS, "parts")
            position = found + len(boundary)
            if rest := _AFTER_BOUNDARY.match(raw, position, part.end):
                if opened is not None:
                    yield opened, max(opened, found - (raw[found - 1] == ord("\r")))
                if rest[1]:
                    return
                opened = rest.end()
        if opened is not None:
            yield opened, part.end
