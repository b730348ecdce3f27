"""A mail of ours has come back."""

from sqlmodel import select

from pbem.durations import DAY, HOUR
from pbem.mail.message import IncomingMail
from pbem.referee.tables import conversations, departures
from pbem.referee.tables.lifecycle import MailBounced
from pbem.referee.tables.transaction import Transaction
from pbem.referee.tickets import IssuedTicket, find_ticket
from pbem.referee.tokens import TOKEN, tokens_in
from pbem.store import delivery
from pbem.store.models import OutboxItem, Person, Stage

_FIRST_DELAY = 10.0
_MAX_DELAY = 12 * HOUR
_AFTER_THE_END = 5 * DAY
_FORWARDED = "their mail is forwarded to a mailbox that does not exist"
_TRIES = 3
"""After so many bounces the news is left to HISTORY, as a filter may be refusing its words."""


def handle_bounce(tx: Transaction, mail: IncomingMail) -> str:
    """Only its recipient and the mail system have seen a token, so it shows the bounce is real."""
    ticket = find_ticket(tx.session, tokens_in(*mail.returned, *mail.recipients))
    if ticket and ticket.table_id:
        tx.lock(ticket.table_id)
    person = tx.session.get(Person, ticket.person_id) if ticket else None
    if not ticket or not person:
        return "a bounce, not acted on"
    if person.address in mail.failed:
        departures.suspend(tx, person)
        return "a bounce of our mail: the address is suspended"
    ours = select(OutboxItem).where(
        OutboxItem.recipient == person.address, OutboxItem.token == ticket.token
    )
    sent = tx.session.exec(ours).first()
    refusal = mail.refusal or (_FORWARDED if mail.failed else "")
    if not refusal or not sent or sent.refused:
        return "a bounce, not acted on"
    # Each bounce of the day lengthens the wait for all, as the cause is often the site itself.
    bounces = min(delivery.count_bounces(tx.session, tx.now), 10)
    sent.stage, sent.raw, sent.sent = Stage.DONE, None, sent.sent or tx.now
    # Moderators are shown the cause, and a subject in it would say who has spoken to whom.
    quotes_us = ticket.table_id and tx.lock(ticket.table_id).row.name in refusal
    cause = refusal.split()[0] if quotes_us else TOKEN.sub("…", refusal)
    sent.refused, sent.outcome = tx.now, f"bounced: {cause}"
    again_at = tx.now + min(_FIRST_DELAY * 4**bounces, _MAX_DELAY)
    if ticket.table_id:
        _resend_table(tx, ticket, sent, again_at)
    tx.lifecycle_events.append(MailBounced(ticket, person, sent, again_at))
    return "a bounce of our mail, for another cause than the address"


def _resend_table(tx: Transaction, ticket: IssuedTicket, sent: OutboxItem, at: float) -> None:
    table = tx.table(ticket.table_id)
    member = next(each for each in table.members if each.id == ticket.member_id)
    if tx.now < (table.row.ended or tx.now) + _AFTER_THE_END:
        if delivery.bounces_in_a_row(tx.session, sent, _TRIES) < _TRIES:
            conversations.show_again(member, sent.news_from)
        member.resend_at = at
