"""The moderators' commands that look into tables, mail and queues."""

from sqlmodel import col, select

from pbem.durations import tell_duration
from pbem.kit import Move
from pbem.kit.page import Facts, Heading, Items
from pbem.kit.words import count
from pbem.referee.calendar import tell_time
from pbem.referee.call import Call
from pbem.referee.commands.moderating import admin
from pbem.referee.telling import label, pace, waiting_for
from pbem.store import queues
from pbem.store.models import InboxItem, Member, OutboxItem, Role, Ruling, Stage

_MOST_TRACED = 15


@admin("SHOW <table>", "A table as the public sees it, with its clocks and rulings")
def show(call: Call, move: Move) -> None:
    room = call.work.room_named(move["table"])
    notes, zone = call.letter.notes, call.person.timezone
    onlooker = Member(role=Role.WATCHING)
    call.say(f"At {room.table.name}: {room.game.title}, {room.table.status}. {pace(room.table)}")
    call.say(waiting_for(room, onlooker))
    seats = []
    for member in (*room.seated, *room.having(Role.INVITED)):
        person = room.people.get(member.id)
        remarks = {
            "host": member is room.host,
            "invited": member.role == Role.INVITED,
            f"due {tell_time(member.due or 0, zone)}": member.due,
            f"missed {member.missed}": member.missed,
            "mail bounces": person and person.bouncing,
            "away": person and (person.away_until or 0) > room.now,
        }
        said = [remark for remark, holds in remarks.items() if holds]
        seats.append(", ".join([f"Seat: {label(room, member, onlooker)}", *said]))
    notes.append(Items(seats))
    if room.started:
        notes += room.game.show(room.match.view(None))
    rulings = call.work.session.exec(
        select(Ruling).where(Ruling.table_id == room.table.id).order_by(col(Ruling.id))
    ).all()
    if rulings:
        notes += [Heading("Rulings"), Facts([(tell_time(r.at, zone), r.command) for r in rulings])]


@admin("TRACE <address>", "What became of mail from and to somebody")
def trace(call: Call, move: Move) -> None:
    session, address, zone = call.work.session, move["address"], call.person.timezone
    person = call.work.find_person(address)
    states = {
        "not known here": not person,
        "banned": person and person.banned,
        "unsubscribed": person and person.unsubscribed,
        "suspended after a bounce": person and person.bouncing,
    }
    state = ", ".join(name for name, holds in states.items() if holds) or "in good standing"
    call.say(f"The address {address} is {state}.")
    received = session.exec(
        select(InboxItem.arrived, InboxItem.id, InboxItem.outcome)
        .where(InboxItem.sender == address)
        .order_by(col(InboxItem.id).desc())
        .limit(_MOST_TRACED)
    )
    sent = session.exec(
        select(OutboxItem.created, OutboxItem.kind, OutboxItem.outcome)
        .where(OutboxItem.recipient == address)
        .order_by(col(OutboxItem.id).desc())
        .limit(_MOST_TRACED)
    )
    rows = [(at, f"from them (number {number}), {outcome}") for at, number, outcome in received]
    # An update goes out when somebody is spoken to, which is not a moderator's business.
    rows += [(at, f"to them, {outcome or 'waiting to be sent'}") for at, _, outcome in sent]
    rows.sort(key=lambda row: row[0])
    call.letter.notes.append(Facts([(tell_time(at, zone), what) for at, what in rows]))
    if not rows:
        call.say("No mail from or to it is on record.")


@admin("QUEUE", "What is waiting, stuck or set aside")
def queue(call: Call, move: Move) -> None:
    session, now = call.work.session, call.work.now
    for name, depth in queues.depths(session).items():
        oldest = f", the oldest for {tell_duration(now - depth.oldest)}" if depth.oldest else ""
        trouble = f" The last trouble: {depth.trouble}" if depth.trouble else ""
        call.say(f"In the {name}: {depth.waiting} waiting{oldest}.{trouble}")
    aside = session.exec(
        select(InboxItem.id, InboxItem.arrived, InboxItem.outcome)
        .where(InboxItem.stage == Stage.SET_ASIDE)
        .order_by(col(InboxItem.id).desc())
    ).all()
    call.say(f"Put aside: {count(len(aside), 'mail')}.")
    zone = call.person.timezone
    call.letter.notes.append(
        Facts([(f"Number {n}, {tell_time(at, zone)}", why) for n, at, why in aside[:_MOST_TRACED]])
    )


@admin("RETRY", "Try all of that again now")
def retry(call: Call, move: Move) -> None:
    call.say(f"Trying again: {count(queues.retry_all(call.work.session), 'item')}.")
