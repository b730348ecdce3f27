"""Reading a mail: who sent it, what it answers, and what was freshly typed."""

import hashlib
import re
from math import ceil

from pbem.mail import limits
from pbem.mail.addresses import addresses_in, mailboxes, normal_address
from pbem.mail.message import Delivery, IncomingMail, passages_of
from pbem.mail.parse.additions import without_gateway_tags
from pbem.mail.parse.automatic import classify, list_addresses
from pbem.mail.parse.body import read_body, why_unreadable
from pbem.mail.parse.bounces import message_ids, read_failure, returned_identifiers
from pbem.mail.parse.mime import Part, body_digest, header_text, parse_headers, parse_mail
from pbem.mail.parse.patterns import REPLY_PREFIX
from pbem.mail.parse.quote_headers import Answered
from pbem.mail.parse.structure import Body

_RECIPIENT_HEADERS = ("to", "cc", "delivered-to", "x-original-to", "envelope-to", "x-envelope-to")
_STABLE_HEADERS = ("from", "to", "cc", "date", "subject", "in-reply-to")
_MAX_REFERENCES = 100
_MAX_SUBJECT = 1_000
_MAX_NAME = 100
_OWN = ("fresh", "unmarked")
"""The shapes of line that may hold typing, and no footer."""
_TAG = re.compile(r"^(?:\[[^\]]{1,30}\] ?)+")
_REPLY_PREFIX = re.compile(r"(?:\[[^\]]{1,30}\] ?)?" + REPLY_PREFIX, re.IGNORECASE)


def read_mail(delivery: Delivery) -> IncomingMail:
    """Takes any bytes, in time linear in their size."""
    try:
        limits.check(ceil(delivery.size / 1e6), limits.MAX_MAIL_BYTES // 1_000_000, "MB")
        return _read(delivery, parse_mail(delivery.raw))
    except limits.OverLimit as error:
        return _read(delivery, parse_headers(delivery.raw), str(error))


def _read(delivery: Delivery, mail: Part, over_limit: str | None = None) -> IncomingMail:
    subject = without_gateway_tags(header_text(mail.get("subject", ""))[:_MAX_SUBJECT])
    written = [value for name in _RECIPIENT_HEADERS for value in mail.get_all(name, [])]
    recipients = tuple(dict.fromkeys(addresses_in(", ".join([*delivery.envelope_to, *written]))))
    body = Body() if over_limit else read_body(mail, Answered(subject, recipients))
    passages = passages_of(body.lines)
    kind, reason = classify(mail, subject, delivery.envelope_from, "".join(passages[:1]))
    sender, sender_name = _author(mail)
    message_id = next(iter(message_ids(mail.get("message-id", ""))), None)
    references = _references(mail)
    failed, refusal = read_failure(mail, delivery.raw) if kind == "bounce" else ((), "")
    returned = [*returned_identifiers(mail), *references] if kind in ("bounce", "report") else []
    return IncomingMail(
        kind=kind,
        reason=reason,
        sender=sender,
        sender_name=sender_name,
        recipients=recipients,
        copied=tuple(addresses_in(", ".join(mail.get_all("cc", [])))),
        timezone=mail.date.tzname() if mail.date else None,
        subject=subject,
        is_reply=bool(references or _REPLY_PREFIX.match(subject)),
        message_id=message_id,
        references=references,
        arrived=delivery.arrived,
        fingerprint=_fingerprint(mail, delivery.raw, sender, message_id),
        content=_content(mail, subject, references, body) if message_id else "",
        lines=body.lines,
        extras=body.extras,
        over_limit=over_limit,
        unreadable=None if over_limit else why_unreadable(mail, has_text=bool(passages)),
        list_addresses=tuple(list_addresses(mail)),
        failed=failed,
        refusal=refusal,
        returned=tuple(dict.fromkeys(returned)),
    )


def _author(mail: Part) -> tuple[str | None, str]:
    values = mail.get_all("from", [])
    authors = mailboxes(values[0]) if len(values) == 1 else []
    if len(authors) != 1:
        return None, ""
    name, address = authors[0]
    return normal_address(address), header_text(name)[:_MAX_NAME]


def _references(mail: Part) -> tuple[str, ...]:
    parents = message_ids(mail.get("in-reply-to", ""))
    older = reversed(message_ids(mail.get("references", "")))
    return tuple(dict.fromkeys([*parents, *older]))[:_MAX_REFERENCES]


def _fingerprint(mail: Part, raw: bytes, sender: str | None, message_id: str | None) -> str:
    if message_id:
        return hashlib.sha256(f"{sender}\n{message_id}".encode()).hexdigest()
    stable = "".join(mail.get(name, "") + "\n" for name in _STABLE_HEADERS)
    return body_digest(raw, stable)


def _content(mail: Part, subject: str, references: tuple[str, ...], body: Body) -> str:
    """Without what a route may change: encodings, white space, tags and footers.

    Of the date only the day counts, as a mail program may date a second attempt afresh.
    """
    day = mail.date.timetuple()[:3] if mail.date else ()
    to = sorted(addresses_in(mail.get("to", "")))
    own = (line for line, shape in body.lines if shape in _OWN)
    parts = [str(day), *to, *references[:1], _TAG.sub("", subject), "".join(own)]
    text = "\n".join("".join(part.split()) for part in parts)
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
