"""The moderators' commands about tables and people. None of them shows a secret of a game."""

from collections.abc import Callable

from sqlmodel import col, select

from pbem.durations import DAY, read_duration, tell_duration
from pbem.kit import EVERYONE, Event, Move, Refusal
from pbem.kit.page import Items, Quote
from pbem.kit.words import count
from pbem.referee import clock, departures, lobby, play, sweep
from pbem.referee.call import Call, require_live, require_under_way
from pbem.referee.commands.catalogue import Handler, Trust, command
from pbem.referee.commands.hosting import extend_deadline, require_paused, require_playing
from pbem.referee.guard import guard_tokens
from pbem.referee.room import Room, mention
from pbem.store.models import LIVE, Member, Person, Role, Ruling, Status, Table

LONGEST_HOLD = 30 * DAY
_MOST_LISTED = 200


def _require_moderator(call: Call, move: Move) -> None:
    at_the_shell = call.person.id is None
    if not at_the_shell and call.person.address not in call.work.site.moderators:
        raise Refusal("Only this site's moderators can send ADMIN commands.")


def admin(pattern: str, summary: str, text: str | None = None) -> Callable[[Handler], Handler]:
    return command(
        f"ADMIN {pattern}",
        summary,
        "admin",
        needs=Trust.SURE,
        text=text,
        fruitful=True,
        precheck=_require_moderator,
    )


def _log(call: Call, what: str, room: Room | None = None, about: Person | None = None) -> None:
    call.work.session.add(
        Ruling(
            at=call.work.now,
            moderator_id=call.person.id,
            table_id=room.table.id if room else None,
            person_id=about.id if about else None,
            command=what,
        )
    )


def _sits_at(call: Call, room: Room) -> bool:
    return any(
        member.person_id == call.person.id and (member.role == Role.SEATED or member.seat)
        for member in room.members
        if member.person_id
    )


def _rule_on(call: Call, name: str, what: str) -> Room:
    room = call.work.room_named(name)
    require_live(room)
    if _sits_at(call, room):
        raise Refusal(f"You play at {name}, so another moderator must rule on it.")
    _log(call, what, room)
    call.say(f"Done at {name}: {what}")
    return room


def _room(call: Call, move: Move) -> Room:
    return _rule_on(call, move["table"], move.heading())


@admin("PAUSE <table>", "Stop a game and its clocks")
def pause(call: Call, move: Move) -> None:
    room = _room(call, move)
    require_under_way(room)
    if room.table.status == Status.PAUSED:
        clock.resume(room)
    clock.pause(room, LONGEST_HOLD, by_host=False)
    room.announce(f"A moderator has paused the game, for {tell_duration(LONGEST_HOLD)} at most.")


@admin("RESUME <table>", "Let it go on")
def resume(call: Call, move: Move) -> None:
    room = _room(call, move)
    require_paused(room)
    clock.resume(room)
    room.announce("A moderator has resumed the game.")


@admin("EXTEND <table> <duration>", "Give more time")
def extend(call: Call, move: Move) -> None:
    room = _room(call, move)
    require_under_way(room)
    seconds = read_duration(move["duration"]) or 0
    if seconds > LONGEST_HOLD:
        raise Refusal(f"One extension can be {tell_duration(LONGEST_HOLD)} at most, such as 2d.")
    extend_deadline(room, seconds, "A moderator")


def _awaited(room: Room) -> list[Member]:
    require_playing(room)
    if awaited := [member for member in room.seated if room.awaits(member)]:
        return awaited
    raise Refusal("That table is not waiting for any person.")


@admin("NUDGE <table>", "Remind whoever is awaited")
def nudge(call: Call, move: Move) -> None:
    room = _room(call, move)
    for member in _awaited(room) if room.started else room.having(Role.INVITED):
        sweep.remind(call.work, room, member, "A moderator reminds you that the table is waiting.")


@admin("PROCESS <table>", "Let the deadline fall now")
def process(call: Call, move: Move) -> None:
    room = _room(call, move)
    awaited = {member.id: member.asked for member in _awaited(room)}
    room.announce("A moderator has let the deadline fall now.")
    for member in room.seated:
        if room.awaits(member) and awaited.get(member.id) == member.asked:
            sweep.deadline_falls(call.work, room, member)


@admin("REPLACE <table> <held-seat> <address|bot>", "Give a seat to somebody else")
def replace(call: Call, move: Move) -> None:
    seat, address = move["held-seat"], move["address|bot"]
    room = _rule_on(call, move["table"], f"ADMIN REPLACE {move['table']} {seat}")
    require_under_way(room)
    old = room.holder(seat)
    person = None if address == "bot" else _replacement(call, room, seat, address)
    room.confide(old, "A moderator has given your seat to another.")
    new = departures.hand_over(room, old, person)
    room.announce(f"A moderator has put {mention(new) if person else 'a bot'} in the seat {seat}.")
    if person:
        new.seen = 0
        room.confide(new, "You are that player. If you would rather not play, reply RESIGN.")


def _replacement(call: Call, room: Room, seat: str, address: str) -> Person:
    if address in call.work.site.moderators or call.work.site.is_own(address):
        raise Refusal("A seat cannot be given to a moderator, or to the server itself.")
    person = call.work.person(address)
    if person.unsubscribed or person.banned or person.bouncing:
        raise Refusal(f"We cannot write to {address}. ADMIN TRACE tells why.")
    for member in room.members:
        if member.person_id != person.id:
            continue
        if member.role == Role.SEATED or member.seat not in (None, seat):
            raise Refusal(f"{address} has, or has had, a seat at that table.")
        member.role = Role.GONE
    return person


@admin("UNDO <table>", "Take back the last move")
def undo(call: Call, move: Move) -> None:
    room = _room(call, move)
    require_under_way(room)
    play.undo(room)
    room.announce("A moderator has taken back the last move.")


@admin("TERMINATE <table>", "End a game with no winner")
def terminate(call: Call, move: Move) -> None:
    room = _room(call, move)
    if room.started:
        room.announce("A moderator has ended the game.")
        play.end(room, Status.OVER)
    else:
        lobby.close(room, "a moderator called it off.")


@admin("ANNOUNCE <table|all>", "Write to a table, or to all who play", text="message")
def announce(call: Call, move: Move) -> None:
    work, name = call.work, move["table|all"]
    if not move.text:
        raise Refusal(f"There is nothing to announce. Write it as {move.command.form}.")
    guard_tokens(work.session, move.text)
    words = Quote("From a moderator", move.text)
    if name != "all":
        _rule_on(call, name, move.heading()).record(Event(EVERYONE, "", [words], key=True))
        return
    _log(call, move.heading())
    seated = select(Member.person_id).join(Table).where(Member.role == Role.SEATED)
    seated = seated.where(col(Table.status).in_(LIVE), col(Member.person_id).is_not(None))
    # Not to those they play with, for whom it would be a way to talk past the rules.
    own = seated.with_only_columns(col(Table.id)).where(col(Member.person_id) == call.person.id)
    company = seated.where(col(Table.id).in_(own.correlate(None)))
    people = work.session.exec(
        select(Person).where(col(Person.id).in_(seated), col(Person.id).not_in(company))
    ).all()
    for person in people:
        letter = work.letter(person)
        letter.subject = "An announcement"
        letter.notes.append(words)
    call.say(f"Your announcement goes to {count(len(people), 'player')}.")


def _named_person(call: Call, move: Move, *, banned: bool) -> tuple[Person, str]:
    """Also what to call them: an address is shown only to whoever supplied it."""
    if "address" in move.args:
        return call.work.person(move["address"]), move["address"]
    room, seat = call.work.room_named(move["table"]), move["held-seat"]
    room.holder(seat)
    held = [room.people[m.id] for m in room.members if m.seat == seat and m.id in room.people]
    if not held:
        raise Refusal("Only a bot has had that seat.")
    person = next((person for person in reversed(held) if person.banned == banned), held[-1])
    return person, f"The player of {seat} at {room.table.name}"


@admin("BAN <table> <held-seat>", "The same, by seat")
@admin("BAN <address>", "Ignore somebody's mail, and give their seats to bots")
def ban(call: Call, move: Move) -> None:
    person, called = _named_person(call, move, banned=False)
    if person.address in call.work.site.moderators:
        raise Refusal(
            "A moderator cannot be banned. The operator must first take them off the list."
        )
    shared = [room.table.name for room, _ in call.work.places(person) if _sits_at(call, room)]
    if shared:
        raise Refusal(f"You play with them at {shared[0]}, so another moderator must decide.")
    person.banned = True
    departures.leave_everywhere(call.work, person)
    _log(call, "ADMIN BAN", about=person)
    call.say(f"{called} is banned, and has left any tables.")


@admin("UNBAN <table> <held-seat>", "The same, by seat")
@admin("UNBAN <address>", "Lift a ban")
def unban(call: Call, move: Move) -> None:
    person, called = _named_person(call, move, banned=True)
    if not person.banned:
        raise Refusal(f"{called} is not banned.")
    person.banned = False
    _log(call, "ADMIN UNBAN", about=person)
    call.say(f"{called} is no longer banned.")


@admin("TABLES", "The tables that are forming or in play")
def tables(call: Call, move: Move) -> None:
    live = call.work.session.exec(
        select(Table)
        .where(col(Table.status).in_(LIVE))
        .order_by(col(Table.id))
        .limit(_MOST_LISTED + 1)
    ).all()
    more = len(live) > _MOST_LISTED
    call.say(
        f"The oldest {_MOST_LISTED} tables:" if more else f"There are {len(live)} live tables."
    )
    call.letter.notes.append(
        Items(
            [
                f"At {table.name}: {table.game} for {table.players}, {table.status}, "
                f"{count(table.entries, 'move')}"
                for table in live[:_MOST_LISTED]
            ]
        )
    )
