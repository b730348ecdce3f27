"""The moderators' commands about tables and people. None of them shows a secret of a game."""

from collections.abc import Callable
from typing import Any

from pbem.durations import DAY, format_duration, read_duration
from pbem.kit import Move, Refusal, one_of
from pbem.referee.actor import Trust
from pbem.referee.commands import naming
from pbem.referee.commands.catalogue import Handler, Scope
from pbem.referee.commands.context import CommandContext
from pbem.referee.commands.hosting import extend_deadline
from pbem.referee.tables import deadlines, departures, lobby, play, sweep
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.mentions import mention
from pbem.referee.tables.undo import undo_by_ruling
from pbem.referee.upkeep.sign_in import sign_out_everywhere
from pbem.store.models import IN_PLAY, LIVE, Member, Person, Role, Ruling, Status

MAX_DELAY = 30 * DAY


def _require_moderator(ctx: CommandContext, move: Move) -> None:
    if not ctx.actor.is_operator and not ctx.tx.site.is_moderator(ctx.person.address):
        raise Refusal("Only this site's moderators can send ADMIN commands.")


def admin(pattern: str, summary: str, **fields: Any) -> Callable[[Handler], Handler]:
    return Scope.ADMIN.command(
        f"ADMIN {pattern}",
        summary,
        needs=Trust.SURE,
        outlives_a_restore=pattern.startswith(("BAN", "UNBAN")),
        precheck=_require_moderator,
        **fields,
    )


def log_ruling(
    ctx: CommandContext, what: str, table: LockedTable | None = None, about: Person | None = None
) -> None:
    ruling = Ruling(at=ctx.tx.now, moderator_id=ctx.person.id, command=what)
    ruling.table_id = table.row.id if table else None
    ruling.person_id = about.id if about else None
    ctx.tx.session.add(ruling)


def rule_on(ctx: CommandContext, table: LockedTable, what: str, *, may_play: bool = False) -> None:
    table.require(*LIVE)
    if table.has_seated(ctx.person) and not may_play:
        raise Refusal(f"You play at {table.row.name}, so another moderator must rule on it.")
    log_ruling(ctx, what, table)
    ctx.say(f"Done at {table.row.name}: {what}")


def _ruled_table(ctx: CommandContext, move: Move, *allowed: Status) -> LockedTable:
    table = ctx.tx.table_named(move["table"])
    rule_on(ctx, table, move.heading())
    table.require(*allowed)
    return table


@admin("PAUSE <table>", "Stop a game and its clocks")
def pause(ctx: CommandContext, move: Move) -> None:
    table = _ruled_table(ctx, move, *IN_PLAY)
    if table.row.status == Status.PAUSED:
        deadlines.resume(table)
    deadlines.pause(table, MAX_DELAY, by_host=False)
    table.announce(f"A moderator has paused the game, for {format_duration(MAX_DELAY)} at most.")


@admin("RESUME <table>", "Let it go on")
def resume(ctx: CommandContext, move: Move) -> None:
    table = _ruled_table(ctx, move, Status.PAUSED)
    deadlines.resume(table)
    table.announce("A moderator has resumed the game.")


@admin("EXTEND <table> <duration>", "Give more time")
def extend(ctx: CommandContext, move: Move) -> None:
    table = _ruled_table(ctx, move, *IN_PLAY)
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
    # A reminder favours nobody, so one who plays may send it if there is no other.
    rule_on(ctx, table, move.heading(), may_play=len(ctx.tx.site.moderators) == 1)
    for member in _awaited(table) if table.started else table.with_role(Role.INVITED):
        table.reminders[member.id] = "A moderator reminds you that the table is waiting."


@admin("PROCESS <table>", "Let the deadline fall now")
def process(ctx: CommandContext, move: Move) -> None:
    table = _ruled_table(ctx, move, *IN_PLAY)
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
    rule_on(ctx, table, f"ADMIN REPLACE {move['table']} {seat}")
    old = table.seat_holder(seat)
    if address == "bot":
        return table, old, None
    if ctx.tx.site.is_moderator(address) or ctx.tx.site.is_own(address):
        raise Refusal("A seat cannot be given to a moderator, or to the server itself.")
    person = ctx.tx.person(address)
    if not person.gets_mail:
        raise Refusal(f"We cannot write to {address}. ADMIN TRACE tells why.")
    departures.make_way_for(table, person, seat)
    return table, old, person


@admin("UNDO <table>", "Take back the last move")
def undo(ctx: CommandContext, move: Move) -> None:
    table = _ruled_table(ctx, move, *IN_PLAY)
    undo_by_ruling(table)
    table.announce("A moderator has taken back the last move.")


@admin("TERMINATE <table>", "End a game, or a tournament, with no winner")
def terminate(ctx: CommandContext, move: Move) -> None:
    table = ctx.tx.table_named(move["table"], needs_game=False)
    rule_on(ctx, table, move.heading())
    if table.started:
        table.announce("A moderator has ended the game.")
        play.end(table, Status.OVER)
    else:
        lobby.close(table, "a moderator called it off.")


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
        raise Refusal("A moderator cannot be banned until the operator takes them off the list.")
    for table, _ in ctx.tx.memberships(person):
        if table.has_seated(ctx.person):
            name = table.row.name
            raise Refusal(f"You play with them at {name}, so another moderator must decide.")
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
