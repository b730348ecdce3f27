"""What a bounce or a complaint is about."""

import email
import re
from collections.abc import Iterator

from pbem.mail.addresses import addresses_in, normal_address
from pbem.mail.parse.mime import TEXTUAL_TYPES, Part, decode, parse_headers, split_mail
from pbem.mail.refusals import is_no_such_mailbox

_MAX_PART_BYTES = 64_000
_MAX_PARTS = 8
_MAX_FOUND = 50
_MAX_CAUSE = 200

_MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,250}>")
_RETURNED_FIELD = re.compile(
    r"^[> \t]{0,8}((?:original-)?message-id|references|in-reply-to|reply-to):"
    r"(.{0,1000}(?:\n[ \t]{1,8}<.{0,300}){0,20})",
    re.IGNORECASE | re.MULTILINE,
)
_UNINDENTED_LINE = re.compile(r"^(?!$|[!-9;-~]++:)", re.MULTILINE)
_STATUS_TYPES = ("message/delivery-status", "message/global-delivery-status")
_DELAY_WORDS = re.compile(
    r"delayed|will (?:be )?retr|keep trying|not yet been delivered|warning (?:message )?only",
    re.IGNORECASE,
)
_MAIL_SYSTEM = re.compile(r"mailer-daemon|postmaster", re.IGNORECASE)
_SUBJECT = re.compile(r"\bsubject\b|^\W*to:", re.IGNORECASE | re.MULTILINE)
_REPLY_CODE = re.compile(r"(?<![\w.])[45]\d\d[ -]")
_ORIGINAL_BEGINS = re.compile(
    r"^(?:(?:received|return-path|message-id):|>)", re.IGNORECASE | re.MULTILINE
)


def message_ids(header: str) -> list[str]:
    return [found for found in _MESSAGE_ID.findall(header) if "=?" not in found]


def returned_identifiers(mail: Part) -> list[str]:
    """The message ids and reply addresses in the returned original."""
    found: list[str] = []
    for _, text in _texts(mail):
        for name, value in _RETURNED_FIELD.findall(text)[:_MAX_FOUND]:
            found += addresses_in(value[:200]) if name.lower() == "reply-to" else message_ids(value)
    return found[:_MAX_FOUND]


def read_failure(mail: Part, raw: bytes) -> tuple[tuple[str, ...], str]:
    """The addresses that have no mailbox, and the cause of any other failure."""
    failures = _failures(mail, raw)
    missing = [named for named, cause in failures if is_no_such_mailbox(cause)]
    addresses = filter(None, (normal_address(each) for named in missing for each in named))
    other = next((cause for _, cause in failures if not is_no_such_mailbox(cause)), None)
    return tuple(dict.fromkeys(addresses))[:_MAX_FOUND], "" if other is None else _one_line(other)


def _one_line(cause: str) -> str:
    cause = _SUBJECT.split(cause)[0]
    reply = _REPLY_CODE.search(cause)
    words = cause[reply.start() if reply else 0 :].split()
    return "".join(filter(str.isprintable, " ".join(words)[:_MAX_CAUSE])) or "no cause was given"


def _failures(mail: Part, raw: bytes) -> list[tuple[list[str], str]]:
    """Each is a recipient's addresses, and the cause."""
    texts = list(_texts(mail))
    statuses = "\n\n".join(text for part, text in texts if part.media_type in _STATUS_TYPES)
    # Servers leave lines of a long diagnostic unindented, which would end the block for the parser.
    statuses = _UNINDENTED_LINE.sub(" ", statuses)
    blocks = [
        parse_headers(block.lstrip("\n").encode()) for block in statuses.split("\n\n")[:_MAX_FOUND]
    ]
    notice = _ORIGINAL_BEGINS.split(texts[0][1], maxsplit=1)[0] if texts else ""
    if blocks := [block for block in blocks if "action" in block]:
        return [
            (
                [
                    block.get(name, "").rpartition(";")[2].strip(" <>")
                    for name in ("original-recipient", "final-recipient")
                ],
                f"{block.get('status', '')} {block.get('diagnostic-code') or notice}",
            )
            for block in blocks
            if block.get("action", "").lower().startswith("fail")
        ]
    if _DELAY_WORDS.search(notice):
        return []
    named = addresses_in(mail.get("x-failed-recipients", "")) or _failed_in_prose(raw)
    # Some auto-responders have no return address either.
    return [(named, notice)] if named or _MAIL_SYSTEM.search(mail.get("from", "")) else []


def _texts(mail: Part) -> Iterator[tuple[Part, str]]:
    leaves = [
        part
        for part in mail.walk()
        if not part.children and part.media_type.startswith(TEXTUAL_TYPES)
    ]
    for part in leaves[:_MAX_PARTS]:
        yield part, decode(part.content[:_MAX_PART_BYTES]).replace("\r\n", "\n")


def _failed_in_prose(raw: bytes) -> list[str]:
    """For servers that write their notices in prose."""
    from flufl.bounce import all_failures

    # Its patterns are not linear, so it sees only the start, in lines of ordinary length.
    head, body = split_mail(raw)
    lines = [*head[:16_000].splitlines(), b"", *bytes(body[:8_000]).splitlines()]
    try:
        start = b"\n".join(line[:200] for line in lines)
        _, permanent = all_failures(email.message_from_bytes(start))
    except Exception:  # It raises many kinds of error on malformed mail.
        return []
    return sorted(decode(found) if isinstance(found, bytes) else found for found in permanent)
