"""Commands that open a table, or take or give up a place at one."""

import re
from collections.abc import Mapping, Sequence

from pbem.kit import Move, Option, Refusal
from pbem.kit.errors import Ambiguous
from pbem.kit.match import AnyGame
from pbem.kit.words import closest
from pbem.mailboxes import mailbox_of
from pbem.referee.actor import Trust
from pbem.referee.commands import naming
from pbem.referee.commands.catalogue import Position, Scope
from pbem.referee.commands.context import CommandContext
from pbem.referee.commands.slots import read_details
from pbem.referee.tables import departures, lobby, play
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.options import table_options
from pbem.referee.upkeep import rate_limits
from pbem.referee.upkeep.rate_limits import hit_or_refuse
from pbem.store.models import LIVE, Member, Person, Role, Status

Guests = dict[str, bool]
"""Each guest's address, with whether the host typed it."""
_MOST_WATCHERS = 20
_OF_ONE_TABLE = ("name", "playing")
OPEN = "start|begin|open|create|host|make|organise|organize|set up|setup|arrange|run"
NEW_DETAILS = (
    "(try|invite|against|between|plus|quick|use|each|only)",
    "(friend|friends|colleague|colleagues|partner|neighbour)",
    "(brother|sister|wife|husband|son|daughter|mum|mom|dad)",
    "(their|his|her) (address|addresses|email|emails)",
)
_THE_INVITATION = "([your|the|kind] (invitation|invite)|game|table|tournament)"


def guest_addresses(ctx: CommandContext, addresses: list[str]) -> list[str]:
    """One for each person, without the host. The server's own address is refused."""
    if any(map(ctx.tx.site.is_own, addresses)):
        raise Refusal("That is this server's own address. For a bot, use bots=1 or INVITE bot.")
    guests: dict[int | str, str] = {}
    for address in addresses:
        known = ctx.tx.find_person(address)
        guests.setdefault(known.id if known else mailbox_of(address), address)
    return [address for who, address in guests.items() if who != ctx.person.id]


def friends_named(ctx: CommandContext, move: Move, typed: str) -> dict[str, Person]:
    """Those who are named in a list of guests. The refusal does not betray who has muted them."""
    addresses, names, *_ = read_details(typed)
    friends, found = naming.friends_of(ctx.tx, ctx.person) if names else [], {}
    for name in names:
        if friend := naming.person_meant(move, name, friends):
            found[name] = friend
            continue
        why = f"I know of no {name} among those with whom you have finished a game."
        if addresses:  # it may only have stood beside its address
            raise Ambiguous(why, [str(move).replace(f", {name}", "")])
        raise Refusal(f"{why} Give their address instead.")
    return found


def _guests_of(ctx: CommandContext, move: Move) -> tuple[Guests, dict[str, str]]:
    """For NEW: the guests and the options."""
    details = move.get("details") or ""
    typed, _, options, _ = read_details(details)
    named = [friend.address or "" for friend in friends_named(ctx, move, details).values()]
    return {each: each in typed for each in guest_addresses(ctx, typed + named)}, options


def invite_guest(ctx: CommandContext, table: LockedTable, guest: Person, *, supplied: bool) -> None:
    lobby.invite(table, guest, supplied=supplied)
    host, pair = ctx.person.address, rate_limits.pair(ctx.person, guest)
    hit_or_refuse(ctx.tx, rate_limits.INVITATIONS, host, "invitations")
    hit_or_refuse(ctx.tx, rate_limits.INVITATIONS_TO_ONE, pair, "invitations to one person")


def _open_table(
    ctx: CommandContext, game: AnyGame, guests: Guests, options: dict[str, str], lead: str
) -> str:
    """Gives its name."""
    row, bots = lobby.plan_table(ctx.tx, ctx.person, game, len(guests), options)
    hit_or_refuse(ctx.tx, rate_limits.TABLES, ctx.person.address, "new tables")
    table = lobby.store_table(ctx.tx, row)
    host = table.add_member(ctx.person, Role.INVITED if row.host_plays else Role.WATCHING)
    lobby.seat_bots(table, bots)
    ctx.say(f"{lead} {row.name}.")
    ctx.reply.title = "Your table is open"
    if row.host_plays:
        _take_seat(ctx, table, host, None)
    else:
        ctx.set_table(table, host)
        ctx.person.unsubscribed = False
        ctx.say("You host it without a seat, and will see what is public, and the result.")
        lobby.start_if_full(table)
    for address, supplied in guests.items():
        invite_guest(ctx, table, ctx.tx.person(address), supplied=supplied)
    return row.name


def check_option_names(
    game: AnyGame, move: Move, options: Mapping[str, str], further: Sequence[Option] = ()
) -> None:
    """Ask about one that seems mistyped."""
    known = [option.name for option in (*table_options(game, 0), *game.options, *further)]
    for name in options.keys() - known:
        if guess := closest(name, known):
            mended = re.sub(rf"(?<!\S){name}=", f"{guess}=", str(move))
            raise Ambiguous(f"There is no option called {name}.", [mended])


def _check_new(ctx: CommandContext, move: Move) -> None:
    guests, options = _guests_of(ctx, move)
    game = ctx.tx.site.games[move["game"]]
    check_option_names(game, move, options)
    lobby.plan_table(ctx.tx, ctx.person, game, len(guests), options)


@Scope.STARTING.command(
    "NEW <game> [<details>]",
    "Open a table; add WITH and addresses or friends' names, and options like deadline=1d",
    needs=Trust.SURE,
    precheck=_check_new,
    plain_at=Position.NO_TABLE | Position.PLAYING | Position.WATCHING | Position.FINISHED,
    says=(
        f"({OPEN}) [up] [me|us] [a] [new|quick] (game|table|match|round)",
        f"({OPEN}) [a] [new] <game>",
        "play [a game] [of] [<game>] (with|against) [my] [friend|friends] <details>",
        "(<game> (with|against)|invite) <details>",
        "(new|another) (game|table) [of] <game>",
        "new (game|table|<game>)",
    ),
    details=NEW_DETAILS,
    suggests=("new", "play", "game"),
    means="Open a table of <game>[, with <details>]",
    implied=True,
)
def new(ctx: CommandContext, move: Move) -> None:
    _open_table(
        ctx, ctx.tx.site.games[move["game"]], *_guests_of(ctx, move), "Your table is called"
    )


@Scope.STARTING.command(
    "JOIN [<table>] [AS <seat>]",
    "Take a seat",
    aliases="JOIN (NOW|[THE] (GAME|TABLE|TOURNAMENT))",
    plain_at=Position.NO_TABLE,
    answers_at=Position.INVITED,
    says=(
        "((join|joining) [the] [table|game] [at|called]|(seat|sit|play) at [the] [table]) <table>",
        "(join|put me (in|on|at)|get me into|add me to) the <table> (table|game)",
        "(put me in|get me into|add me to|put me (on|at) the) [the] [table|game] [called] <table>",
        "i am ([so|totally|definitely|back] in|game|up for (it|that)|on board|keen|down)",
        "(sign me up|add me)",
        "(count|deal|put|pencil|book) me (in|down)",
        "(accept|accepted|joining|take part|participate)",
        "(will|to|lets) play",
        "i can (play|make it) after all",
        "(bring it on|can not wait)",
        "lets (go|do it|do this)",
        "(sounds|looks) [like] (fun|good fun|great fun)",
        "(ich bin dabei|bin dabei|je participe|me apunto|ci sono|ik doe mee)",
    ),
    details=(
        _THE_INVITATION,
        "(play|seat|take|totally|together)",
        "(with|join) you",
        "[thanks] for (inviting|asking|having) me",
        "(play|join) as <seat>",
        "(to|at|join|for) the <table> (table|game)",
        "[and] (looking|look) forward",
        "give it a (go|try|shot)",
    ),
    means="Take a seat[ at <table>][ as <seat>]",
    answer="yes",
)
def join(ctx: CommandContext, move: Move) -> None:
    name = move.get("table")
    names_the_game = name and name in ctx.tx.site.games and not ctx.tx.table_id(name)
    table = ctx.table(None if names_the_game else name)
    for at, member in departures.reserved_seats(ctx.tx, ctx.person):
        if at is table and table.started:
            ctx.person.unsubscribed = False
            departures.return_to_seat(ctx.tx, table, member)
            ctx.set_table(table, member)
            ctx.say(f"You have your seat at {table.row.name} back.")
            return
    _join_forming(ctx, table, move.get("seat"))


def _join_forming(ctx: CommandContext, table: LockedTable, claim: str | None) -> None:
    table.require(Status.FORMING)
    member = table.member_for(ctx.person.id)
    if member and member.role == Role.SEATED:
        ctx.set_table(table, member)
        lobby.seat(ctx.tx, table, member, claim or member.seat)
        ctx.say(f"You have claimed the seat {claim}." if claim else "You already have a seat.")
        return
    if not member or member.role != Role.INVITED:
        member = lobby.admit(table, ctx.person)
    elif table.host and (host := table.people.get(table.host.id)):
        # Friends may play many short games in a day. The limit is there against pestering.
        pair = rate_limits.pair(host, ctx.person)
        rate_limits.reset(ctx.tx, rate_limits.INVITATIONS_TO_ONE, pair)
    ctx.say(f"You have a seat at {table.row.name}.")
    ctx.reply.title = "You have a seat"
    table.announce_deed(member, "joined")
    _take_seat(ctx, table, member, claim)


def ask_for_a_name(ctx: CommandContext) -> None:
    if not ctx.person.name:
        ctx.say("We have no name for you yet. What should the others call you?")
        ctx.reply.suggest("To give a name", "SET NAME <name>")


def _take_seat(ctx: CommandContext, table: LockedTable, member: Member, claim: str | None) -> None:
    ctx.set_table(table, member)
    ctx.person.unsubscribed = False
    member.name = ctx.person.known_as
    ask_for_a_name(ctx)
    member.contribution = play.contribution(ctx.actor.nonce)
    lobby.seat(ctx.tx, table, member, claim)


@Scope.STARTING.command(
    "DECLINE",
    "Turn down an invitation",
    before_start=True,
    answers_at=Position.INVITED,
    says=(
        "i am out",
        "(count|leave) me out",
        "sit (this|it|this one) out",
        "(pass|skip|reject|refuse|declining|it is a no|say no)",
        "(not my (thing|cup of tea)|give (it|this|this one) a miss)",
        "(can|will) not (make it|play|join|take part|do it|be able to)",
        "[do] not (want|wish) to (play|join|take part)",
        "not (play|join|playing|joining)",
        "(keine zeit|can not this time)",
    ),
    details=(
        _THE_INVITATION,
        "at the moment",
        "this (month|week|year)",
        "[maybe] (next|another) time",
        "(afraid|unfortunately|sadly|must)",
        "[thanks] for (inviting|asking) me",
    ),
    suggests=(
        "(not now|no way|maybe next time|can not|(too|very) busy|(no|not have) time)",
        "go ahead without me",
    ),
    answer="no",
)
@Scope.STARTING.command(
    "LEAVE",
    "Give up a seat before the start, or stop watching",
    aliases="WITHDRAW",
    before_start=True,
    plain_at=Position.JOINED | Position.WATCHING,
    says=("(drop|pull|back) out", "stop watching", "i am out", "give up my seat"),
    details=("(game|table|tournament)", "after all", "need"),
)
def leave(ctx: CommandContext, move: Move) -> None:
    table, member = ctx.membership()
    table.require(*LIVE)
    if table.started and member.role == Role.SEATED:
        raise Refusal("The game has started. To leave it for good, send RESIGN.")
    declined = member.role == Role.INVITED
    departures.leave(table, member)
    ctx.say("You have declined the invitation." if declined else "You have left the table.")


@Scope.STARTING.command(
    "WATCH <table>",
    "Follow a game's public events",
    is_an_aside=True,
    aliases="OBSERVE",
    plain_at=Position.NO_TABLE,
    says=("(watch|follow|observe|spectate) [the] [table|game] [at] <table>",),
)
def watch(ctx: CommandContext, move: Move) -> None:
    table = ctx.table(move["table"])
    table.require(*LIVE)
    member = table.member_for(ctx.person.id)
    if member and member.role != Role.WATCHING:
        raise Refusal("You have a place at that table yourself. STATUS shows it.")
    if not member and len(table.with_role(Role.WATCHING)) >= _MOST_WATCHERS:
        raise Refusal(f"That table already has {_MOST_WATCHERS} watchers.")
    ctx.person.unsubscribed = False
    ctx.set_table(table, member or table.add_member(ctx.person, Role.WATCHING))
    ctx.say(f"You are watching {table.row.name}. To stop, reply LEAVE.")


@Scope.STARTING.command(
    "REMATCH",
    "Play again with the same people and options",
    plain_at=Position.FINISHED,
    says=(
        "(play|go|same) again",
        "(another (game|round|one|go)|one more [game|round|go|time])",
        "([have|yes to] a rematch|revenge|run it back)",
    ),
    details=(
        "same (people|players|table|crew|group|settings)",
        "(gg|that was fun)",
        "(good|great) game",
        "(play|start|set up|everyone|up for|demand)",
    ),
    suggests=("(again|another)",),
)
def rematch(ctx: CommandContext, move: Move) -> None:
    tx, old = ctx.tx, ctx.table()
    member = old.member_for(ctx.person.id)
    plays = bool(member and member.role == Role.SEATED)
    only_hosts = member is old.host and not old.row.host_plays
    if old.live or not old.started or not member or not (plays or only_hosts):
        raise Refusal("A rematch is for those who played a game to its end. Reply to its result.")
    if old.row.rematch and (opened := tx.table_named(old.row.rematch)).live:
        _go_to_rematch(ctx, opened, plays=plays)
        return
    others = (old.people.get(other.id) for other in old.seated if other is not member)
    guests = {person.address: False for person in others if person and person.address}
    options = {name: value for name, value in old.row.options.items() if name not in _OF_ONE_TABLE}
    options |= {"players": str(old.row.players), "bots": str(old.row.players - plays - len(guests))}
    options |= {} if plays else {"playing": "no"}
    game = tx.site.games[old.game.name]
    old.row.rematch = _open_table(ctx, game, guests, options, "The rematch is at")


def _go_to_rematch(ctx: CommandContext, table: LockedTable, *, plays: bool) -> None:
    name = table.row.name
    if plays and table.started and not table.member_for(ctx.person.id):
        raise Refusal(f"The rematch is at {name}, and goes on without you. You can WATCH {name}.")
    ctx.say(f"The rematch is at {name}{', and has started' if table.started else ''}.")
    if plays and not table.started:
        _join_forming(ctx, table, None)
    else:  # it is only named, as the old table's token must not reach into a game under way
        ctx.reply.suggest("To see it", f"STATUS {name}")
