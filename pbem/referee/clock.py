"""Each decision's deadline, and all that may move it."""

from sqlmodel import Session, col, update

from pbem.durations import DAY
from pbem.referee.calendar import after, between
from pbem.referee.room import Room
from pbem.store.models import Member, Status, Table

MOST_AWAY = 21 * DAY
"""How long one player's absences may hold up one table, in all."""
_REMINDER_SHARE = 1 / 4


def start_clock(room: Room, member: Member) -> None:
    table = room.table
    start = table.paused or room.now  # resuming adds the whole pause
    member.due = after(start, table.deadline, table.weekend_zone) if table.deadline else None
    excuse(room, member)


def stop_clock(room: Room, member: Member) -> None:
    _excuse_until(room, member, room.now)
    member.due = member.alarm = member.excused_until = None
    member.reminded = member.warned = False


def excuse(room: Room, member: Member) -> None:
    """Bring a deadline into line with the player's absence, as far as their allowance goes."""
    person = room.people.get(member.id)
    _excuse_until(room, member, max((person and person.away_until) or 0, room.now))
    set_alarm(room, member)


def extend(room: Room, seconds: float) -> None:
    for member in room.seated:
        if member.due is not None:
            member.due = after(member.due, seconds, room.table.weekend_zone)
            set_alarm(room, member)


def pause(room: Room, longest: float, *, by_host: bool) -> None:
    table = room.table
    table.status, table.paused, table.paused_by_host = Status.PAUSED, room.now, by_host
    table.expires = room.now + longest
    extend(room, 0)


def resume(room: Room) -> None:
    table = room.table
    assert table.paused is not None
    if table.paused_by_host:
        table.host_delay += max(room.now - table.paused, 0)
    lost = between(table.paused, room.now, table.weekend_zone)
    table.status, table.paused, table.expires = Status.PLAYING, None, None
    extend(room, lost)
    room.asked_now.update(member.id for member in room.seated if room.awaits(member))


def set_alarm(room: Room, member: Member) -> None:
    table = room.table
    if member.due is None or table.deadline is None or table.status != Status.PLAYING:
        member.alarm = None
    elif member.reminded:
        member.alarm = falls(room, member.due)
    else:
        member.alarm = member.due - table.deadline * _REMINDER_SHARE


def falls(room: Room, due: float) -> float:
    """When a deadline's grace has run out."""
    return after(due, room.table.grace, room.table.weekend_zone)


def shift_all(session: Session, seconds: float) -> None:
    """Give back to every clock the time that the site was out of order."""
    session.exec(
        update(Member)
        .where(col(Member.alarm).is_not(None))
        .values(alarm=col(Member.alarm) + seconds, due=col(Member.due) + seconds)
    )
    session.exec(
        update(Table)
        .where(col(Table.expires).is_not(None))
        .values(expires=col(Table.expires) + seconds)
    )


def _excuse_until(room: Room, member: Member, until: float) -> None:
    if member.due is None:
        return
    covered = max(member.excused_until or 0, room.now)
    change = min(until - covered, MOST_AWAY - member.away_used)
    member.due += change
    member.away_used += change
    member.excused_until = covered + change
