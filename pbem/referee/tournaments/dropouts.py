"""Leaving a tournament that has started, and taking over a place in one."""

from pbem.kit import Refusal
from pbem.referee.tables import departures
from pbem.referee.tables.locked_table import Membership
from pbem.referee.tables.mentions import mention
from pbem.referee.tables.transitions import change_role
from pbem.referee.tournaments.locked_tournament import LockedTournament
from pbem.store.models import Entrant, Person, Role

BOTS_HAVE_THE_SEATS = "Bots play for them, unless you send REPLACE with a substitute."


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


def take_out(tournament: LockedTournament, entrant: Entrant, judge: str) -> None:
    if entrant.role != Role.SEATED:
        raise Refusal("They have already left the tournament.")
    drop_out(tournament, entrant)
    news = f"{judge} has taken you out of the tournament, and bots have your seats."
    tournament.tell(tournament.people[entrant.id], news)


def was_knocked_out(tournament: LockedTournament, person: Person, replaced: Entrant) -> bool:
    """Says whether the person missed the final, and so can stand in for this finalist."""
    reserve = tournament.entrant_for(person.id)
    is_free = reserve and tournament.is_still_in(reserve) and not reserve.is_finalist
    return replaced.is_finalist and bool(is_free)


def withdraw_spent_invitations(tournament: LockedTournament) -> None:
    """A substitute is invited to the games under way, and not to a later final."""
    for guest in tournament.with_role(Role.INVITED):
        if guest.replaces_id and not seats_of(tournament, replaced_by(tournament, guest)):
            change_role(guest, Role.GONE)


def replaced_by(tournament: LockedTournament, substitute: Entrant) -> Entrant:
    return tournament.tx.session.get_one(Entrant, substitute.replaces_id)


def take_over(
    tournament: LockedTournament, replaced: Entrant, person: Person, judge: str = "The organiser"
) -> None:
    """The person gets the seats, and the points of the games that they finish."""
    earlier = tournament.entrant_for(person.id)
    if earlier and earlier.was_drawn and not was_knocked_out(tournament, person, replaced):
        raise Refusal(f"{person.address} has, or has had, a place in this tournament.")
    substitute = tournament.enter(person, Role.SEATED)
    substitute.replaces_id = replaced.id
    substitute.was_drawn, substitute.is_finalist = True, replaced.is_finalist
    for table, holder in seats_of(tournament, replaced):
        departures.make_way_for(table, person, holder.seat)
        table.announce_to(holder, f"{judge} has given your place in the tournament to another.")
        successor = departures.replace_member(table, holder, person)
        successor.seen = 0
        table.announce(f"{judge} has brought in a substitute: {mention(successor)}.")
    if replaced.role == Role.SEATED:
        change_role(replaced, Role.GONE)
    withdraw_spent_invitations(tournament)
    tournament.report(substitute, f"has taken over from {replaced.name}.")
