"""How many days a game takes. `python -m studies.pace --estimates` checks these figures."""

from pbem.games.messenger.options import Rules

_USUAL_OFFERS = 4
"""In one round, as the bots haggle."""
_DAYS_TO_PASS_ON = 0.5
"""Until the next person looks at their mail."""
_DAYS_TO_OPEN = 0.6


def expected_days(rules: Rules, people: int) -> float:
    offers = min(_USUAL_OFFERS, rules.max_offers or _USUAL_OFFERS)
    return rules.rounds * (_DAYS_TO_OPEN + offers * (people - 1) * _DAYS_TO_PASS_ON)
