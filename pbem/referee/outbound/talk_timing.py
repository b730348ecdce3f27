"""When talk is mailed. The first words go at once, and those that follow gather for a while."""

from collections.abc import Iterator, Sequence

from pbem.referee.outbound.draft import Draft
from pbem.referee.outbound.page_timing import is_on_the_page
from pbem.referee.tables import conversations
from pbem.referee.tables.locked_table import LockedTable, Membership
from pbem.referee.tables.transaction import Transaction
from pbem.store.models import Member, Role


def due(tx: Transaction, owed: Sequence[Draft]) -> Iterator[Draft]:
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
    ready = [name for name, at in _due_times(table, member).items() if at <= table.now]
    if not ready:
        return []
    other_people = table.people.keys() - {member.id}
    heard = {e.conversation for e in table.unseen_by(member, ready) if e.speaker_id in other_people}
    for name in ready:
        if name not in heard:  # they have muted its speaker since
            conversations.update(member, name, seen=table.row.events)
    ready = [name for name in ready if name in heard]
    just_spoken = {event.conversation for event in table.new_events}
    return [name for name in ready if name in just_spoken] or ready[:1]


def _due_times(table: LockedTable, member: Member) -> dict[str, float]:
    person = table.people.get(member.id)
    if not (member.conversations and person and person.gets_mail) or member.role == Role.GONE:
        return {}
    if member.resend_at is not None:  # it rides on that mail
        return {}
    at_once = (person.all_updates or person.wants_json) and not is_on_the_page(table, member)
    return {name: 0 if at_once else at for name, at in conversations.unsent(member).items()}


def shown_in(draft: Draft) -> list[str]:
    """The conversations of which this mail will show new words, the latest first."""
    if draft.about is None or len(draft.talk) == 1:
        return list(draft.talk)
    table, member = draft.about
    own = [e.conversation for e in table.new_events if e.conversation and e.speaker_id == member.id]
    shown = [*conversations.unsent(member), *(own if draft.receipt == "short" else ())]
    return list(dict.fromkeys(shown[::-1]))


def schedule(tx: Transaction) -> None:
    for table in tx.tables.values():
        for member in table.members:
            times = [*_due_times(table, member).values(), member.resend_at, member.put_off]
            due = min((time for time in times if time is not None), default=None)
            if due != member.mail_due:
                member.mail_due = due
