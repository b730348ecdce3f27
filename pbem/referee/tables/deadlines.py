"""Each decision's deadline, and all that may move it."""

from typing import Any

from sqlalchemy import exists
from sqlmodel import Session, col, select, update

from pbem.durations import DAY, HOUR
from pbem.referee.dates import add_clock_time, clock_time_between
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.mentions import mention
from pbem.referee.tables.transitions import change_status
from pbem.store import delivery
from pbem.store.models import Member, OutboxItem, Person, Status, Table, Tournament

MAX_ABSENCE = 21 * DAY
"""How long one player's absences may hold up one table, in all."""
HOST_DELAY = 14 * DAY
"""How long a host's pauses and extensions may hold up one table, in all."""
_REMINDER_SHARE = 1 / 4
_USUAL_DELAY = 1.0
"""Seconds from the outbox to the relay."""


def start_clock(table: LockedTable, member: Member) -> None:
    member.due = _one_period_ahead(table)
    apply_absence(table, member)


def allow_for_a_substitute(table: LockedTable, member: Member) -> None:
    """A newcomer gets a whole period if the host's allowance can pay for it."""
    whole, left = _one_period_ahead(table), HOST_DELAY - table.row.host_delay
    if whole and member.due and (extra := min(whole - member.due, left)) > 0:
        table.row.host_delay += extra
        member.due, member.reminded, member.warned = member.due + extra, False, False
        set_alarm(table, member)


def _one_period_ahead(table: LockedTable) -> float | None:
    row = table.row
    start = row.paused or table.now  # resuming adds the whole pause
    return add_clock_time(start, row.deadline, row.weekend_zone) if row.deadline else None


def stop_clock(table: LockedTable, member: Member) -> None:
    _excuse_until(table, member, table.now)
    member.due = member.alarm = member.excused_until = None
    member.reminded = member.warned = False


def clock_of(table: LockedTable, member: Member) -> dict[str, Any]:
    """Notes their clock for `restore_clock`, less the part of an absence that is still to come."""
    ahead = max((member.excused_until or 0) - table.now, 0)
    due = member.due and member.due - ahead
    return {"due": due, "reminded": member.reminded, "warned": member.warned}


def restore_clock(table: LockedTable, member: Member, clock: dict[str, Any]) -> None:
    stop_clock(table, member)
    member.due, member.reminded, member.warned = clock["due"], clock["reminded"], clock["warned"]
    apply_absence(table, member)


def apply_absence(table: LockedTable, member: Member) -> None:
    """Bring a deadline into line with the player's absence, as far as their allowance goes."""
    person = table.people.get(member.id)
    away_until = person.away_until if person and member.decision is not None else None
    _excuse_until(table, member, max(away_until or 0, table.now))
    set_alarm(table, member)


def excuse_undelivered_mail(table: LockedTable, member: Member) -> bool:
    """Add the time for which our mail did not reach them, and give whether there was any.

    It is worked out only when their alarm rings, so that sending a mail need not lock its table.
    """
    address = table.people[member.id].address
    if not address or member.due is None:
        return False
    lost = delivery.time_out_of_reach(table.session, member, address, table.now)
    if lost - member.out_of_reach < _USUAL_DELAY:
        return False
    if lost - member.out_of_reach >= HOUR:  # on a quiet site, this shows if other mail gets through
        text = f"Our mail was not reaching {mention(member)}, so their deadline is put back."
        table.announce(text, to=[other for other in table.seated if other is not member])
    member.due = add_clock_time(member.due, lost - member.out_of_reach, table.row.weekend_zone)
    member.out_of_reach = lost
    if delivery.is_kept_back(table.session, member, address):  # and so names the old deadline
        table.notify([member])
    set_alarm(table, member)
    return True


def extend(table: LockedTable, seconds: float) -> None:
    for member in table.seated:
        if member.given_back is not None:
            member.given_back += seconds
        if member.due is not None:
            member.due = add_clock_time(member.due, seconds, table.row.weekend_zone)
            set_alarm(table, member)


def pause(table: LockedTable, longest: float, *, by_host: bool) -> None:
    row = table.row
    change_status(row, Status.PAUSED)
    row.paused, row.paused_by_host = table.now, by_host
    row.expires = table.now + longest
    extend(table, 0)


def resume(table: LockedTable) -> None:
    row = table.row
    assert row.paused is not None
    if row.paused_by_host:
        row.host_delay += max(table.now - row.paused, 0)
    lost = clock_time_between(row.paused, table.now, row.weekend_zone)
    change_status(row, Status.PLAYING)
    row.paused, row.expires, row.paused_for_return = None, None, False
    extend(table, lost)
    table.newly_asked |= {member.id for member in table.seated if table.waits_for(member)}


def set_alarm(table: LockedTable, member: Member) -> None:
    row = table.row
    if member.due is None or row.deadline is None or not table.waits_for(member):
        member.alarm = None
    elif member.reminded:
        member.alarm = grace_end(table, member.due)
    else:
        member.alarm = member.due - row.deadline * _REMINDER_SHARE


def grace_end(table: LockedTable, due: float) -> float:
    """When a deadline's grace has run out."""
    return add_clock_time(due, table.row.grace, table.row.weekend_zone)


def shift_all(session: Session, since: float, now: float) -> None:
    """Give back the time that the site was out of order, or follow a clock that was set back."""
    seconds = now - since

    def shift(*times: Any, where: Any = None) -> None:
        rows = update(times[0].class_).where(times[0].is_not(None) if where is None else where)
        session.exec(rows.values({time: time + seconds for time in times}))

    # That time must not be added again, for mail that was waiting meanwhile.
    has_bounced = col(OutboxItem.refused).is_not(None) & col(Member.resend_at).is_not(None)
    was_waiting = exists().where(
        col(OutboxItem.created) <= since,
        col(OutboxItem.sent).is_(None) | (col(OutboxItem.sent) > since) | has_bounced,
        col(OutboxItem.recipient) == Person.address,
        col(Person.id) == Member.person_id,
        col(OutboxItem.member_id) == Member.id,
        col(OutboxItem.asked) == Member.asked,
    )
    running = col(Member.alarm).is_not(None)
    if seconds > 0:
        shift(Member.out_of_reach, where=running & was_waiting)
    # A paused game's clocks too, as its pause is moved. A suspended one gets its time back later.
    suspended = select(Table.id).where(col(Table.suspended).is_not(None))
    timed = col(Member.due).is_not(None) | col(Member.given_back).is_not(None)
    clocks = Member.due, Member.alarm, Member.excused_until, Member.given_back
    shift(*clocks, where=timed & col(Member.table_id).not_in(suspended))
    shift(Table.expires, Table.paused)
    shift(Tournament.expires)
    shift(Member.held_until, where=col(Member.held_until) > since)
    shift(Person.seats_held_until, where=col(Person.seats_held_until) > since)
    if seconds < 0:
        shift(Person.away_until, where=col(Person.away_until) > since)
        shift(Member.put_off, Member.mail_due)
        shift(OutboxItem.created, OutboxItem.sent, OutboxItem.refused)


def _excuse_until(table: LockedTable, member: Member, until: float) -> None:
    if member.due is None:
        return
    covered = max(member.excused_until or 0, table.now)
    change = min(until - covered, MAX_ABSENCE - member.away_used)
    member.due += change
    member.away_used += change
    member.excused_until = covered + change
