"""Opening a tournament, and the answers to its invitations."""

import secrets
from collections.abc import Mapping

from pbem.kit import Refusal
from pbem.kit.match import AnyGame
from pbem.kit.words import count
from pbem.referee.notice import Notice
from pbem.referee.tables import lobby
from pbem.referee.tables.lifecycle import PersonLost
from pbem.referee.tables.transaction import Transaction
from pbem.referee.tables.transitions import change_role, invite_again
from pbem.referee.tournaments import bulletins, dropouts, options, stages
from pbem.referee.tournaments.locked_tournament import LockedTournament, live_tournaments
from pbem.store.models import Entrant, Person, Role, Tournament

_FEWEST_INVITED = 3


def plan(
    tx: Transaction, organiser: Person, game: AnyGame, guests: int, typed: Mapping[str, str]
) -> tuple[Tournament, bool]:
    """The tournament that is asked for, and whether its organiser plays. Nothing is stored."""
    if not tx.site.may_host(organiser.address or "@"):
        raise Refusal("Only some people may open tables or tournaments here.")
    values = options.read_all(tx.site, game, typed)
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
        seed=secrets.token_hex(32),
        created=tx.now,
        expires=tx.now + lobby.INVITATION_LIFETIME,
        **options.columns_for(tx.site, game, organiser, typed),
    )
    return row, values["playing"]


def check_room(players: int) -> None:
    if players > options.MAX_PLAYERS:
        raise Refusal(f"That makes {players} players. A tournament takes {options.MAX_PLAYERS}.")


def invite(tournament: LockedTournament, guest: Person) -> Notice | None:
    """Gives the invitation, unless we may not write to them."""
    entrant = tournament.entrant_for(guest.id)
    if entrant and entrant.role != Role.GONE:
        raise Refusal(f"{guest.address} is already invited, or has a place.")
    if entrant and entrant.was_drawn:
        raise Refusal(f"{guest.address} has left this tournament, and cannot come back into it.")
    if not guest.gets_mail:
        return None
    if entrant:
        invite_again(entrant)
    entrant = entrant or tournament.add_entrant(guest)
    entrant.may_return = True
    if tournament.forming:
        tournament.row.expires = tournament.tx.now + lobby.INVITATION_LIFETIME
    return bulletins.invitation(tournament, guest)


def accept(tournament: LockedTournament, entrant: Entrant, contribution: str) -> None:
    if entrant.role == Role.GONE:
        invite_again(entrant)
    change_role(entrant, Role.SEATED)
    entrant.name, entrant.contribution = tournament.people[entrant.id].known_as, contribution


def strike_off(tournament: LockedTournament, entrant: Entrant, why: str) -> list[Notice]:
    """Remove somebody who has no seat yet. The organiser is told their address, and `why`."""
    change_role(entrant, Role.GONE)
    person = tournament.people[entrant.id]
    if person is tournament.organiser:
        return start_if_all_answered(tournament)
    news = tournament.tell_organiser(f"{person.address or 'A guest'} {why}.")
    return [news, *start_if_all_answered(tournament)]


def start_if_all_answered(tournament: LockedTournament) -> list[Notice]:
    if tournament.forming and not tournament.with_role(Role.INVITED) and can_start(tournament):
        return stages.start_heats(tournament)
    return []


def can_start(tournament: LockedTournament) -> bool:
    return len(tournament.with_role(Role.SEATED)) >= stages.FEWEST_PLAYERS


def on_person_lost(tx: Transaction, lost: PersonLost) -> list[Notice]:
    """Nobody waits for an answer that cannot come. Seats are looked after by their tables."""
    notices, person = [], tx.session.get_one(Person, lost.person_id)
    for row in live_tournaments(tx, person):
        tournament = LockedTournament(tx, row.id)
        entrant = tournament.entrant_for(person.id)
        if tournament.forming and person is tournament.organiser and not lost.by_a_bounce:
            notices += stages.call_off(tournament, "its organiser has left.")
        elif entrant and entrant.role == Role.INVITED:
            why = (
                "cannot be reached: the invitation bounced" if lost.by_a_bounce else "has declined"
            )
            notices += strike_off(tournament, entrant, why)
        elif not entrant or entrant.role != Role.SEATED:
            continue
        elif lost.by_a_bounce:
            news = f"Our mail to {person.address} bounces, and stops until they write to us."
            notices.append(tournament.tell_organiser(news))
        elif tournament.forming:
            notices += strike_off(tournament, entrant, "has left")
        elif person is not tournament.organiser and dropouts.seats_of(tournament, entrant):
            news = f"{person.address or 'A player'} has left. {dropouts.BOTS_HAVE_THE_SEATS}"
            notices.append(tournament.tell_organiser(news))
    return notices
