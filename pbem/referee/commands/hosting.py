"""The host's commands."""

from pbem.durations import format_duration, read_duration
from pbem.kit import Move, Refusal
from pbem.kit.words import count
from pbem.referee.commands import naming
from pbem.referee.commands.catalogue import Position, Scope
from pbem.referee.commands.context import CommandContext
from pbem.referee.commands.starting import friends_named, guest_addresses, invite_guest
from pbem.referee.tables import deadlines, lobby, play
from pbem.referee.tables.deadlines import HOST_DELAY
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.mentions import mention
from pbem.referee.tables.transitions import change_role
from pbem.referee.upkeep.rate_limits import NUDGES, try_hit
from pbem.store.counters import increment
from pbem.store.models import IN_PLAY, LIVE, Member, Role, Status


@Scope.HOST.command(
    "INVITE <guests>",
    "Invite more people by address, friends by name, or a bot",
    adds_up=True,
    plain_at=Position.OPENING,
    says=(
        "(add|include|bring in|seat|put|get|throw|please ask)",
        "send an (invite|invitation)",
        "fill [a|the|her|his|their] [last|empty] (seat|place|spot)",
    ),
    details=(
        "(friend|brother|sister|colleague|join|more)",
        "[the|a] (last|empty|free) (seat|place|spot)",
    ),
    suggests=("(ask|stick)",),
    means="Invite <guests>",
)
def invite(ctx: CommandContext, move: Move) -> None:
    table, friends = ctx.hosted_table(Status.FORMING), friends_named(ctx, move, move["guests"])
    for guest in move["guests"].split(", "):
        table.require(Status.FORMING)  # a bot before this guest may have filled it
        lobby.reserve_seat(table)
        if guest == "bot":
            lobby.seat(ctx.tx, table, table.add_member(None, Role.INVITED), None)
            ctx.say("A bot has taken a seat.")
        elif guest in friends or guest_addresses(ctx, [guest]):
            person = friends.get(guest) or ctx.tx.person(guest)
            invite_guest(ctx, table, person, supplied=guest not in friends)
            ctx.say(f"You have invited {ctx.name_of(table.members[-1])}.")
        else:
            raise Refusal("That is your own address.")


@Scope.HOST.command(
    "UNINVITE <person>",
    "Take back an invitation or a seat",
    adds_up=True,
    plain_at=Position.OPENING,
    says=("(remove|drop|kick)", "take <person> (off|out)"),
    details=("from", "[invite] list"),
    means="Take back the invitation of <person>",
)
def uninvite(ctx: CommandContext, move: Move) -> None:
    table, guest = ctx.hosted_table(Status.FORMING), move["person"]
    bots = [member for member in table.seated if guest == "bot" and not member.person_id]
    member = bots[0] if bots else naming.member_meant(table, move, guest)
    if member.person_id and not member.invited:
        raise Refusal("You have not invited them to this table.")
    ctx.say(f"You have uninvited {ctx.name_of(member)}.")
    change_role(member, Role.GONE)
    member.seat, member.invited = None, False
    table.announce_to(member, f"{_host_of(table)} has taken back your invitation.")


@Scope.HOST.command(
    "START",
    "Begin with those who are seated",
    plain_at=Position.OPENING,
    says=("(begin|kick [it] off|get started)", "lets (go|play|get going)", "go ahead"),
    details=(
        "(anyway|already|playing|we are ready)",
        "(two|three|four|five|both) of us",
        "(who|whoever) (we have [got]|is here|has joined)",
        "those [who are] (here|seated)",
        "without (him|her|them|the others|the rest|waiting)",
    ),
)
def start(ctx: CommandContext, move: Move) -> None:
    table = ctx.hosted_table(Status.FORMING)
    if len(table.seated) not in table.game.players:
        raise Refusal(
            f"This game needs at least {table.game.players[0]} players. Wait for more, or send "
            "INVITE bot."
        )
    play.start(table)


@Scope.HOST.command(
    "CLOSE",
    "Call off a table where nobody has moved yet, or a tournament",
    aliases="CALL OFF",
    before_start=True,
    plain_at=Position.OPENING | Position.UNMOVED | Position.ORGANISING,
    says=(
        "(cancel|scrap|abandon|abort|delete) [the|this|my] [whole] (game|table|thing|tournament)",
        "call (it|the game|the tournament|this|the whole thing) off",
    ),
    suggests=("(cancel it|shut [it] down)",),
    details=("down", "all"),
    means="Close it now",
)
def close(ctx: CommandContext, move: Move) -> None:
    table = ctx.hosted_table(*LIVE)
    if not table.started:
        lobby.close(table, "its host called it off.")
        return
    instead = "so it takes everyone to end this game. To propose that, reply CALL OFF."
    if lobby.dealt_a_secret(table):
        raise Refusal(f"Secrets have been dealt, {instead}")
    if lobby.has_a_person_moved(table):
        raise Refusal(f"Somebody has moved, {instead}")
    table.announce(f"{_host_of(table)} closed the table before anybody had moved.")
    play.end(table, Status.OVER)


@Scope.HOST.command(
    "PAUSE",
    "Stop the game and its clocks",
    plain_at=Position.HOSTING,
    says=("put [the game|it] on hold",),
    details=("for a (while|bit)",),
)
def pause(ctx: CommandContext, move: Move) -> None:
    table = ctx.hosted_table(Status.PLAYING)
    left = _allowance(table, 1)
    deadlines.pause(table, left, by_host=True)
    table.announce(f"{_host_of(table)} has paused the game, for {format_duration(left)} at most.")


@Scope.HOST.command(
    "RESUME",
    "Go on after a pause",
    plain_at=Position.HOSTING,
    says=("unpause", "(continue|restart) the game"),
    details=("play",),
)
def resume(ctx: CommandContext, move: Move) -> None:
    table = ctx.hosted_table(Status.PAUSED)
    if not table.row.paused_by_host:
        raise Refusal("A moderator paused this game, so a moderator must resume it.")
    deadlines.resume(table)
    table.announce(f"{_host_of(table)} has resumed the game.")


@Scope.HOST.command("EXTEND <table> <duration>", "The same, by name", adds_up=True)
@Scope.HOST.command(
    "EXTEND <duration>",
    "Give more time for the move or round that is due",
    adds_up=True,
    plain_at=Position.HOSTING,
    says=("give (everyone|everybody|them|us|people) <duration>",),
    details=("(deadline|deadlines|time|clock)", "give"),
)
def extend(ctx: CommandContext, move: Move) -> None:
    table = ctx.hosted_table(*IN_PLAY, name=move.get("table"))
    extend_as_host(table, read_duration(move["duration"]) or 0, _host_of(table))


def extend_as_host(table: LockedTable, seconds: float, who: str) -> None:
    table.require(*IN_PLAY)
    row, left = table.row, _allowance(table, seconds)
    row.host_delay += seconds
    if row.paused and row.paused_by_host:  # the pause was given all that was left
        row.expires = table.now + left - seconds
    extend_deadline(table, seconds, who)


@Scope.HOST.command(
    "NUDGE [<table>]",
    "Remind whoever is awaited",
    is_an_aside=True,
    plain_at=Position.OPENING | Position.HOSTING,
    says=(
        "(remind|nudge|chase|poke|prod) [them|everyone|everybody|the others|the rest|people]",
        "send [them|everyone] reminders",
        "[send|give] [them|everyone|him|her] (a|the) (reminder|nudge) [to whoever has not joined]",
    ),
    details=("up", "all", "(slow|late) (ones|players)", "[anyone|those] who (is|are) late"),
)
@Scope.HOST.command(
    "NUDGE <person>",
    "Remind one of them",
    is_an_aside=True,
    plain_at=Position.OPENING | Position.HOSTING,
    says=("(remind|nudge|chase|poke|prod) <person>", "(send|give) <person> a (reminder|nudge)"),
    details=("up", "to (move|play|answer|reply|join)"),
    means="Remind <person>",
)
def nudge(ctx: CommandContext, move: Move) -> None:
    table = ctx.hosted_table(Status.FORMING, Status.PLAYING, name=move.get("table"))
    tell_of_reminders(ctx, remind(ctx, table, _host_of(table), those_nudged(table, move)))


def those_nudged(table: LockedTable, move: Move) -> list[Member]:
    if not (typed := move.get("person")):
        return table.members
    member = naming.member_meant(table, move, typed)
    if not (table.waits_for(member) or member.role == Role.INVITED):
        raise Refusal("The table is not waiting for them.")
    return [member]


def remind(ctx: CommandContext, table: LockedTable, who: str, among: list[Member]) -> int:
    """Gives how many get a reminder."""
    awaited = [m for m in among if table.waits_for(m) and m.person_id != ctx.person.id]
    guests = [m for m in among if m.role == Role.INVITED]
    members = [m for m in awaited if try_hit(ctx.tx, NUDGES, str(m.id))]
    members += [m for m in guests if may_remind_guest(ctx, f"member {m.id}")]
    for member in members:
        table.reminders[member.id] = f"{who} reminds you that the table is waiting."
    return len(members)


def may_remind_guest(ctx: CommandContext, guest: str) -> bool:
    """Only once, as they have not asked for any of our mail."""
    return increment(ctx.tx.session, f"reminded {guest}", ctx.tx.now, HOST_DELAY) == 1


def tell_of_reminders(ctx: CommandContext, reminded: int) -> None:
    if not reminded:
        raise Refusal(
            "There is nobody to remind. A guest is reminded once, and a player at most "
            f"{NUDGES.most} times a day."
        )
    ctx.say(f"You have sent {count(reminded, 'reminder')}.")


def extend_deadline(table: LockedTable, seconds: float, who: str) -> None:
    if not any(member.due for member in table.seated):
        raise Refusal("No deadline is running at that table.")
    deadlines.extend(table, seconds)
    table.announce(f"{who} has extended the deadline by {format_duration(seconds)}.")


def _host_of(table: LockedTable) -> str:
    assert table.host
    return mention(table.host)


def _allowance(table: LockedTable, wanted: float) -> float:
    paused_since = (table.row.paused_by_host and table.row.paused) or table.now
    left = HOST_DELAY - table.row.host_delay - (table.now - paused_since)
    if wanted > left:
        raise Refusal(
            f"A host can pause or extend a game by {format_duration(HOST_DELAY)} in all, and you "
            f"have {format_duration(left)} left. A moderator can give more."
        )
    return left
