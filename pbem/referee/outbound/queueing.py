"""The end of a transaction: every mail that is owed goes into the outbox, with its ticket."""

import hashlib
from itertools import chain

from pbem.mail.message import OutgoingMail
from pbem.mail.writer import write_mail
from pbem.referee import questions
from pbem.referee.outbound import timing
from pbem.referee.outbound.budgeting import Budget
from pbem.referee.outbound.compose import compose
from pbem.referee.outbound.draft import ComposedMail, Draft, gather
from pbem.referee.outbound.question_mail import repeat_open_question
from pbem.referee.outbound.render import Links, mailto, offered_in, render, words_in
from pbem.referee.tables import conversations
from pbem.referee.tables.locked_table import LockedTable, Membership
from pbem.referee.tables.names import SeatNamer
from pbem.referee.tables.play import hears_of_the_end
from pbem.referee.tables.transaction import Transaction
from pbem.referee.tickets import pack_sent_text
from pbem.referee.tokens import PURPOSES, new_token
from pbem.store.models import Member, OutboxItem, Role, Status, Ticket, add_row


def queue_mail(tx: Transaction) -> None:
    (drafts, bulletins), budget = gather(tx.notices), Budget(tx)
    tx.notices.clear()
    timing.review_pages(tx, drafts)
    owed = [*_all_owed(tx, drafts), *bulletins]
    for draft in [*owed, *timing.talk_due(tx, owed)]:
        _queue(tx, draft, budget)
    for draft in gather(tx.notices)[0].values():  # the budget may have warned the moderators
        _queue(tx, draft, budget)
    timing.schedule(tx)


def _all_owed(tx: Transaction, drafts: dict[int, Draft]) -> list[Draft]:
    """The drafts, with the news and reminders of the tables added."""
    further = []
    for table in list(tx.tables.values()):
        for member in table.members:
            person, reminder = table.people.get(member.id), table.reminders.get(member.id)
            if not person or not (reminder or member.id in table.to_notify):
                continue
            draft = drafts.setdefault(person.id, Draft(person))
            membership = Membership(table, member)
            draft.receipt = "full"
            draft.show_result |= member.id in table.must_reach and not table.live  # it bounced
            is_taken = draft.about or draft.tournament_id or draft.kind in ("confirm", "error")
            if reminder:
                if is_taken and draft.about != membership:
                    further.append(draft := Draft(person))
                draft.about = membership
                draft.kind = None if member.role == Role.INVITED else "reminder"
                draft.say(SeatNamer(table, member).mentions(reminder), "warning")
                if not draft.question:
                    repeat_open_question(tx, draft)
            elif not is_taken:
                draft.about = membership
            elif draft.about == membership:
                continue
            elif table.row.status == Status.CLOSED:
                draft.say(f"The table {table.row.name} is closed.")
            elif _cannot_wait(table, member):
                # A reply address serves one table, so this one needs a mail of its own.
                further.append(Draft(person, about=membership))
    return [draft for draft in drafts.values() if draft.receipt != "none"] + further


def _cannot_wait(table: LockedTable, member: Member) -> bool:
    """Other news comes with the table's next mail, but here there would be none."""
    ended = not table.live and hears_of_the_end(table, member)
    is_first = table.started_now or member.role == Role.INVITED or not member.seen
    return table.waits_for(member) or ended or is_first


def _queue(tx: Transaction, draft: Draft, budget: Budget) -> None:
    person = draft.person
    address = person.address or draft.erased_address
    if not address or not (draft.is_answer or person.gets_mail):
        return
    table, member = draft.about or (None, None)
    lane = f"{person.id} {_lane_of(draft)}"
    priority, delayed = budget.admit(draft, address, lane)
    composed = compose(tx, draft)
    token = new_token(table.row.seed if table else address, tx.token_key, _issued_for(draft))
    mail = _write(tx, draft, composed, address, token)
    has_the_board = draft.shows_the_position and not draft.is_short
    shows_decision = table and member and table.waits_for(member) and has_the_board
    both = {"token": token, "member_id": member and member.id, "created": tx.now}
    add_row(
        tx.session,
        OutboxItem,
        **both,
        lane=lane,
        recipient=address,
        person_id=person.id if person.address else None,
        kind=composed.kind,
        priority=int(priority),
        held=delayed,
        asked=member.asked if member and shows_decision else None,
        purpose=draft.purpose,
        tells=composed.tells or None,
        raw=write_mail(mail),
        not_before=draft.not_before,
    )
    if person.address:
        add_row(
            tx.session,
            Ticket,
            **both,
            person_id=person.id,
            tournament_id=draft.tournament_id,
            asked=member.asked if member and member.may_answer else None,
            memory=pack_sent_text(words_in(mail), offered_in(composed)),
            held=draft.question and questions.dump(draft.question),
            shown=composed.shown or None,
        )
    if table and member and draft.is_short:
        conversations.note_as_told(member, composed.tells)
        for name in composed.talk:
            conversations.update(member, name, seen=table.row.events)
    elif table and member:  # any other events that they were owed are not for their eyes
        conversations.note_as_told(member, chain(composed.tells, range(table.row.events)))
        member.seen = table.row.events
        if has_the_board:
            member.put_off = None
        if has_the_board or not table.waits_for(member):
            member.resend_at = None


def _last_line(table: LockedTable | None, token: str) -> str:
    """It differs in every mail, or Gmail would fold away an ending that it has seen before."""
    mark = hashlib.sha256(token.encode()).hexdigest()[:6]
    has_a_seal = table and table.started and table.has_game
    return f"Seal {table.public_seal}, mail {mark}" if table and has_a_seal else f"Mail {mark}"


def _issued_for(draft: Draft) -> str:
    """The reader, and the command that their yes would carry out if a restore must honour it."""
    question = draft.question
    offered = question.plans[0].commands if question and question.takes_yes else ()
    return f"{draft.person.id} {next((each for each in PURPOSES if each in offered), '')}"


def _lane_of(draft: Draft) -> str:
    if draft.about:
        return str(draft.about.table.row.id)
    if draft.tournament_id:
        return f"tournament {draft.tournament_id} {'' if draft.is_answer else 'notices'}"
    return "" if draft.is_answer else "notices"


def _write(
    tx: Transaction, draft: Draft, composed: ComposedMail, to: str, token: str
) -> OutgoingMail:
    site, person = tx.site, draft.person
    table = draft.about.table if draft.about else None
    composed.small_print.append(_last_line(table, token))
    reply_to = site.reply_address(token)
    tag = "" if site.plus_addressing else f" [{token}]"
    text, html = render(composed, Links(reply_to, f"Re: {composed.subject}{tag}"), html=person.html)
    headers = {
        "X-PBEM-Kind": composed.kind,
        "Auto-Submitted": "auto-replied" if draft.is_answer else "auto-generated",
        "X-Auto-Response-Suppress": "OOF, AutoReply",
        "List-Unsubscribe": f"<{mailto(reply_to, f'UNSUBSCRIBE{tag}')}>",
        **composed.headers,
    }
    if draft.played:
        headers["X-PBEM-Played"] = "; ".join(each.command for each in draft.played)
    # Some relays replace our Message-ID, so the token also travels among the references.
    references = [f"<ref.{token}@{site.domain}>", *filter(None, [draft.in_reply_to])]
    if table:
        thread = composed.talk[0] if draft.is_short and len(composed.talk) == 1 else None
        references.insert(0, f"<{_thread_id(table, thread)}@{site.domain}>")
    return OutgoingMail(
        sender=site.address,
        sender_name=f"{composed.speakers} via {site.name}" if composed.speakers else site.name,
        recipient=to,
        subject=composed.subject,
        message_id=f"<{token}@{site.domain}>",
        date=tx.now,
        text=text,
        html=html,
        reply_to=reply_to,
        in_reply_to=draft.in_reply_to,
        references=references,
        headers=headers,
        attachments=composed.attachments,
    )


def _thread_id(table: LockedTable, conversation: str | None) -> str:
    """The first reference of a mail: one for the table, and one for each conversation there."""
    name = f"{table.row.name} {table.row.created}" + (f" {conversation}" if conversation else "")
    return f"{'talk' if conversation else 'table'}.{hashlib.sha256(name.encode()).hexdigest()[:16]}"
