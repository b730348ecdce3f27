"""Leaving a tournament that has started, and taking over a place in one."""

from pbem.kit import Refusal
from pbem.referee.notice import Notice
from pbem.referee.tables import departures
from pbem.referee.tables.locked_table import Membership
from pbem.referee.tables.mentions import mention
from pbem.referee.tables.transitions import change_role, invite_again
from pbem.referee.tournaments.locked_tournament import LockedTournament
from pbem.store.models import Entrant, Person, Role

BOTS_HAVE_THE_SEATS = "Bots have the seats, until you REPLACE them."


def seats_of(tournament: LockedTournament, entrant: Entrant) -> list[Membership]:
    """Lists the entrant's seats in the games under way, with any that a bot took from them."""
    seats = [
        Membership(table, table.seat_holder(seat))
        for table in tournament.live_tables()
        for seat in {m.seat for m in table.members if m.person_id == entrant.person_id and m.seat}
    ]
    return [each for each in seats if each.member.person_id in (entrant.person_id, None)]


def drop_out(tournament: LockedTournament, entrant: Entrant) -> None:
    change_role(entrant, Role.GONE)
    for table, holder in seats_of(tournament, entrant):
        if holder.person_id:
            departures.leave(table, holder)
        for member in table.members:  # or BACK would give them a seat that they had unsubscribed
            if member.person_id == entrant.person_id:
                member.held_until = None


def require_impartial(
    tournament: LockedTournament, entrant: Entrant, judge: Person, other_judge: str
) -> None:
    for table, _ in seats_of(tournament, entrant):
        if table.has_seated(judge):
            name = table.row.name
            raise Refusal(f"You play with them at {name}, so {other_judge} must rule on that.")


def take_out(tournament: LockedTournament, entrant: Entrant, judge: str) -> list[Notice]:
    if entrant.role != Role.SEATED:
        raise Refusal("They have already left the tournament.")
    drop_out(tournament, entrant)
    news = f"{judge} has taken you out of the tournament, and bots have your seats."
    return [tournament.tell(entrant, news)]


def was_knocked_out(tournament: LockedTournament, reserve: Entrant, replaced: Entrant) -> bool:
    """Says whether the reserve missed the final, and so can stand in for this finalist."""
    return replaced.is_finalist and tournament.is_still_in(reserve) and not reserve.is_finalist


def enter_in_place_of(tournament: LockedTournament, replaced: Entrant, person: Person) -> Entrant:
    """Enter a substitute without an invitation. `take_over` then gives them the seats."""
    substitute = tournament.entrant_for(person.id) or tournament.add_entrant(person)
    if substitute.was_drawn and not was_knocked_out(tournament, substitute, replaced):
        raise Refusal(f"{person.address} has, or has had, a place in this tournament.")
    if substitute.role == Role.GONE:
        invite_again(substitute)
    if substitute.role == Role.INVITED:
        change_role(substitute, Role.SEATED)
        substitute.name = person.known_as
    substitute.replaces_id = replaced.id
    return substitute


def withdraw_spent_invitations(tournament: LockedTournament) -> None:
    """A substitute is invited to the games under way, and not to a later final."""
    by_id = {entrant.id: entrant for entrant in tournament.entrants}
    for guest in tournament.with_role(Role.INVITED):
        if guest.replaces_id and not seats_of(tournament, by_id[guest.replaces_id]):
            change_role(guest, Role.GONE)


def take_over(
    tournament: LockedTournament, substitute: Entrant, judge: str = "The organiser"
) -> list[Notice]:
    """They get the seats, and the points of the games that they finish."""
    replaced = next(each for each in tournament.entrants if each.id == substitute.replaces_id)
    person, seats = tournament.people[substitute.id], seats_of(tournament, replaced)
    substitute.was_drawn, substitute.is_finalist = True, replaced.is_finalist
    for table, holder in seats:
        departures.make_way_for(table, person, holder.seat)
        table.announce_to(holder, f"{judge} has given your place, at all your tables, to another.")
        successor = departures.replace_member(table, holder, person)
        successor.seen = 0
        table.announce(f"{judge} has brought in a substitute: {mention(successor)}.")
    if replaced.role == Role.SEATED:
        change_role(replaced, Role.GONE)
    withdraw_spent_invitations(tournament)
    return [tournament.tell_organiser(f"{person.address} has taken over from {replaced.name}.")]
