"""Reading a mail: who sent it, what it answers, and what was freshly typed."""

import hashlib
import re
from dataclasses import replace

from pbem.mail import limits
from pbem.mail.addresses import addresses_in, mailboxes, normal_address
from pbem.mail.limits import OverLimit
from pbem.mail.message import Delivery, Incoming
from pbem.mail.reading.automatic import classify
from pbem.mail.reading.body import read_body
from pbem.mail.reading.bounces import failed_addresses, message_ids, returned_marks
from pbem.mail.reading.charsets import header_text
from pbem.mail.reading.mime import Headers, Part, Splitter, read_part
from pbem.mail.reading.structure import Body

_RECIPIENT_HEADERS = ("to", "cc", "delivered-to", "x-original-to", "envelope-to", "x-envelope-to")
_STABLE_HEADERS = ("from", "to", "cc", "date", "subject", "in-reply-to")
_MOST_LISTED = 100
_LONGEST_SUBJECT = 1_000
_LONGEST_NAME = 100
_REPLY_PREFIX = re.compile(
    r"(?:\[[^\]]{1,30}\] ?)?(?:re|aw|sv|vs|antw|odp|res|rif|r|ynt|vá|fwd?|wg|tr|rv|enc|отв|ответ"
    r"|απ|回复|回覆|答复|转发|返信|답장|회신) ?(?:\[\d+\])?[:：]",
    re.IGNORECASE,
)


def read_mail(delivery: Delivery) -> Incoming:
    """Takes any bytes, in time linear in their size."""
    return explain_mail(delivery)[0]


def explain_mail(delivery: Delivery) -> tuple[Incoming, Body]:
    """The mail as read, and the fate of each of its lines."""
    mail = read_part(delivery.raw)
    body, over_limit = Body(), None
    try:
        if delivery.size > limits.MAX_MAIL_BYTES:
            raise OverLimit(limits.MAX_MAIL_BYTES // 1_000_000, "MB")
        Splitter().split(mail)
        body = read_body(mail)
    except OverLimit as error:
        over_limit = str(error)

    headers = mail.headers
    subject = header_text(headers.get("subject"))[:_LONGEST_SUBJECT]
    kind, reason = classify(mail, subject, delivery.envelope_from)
    sender, sender_name = _author(headers)
    message_id = next(iter(message_ids(headers.get("message-id"))), None)
    references = _references(headers)
    incoming = Incoming(
        kind=kind,
        reason=reason,
        sender=sender,
        sender_name=sender_name,
        recipients=_recipients(delivery, headers),
        subject=subject,
        is_reply=bool(references or _REPLY_PREFIX.match(subject)),
        message_id=message_id,
        references=references,
        fingerprint=_fingerprint(mail, sender, message_id),
        passages=tuple(body.passages),
        unmarked=body.unmarked,
        over_limit=over_limit,
    )
    if kind in ("bounce", "report"):
        incoming = replace(
            incoming,
            failed=tuple(failed_addresses(mail)) if kind == "bounce" else (),
            returned=tuple(dict.fromkeys([*returned_marks(mail), *references])),
        )
    return incoming, body


def _author(headers: Headers) -> tuple[str | None, str]:
    authors = [author for value in headers.all("from") for author in mailboxes(value)]
    if len(authors) != 1:
        return None, ""
    name, address = authors[0]
    return normal_address(address), header_text(name)[:_LONGEST_NAME]


def _recipients(delivery: Delivery, headers: Headers) -> tuple[str, ...]:
    values = [*delivery.envelope_to, *(v for name in _RECIPIENT_HEADERS for v in headers.all(name))]
    return tuple(dict.fromkeys(addresses_in(", ".join(values))))


def _references(headers: Headers) -> tuple[str, ...]:
    parents = message_ids(headers.get("in-reply-to"))
    older = reversed(message_ids(headers.get("references")))
    return tuple(dict.fromkeys([*parents, *older]))[:_MOST_LISTED]


def _fingerprint(mail: Part, sender: str | None, message_id: str | None) -> str:
    if message_id:
        return hashlib.sha256(f"{sender}\n{message_id}".encode()).hexdigest()
    stable = "".join(f"{mail.headers.get(name)}\n" for name in _STABLE_HEADERS)
    return mail.digest(stable)
