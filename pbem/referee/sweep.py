"""What happens because time has passed."""

from sqlmodel import Session, col, select

from pbem.referee import clock, lobby, play
from pbem.referee.room import Room
from pbem.referee.work import Work
from pbem.store.models import Member, Role, Status, Table

_BATCH = 200


def due_tables(session: Session, until: float) -> list[int]:
    alarms = select(Member.table_id).where(col(Member.alarm) <= until).order_by(col(Member.alarm))
    expiries = select(Table.id).where(col(Table.expires) <= until)
    found = (*session.exec(alarms.limit(_BATCH)), *session.exec(expiries.limit(_BATCH)))
    return list(dict.fromkeys(found))


def sweep_table(work: Work, table_id: int, until: float) -> None:
    """Do what fell due at this table by `until`."""
    room = work.room(table_id)
    table = room.table
    if table.expires is not None and table.expires <= until:
        if table.status == Status.FORMING:
            lobby.close(room, "its seats were not filled in time.")
        else:
            clock.resume(room)
            room.announce("The pause has run out, and the game goes on.")
        return
    for member in room.seated:
        if member.alarm is None or member.due is None or member.alarm > until:
            continue
        if clock.falls(room, member.due) <= until:
            deadline_falls(work, room, member)
        else:
            member.reminded = True
            clock.set_alarm(room, member)
            remind(work, room, member, "A reminder: the table is still waiting for you.")


def deadline_falls(work: Work, room: Room, member: Member) -> None:
    decision = room.match.decision(member.seat)
    assert decision
    if not decision.last_warning or member.warned:
        play.miss_deadline(room, member)
        return
    clock.stop_clock(room, member)
    member.warned = member.reminded = True
    clock.start_clock(room, member)
    remind(work, room, member, "This is your last warning: you have missed your deadline once.")


def remind(work: Work, room: Room, member: Member, text: str) -> None:
    letter = work.letter(room.people[member.id])
    letter.place = (room, member)
    letter.kind = None if member.role == Role.INVITED else "reminder"
    letter.say(text, "warning")
