"""The weights by which bots judge and choose, and the tempers that vary them.

Their values are in `data/plots/weights.csv`, for each size and pace of table, and were tuned
together against best responses. After changing one, run `studies.plots_rivals`.
"""

import csv
from dataclasses import dataclass
from functools import cache

from pbem.games.plots.state import Table
from pbem.resources import DATA

TEMPERS = {
    "loyal": {"honour": 0.35, "faith": 0.2},
    "wary": {"faith": -0.5, "urge": 0.15, "eagerness": -0.1},
    "sly": {"honour": -0.25, "whim": 0.1},
    "gambler": {"riding": 0.12, "raising": 0.08, "urge": -0.06},
}
"""What each adds to the usual weights."""


@dataclass(frozen=True)
class Temper:
    # Whether a player cooperates, in log-odds. All but `faith` and `mood` weigh tapered counts.
    faith: float
    """A stranger, before any evidence."""
    mood: float
    """For: a table at which most turned cards have cooperated."""
    kept: float
    """For: their turned cards that cooperated."""
    cheated: float
    """Against: those that dissented unprovoked."""
    feud: float
    """Against: their dissents against this partner."""
    revenge: float
    """Against: this partner's dissents against them."""
    selfishness: float
    """Against: their cards on their own side, in any deal on the table."""
    hiding: float
    """Against: their refusals to redeem any deal on the table."""
    backing: float
    """For: their cards on the partner's side of this deal, which their own dissent would sink."""
    self_riding: float
    """Against: their cards on their own side of this deal."""
    lateness: float
    """Against: a card sealed from a small hand, with little reputation left to need."""
    temptation: float
    """Against: riders that a dissent would have sunk when it was sealed."""
    height: float
    """Against: the deal's height."""

    # Whether a party agrees to redeem, in log-odds.
    goodwill: float
    """One who has nothing to gain or lose."""
    self_interest: float
    """For: what it would add to their lead."""
    refusal: float
    """Against: each time that they refused this deal."""
    stalling: float
    """Against: their refusals of any deal on the table."""

    # Who is winning.
    card_in_hand: float
    """The points expected of a card not yet played."""
    card_on_table: float
    """The chance that a deal is redeemed."""
    doubt: float
    """How much each refusal lowers that chance."""
    spread: float
    """A rival so many points further behind is about a third of the threat."""
    early_spread: float
    """Added to `spread` while there are cards to play."""

    # What it wants, in points.
    envy: float
    """The cost of a point for its best rival. With one rival no fair deal adds to a lead, so it has
    to be low there, or the bot would not play at all."""
    envy_with_ties: float
    """Added to `envy` where ties are broken."""
    resentment: float
    """The further cost of a point for a cheat."""
    spite: float
    """The further cost of a point for one who refuses to redeem."""
    regret: float
    """The share that it counts of a loss that it could refuse to redeem."""
    honour: float
    """The cost of dissenting against a friend."""
    reputation: float
    """Added to `honour` while it has cards to deal with."""
    honour_with_ties: float
    """Added to `honour` where a dissent can lose a tie."""

    # Dealing and riding, in points.
    opening: float
    """For a new deal, while it has cards to put on it."""
    founding: float
    """For a new deal on an empty table."""
    raising: float
    """For a raise."""
    dealing_with_ties: float
    """For a deal or a raise where ties are broken, since riding loses them."""
    riding: float
    """For riding the deal of two others."""
    own_riding: float
    """For riding its own deal."""
    turn_cost: float
    """Against a proposal, which may be declined."""
    snub: float
    """How much each proposal declined in a row lowers the value of another."""
    eagerness: float
    """For accepting a proposal."""
    choosiness: float
    """Against accepting: this share of the best ride that the card could take."""

    # Redeeming, in points.
    least_edge: float
    """It redeems only what adds this much to its lead."""
    room: float
    """Taken from `least_edge` when a full table keeps it from dealing."""
    urge: float
    """For spending a turn on a redemption."""
    greed: float
    """Added to `urge` by what the deal adds to its lead."""
    crowding: float
    """Added to `urge` on a full table."""
    rebuff: float
    """How much each refusal lowers the value of asking again."""

    # Choosing.
    idleness: float
    """A move worth less than this loses to a pass."""
    noise: float
    """The share by which chance alters the value of a move."""
    whim: float
    """The points by which chance alters the case for a dissent."""


def temper_at(table: Table, name: str) -> Temper:
    return _temper(len(table.order), table.together, name)


@cache
def usual_weights(players: int, together: bool) -> dict[str, float]:
    column = f"{players} {'together' if together else 'turns'}"
    rows = csv.DictReader((DATA / "plots" / "weights.csv").read_text("utf-8").splitlines())
    return {row["weight"]: float(row[column]) for row in rows}


@cache
def _temper(players: int, together: bool, name: str) -> Temper:
    usual, added = usual_weights(players, together), TEMPERS[name]
    return Temper(**{weight: value + added.get(weight, 0) for weight, value in usual.items()})
