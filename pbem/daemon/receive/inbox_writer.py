"""Writing an arriving mail to the inbox table, unparsed."""

import re

from sqlmodel import Session

from pbem.mail.message import Delivery
from pbem.mail.parse.mime import split_mail
from pbem.referee import tokens
from pbem.store import inbox
from pbem.store.site_values import READING_AGAIN, read_site_value

_HEAD = 16_384
_FROM = re.compile(r"^from:.*?([^\s<>]{1,64}@[^\s<>]+)", re.IGNORECASE | re.MULTILINE)
_THREAD = re.compile(r"^(?:to|subject|in-reply-to|references):.*(?:\n[ \t].*)*", re.I | re.M)


def store_delivery(session: Session, delivery: Delivery, now: float) -> None:
    sender, arrived = delivery.envelope_from, min(delivery.arrived or now, now)
    if delivery.arrived and (restored := read_site_value(session, READING_AGAIN)):
        arrived = min(arrived, restored - 1)  # the mailbox's clock may differ from ours
    inbox.add(
        session,
        lane=_lane(delivery),
        raw=delivery.raw,
        size=delivery.size,
        envelope_from=sender and sender.replace("\0", ""),  # PostgreSQL's text has no NUL
        envelope_to=list(delivery.envelope_to),
        arrived=arrived,
    )


def _lane(delivery: Delivery) -> str:
    """Find the lane of the mail's table, or else of its sender, without parsing the mail."""
    if found := tokens.tokens_in(*delivery.envelope_to):
        return tokens.lane(found[0])
    head = split_mail(delivery.raw[:_HEAD])[0].decode("ascii", "ignore")
    if found := tokens.tokens_in(*_THREAD.findall(head)):
        return tokens.lane(found[0])
    sender = _FROM.search(head[:4096])
    return tokens.lane_for(sender[1].lower() if sender else "")
