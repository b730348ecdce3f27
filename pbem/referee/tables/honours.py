"""A game's honours, credited to the people who did the deeds."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from pbem.kit import Honour
from pbem.kit.page import Block, Card, Heading
from pbem.kit.words import count, listing
from pbem.referee.tables.locked_table import LockedTable
from pbem.store.models import Member

_MAX_SHARING = 3
"""An honour that more would share says nothing of any of them."""
Deeds = tuple[Honour, int, int]
"""Of which kind, by whom, and how many."""


def deeds_at(table: LockedTable) -> Iterator[tuple[Honour, Member, int]]:
    """Each holder of a seat gets what was counted while they had it."""
    counted_later = Counter[tuple[str, str]]()
    for member in reversed(table.members):
        if seat := member.seat:
            since = len(table.facts(member.first_entry)) if member.first_entry else 0
            for honour in table.game.honours(table.match.state, table.facts()[since:]):
                amount = honour.counts.get(seat, 0) - counted_later[honour.title, seat]
                counted_later[honour.title, seat] += amount
                yield honour, member, amount


def awards(
    deeds: Iterable[Deeds], names: Mapping[int, str], colours: Mapping[int, str]
) -> list[Block]:
    """A card for each honour, which names whoever did most, in the order of `names`."""
    totals: dict[str, tuple[Honour, Counter[int]]] = {}
    for honour, doer, amount in deeds:
        totals.setdefault(honour.title, (honour, Counter()))[1][doer] += amount
    cards: list[Block] = []
    for honour, total in totals.values():
        most = max(total.values())
        first, *rest = doers = [doer for doer in names if total[doer] == most]
        if most > 0 and len(doers) <= _MAX_SHARING:
            who = listing([names[doer] for doer in doers]) + (" each" if rest else "")
            deed = honour.deed.format(count(most, honour.unit))
            cards.append(
                Card(honour.title, [f"{who} {deed}."], "" if rest else colours.get(first, ""))
            )
    return [Heading("Honours and dishonours"), *cards] if cards else []
