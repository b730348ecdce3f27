"""Who wins when the best scores are equal."""

from collections.abc import Callable, Sequence

from pbem.games.plots.state import Table
from pbem.kit.words import listing

RULE = (
    "Of equal scores, the one caught cheating least often wins, then the one who earned "
    "least by riding, and then the one who cashed in most deals."
)

Measure = Callable[[Table, str], int]
"""Of two players, the one with the lower figure comes first."""


def dissents(table: Table, seat: str) -> int:
    """Only turned cards count, so everyone can tell who would win."""
    return sum(conduct.dissented for conduct in table.conduct[seat].values())


def ridden(table: Table, seat: str) -> int:
    return table.scores[seat] - table.dealt.get(seat, 0)


def fewer_deals(table: Table, seat: str) -> int:
    """Counts the deals that they redeemed, and negates it, since more is better."""
    return -sum(each.cooperated + each.dissented for each in table.conduct[seat].values())


_STEPS: dict[Measure, str] = {
    dissents: "Times caught cheating",
    ridden: "Points from riding",
    fewer_deals: "Deals cashed in",
}


def leaders(table: Table, measures: Sequence[Measure] = ()) -> list[str]:
    """Lists the seats with the best score, narrowed down by each measure in turn."""
    ranks = {
        seat: (-score, *(measure(table, seat) for measure in measures))
        for seat, score in table.scores.items()
    }
    best = min(ranks.values())
    return [seat for seat, rank in ranks.items() if rank == best]


def winners(table: Table) -> list[str]:
    return leaders(table, list(_STEPS) if table.break_ties else ())


def account(table: Table) -> str | None:
    """How a tie was broken, if one was."""
    tied, won = leaders(table), winners(table)
    if won == tied:
        return None
    sentences = [f"{listing(tied)} had the same score."]
    measures = list(_STEPS)
    for step, (measure, what) in enumerate(_STEPS.items()):
        if len(left := leaders(table, measures[:step])) > 1:
            figures = listing([f"{seat} {abs(measure(table, seat))}" for seat in left])
            sentences.append(f"{what}: {figures}.")
    sentences.append(f"So {listing(won)} won.")
    return " ".join(sentences)
