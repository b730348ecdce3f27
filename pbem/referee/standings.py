"""Ratings, mean scores and the record of missed deadlines."""

from functools import cache
from typing import TYPE_CHECKING, Any

from sqlmodel import Session, select

from pbem.kit.match import AnyGame
from pbem.kit.page import Block, Grid, Heading, Text
from pbem.referee.room import Room
from pbem.store.models import Person, Standing

if TYPE_CHECKING:
    from openskill.models import PlackettLuce

_SHOWN = 20


@cache
def _model() -> "PlackettLuce":
    from openskill.models import PlackettLuce

    return PlackettLuce()


def update_standings(room: Room) -> None:
    """Count a game that has reached its end. Missed deadlines count even in an unrated one."""
    standings: dict[int, Standing] = {}
    for member in sorted(room.members, key=lambda member: member.person_id or 0):
        person = room.people.get(member.id)
        if person and person.address and (member.missed or member in room.seated):
            key: dict[str, Any] = {"game": room.game.name, "person_id": person.id}
            standing = room.session.get(Standing, key, with_for_update=True) or Standing(**key)
            standing.missed += member.missed
            room.session.add(standing)
            standings[member.id] = standing
    if not room.table.rated or any(member.id not in standings for member in room.seated):
        return
    scores = room.game.scores(room.match.state)
    winners = room.game.winners(room.match.state)
    rated = [(standings[member.id], member.seat or "") for member in room.seated]
    ratings = _model().rate(
        [[_model().rating(standing.mu, standing.sigma)] for standing, _ in rated],
        ranks=[sum(other > scores[seat] for other in scores.values()) for _, seat in rated],
    )
    for (standing, seat), (rating,) in zip(rated, ratings, strict=True):
        standing.games += 1
        standing.wins += seat in winners
        standing.points += float(scores[seat])
        standing.mu, standing.sigma = rating.mu, rating.sigma


def show_standings(
    session: Session, game: AnyGame, reader: Person, hidden: set[int]
) -> list[Block]:
    """The best, and the reader. The `hidden` appear without their names."""

    def worth(standing: Standing) -> float:
        if game.competitive:
            return _model().rating(standing.mu, standing.sigma).ordinal()
        return standing.points / max(standing.games, 1)

    rows = session.exec(select(Standing, Person).join(Person).where(Standing.game == game.name))
    ranked = sorted(
        (row for row in rows if row[0].games or row[0].missed),
        key=lambda row: (not row[0].games, -worth(row[0])),
    )
    lines = [
        [
            f"#{place}",
            "(at your table)" if person.id in hidden else person.known_as,
            f"{worth(standing):.1f}" if standing.games else "-",
            str(standing.games),
            str(standing.missed),
        ]
        for place, (standing, person) in enumerate(ranked, 1)
        if place <= _SHOWN or person.id == reader.id
    ]
    measure = "Rating" if game.competitive else "Mean"
    return [
        Heading(f"The standings in {game.title}"),
        Grid(["", "Player", measure, "Games", "Missed"], lines)
        if lines
        else Text("No rated game has been finished yet."),
        Text("Missed counts deadlines. A game in which a bot has moved is not rated.", "small"),
    ]
