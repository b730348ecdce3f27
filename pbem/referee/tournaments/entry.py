"""Opening a tournament with its options, and the answers to its invitations."""

import secrets
from collections.abc import Mapping
from typing import Any

from pbem.kit import Option, Refusal
from pbem.kit.match import AnyGame
from pbem.kit.options import read_options
from pbem.kit.words import count
from pbem.referee.site import Site
from pbem.referee.tables import lobby, options
from pbem.referee.tables.lifecycle import PersonLost
from pbem.referee.tables.transaction import Transaction
from pbem.referee.tables.transitions import change_role
from pbem.referee.tournaments import dropouts, stages
from pbem.referee.tournaments.locked_tournament import LockedTournament
from pbem.store.models import Entrant, Person, Role, Tournament

_FEWEST_INVITED = 3
_MAX_PLAYERS = 64
_MAX_HEATS = 6
_USUAL_SIZE = 4
_NOT_FOR_TOURNAMENTS = {
    "players": "For the number of players at each table, write size=4.",
    "bots": "A tournament is for people. A bot only takes over from somebody who drops out.",
}


def tournament_options(game: AnyGame) -> list[Option]:
    size = min(game.players, key=lambda players: abs(players - _USUAL_SIZE))
    return [
        Option.whole("heats", "How many games each plays first", range(1, _MAX_HEATS + 1), 2),
        Option.whole("size", "How many sit at a table, and play the final", game.players, size),
    ]


def read_all(site: Site, game: AnyGame, typed: Mapping[str, str]) -> dict[str, Any]:
    """The value of each option of the tournament, its tables and its game. Raises `Refusal`."""
    for name in sorted(typed.keys() & _NOT_FOR_TOURNAMENTS.keys()):
        raise Refusal(f"A tournament has no option {name}. {_NOT_FOR_TOURNAMENTS[name]}")
    of_tables = options.table_options(game, site.min_deadline)
    known = [*tournament_options(game), *of_tables, *game.options]
    known = [option for option in known if option.name not in _NOT_FOR_TOURNAMENTS]
    return read_options(known, {**game.faster, **typed})


def plan(
    tx: Transaction, organiser: Person, game: AnyGame, guests: int, typed: Mapping[str, str]
) -> tuple[Tournament, bool]:
    """The tournament that is asked for, and whether its organiser plays. Nothing is stored."""
    if not tx.site.may_host(organiser.address or "@"):
        raise Refusal("Only some people may open tables or tournaments here.")
    values = read_all(tx.site, game, typed)
    players, fewest = guests + values["playing"], max(values["size"], _FEWEST_INVITED)
    if players < fewest:
        raise Refusal(
            f"That makes {count(players, 'player')}, and a tournament with size={values['size']} "
            f"needs at least {fewest}. Put everyone's address after WITH."
        )
    check_room(players)
    if values["name"] in tx.site.games:
        raise Refusal(f"STANDINGS {values['name']} is for the game, so choose another name.")
    row = Tournament(
        name=lobby.free_name(tx, values["name"]),
        game=game.name,
        rules_version=game.version,
        organiser_id=organiser.id,
        options=dict(typed),
        heats=values["heats"],
        size=values["size"],
        table_columns=options.columns_for(tx.site, game, organiser, values),
        seed=secrets.token_hex(32),
        created=tx.now,
        expires=tx.now + lobby.INVITATION_LIFETIME,
    )
    return row, values["playing"]


def check_room(players: int) -> None:
    if players > _MAX_PLAYERS:
        raise Refusal(f"That makes {players} players. A tournament takes {_MAX_PLAYERS}.")


def invite(tournament: LockedTournament, guest: Person) -> bool:
    """Gives whether we may write to them."""
    entrant, row = tournament.entrant_for(guest.id), tournament.row
    if entrant and entrant.role != Role.GONE:
        raise Refusal(f"{guest.address} is already invited, or has a place.")
    if entrant and entrant.was_drawn:
        raise Refusal(f"{guest.address} has left this tournament, and cannot come back into it.")
    if not guest.gets_mail:
        return False
    tournament.enter(guest, Role.INVITED).may_return = True
    if row.expires:
        row.expires = max(row.expires, tournament.tx.now + lobby.INVITATION_LIFETIME)
    tournament.send(guest, "invitation", "Invitation")
    return True


def strike_off(tournament: LockedTournament, entrant: Entrant, why: str) -> None:
    """Remove somebody who has no seat yet, and tell the organiser why."""
    change_role(entrant, Role.GONE)
    tournament.report(entrant, why)
    stages.start_if_all_answered(tournament)


def on_person_lost(tx: Transaction, lost: PersonLost) -> None:
    """Nobody waits for an answer that cannot come. Seats are looked after by their tables."""
    person = tx.session.get_one(Person, lost.person_id)
    for row in tx.live_tournaments(person):
        tournament = LockedTournament(tx, row.id)
        entrant = tournament.entrant_for(person.id)
        if tournament.forming and person is tournament.organiser and not lost.by_a_bounce:
            stages.call_off(tournament, "its organiser has left.")
        elif not entrant or entrant.role == Role.GONE:
            continue
        elif entrant.role == Role.INVITED:
            bounced = "cannot be reached: the invitation bounced."
            strike_off(tournament, entrant, bounced if lost.by_a_bounce else "has declined.")
        elif lost.by_a_bounce:
            tournament.report(entrant, "gets no mail until they write to us, as ours bounces.")
        elif tournament.forming:
            strike_off(tournament, entrant, "has left.")
        elif dropouts.seats_of(tournament, entrant):
            tournament.report(entrant, f"has left. {dropouts.BOTS_HAVE_THE_SEATS}")
