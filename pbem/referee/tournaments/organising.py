"""What a tournament's organiser or a moderator can do there. None of it shows a game's secret."""

from sqlmodel import select

from pbem.durations import DAY, read_duration
from pbem.kit import Move, Refusal, Wordings
from pbem.kit.errors import Ambiguous
from pbem.kit.words import count
from pbem.mailboxes import mailbox_of
from pbem.referee.actor import Trust
from pbem.referee.commands import hosting, moderating, naming
from pbem.referee.commands.catalogue import Position, command
from pbem.referee.commands.context import CommandContext
from pbem.referee.commands.slots import split_details, split_names
from pbem.referee.commands.starting import (
    NEW_DETAILS,
    OPEN,
    ask_for_a_name,
    check_option_names,
    guest_addresses,
)
from pbem.referee.tables import options, play
from pbem.referee.tables.deadlines import HOST_DELAY
from pbem.referee.tables.transitions import change_role
from pbem.referee.tournaments import describe, dropouts, entry, stages
from pbem.referee.tournaments.addressing import (
    AT_ITS_TABLES,
    IN_ITS_MAIL,
    handles,
    own_tournament,
    require_proof,
)
from pbem.referee.tournaments.locked_tournament import FEWEST_PLAYERS, LockedTournament
from pbem.referee.upkeep import rate_limits
from pbem.referee.upkeep.rate_limits import Limit, hit_or_refuse
from pbem.store.models import Entrant, Person, Role, Status, Tournament

_OPENINGS = Limit("new tournaments", 3, DAY)
_INVITATIONS = Limit("invitations to tournaments", 80, 7 * DAY)
_BY_ADDRESS = "A tournament's guests are invited by their addresses."
_TOURNAMENT = "(tournament|tourney|championship|competition)"


def _plan(ctx: CommandContext, move: Move) -> tuple[Tournament, bool, list[str]]:
    """The tournament, whether the organiser plays, and the guests' addresses."""
    game = ctx.tx.site.games[move["game"]]
    names, details = split_names(move.get("details") or "")
    addresses, typed, _ = split_details(details)
    if names:  # an organiser is shown every guest's address, so must know it already
        without = str(move).replace(f", {', '.join(names)}", "")
        raise Ambiguous(_BY_ADDRESS, [without]) if addresses else Refusal(_BY_ADDRESS)
    check_option_names(game, move, typed, entry.tournament_options(game))
    mailboxes = [mailbox_of(address) for address in addresses]
    for address, mailbox in zip(addresses, mailboxes, strict=True):
        if mailboxes.count(mailbox) > 1:
            raise Refusal(f"{address} is in the list twice. Was one meant for somebody else?")
    guests = guest_addresses(ctx, addresses)
    row, plays = entry.plan(ctx.tx, ctx.person, game, len(guests), typed)
    if len(guests) < len(addresses) and not plays:
        raise Refusal("Your own address is in the list, but you wrote playing=no. Leave one out.")
    return row, plays, guests


def _check_new(ctx: CommandContext, move: Move) -> None:
    _plan(ctx, move)


@command(
    "NEW TOURNAMENT <game> [<details>]",
    "Run heats and a final; add WITH and addresses, and options like heats=2 size=4 playing=no",
    "tournament",
    needs=Trust.SURE,
    precheck=_check_new,
    plain_at=Position.NO_TABLE | Position.PLAYING | Position.WATCHING | Position.FINISHED,
    wordings=Wordings(
        says=(
            f"({OPEN}|hold|play|new) [up] [a] [new] [<game>] {_TOURNAMENT}",
            f"[<game>] {_TOURNAMENT} (with|for|between) <details>",
        ),
        details=(*NEW_DETAILS, "(club|members|people|players)", "these"),
        means="Open a tournament of <game>[, with <details>]",
    ),
)
def new_tournament(ctx: CommandContext, move: Move) -> None:
    tx = ctx.tx
    row, plays, guests = _plan(ctx, move)
    hit_or_refuse(tx, _OPENINGS, ctx.person.address, "new tournaments")
    tx.session.add(row)
    tx.session.flush()
    tournament = own_tournament(ctx, row.name)
    ctx.person.unsubscribed = False
    ctx.reply.title, ctx.reply.show_result = "You are the organiser", True
    ctx.say(f"Your tournament is called {row.name}. Reply to this mail to run it.")
    _enter_organiser(ctx, tournament, plays=plays)
    _invite(ctx, tournament, [tx.person(address) for address in guests])


def _enter_organiser(ctx: CommandContext, tournament: LockedTournament, *, plays: bool) -> None:
    own = tournament.entrant_for(ctx.person.id)
    if own and own.role == Role.SEATED:
        if not plays:
            change_role(own, Role.GONE)
    elif plays:
        own = tournament.enter(ctx.person, Role.SEATED)
        own.contribution = play.contribution(ctx.actor.nonce)
        _check_room(tournament)
        ask_for_a_name(ctx)


def _check_room(tournament: LockedTournament) -> None:
    entry.check_room(len(tournament.entrants) - len(tournament.with_role(Role.GONE)))


def _invite(ctx: CommandContext, tournament: LockedTournament, guests: list[Person]) -> int:
    """Gives how many. Only strangers count towards the limit, so a club can meet at will."""
    tx, organiser = ctx.tx, ctx.person
    theirs = select(Entrant.person_id).join(Tournament).where(Entrant.contribution != "")
    regulars = set(tx.session.exec(theirs.where(Tournament.organiser_id == organiser.id)))
    for guest in guests:
        if guest.id not in regulars:
            what = "invitations to people who have never joined a tournament of yours"
            hit_or_refuse(tx, _INVITATIONS, organiser.address, what)
        pair = rate_limits.pair(organiser, guest)
        hit_or_refuse(tx, rate_limits.INVITATIONS_TO_ONE, pair, "invitations to one person")
        if not entry.invite(tournament, guest):
            ctx.say(f"We cannot write to {guest.address}, so they are not invited.")
    return sum(guest.gets_mail for guest in guests)


def _guest(ctx: CommandContext, address: str) -> Person:
    if address == "bot":
        raise Refusal("A tournament is for people. A bot only takes over from one who drops out.")
    if "@" not in address:
        raise Refusal(_BY_ADDRESS)
    if not guest_addresses(ctx, [address]):
        raise Refusal("That is your own address.")
    return ctx.tx.person(address)


def _entrant(ctx: CommandContext, tournament: LockedTournament, move: Move, typed: str) -> Entrant:
    person = naming.person_meant(move, typed, naming.entrants_of(ctx.tx, tournament.row.id))
    if person and (entrant := tournament.entrant_for(person.id)):
        return entrant
    raise Refusal(f"You have not invited {typed} to this tournament.")


@handles(IN_ITS_MAIL, "INVITE")
def invite(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    tournament.require_forming()
    guests = [_guest(ctx, address) for address in move["guests"].split(", ")]
    ctx.say(f"You have sent {count(_invite(ctx, tournament, guests), 'invitation')}.")
    _check_room(tournament)


@handles(IN_ITS_MAIL, "UNINVITE")
def uninvite(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    entrant = _entrant(ctx, tournament, move, address := move["person"])
    if entrant.was_drawn:
        raise Refusal(f"The games have started. To take them out, send REPLACE {address} WITH bot.")
    if entrant.role == Role.SEATED and entrant.person_id != ctx.person.id:
        tournament.tell(tournament.people[entrant.id], "The organiser has taken back your place.")
    if entrant.role != Role.GONE:
        change_role(entrant, Role.GONE)
    entrant.may_return = False
    ctx.say(f"You have uninvited {address}.")
    stages.start_if_all_answered(tournament)


@handles(IN_ITS_MAIL, "SET")
def set_options(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    tournament.require_forming()
    game, row = tournament.game, tournament.row
    _, typed, _ = split_details(move["options"])
    check_option_names(game, move, typed, entry.tournament_options(game))
    if "name" in typed:
        raise Refusal("A tournament keeps its name. To change your own, send SET NAME.")
    row.options = row.options | typed
    values = entry.read_all(ctx.tx.site, game, row.options)
    row.heats, row.size = values["heats"], values["size"]
    row.table_columns = options.columns_for(ctx.tx.site, game, ctx.person, values)
    ctx.say(f"You have changed the options: {move['options']}.")
    if "playing" in typed:
        _enter_organiser(ctx, tournament, plays=values["playing"])
    ctx.say(describe.terms(tournament))


@handles(IN_ITS_MAIL, "START")
def start(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    tournament.require_forming()
    if not tournament.can_start:
        raise Refusal(f"It takes at least {FEWEST_PLAYERS} players. Wait for more to join.")
    stages.start_heats(tournament)


@handles(IN_ITS_MAIL, "CLOSE")
def close(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    if not tournament.forming:
        require_proof(ctx)
    stages.call_off(tournament, "its organiser has decided so.")


@handles(IN_ITS_MAIL, "NUDGE")
def nudge(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    tables = [table for table in tournament.live_tables() if table.row.status == Status.PLAYING]
    named = [_entrant(ctx, tournament, move, move["person"])] if move.get("person") else []
    people, reminded = {each.person_id for each in named or tournament.entrants}, 0
    for table in tables:
        theirs = [member for member in table.seated if member.person_id in people]
        reminded += hosting.remind(ctx, table, "The organiser", theirs)
    for entrant in tournament.with_role(Role.INVITED):
        if entrant.person_id in people and hosting.may_remind_guest(ctx, f"entrant {entrant.id}"):
            guest = tournament.people[entrant.id]
            tournament.send(guest, "news", "Reminder, your answer", show_result=True)
            reminded += 1
    hosting.tell_of_reminders(ctx, reminded)


@handles(AT_ITS_TABLES, "NUDGE")
def nudge_one_table(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    table = ctx.table(move.get("table"))
    table.require(Status.PLAYING)
    nudged = hosting.those_nudged(table, move)
    hosting.tell_of_reminders(ctx, hosting.remind(ctx, table, "The organiser", nudged))


@handles(AT_ITS_TABLES, "EXTEND")
def extend_one_table(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    if (table := ctx.table(move.get("table"))).has_seated(ctx.person):
        raise Refusal("You cannot rule on a table where you play. A moderator can.")
    hosting.extend_as_host(table, read_duration(move["duration"]) or 0, "The organiser")
    ctx.say(f"You have extended the deadline at {table.row.name}.")


@handles(IN_ITS_MAIL, "EXTEND")
def extend(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    seconds = read_duration(move["duration"]) or 0
    if tournament.forming:
        latest = ctx.tx.now + HOST_DELAY
        tournament.row.expires = min((tournament.row.expires or 0) + seconds, latest)
        ctx.say("Those who have not answered have more time.")
        return
    timed = [t for t in tournament.live_tables() if any(member.due for member in t.seated)]
    tables = [table for table in timed if not table.has_seated(ctx.person)]
    if not tables:
        raise Refusal("No deadline is running, except at tables where you play and cannot rule.")
    for table in tables:
        hosting.extend_as_host(table, seconds, "The organiser")
    where = f"{len(tables)} tables" if tables[1:] else tables[0].row.name
    ctx.say(f"You have extended the deadline at {where}.")
    if own := len(timed) - len(tables):
        ctx.say(f"That leaves out {count(own, 'table')} where you play, and so cannot rule.")


@handles(IN_ITS_MAIL, "PAUSE", "RESUME")
def pause(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    raise Refusal("A tournament is never paused. To give everyone more time, send EXTEND 2d.")


def _check_replace(ctx: CommandContext, move: Move) -> None:
    if all(row.organiser_id != ctx.person.id for row in ctx.tx.live_tournaments(ctx.person)):
        raise Refusal(
            "Only a moderator or a tournament's organiser can replace a player. A bot stands in "
            "for anyone who misses two deadlines in a row."
        )


@command(
    "REPLACE <addresses>",
    "Give the first player's place to the second, or to a bot",
    "tournament",
    needs=Trust.SURE,
    aliases=("SWAP",),
    precheck=_check_replace,
    plain_at=Position.ORGANISING,
    wordings=Wordings(
        says=("(replace|swap) <addresses>",), means="Replace <addresses>", risk="grave"
    ),
)
def replace(ctx: CommandContext, move: Move) -> None:
    tournament = own_tournament(ctx)
    tournament.require_run_by(ctx.person)
    old, _, new = move["addresses"].partition(" WITH ")
    entrant = _entrant(ctx, tournament, move, old)
    if not entrant.was_drawn:
        raise Refusal(f"{old} has no seat. Before the start, use UNINVITE and INVITE.")
    if entrant.person_id == ctx.person.id and entrant.role == Role.SEATED:
        raise Refusal("To leave it yourself, send RESIGN.")
    dropouts.require_impartial(tournament, entrant, ctx.person, "a moderator")
    if new == "bot":
        dropouts.take_out(tournament, entrant, "The organiser")
        ctx.say(f"{old} is out of the tournament, and bots have any seats.")
        return
    if not dropouts.seats_of(tournament, entrant):
        raise Refusal(f"{old} has no game under way that somebody could take over.")
    if any(each.replaces_id == entrant.id for each in tournament.with_role(Role.INVITED)):
        raise Refusal("Somebody is already invited to take that place. UNINVITE them first.")
    named = naming.person_meant(move, new, naming.entrants_of(ctx.tx, tournament.row.id))
    guest = _guest(ctx, (named and named.address) or new)
    if dropouts.was_knocked_out(tournament, guest, entrant):
        dropouts.take_over(tournament, entrant, guest)  # they have already agreed to play
    elif _invite(ctx, tournament, [guest]):
        tournament.enter(guest, Role.INVITED).replaces_id = entrant.id
        ctx.say(f"{new} is invited, and takes over from {old} on joining.")


@handles(AT_ITS_TABLES, "ADMIN REPLACE")
def replace_by_ruling(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    """A place in a tournament goes as a whole, so that the newcomer's games count."""
    table, old, person = moderating.check_replacement(ctx, move)
    people = [m.person_id for m in table.members if m.seat == old.seat and m.person_id]
    if not (entrant := people and tournament.entrant_for(people[-1])):
        raise Refusal("That bot only fills the table, and has no place in the tournament.")
    dropouts.require_impartial(tournament, entrant, ctx.person, "another moderator")
    if person:
        dropouts.take_over(tournament, entrant, person, "A moderator")
    else:
        dropouts.take_out(tournament, entrant, "A moderator")
        tournament.report(entrant, f"was taken out by a moderator. {dropouts.BOTS_HAVE_THE_SEATS}")


@handles(IN_ITS_MAIL, "ADMIN TERMINATE")
def call_off_by_ruling(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    tournament.require_live()
    if (own := tournament.entrant_for(ctx.person.id)) and own.role == Role.SEATED:
        raise Refusal(f"You play in {tournament.row.name}, so another moderator must rule on it.")
    moderating.log_ruling(ctx, move.heading())
    stages.call_off(tournament, "a moderator has decided so.")
    ctx.say(f"Done: {move.heading()}")
