"""What a bounce or a complaint is about."""

import email
import re
from collections.abc import Iterator

from pbem.mail.addresses import addresses_in, normal_address
from pbem.mail.reading.charsets import decode
from pbem.mail.reading.mime import Headers, Part

_READ_OF_EACH_PART = 64_000
_MOST_PARTS = 8
_MOST_FOUND = 50

_MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,250}>")
_RETURNED_FIELD = re.compile(
    r"^[> \t]{0,8}((?:original-)?message-id|references|in-reply-to|reply-to):"
    r"(.{0,1000}(?:\n[ \t]{1,8}<.{0,300}){0,20})",
    re.IGNORECASE | re.MULTILINE,
)
_STATUS_TYPES = ("message/delivery-status", "message/global-delivery-status")
# A full mailbox, an oversized mail and a refusal by policy say nothing against the address.
_PASSING_STATUS = re.compile(r"(?<![\d.])(?:[24]\.\d\.\d|5\.2\.[23]|5\.3\.4|5\.7\.\d)(?!\d*\.\d)")
_PASSING_WORDS = re.compile(
    r"delayed|will (?:be )?retr|keep trying|not yet been delivered|warning (?:message )?only"
    r"|mailbox (?:is )?full|over quota|quota exceeded",
    re.IGNORECASE,
)
_ORIGINAL_BEGINS = re.compile(
    r"^(?:received|return-path|message-id):", re.IGNORECASE | re.MULTILINE
)


def message_ids(header: str) -> list[str]:
    return [found for found in _MESSAGE_ID.findall(header) if "=?" not in found]


def returned_marks(mail: Part) -> list[str]:
    """The message ids and reply addresses in the returned original."""
    found: list[str] = []
    for _, text in _texts(mail):
        for name, value in _RETURNED_FIELD.findall(text)[:_MOST_FOUND]:
            found += addresses_in(value[:200]) if name.lower() == "reply-to" else message_ids(value)
    return found[:_MOST_FOUND]


def failed_addresses(mail: Part) -> list[str]:
    """The addresses that failed for good."""
    texts = list(_texts(mail))
    statuses = "\n\n".join(text for part, text in texts if part.media_type in _STATUS_TYPES)
    blocks = [Headers(block.encode()) for block in statuses.split("\n\n")[:_MOST_FOUND]]
    if blocks := [block for block in blocks if "action" in block]:
        named = [
            block.get(name).rpartition(";")[2].strip(" <>")
            for block in blocks
            if block.get("action").lower().startswith("fail")
            and not _PASSING_STATUS.match(block.get("status"))
            for name in ("original-recipient", "final-recipient")
        ]
    else:
        notice = _ORIGINAL_BEGINS.split(texts[0][1], maxsplit=1)[0] if texts else ""
        if _PASSING_WORDS.search(notice) or _PASSING_STATUS.search(notice):
            return []
        named = addresses_in(mail.headers.get("x-failed-recipients")) or _by_wording(mail)
    return list(dict.fromkeys(filter(None, map(normal_address, named))))[:_MOST_FOUND]


def _texts(mail: Part) -> Iterator[tuple[Part, str]]:
    kinds = ("text/", "message/", "multipart/")
    leaves = [
        part for part in mail.walk() if not part.children and part.media_type.startswith(kinds)
    ]
    for part in leaves[:_MOST_PARTS]:
        yield part, decode(part.content(_READ_OF_EACH_PART)).replace("\r\n", "\n")


def _by_wording(mail: Part) -> list[str]:
    """For servers that write their notices in prose."""
    from flufl.bounce import all_failures

    # Its patterns are not linear, so it sees only the start, in lines of ordinary length.
    head = mail.raw[: min(mail.header_size, 16_000)].splitlines()
    body = mail.raw[mail.start : mail.start + 8_000].splitlines()
    try:
        start = b"\n".join(line[:200] for line in [*head, b"", *body])
        _, permanent = all_failures(email.message_from_bytes(start))
    except Exception:  # It raises many kinds of error on malformed mail.
        return []
    return sorted(decode(found) if isinstance(found, bytes) else found for found in permanent)
