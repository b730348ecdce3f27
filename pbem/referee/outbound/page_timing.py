"""Fewer mails for whoever is on the page. What they see there is not mailed, and the rest waits."""

from collections.abc import Container

from pbem.durations import MINUTE
from pbem.referee.tables import conversations
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.transaction import Transaction
from pbem.store.models import Member

IN_USE_FOR = WAIT = 5 * MINUTE


def review(tx: Transaction, mailed: Container[int | None]) -> None:
    """Before the tables' mail is drafted. Nothing here touches an answer, reminder or result."""
    for table in tx.tables.values():
        if tx.site.web_url and not table.is_only_looked_at:
            table.row.revision += 1
        for member in (each for each in table.members if each.on_page or each.id in table.on_page):
            if member.id in table.on_page:
                _catch_up(table, member)
            if member.put_off and member.put_off <= tx.now:
                _send_now(table, member)
            elif is_on_the_page(table, member):
                _put_off(table, member, is_mailed_anyway=member.person_id in mailed)


def is_on_the_page(table: LockedTable, member: Member) -> bool:
    return abs(table.now - (member.on_page or 0)) < IN_USE_FOR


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
    later = table.now + WAIT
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
