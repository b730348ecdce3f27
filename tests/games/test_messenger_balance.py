"""The balanced deck keeps its promise. docs/balance.md has the figures from dealt games."""

from statistics import mean

import pytest

from pbem.games.messenger.decks import load_deck
from studies.balance_tuning import HELD_OUT, TUNED_ON, card_scores
from tests.support.sizes import sample


def gaps(name, tempers):
    """How far the furthest card is from the mean, and one country from the other."""
    deck = load_deck(name, None)
    sides, repeats = (deck.freedonia, deck.pottsylvania), 4 // len(tempers)
    trials = [card_scores(sides, temper, repeats) for temper in tempers]
    cards = [mean(card) for card in zip(*(a + b for a, b in trials), strict=True)]
    countries = mean(cards[: len(deck.freedonia)]), mean(cards[len(deck.freedonia) :])
    return max(abs(card / mean(cards) - 1) for card in cards), max(countries) / min(countries) - 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tempers", "furthest"), sample([(TUNED_ON, 0.10), ([HELD_OUT], 0.11)], 1), ids=str
)
def test_cards_are_within_about_a_tenth_and_countries_within_a_twentieth(tempers, furthest):
    cards, countries = gaps("balanced", tempers)
    assert cards < furthest and countries < 0.05
