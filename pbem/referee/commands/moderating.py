"""The moderators' commands about tables and people. None of them shows a secret of a game."""

from collections.abc import Callable
from typing import Any

from sqlmodel import col, select

from pbem.durations import DAY, format_duration, read_duration
from pbem.kit import EVERYONE, Event, Move, Refusal, one_of
from pbem.kit.page import Items, Quote
from pbem.kit.words import count
from pbem.referee.actor import Trust
from pbem.referee.commands import naming
from pbem.referee.commands.catalogue import Handler, command
from pbem.referee.commands.context import CommandContext
from pbem.referee.commands.hosting import extend_deadline
from pbem.referee.commands.leak_check import check_for_tokens
from pbem.referee.tables import deadlines, departures, lobby, play, sweep
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.mentions import mention
from pbem.referee.tables.undo import undo_by_ruling
from pbem.referee.upkeep.disputes import from_a_moderator
from pbem.referee.upkeep.sign_in import sign_out_everywhere
from pbem.store.models import IN_PLAY, LIVE, Member, Person, Role, Ruling, Status, Table

MAX_DELAY = 30 * DAY
_MOST_LISTED = 200
_MEMBERSHIP_LASTS = 90 * DAY


def _require_moderator(ctx: CommandContext, move: Move) -> None:
    if not ctx.actor.is_operator and not ctx.tx.site.is_moderator(ctx.person.address):
        raise Refusal("Only this site's moderators can send ADMIN commands.")


def admin(pattern: str, summary: str, **fields: Any) -> Callable[[Handler], Handler]:
    return command(
        f"ADMIN {pattern}",
        summary,
        "admin",
        needs=Trust.SURE,
        outlives_a_restore=pattern.startswith(("BAN", "UNBAN")),
        precheck=_require_moderator,
        **fields,
    )


def log_ruling(
    ctx: CommandContext, what: str, table: LockedTable | None = None, about: Person | None = None
) -> None:
    ctx.tx.session.add(
        Ruling(
            at=ctx.tx.now,
            moderator_id=ctx.person.id,
            table_id=table.row.id if table else None,
            person_id=about.id if about else None,
            command=what,
        )
    )


def _rule_on(ctx: CommandContext, name: str, what: str, *, needs_game: bool = True) -> LockedTable:
    table = ctx.tx.table_named(name, needs_game=needs_game)
    table.require(*LIVE)
    if table.has_seated(ctx.person):
        raise Refusal(f"You play at {name}, so another moderator must rule on it.")
    _note_ruling(ctx, table, what)
    return table


def _note_ruling(ctx: CommandContext, table: LockedTable, what: str) -> None:
    log_ruling(ctx, what, table)
    ctx.say(f"Done at {table.row.name}: {what}")


def _ruled_table(ctx: CommandContext, move: Move) -> LockedTable:
    return _rule_on(ctx, move["table"], move.heading())


@admin("PAUSE <table>", "Stop a game and its clocks")
def pause(ctx: CommandContext, move: Move) -> None:
    table = _ruled_table(ctx, move)
    table.require(*IN_PLAY)
    if table.row.status == Status.PAUSED:
        deadlines.resume(table)
    deadlines.pause(table, MAX_DELAY, by_host=False)
    table.announce(f"A moderator has paused the game, for {format_duration(MAX_DELAY)} at most.")


@admin("RESUME <table>", "Let it go on")
def resume(ctx: CommandContext, move: Move) -> None:
    table = _ruled_table(ctx, move)
    table.require(Status.PAUSED)
    deadlines.resume(table)
    table.announce("A moderator has resumed the game.")


@admin("EXTEND <table> <duration>", "Give more time")
def extend(ctx: CommandContext, move: Move) -> None:
    table = _ruled_table(ctx, move)
    table.require(*IN_PLAY)
    seconds = read_duration(move["duration"]) or 0
    if seconds > MAX_DELAY:
        raise Refusal(f"One extension can be {format_duration(MAX_DELAY)} at most, such as 2d.")
    extend_deadline(table, seconds, "A moderator")


def _awaited(table: LockedTable) -> list[Member]:
    table.require(Status.PLAYING)
    if awaited := [member for member in table.seated if table.waits_for(member)]:
        return awaited
    raise Refusal("That table is not waiting for any person.")


@admin("NUDGE <table>", "Remind whoever is awaited")
def nudge(ctx: CommandContext, move: Move) -> None:
    table = ctx.tx.table_named(move["table"])
    if table.has_seated(ctx.person) and len(ctx.tx.site.moderators) == 1:
        table.require(*LIVE)  # a reminder favours nobody, and there is no other to send it
        _note_ruling(ctx, table, move.heading())
    else:
        _ruled_table(ctx, move)
    for member in _awaited(table) if table.started else table.with_role(Role.INVITED):
        table.reminders[member.id] = "A moderator reminds you that the table is waiting."


@admin("PROCESS <table>", "Let the deadline fall now")
def process(ctx: CommandContext, move: Move) -> None:
    table = _ruled_table(ctx, move)
    awaited = {member.id: member.asked for member in _awaited(table)}
    table.announce("A moderator has let the deadline fall now.")
    for member in table.seated:
        if table.waits_for(member) and awaited.get(member.id) == member.asked:
            sweep.expire_deadline(table, member)


@admin("REPLACE <table> <holder> <address|bot>", "Give a seat to somebody else")
def replace(ctx: CommandContext, move: Move) -> None:
    table, old, person = check_replacement(ctx, move)
    seat = old.seat
    table.announce_to(old, "A moderator has given your seat to another.")
    new = departures.replace_member(table, old, person)
    table.announce(f"A moderator has put {mention(new) if person else 'a bot'} in the seat {seat}.")
    if person:
        new.seen = 0
        table.announce_to(new, "You are that player. If you would rather not play, reply RESIGN.")


def check_replacement(ctx: CommandContext, move: Move) -> tuple[LockedTable, Member, Person | None]:
    """Gives the table, who has the seat now, and who is to have it unless that is a bot."""
    table, holder, address = ctx.tx.table_named(move["table"]), move["holder"], move["address|bot"]
    table.require(*IN_PLAY)
    named = naming.person_meant(move, holder, naming.people_at(table))
    member = named and table.member_for(named.id)
    seat = one_of(table.game.seat_names).read(holder) or (member and member.seat) or holder
    _rule_on(ctx, move["table"], f"ADMIN REPLACE {move['table']} {seat}")
    old = table.seat_holder(seat)
    if address == "bot":
        return table, old, None
    if ctx.tx.site.is_moderator(address) or ctx.tx.site.is_own(address):
        raise Refusal("A seat cannot be given to a moderator, or to the server itself.")
    person = ctx.tx.person(address)
    if person.unsubscribed or person.banned or person.bouncing:
        raise Refusal(f"We cannot write to {address}. ADMIN TRACE tells why.")
    departures.make_way_for(table, person, seat)
    return table, old, person


@admin("UNDO <table>", "Take back the last move")
def undo(ctx: CommandContext, move: Move) -> None:
    table = _ruled_table(ctx, move)
    table.require(*IN_PLAY)
    undo_by_ruling(table)
    table.announce("A moderator has taken back the last move.")


@admin("TERMINATE <table>", "End a game, or a tournament, with no winner")
def terminate(ctx: CommandContext, move: Move) -> None:
    table = _rule_on(ctx, move["table"], move.heading(), needs_game=False)
    if table.started:
        table.announce("A moderator has ended the game.")
        play.end(table, Status.OVER)
    else:
        lobby.close(table, "a moderator called it off.")


@admin(
    "ANNOUNCE <table|all|club>",
    "Write to a table, to all who play, or to all who lately did",
    text="message",
)
def announce(ctx: CommandContext, move: Move) -> None:
    tx, name = ctx.tx, move["table|all|club"]
    if not move.text:
        raise Refusal(f"There is nothing to announce. Write it as {move.command.form}.")
    check_for_tokens(tx.session, move.text)
    old_club = select(Table.id).where(Table.name == "club", col(Table.status).in_(LIVE))
    if name != "all" and (name != "club" or tx.session.exec(old_club).first()):
        words = Quote("From a moderator", move.text)
        _rule_on(ctx, name, move.heading()).add_event(Event(EVERYONE, "", [words], key=True))
        return
    log_ruling(ctx, move.heading())
    is_live, is_seated = col(Table.status).in_(LIVE), col(Member.role) == Role.SEATED
    # Not to those they play with, for whom it would be a way to talk past the rules.
    if name == "club":
        is_recent = is_live | (col(Table.ended) > tx.now - _MEMBERSHIP_LASTS)
        places = is_recent & (is_seated | col(Member.seat).is_not(None))
        companions = {ctx.person.id, *tx.behind_a_border(ctx.person)}
    else:
        places, own = is_live & is_seated, tx.memberships(ctx.person)
        companions = {o.person_id for t, m in own if m.role == Role.SEATED for o in t.seated}
    there = select(Member.person_id).join(Table).where(places)
    people = tx.session.exec(select(Person).where(col(Person.id).in_(there)))
    readers = [person for person in people if person.gets_mail and person.id not in companions]
    from_a_moderator(tx, readers, "An announcement", move.text)
    ctx.say(f"Your announcement goes to {count(len(readers), 'player')}.")


def _named_person(ctx: CommandContext, move: Move, *, banned: bool) -> tuple[Person, str]:
    """Also what to call them: an address is shown only to whoever supplied it."""
    if "address" in move.args:
        return ctx.tx.person(move["address"]), move["address"]
    if "writer" in move.args:
        if not (numbered := ctx.tx.session.get(Person, int(move["writer"]))):
            raise Refusal("There is nobody of that number.")
        return numbered, f"Player {numbered.id}"
    table, seat = ctx.tx.table_named(move["table"]), move["held-seat"]
    table.seat_holder(seat)
    holders = [table.people[m.id] for m in table.members if m.seat == seat and m.id in table.people]
    if not holders:
        raise Refusal("Only a bot has had that seat.")
    person = next((person for person in reversed(holders) if person.banned == banned), holders[-1])
    which = f' ("{person.known_as}", one of several who have had it)' if holders[1:] else ""
    return person, f"The player of {seat} at {table.row.name}{which}"


@admin("BAN <writer>", "The same, by the number in a report")
@admin("BAN <table> <held-seat>", "The same, by seat")
@admin("BAN <address>", "Ignore somebody's mail, and give their seats to bots")
def ban(ctx: CommandContext, move: Move) -> None:
    person, called = _named_person(ctx, move, banned=False)
    if ctx.tx.site.is_moderator(person.address):
        raise Refusal(
            "A moderator cannot be banned. The operator must first take them off the list."
        )
    shared = [
        table.row.name for table, _ in ctx.tx.memberships(person) if table.has_seated(ctx.person)
    ]
    if shared:
        raise Refusal(f"You play with them at {shared[0]}, so another moderator must decide.")
    person.banned = True
    sign_out_everywhere(ctx.tx.session, person)
    departures.leave_everywhere(ctx.tx, person)
    log_ruling(ctx, "ADMIN BAN", about=person)
    ctx.say(f"{called} is banned, and has left any tables.")


@admin("UNBAN <writer>", "The same, by the number in a report")
@admin("UNBAN <table> <held-seat>", "The same, by seat")
@admin("UNBAN <address>", "Lift a ban")
def unban(ctx: CommandContext, move: Move) -> None:
    person, called = _named_person(ctx, move, banned=True)
    if not person.banned:
        raise Refusal(f"{called} is not banned.")
    person.banned = False
    log_ruling(ctx, "ADMIN UNBAN", about=person)
    ctx.say(f"{called} is no longer banned.")


@admin("TABLES", "The tables that are forming or in play")
def tables(ctx: CommandContext, move: Move) -> None:
    live = ctx.tx.session.exec(
        select(Table)
        .where(col(Table.status).in_(LIVE))
        .order_by(col(Table.id))
        .limit(_MOST_LISTED + 1)
    ).all()
    more = len(live) > _MOST_LISTED
    ctx.say(f"The oldest {_MOST_LISTED} tables:" if more else f"There are {len(live)} live tables.")
    ctx.reply.blocks.append(
        Items(
            [
                f"At {row.name}: {row.game} for {row.players}, {row.status}, "
                f"{count(row.entries, 'move')}"
                for row in live[:_MOST_LISTED]
            ]
        )
    )
