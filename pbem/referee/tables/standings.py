"""Ratings, mean scores and the record of missed deadlines."""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from typing import Any

from sqlalchemy import ColumnElement, func, tuple_
from sqlmodel import Session, col, select

from pbem.kit.match import AnyGame
from pbem.kit.page import Block, Grid, Heading, Text
from pbem.kit.words import count, listing
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.transaction import Transaction
from pbem.store.models import Member, Person, Standing

_SHOWN = 20
_SETTLED_AFTER = 5


def places(scores: Mapping[str, Fraction | int], winners: Collection[str]) -> dict[str, int]:
    """How many are ahead of each seat. A winner is ahead of one who only has the same score."""
    merits = {seat: (seat in winners, score) for seat, score in scores.items()}
    return {seat: sum(other > own for other in merits.values()) for seat, own in merits.items()}


def finishers(table: LockedTable) -> list[Member]:
    """The people who still have their seats, and made at least half of their moves. A substitute
    must have made one."""
    entries = table.entries()

    def has_finished(member: Member) -> bool:
        since = entries[member.first_entry :]
        moves = sum(entry.kind == "move" and entry.seat == member.seat for entry in since)
        if member.first_entry and not moves:
            return False
        return moves >= 2 * member.bot_moves + member.missed

    return [member for member in table.seated if member.person_id and has_finished(member)]


def update_standings(tx: Transaction, table: LockedTable) -> None:
    """Count a game that was played out. Missed deadlines count even in an unrated one."""
    if not table.played_out:
        return
    players = {m.person_id: m for m in table.members if m.person_id and m.seat}
    standings = {}
    for person_id, member in sorted(players.items()):
        key: dict[str, Any] = {"game": table.game.name, "person_id": person_id}
        standing = table.session.get(Standing, key, with_for_update=True) or Standing(**key)
        standing.missed += sum(m.missed for m in table.members if m.person_id == person_id)
        if table.people[member.id].address:
            table.session.add(standing)
        standings[member.id] = standing
    if len({member.seat for member in players.values()}) < 2:
        return
    if table.game.caveat(table.row.players) or not table.row.rated:
        table.announce("This game does not count in the standings.", key=False)
        return
    _rate(table, [(member, standings[member.id]) for member in players.values()])


def _rate(table: LockedTable, players: Sequence[tuple[Member, Standing]]) -> None:
    """Bots are left out. Those who did not finish count as beaten, and keep their own figures."""
    from openskill.models import PlackettLuce  # it is slow to import, and seldom needed

    game, finished, model = table.game, finishers(table), PlackettLuce()
    scores, winners = game.scores(table.match.state), game.winners(table.match.state)
    place_of = places(scores, winners)
    ratings = model.rate(
        [[model.rating(standing.mu, standing.sigma)] for _, standing in players],
        ranks=[place_of[m.seat or ""] if m in finished else len(scores) for m, _ in players],
    )
    for (member, standing), (rating,) in zip(players, ratings, strict=True):
        if member not in finished:
            text = "This game does not count in your standing, as you did not play it to its end."
            table.announce(text, to=[member], key=False)
            continue
        own = select(_worth(game)).filter_by(game=game.name, person_id=member.person_id)
        before = table.session.exec(own).one()
        change = f"goes from {before:.1f} to" if standing.games else "starts at"
        standing.games += 1
        if member.seat in winners:
            standing.wins += 1
        standing.points += float(scores[member.seat or ""])
        standing.mu, standing.sigma = rating.mu, rating.sigma
        now, measure = table.session.exec(own).one(), "rating" if game.competitive else "mean score"
        record = f"{count(standing.wins, 'win')} in {count(standing.games, 'game')}"
        news = f"Your {measure} in the standings {change} {now:.1f}, with {record}."
        table.announce_to(member, news)


def show_standings(
    session: Session, game: AnyGame, reader: Person, hidden: set[int]
) -> list[Block]:
    """The best, and the reader. The `hidden` appear without their names."""
    listed = (Standing.game == game.name, (col(Standing.games) > 0) | (col(Standing.missed) > 0))
    worth = _worth(game)
    order = (col(Standing.games) == 0, worth.desc(), col(Standing.person_id))
    rows = select(Standing, Person, worth).join(Person).where(*listed)
    ranked = list(enumerate(session.exec(rows.order_by(*order).limit(_SHOWN)), 1))
    is_among_them = any(person.id == reader.id for _, (_, person, _) in ranked)
    if not is_among_them and (own := session.exec(rows.where(Person.id == reader.id)).first()):
        mine, _, my_worth = own
        place = tuple_(col(Standing.games) == 0, -worth, col(Standing.person_id))
        is_ahead = place < (mine.games == 0, -my_worth, reader.id)
        ranked.append((session.exec(select(func.count()).where(*listed, is_ahead)).one() + 1, own))
    lines = [
        [
            f"#{place}",
            "(at your table)" if person.id in hidden else person.known_as + _mark(standing),
            f"{value:.1f}" if standing.games else "-",
            str(standing.games),
            str(standing.wins),
            f"{round(standing.points, 1):g}",
            str(standing.missed),
        ]
        for place, (standing, person, value) in ranked
    ]
    measure = "Rating" if game.competitive else "Mean"
    header = ["", "Player", measure, "Games", "Wins", "Pts", "Late"]
    grid = Grid(header, lines) if lines else Text("No rated game has been finished yet.")
    return [Heading(f"The standings in {game.title}"), grid, _notes(game)]


def _notes(game: AnyGame) -> Text:
    notes = [
        f"Somebody is new for their first {_SETTLED_AFTER - 1} games, when the figures say little.",
        "Pts is all their points, and Late their missed deadlines.",
        "A game counts for those who play it to its end, if two or more people began it.",
    ]
    if sizes := listing([str(size) for size in game.players if game.caveat(size)], "or"):
        notes.append(f"A game of {sizes} players does not count.")
    if game.competitive:
        notes.append("A rating starts near 0, and grows with good places and with games.")
    return Text(" ".join(notes), "small")


def _mark(standing: Standing) -> str:
    return " (new)" if standing.games < _SETTLED_AFTER else ""


def _worth(game: AnyGame) -> ColumnElement[Any]:
    """A cautious rating, or the mean score. In SQL, so that only those shown are loaded."""
    rating = col(Standing.mu) - 3 * col(Standing.sigma)
    mean = col(Standing.points) / func.nullif(Standing.games, 0)
    return func.coalesce(rating if game.competitive else mean, 0.0)
