"""Points by placing, the order of a tournament's players, and their honours."""

from collections.abc import Mapping
from statistics import fmean

from pbem.kit.page import Block, Grid, Heading, Text
from pbem.kit.words import count
from pbem.referee.tables import standings as ratings
from pbem.referee.tables.honours import Deeds, awards, deeds_at
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tournaments.locked_tournament import LockedTournament
from pbem.store.models import Entrant, Person, Role


def rules(size: int) -> Text:
    return Text(
        f"First place at a table earns {count(size, 'point')} and last place 1, with the others "
        "evenly between. Players who tie share the points of their places. A game earns nothing if "
        "a bot or missed deadlines made most of your moves. Equal points are ranked by wins, then "
        "by scores against each table's mean, then by lot. The final decides the top places, and "
        "the heats break a tie in it.",
        "small",
    )


def points_for(places: Mapping[str, int], size: int) -> dict[str, float]:
    """`places` counts the seats ahead. A smaller table has the same top, bottom and mean."""
    step, taken = (size - 1) / (len(places) - 1), list(places.values())
    return {
        seat: size - step * (ahead + (taken.count(ahead) - 1) / 2) for seat, ahead in places.items()
    }


def record(tournament: LockedTournament, table: LockedTable) -> None:
    """A game that was ended early counts as a tie between all."""
    seats = [member.seat or "" for member in table.seated]
    scores = table.game.scores(table.match.state) if table.played_out else dict.fromkeys(seats, 0)
    winners = table.game.winners(table.match.state) if table.played_out else ()
    points = points_for(ratings.places(scores, winners), tournament.row.size)
    mean, finishers = fmean(map(float, scores.values())), ratings.finishers(table)
    is_final, name = table.row.heat is None, tournament.row.name
    for member, seat in zip(table.seated, seats, strict=True):
        if not (entrant := tournament.entrant_for(member.person_id)) or entrant.role != Role.SEATED:
            continue
        share = float(scores[seat]) / mean if mean > 0 else 1
        result = {"points": points[seat], "won": seat in winners, "share": share}
        if member not in finishers:
            result = dict.fromkeys(result, 0)
        entrant.results = [*entrant.results, {"is_final": is_final, **result}]
        if not is_final:
            earned = count(_rounded(result["points"]), "point")
            news = f"This game earns you {earned} in {name}. STANDINGS {name} shows everyone's."
            table.announce_to(member, news)


def ranked(tournament: LockedTournament) -> list[Entrant]:
    """All who were drawn to play. Those who have left come last."""

    def merit(entrant: Entrant) -> tuple[object, ...]:
        return (
            tournament.is_still_in(entrant),
            entrant.is_finalist,
            _total(entrant, "points", final=True),
            _total(entrant, "points"),
            _total(entrant, "won"),
            _total(entrant, "share"),
            tournament.luck(f"lot {entrant.id}"),
        )

    return sorted((e for e in tournament.entrants if e.was_drawn), key=merit, reverse=True)


def contenders(tournament: LockedTournament) -> list[Entrant]:
    return [entrant for entrant in ranked(tournament) if tournament.is_still_in(entrant)]


def verdict(tournament: LockedTournament, reader: Person) -> str:
    name = tournament.row.name
    champion = next((e for e in tournament.entrants if e.id == tournament.row.champion_id), None)
    if champion is None:
        return f"The tournament {name} is over, and nobody has won it."
    finals = [_total(e, "points", final=True) for e in contenders(tournament) if e.is_finalist]
    text = f"The champion of {name} is {champion.name}."
    if champion.person_id == reader.id:
        text += " Congratulations!"
    if len(finals) > 1 and finals[0] == finals[1]:
        text += " The final was tied, so the rule below decided."
    return text


def standings(tournament: LockedTournament, reader: Person) -> list[Block]:
    rows = []
    has_final = any(each["is_final"] for entrant in tournament.entrants for each in entrant.results)
    for place, entrant in enumerate(ranked(tournament), 1):
        marks = {
            "you": entrant.person_id == reader.id,
            "final": entrant.is_finalist and not has_final,
            "left": not tournament.is_still_in(entrant),
        }
        said = ", ".join(mark for mark, holds in marks.items() if holds)
        name = f"{entrant.name} ({said})" if said else entrant.name
        number = f"#{place}" if entrant.results or not tournament.live else "-"
        final = _rounded(_total(entrant, "points", final=True)) if entrant.is_finalist else "-"
        heats = sum(not result["is_final"] for result in entrant.results)
        points, wins = _rounded(_total(entrant, "points")), _total(entrant, "won")
        rows.append([number, name, *map(str, (final, points, heats, wins))])
    header = ["", "Player", "Final", "Points", "Heats", "Wins"]
    if not has_final:
        for row in (header, *rows):
            del row[2]
    heading = Heading(f"The standings of {tournament.row.name}")
    return [heading, Grid(header, rows), rules(tournament.row.size)]


def deeds_in(tournament: LockedTournament) -> list[Deeds]:
    rows = tournament.table_rows() if tournament.installed_game else ()
    tables = [table for row in rows if (table := tournament.tx.table(row.id)).match.over]
    return [
        (honour, entrant.id, amount)
        for table in tables
        for honour, member, amount in deeds_at(table)
        if (entrant := tournament.entrant_for(member.person_id)) and entrant.was_drawn
    ]


def honours(tournament: LockedTournament, deeds: list[Deeds], reader: Person) -> list[Block]:
    names = {each.id: "You" for each in tournament.entrants if each.person_id == reader.id}
    names |= {each.id: each.name for each in tournament.entrants if each.id not in names}
    return awards(deeds, names, {})


def _total(entrant: Entrant, field: str, *, final: bool = False) -> float:
    """Adds up the heats or the final. It is rounded, so that equal sums of thirds are equal."""
    total: float = sum(each[field] for each in entrant.results if each["is_final"] == final)
    return round(total, 6)


def _rounded(points: float) -> float:
    """A whole number has no decimal point."""
    return int(points) if points == int(points) else round(points, 2)
