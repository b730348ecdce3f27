"""What happens because time has passed."""

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from pbem.referee.tables import deadlines, lobby, play
from pbem.referee.tables.locked_table import LockedTable
from pbem.store.models import Member, Status, Table

_BATCH = 200
_DUE = [
    select(table_id).where(time <= bindparam("until")).order_by(time).limit(_BATCH)
    for table_id, time in (
        (Member.table_id, col(Member.alarm)),
        (Table.id, col(Table.expires)),
        (Member.table_id, col(Member.mail_due)),
    )
]


def due_tables(session: Session, until: float) -> list[int]:
    found = (id_ for due in _DUE for id_ in session.exec(due, params={"until": until}))
    return list(dict.fromkeys(found))


def sweep_table(table: LockedTable, until: float) -> None:
    """Do what fell due at this table by `until`. Talk that is due goes out in any case."""
    row = table.row
    for member in table.members:
        if member.resend_at is not None and member.resend_at <= table.now:
            member.resend_at = None
            table.announce_to(member, "A mail of ours to you came back. HISTORY has all the news.")
            if table.waits_for(member) or not table.live:
                table.must_reach.add(member.id)
    if row.expires is not None and row.expires <= until:
        if row.status == Status.FORMING:
            lobby.close(table, "its seats were not filled in time.")
        else:
            deadlines.resume(table)
            table.announce("The pause has run out, and the game goes on.")
        return
    for member in table.seated:
        if member.alarm is None or member.due is None or member.alarm > until:
            continue
        if deadlines.excuse_undelivered_mail(table, member) and member.alarm > until:
            continue
        if deadlines.grace_end(table, member.due) <= until:
            expire_deadline(table, member)
        else:
            member.reminded = True
            table.must_reach.add(member.id)
            deadlines.set_alarm(table, member)
            table.reminders[member.id] = "Reminder: the table waits for you."


def expire_deadline(table: LockedTable, member: Member) -> None:
    decision = table.match.decision(member.seat)
    assert decision
    if not decision.last_warning or member.warned:
        play.miss_deadline(table, member)
        return
    deadlines.stop_clock(table, member)
    member.warned = member.reminded = True
    table.must_reach.add(member.id)
    deadlines.start_clock(table, member)
    table.reminders[member.id] = "This is your last warning: you have missed your deadline once."
