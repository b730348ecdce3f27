"""How many days a game takes. `python -m studies.pace --estimates` checks these figures."""

from pbem.kit import Setup

_DAYS_FOR_TWELVE_CARDS = {
    "turns": {2: 13, 3: 27, 4: 33, 5: 42, 6: 49},
    "together": {2: 9, 3: 13, 4: 14, 5: 14, 6: 14},
}
"""By the number of people. Bots answer at once, and make little difference."""
_CASHING_IN = {"turns": 1, "together": 2}
"""Redeeming the last deals takes about as long as playing this many cards."""


def expected_days(setup: Setup, people: int) -> float:
    pace = setup.get("pace", "turns")
    usual, cashing_in = _DAYS_FOR_TWELVE_CARDS[pace][people], _CASHING_IN[pace]
    return usual * (int(setup["cards"]) + cashing_in) / (12 + cashing_in)
