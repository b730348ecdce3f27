"""Which mail waits.

The first words of talk go at once, and those that follow gather for a while. What somebody sees on
the table's page is not mailed, and the rest waits while they are there.
"""

from collections.abc import Container, Iterator, Sequence

from pbem.durations import MINUTE
from pbem.referee.outbound.draft import Draft
from pbem.referee.tables import conversations
from pbem.referee.tables.locked_table import LockedTable, Membership
from pbem.referee.tables.transaction import Transaction
from pbem.store.models import Member, Role

_IN_USE_FOR = _WAIT = 5 * MINUTE


def talk_due(tx: Transaction, owed: Sequence[Draft]) -> Iterator[Draft]:
    """Drafts a talk mail for those who get no other mail now. The next sweep sends the rest."""
    busy = {draft.person.id for draft in owed}
    for table in tx.tables.values():
        for member in table.members:
            if member.person_id not in busy and (talk := _ready(table, member)):
                person = table.people[member.id]
                busy.add(person.id)
                # Somebody who has just written is not made to wait for the answer.
                for name in talk if member.id not in table.writers else ():
                    conversations.update(member, name, hold_until=tx.now + tx.site.talk_gap)
                yield Draft(person, about=Membership(table, member), talk=talk)


def _ready(table: LockedTable, member: Member) -> list[str]:
    """Picks one conversation that is due, or all those in which one mail has just spoken."""
    ready, other_people = [], table.people.keys() - {member.id}
    for name in [name for name, at in _due_times(table, member).items() if at <= table.now]:
        if any(event.speaker_id in other_people for event in table.unseen_by(member, [name])):
            ready.append(name)
        else:  # they have muted its speaker since
            conversations.update(member, name, seen=table.row.events)
    just_spoken = {event.conversation for event in table.new_events}
    return [name for name in ready if name in just_spoken] or ready[:1]


def _due_times(table: LockedTable, member: Member) -> dict[str, float]:
    person = table.people.get(member.id)
    if not (member.conversations and person and person.gets_mail) or member.role == Role.GONE:
        return {}
    if member.resend_at is not None:  # it rides on that mail
        return {}
    at_once = (person.all_updates or person.wants_json) and not _is_on_the_page(table, member)
    return {name: 0 if at_once else at for name, at in conversations.unsent(member).items()}


def schedule(tx: Transaction) -> None:
    for table in tx.tables.values():
        for member in table.members:
            times = [*_due_times(table, member).values(), member.resend_at, member.put_off]
            due = min((time for time in times if time is not None), default=None)
            if due != member.mail_due:
                member.mail_due = due


def review_pages(tx: Transaction, mailed: Container[int | None]) -> None:
    """Before the tables' mail is drafted. Nothing here touches an answer, reminder or result."""
    for table in tx.tables.values():
        if tx.site.web_url and not table.is_only_looked_at:
            table.row.revision += 1
        for member in (each for each in table.members if each.on_page or each.id in table.on_page):
            if member.id in table.on_page:
                _catch_up(table, member)
            if member.put_off and member.put_off <= tx.now:
                _send_now(table, member)
            elif _is_on_the_page(table, member):
                _put_off(table, member, is_mailed_anyway=member.person_id in mailed)


def _is_on_the_page(table: LockedTable, member: Member) -> bool:
    return abs(table.now - (member.on_page or 0)) < _IN_USE_FOR


def _catch_up(table: LockedTable, member: Member) -> None:
    """They are looking at all the news. Only a decision or a result is still to be mailed."""
    conversations.note_as_told(member, range(table.row.events))
    conversations.update_all(member, hold_until=0)
    member.seen, member.on_page = table.row.events, table.now
    if member.id in table.must_reach or not table.waits_for(member):
        member.put_off = None
    is_a_result = table.started and table.row.ended == table.now
    if not (table.waits_for(member) or is_a_result):
        table.to_notify.discard(member.id)


def _put_off(table: LockedTable, member: Member, *, is_mailed_anyway: bool) -> None:
    later = table.now + _WAIT
    just_spoken = {event.conversation for event in table.new_events}
    for name, due in conversations.unsent(member).items():
        if name in just_spoken and due <= table.now:
            conversations.update(member, name, hold_until=later)
    may_wait = table.live and not is_mailed_anyway and member.id not in table.reminders
    if may_wait and member.id in table.to_notify:
        table.to_notify.remove(member.id)
        member.put_off = member.put_off or later


def _send_now(table: LockedTable, member: Member) -> None:
    member.put_off = None
    if table.waits_for(member):
        table.must_reach.add(member.id)
    if table.waits_for(member) or table.unseen_by(member):
        table.notify([member])
