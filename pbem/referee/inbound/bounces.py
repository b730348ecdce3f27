"""A mail of ours has come back."""

from collections.abc import Callable

from sqlmodel import select

from pbem.durations import DAY, HOUR
from pbem.mail.message import IncomingMail
from pbem.referee.outbound.draft import Draft
from pbem.referee.tables import conversations, departures
from pbem.referee.tables.transaction import Transaction
from pbem.referee.tickets import IssuedTicket, find_ticket
from pbem.referee.tokens import TOKEN, tokens_in
from pbem.store import delivery
from pbem.store.counters import increment
from pbem.store.models import Member, OutboxItem, Person, Stage

_FIRST_DELAY = 10.0
_MAX_DELAY = 12 * HOUR
_AFTER_THE_END = 5 * DAY
_FORWARDED = "their mail is forwarded to a mailbox that does not exist"
_PROBE_TAKES = HOUR
_TRIES = 3
"""After so many bounces the news is left to HISTORY, as a filter may be refusing its words."""
OTHER_RESENDERS: list[Callable[[Transaction, IssuedTicket, OutboxItem, float], None]] = []
"""Each sends again, at that time, the mail that is its own and is about no table."""


def handle_bounce(tx: Transaction, mail: IncomingMail) -> str:
    """A bounce counts only if it names a token of ours."""
    ticket = find_ticket(tx.session, tokens_in(*mail.returned, *mail.recipients))
    if ticket and ticket.table_id:
        tx.lock(ticket.table_id)
    person = tx.session.get(Person, ticket.person_id) if ticket else None
    if not ticket or not person:
        return "a bounce, not acted on"
    ours = select(OutboxItem).where(
        OutboxItem.recipient == person.address, OutboxItem.token == ticket.token
    )
    sent = tx.session.exec(ours).first()
    if person.address in mail.failed:
        return _test_the_address(tx, ticket, person, sent)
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
    is_filtered = delivery.bounces_in_a_row(tx.session, sent, _TRIES) >= _TRIES
    _tell_again(tx, sent, again_at, is_filtered=is_filtered)
    for resend in OTHER_RESENDERS:
        resend(tx, ticket, sent, again_at)
    return "a bounce of our mail, for another cause than the address"


def _test_the_address(
    tx: Transaction, ticket: IssuedTicket, person: Person, sent: OutboxItem | None
) -> str:
    """Whoever was forwarded a player's mail could fake its bounce, but not that of a probe."""
    if sent:
        _tell_again(tx, sent, tx.now + _PROBE_TAKES)
    if "probe" in (ticket.shown or ()) or not person.proved:
        departures.suspend(tx, person)
        return "a bounce of our mail: the address is suspended"
    if increment(tx.session, f"probe {person.id}", tx.now, _PROBE_TAKES) == 1:
        tx.notices.append(probe := Draft(person, "Is our mail reaching you?", is_probe=True))
        probe.say("A mail of ours to you seems to have come back, so this one tests your address.")
        probe.say("If you can read this, all is well. There is no need to answer.")
    return "a bounce of our mail: a probe tests the address"


def note_refusal(tx: Transaction, mail: OutboxItem, *, has_no_mailbox: bool) -> None:
    _tell_again(tx, mail, None, is_filtered=not has_no_mailbox)
    if has_no_mailbox and (person := tx.session.get(Person, mail.person_id or 0)):
        departures.suspend(tx, person)


def _tell_again(
    tx: Transaction, lost: OutboxItem, at: float | None, *, is_filtered: bool = False
) -> None:
    """Its news goes into the member's next mail, which is sent at that time if not before."""
    table_id = tx.session.exec(select(Member.table_id).where(Member.id == lost.member_id)).first()
    if not table_id:
        return
    table, tells, lost.tells = tx.table(table_id), {*(lost.tells or ())}, None
    member = table.member(lost.member_id)
    conversations.owe(member, tells & {conversations.COMMITMENT} if is_filtered else tells)
    if not at and is_filtered:
        text = "A mail of ours to you was refused. HISTORY has all the news."
        table.announce(text, to=[member], key=False)
    elif at and tx.now < (table.row.ended or tx.now) + _AFTER_THE_END:
        member.resend_at = at
