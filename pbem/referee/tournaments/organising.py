"""The commands of a tournament's organiser. None of them shows a secret of a game."""

from sqlmodel import select

from pbem.durations import DAY, read_duration
from pbem.kit import Move, Refusal, Wordings
from pbem.kit.errors import Ambiguous
from pbem.kit.words import count, listing
from pbem.mailboxes import mailbox_of
from pbem.referee.actor import Trust
from pbem.referee.commands import hosting, naming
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
from pbem.referee.tables import play
from pbem.referee.tables.deadlines import HOST_DELAY
from pbem.referee.tables.transitions import change_role
from pbem.referee.tournaments import dropouts, entry, options, stages
from pbem.referee.tournaments.addressing import (
    at_a_tournament,
    own_tournament,
)
from pbem.referee.tournaments.locked_tournament import LockedTournament, live_tournaments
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
    check_option_names(game, move, typed, options.tournament_options(game))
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
    ctx.reply.title = "You are the organiser"
    ctx.say(f"Your tournament is called {row.name}. Reply to this mail to run it.")
    if plays:
        _enter_organiser(ctx, tournament, plays=True)
    _invite(ctx, tournament, [tx.person(address) for address in guests])


def _enter_organiser(ctx: CommandContext, tournament: LockedTournament, *, plays: bool) -> None:
    own = tournament.entrant_for(ctx.person.id)
    if own and own.role == Role.SEATED:
        if not plays:
            change_role(own, Role.GONE)
    elif plays:
        own = own or tournament.add_entrant(ctx.person)
        entry.accept(tournament, own, play.contribution(ctx.actor.nonce))
        entry.check_room(tournament.places_taken)
        ask_for_a_name(ctx)


def _invite(ctx: CommandContext, tournament: LockedTournament, guests: list[Person]) -> None:
    """Only strangers count towards the limit, so a club can meet as often as it likes."""
    tx, organiser = ctx.tx, ctx.person
    theirs = select(Entrant.person_id).join(Tournament).where(Entrant.contribution != "")
    regulars = set(tx.session.exec(theirs.where(Tournament.organiser_id == organiser.id)))
    for guest in guests:
        if guest.id not in regulars:
            what = "invitations to people who have never joined a tournament of yours"
            hit_or_refuse(tx, _INVITATIONS, organiser.address, what)
        pair = rate_limits.pair(organiser, guest)
        hit_or_refuse(tx, rate_limits.INVITATIONS_TO_ONE, pair, "invitations to one person")
        if invitation := entry.invite(tournament, guest):
            ctx.result.notices.append(invitation)
        else:
            ctx.say(f"We cannot write to {guest.address}, so they are not invited.")


def _require_organiser(ctx: CommandContext, tournament: LockedTournament) -> None:
    if ctx.person is not tournament.organiser:
        raise Refusal("Only the tournament's organiser can do that.")
    tournament.require_live()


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


@at_a_tournament("INVITE")
def invite(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    _require_organiser(ctx, tournament)
    tournament.require_forming()
    _invite(ctx, tournament, [_guest(ctx, address) for address in move["guests"].split(", ")])
    entry.check_room(tournament.places_taken)
    ctx.say("Here is who has been invited.")


@at_a_tournament("UNINVITE")
def uninvite(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    _require_organiser(ctx, tournament)
    entrant = _entrant(ctx, tournament, move, address := move["person"])
    if entrant.was_drawn:
        raise Refusal(f"The games have started. To take them out, send REPLACE {address} WITH bot.")
    if entrant.role == Role.SEATED and entrant.person_id != ctx.person.id:
        news = "The organiser has taken back your invitation."
        ctx.result.notices.append(tournament.tell(entrant, news))
    if entrant.role != Role.GONE:
        change_role(entrant, Role.GONE)
    entrant.may_return = False
    ctx.say(f"You have uninvited {address}.")
    ctx.result.notices += entry.start_if_all_answered(tournament)


@at_a_tournament("SET")
def set_options(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    _require_organiser(ctx, tournament)
    tournament.require_forming()
    game, row = tournament.game, tournament.row
    _, typed, _ = split_details(move["options"])
    check_option_names(game, move, typed, options.tournament_options(game))
    if "name" in typed:
        raise Refusal("A tournament keeps its name. To change your own, send SET NAME.")
    row.sqlmodel_update(options.columns_for(ctx.tx.site, game, ctx.person, row.options | typed))
    if "playing" in typed:
        _enter_organiser(
            ctx, tournament, plays=options.read_all(ctx.tx.site, game, typed)["playing"]
        )
    ctx.say(f"You have changed the options: {move['options']}.")


@at_a_tournament("START")
def start(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    _require_organiser(ctx, tournament)
    tournament.require_forming()
    if not entry.can_start(tournament):
        raise Refusal(f"It takes at least {stages.FEWEST_PLAYERS} players. Wait for more to join.")
    ctx.result.notices += stages.start_heats(tournament)


@at_a_tournament("CLOSE", once_started=Trust.SURE)
def close(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    _require_organiser(ctx, tournament)
    ctx.result.notices += stages.call_off(tournament, "its organiser has decided so.")


@at_a_tournament("NUDGE")
def nudge(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    _require_organiser(ctx, tournament)
    tables = [table for table in tournament.live_tables() if table.row.status == Status.PLAYING]
    named = [_entrant(ctx, tournament, move, move["person"])] if move.get("person") else []
    people, reminded = {each.person_id for each in named or tournament.entrants}, 0
    for table in tables:
        theirs = [member for member in table.seated if member.person_id in people]
        reminded += hosting.remind(ctx, table, "The organiser", theirs)
    for entrant in tournament.with_role(Role.INVITED):
        if entrant.person_id in people and hosting.may_remind_guest(ctx, f"entrant {entrant.id}"):
            title = "Reminder, your answer"
            ctx.result.notices.append(
                tournament.notice(tournament.people[entrant.id], "news", title)
            )
            reminded += 1
    hosting.tell_of_reminders(ctx, reminded)


@at_a_tournament("EXTEND")
def extend(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    _require_organiser(ctx, tournament)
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
    ctx.say(f"You have extended the deadline at {listing([table.row.name for table in tables])}.")
    if own := len(timed) - len(tables):
        ctx.say(f"That leaves {count(own, 'table')} where you play, and so cannot rule.")


@at_a_tournament("PAUSE", "RESUME")
def pause(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    _require_organiser(ctx, tournament)
    raise Refusal("A tournament is never paused. To give everyone more time, send EXTEND 2d.")


def _check_replace(ctx: CommandContext, move: Move) -> None:
    if all(row.organiser_id != ctx.person.id for row in live_tournaments(ctx.tx, ctx.person)):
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
    _require_organiser(ctx, tournament)
    old, _, new = move["addresses"].partition(" WITH ")
    entrant = _entrant(ctx, tournament, move, old)
    if not entrant.was_drawn:
        raise Refusal(f"{old} has no seat. Before the start, use UNINVITE and INVITE.")
    if entrant.person_id == ctx.person.id and entrant.role == Role.SEATED:
        raise Refusal("To leave it yourself, send RESIGN.")
    dropouts.require_impartial(tournament, entrant, ctx.person, "a moderator")
    if new == "bot":
        ctx.result.notices += dropouts.take_out(tournament, entrant, "The organiser")
        ctx.say(f"{old} is out of the tournament, and bots have any seats.")
        return
    if not dropouts.seats_of(tournament, entrant):
        raise Refusal(f"{old} has no game under way that somebody could take over.")
    if any(each.replaces_id == entrant.id for each in tournament.with_role(Role.INVITED)):
        raise Refusal("Somebody is already invited to take that place. UNINVITE them first.")
    named = naming.person_meant(move, new, naming.entrants_of(ctx.tx, tournament.row.id))
    guest = _guest(ctx, (named and named.address) or new)
    reserve = tournament.entrant_for(guest.id)
    if reserve and dropouts.was_knocked_out(tournament, reserve, entrant):
        reserve.replaces_id = entrant.id  # they have agreed to play, so they are not asked again
        ctx.result.notices += dropouts.take_over(tournament, reserve)
        return
    _invite(ctx, tournament, [guest])
    if (substitute := tournament.entrant_for(guest.id)) and substitute.role == Role.INVITED:
        substitute.replaces_id = entrant.id
        ctx.say(f"{new} is invited, and takes over from {old} on joining.")
