"""The organiser's commands that open a tournament, set its options and invite people to it."""

import secrets
from collections.abc import Mapping
from typing import Any

from sqlmodel import select

from pbem.durations import DAY
from pbem.kit import Move, Option, Refusal
from pbem.kit.errors import Ambiguous
from pbem.kit.match import AnyGame
from pbem.kit.options import read_options
from pbem.kit.words import count
from pbem.mailboxes import mailbox_of
from pbem.referee.actor import Trust
from pbem.referee.commands import starting
from pbem.referee.commands.catalogue import Position, Scope
from pbem.referee.commands.context import CommandContext
from pbem.referee.commands.slots import read_details
from pbem.referee.tables import lobby, options, play
from pbem.referee.tables.transitions import change_role
from pbem.referee.tournaments import describe
from pbem.referee.tournaments.addressing import at_a_tournament, own_tournament
from pbem.referee.tournaments.locked_tournament import LockedTournament, check_room
from pbem.referee.upkeep.rate_limits import INVITATIONS_TO_ONE, Limit, hit_or_refuse, pair
from pbem.store.models import Entrant, Person, Role, Tournament

_FEWEST_INVITED = 3
_MAX_HEATS = 6
_USUAL_SIZE = 4
_OPENINGS = Limit("new tournaments", 3, DAY)
_INVITATIONS = Limit("invitations to tournaments", 80, 7 * DAY)
_BY_ADDRESS = "A tournament's guests are invited by their addresses."
_NO_BOTS = "A tournament is for people. A bot only takes over from somebody who drops out."
_NOT_HERE = {"players": "For the number of players at each table, write size=4.", "bots": _NO_BOTS}
_TOURNAMENT = "(tournament|tourney|championship|competition)"


def tournament_options(game: AnyGame) -> list[Option]:
    size = min(game.players, key=lambda players: abs(players - _USUAL_SIZE))
    return [
        Option.whole("heats", "How many games each plays first", range(1, _MAX_HEATS + 1), 2),
        Option.whole("size", "How many sit at a table, and play the final", game.players, size),
    ]


def _read_options(
    ctx: CommandContext, move: Move, game: AnyGame, typed: Mapping[str, str]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Gives the value of each option, and the fields of `Tournament` that follow from them."""
    site, own = ctx.tx.site, tournament_options(game)
    starting.check_option_names(game, move, typed, own)
    for name in sorted(typed.keys() & _NOT_HERE.keys()):
        raise Refusal(f"A tournament has no option {name}. {_NOT_HERE[name]}")
    known = [*own, *options.table_options(game, site.min_deadline), *game.options]
    values = read_options([o for o in known if o.name not in _NOT_HERE], {**game.faster, **typed})
    return values, {
        "options": dict(typed),
        "heats": values["heats"],
        "size": values["size"],
        "table_columns": options.columns_for(site, game, ctx.person, values),
    }


def _plan(ctx: CommandContext, move: Move) -> tuple[Tournament, bool, list[str]]:
    """The tournament, whether the organiser plays, and the guests' addresses. Nothing is stored."""
    tx, game = ctx.tx, ctx.tx.site.games[move["game"]]
    if not tx.site.may_host(ctx.person.address or "@"):
        raise Refusal("Only some people may open tables or tournaments here.")
    addresses, names, typed, _ = read_details(move.get("details") or "")
    if names:  # an organiser is shown every guest's address, so must know it already
        without = str(move).replace(f", {', '.join(names)}", "")
        raise Ambiguous(_BY_ADDRESS, [without]) if addresses else Refusal(_BY_ADDRESS)
    values, fields = _read_options(ctx, move, game, typed)
    mailboxes = [mailbox_of(address) for address in addresses]
    for address in addresses:
        if mailboxes.count(mailbox_of(address)) > 1:
            raise Refusal(f"{address} is in the list twice. Was one meant for somebody else?")
    guests = starting.guest_addresses(ctx, addresses)
    players, fewest = len(guests) + values["playing"], max(values["size"], _FEWEST_INVITED)
    if players < fewest:
        raise Refusal(
            f"That makes {count(players, 'player')}, and a tournament with size={values['size']} "
            f"needs at least {fewest}. Put everyone's address after WITH."
        )
    check_room(players)
    if len(guests) < len(addresses) and not values["playing"]:
        raise Refusal("Your own address is in the list, but you wrote playing=no. Leave one out.")
    if values["name"] in tx.site.games:
        raise Refusal(f"STANDINGS {values['name']} is for the game, so choose another name.")
    row = Tournament(
        name=lobby.free_name(tx, values["name"]),
        game=game.name,
        rules_version=game.version,
        organiser_id=ctx.person.id,
        seed=secrets.token_hex(32),
        created=tx.now,
        expires=tx.now + lobby.INVITATION_LIFETIME,
        **fields,
    )
    return row, values["playing"], guests


@Scope.TOURNAMENT.command(
    "NEW TOURNAMENT <game> [<details>]",
    "Run heats and a final; add WITH and addresses, and options like heats=2 size=4 playing=no",
    needs=Trust.SURE,
    precheck=_plan,
    plain_at=Position.NO_TABLE | Position.PLAYING | Position.WATCHING | Position.FINISHED,
    says=(
        f"({starting.OPEN}|hold|play|new) [up] [a] [new] [<game>] {_TOURNAMENT}",
        f"[<game>] {_TOURNAMENT} (with|for|between) <details>",
    ),
    details=(*starting.NEW_DETAILS, "(club|members|people|players)", "these"),
    means="Open a tournament of <game>[, with <details>]",
)
def new_tournament(ctx: CommandContext, move: Move) -> None:
    row, plays, guests = _plan(ctx, move)
    hit_or_refuse(ctx.tx, _OPENINGS, ctx.person.address, "new tournaments")
    ctx.tx.session.add(row)
    tournament = own_tournament(ctx, row.name)
    ctx.person.unsubscribed = False
    ctx.reply.title, ctx.reply.show_result = "You are the organiser", True
    ctx.say(f"Your tournament is called {row.name}. Reply to this mail to run it.")
    _enter_organiser(ctx, tournament, plays=plays)
    send_invitations(ctx, tournament, [ctx.tx.person(address) for address in guests])


@at_a_tournament("SET")
def set_options(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    tournament.require_forming()
    typed = read_details(move["options"]).options
    if "name" in typed:
        raise Refusal("A tournament keeps its name. To change your own, send SET NAME.")
    values, fields = _read_options(ctx, move, tournament.game, tournament.row.options | typed)
    tournament.row.sqlmodel_update(fields)
    ctx.say(f"You have changed the options: {move['options']}. {describe.terms(tournament)}")
    if "playing" in typed:
        _enter_organiser(ctx, tournament, plays=values["playing"])


def _enter_organiser(ctx: CommandContext, tournament: LockedTournament, *, plays: bool) -> None:
    own = tournament.seated(ctx.person)
    if own and not plays:
        change_role(own, Role.GONE)
    elif plays and not own:
        tournament.enter(ctx.person, Role.SEATED).contribution = play.contribution(ctx.actor.nonce)
        starting.ask_for_a_name(ctx)


@at_a_tournament("INVITE")
def invite(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    tournament.require_forming()
    guests = [guest_at(ctx, address) for address in move["guests"].split(", ")]
    ctx.say(f"You have sent {count(send_invitations(ctx, tournament, guests), 'invitation')}.")
    row = tournament.row
    row.expires = max(row.expires or 0, ctx.tx.now + lobby.INVITATION_LIFETIME)


def guest_at(ctx: CommandContext, address: str) -> Person:
    if "@" not in address:
        raise Refusal(_NO_BOTS if address == "bot" else _BY_ADDRESS)
    if not starting.guest_addresses(ctx, [address]):
        raise Refusal("That is your own address.")
    return ctx.tx.person(address)


def send_invitations(ctx: CommandContext, tournament: LockedTournament, to: list[Person]) -> int:
    """Gives how many. Only strangers count towards the limit, so a club can meet at will."""
    tx, organiser = ctx.tx, ctx.person
    theirs = select(Entrant.person_id).join(Tournament).where(Entrant.contribution != "")
    regulars = set(tx.session.exec(theirs.where(Tournament.organiser_id == organiser.id)))
    for guest in to:
        if guest.id not in regulars:
            what = "invitations to people who have never joined a tournament of yours"
            hit_or_refuse(tx, _INVITATIONS, organiser.address, what)
        hit_or_refuse(tx, INVITATIONS_TO_ONE, pair(organiser, guest), "invitations to one person")
        entrant = tournament.entrant_for(guest.id)
        if entrant and entrant.role != Role.GONE:
            raise Refusal(f"{guest.address} is already invited, or has a place.")
        if entrant and entrant.was_drawn:
            raise Refusal(f"{guest.address} has left this tournament, and cannot come back.")
        if guest.gets_mail:
            tournament.enter(guest, Role.INVITED).may_return = True
            tournament.send(guest, "invitation", "Invitation")
        else:
            ctx.say(f"We cannot write to {guest.address}, so they are not invited.")
    return sum(guest.gets_mail for guest in to)
