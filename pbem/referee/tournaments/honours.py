"""The honours of all of a tournament's games, added up."""

from collections import Counter, defaultdict

from pbem.kit import Honour
from pbem.kit.page import Block, Card
from pbem.kit.words import count, listing
from pbem.referee.tables.standings import finishers
from pbem.referee.tournaments.locked_tournament import LockedTournament

_MAX_SHARING = 3
"""An honour that more would share says nothing of any of them."""


def honours_of(tournament: LockedTournament) -> list[Block]:
    kinds: dict[str, Honour] = {}
    totals: dict[str, Counter[int]] = defaultdict(Counter)
    for row in tournament.table_rows() if tournament.installed_game else ():
        table = tournament.tx.table(row.id)
        if not table.match.over:
            continue
        players = {m.seat: tournament.entrant_for(m.person_id) for m in finishers(table)}
        for honour in table.game.honours(table.match.state, table.facts()):
            kinds[honour.title] = honour
            for seat, amount in honour.counts.items():
                if (entrant := players.get(seat)) and entrant.was_drawn:
                    totals[honour.title][entrant.id] += amount
    cards: list[Block] = []
    for title, total in totals.items():
        most, honour = max(total.values()), kinds[title]
        names = [f'"{each.name}"' for each in tournament.entrants if total[each.id] == most]
        if most > 0 and len(names) <= _MAX_SHARING:
            who = f"{listing(names)} each" if len(names) > 1 else names[0]
            cards.append(Card(title, [f"{who} {honour.deed.format(count(most, honour.unit))}."]))
    return cards
