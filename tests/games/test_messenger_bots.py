"""Whole games: the kit's checks, and the bots."""

from random import Random

import pytest

from pbem.games.messenger import edits
from pbem.games.messenger.bots import TEMPERS
from pbem.kit.conformance import check_all
from pbem.kit.simulation import RANDOM, play_games
from pbem.kit.tally import Tally
from tests.support.messenger import FT, GAME, F, P, Talks, setup

OPTIONS = [
    {},
    {"languages": "none", "edit_share": "0", "max_offers": "1"},
    {"freedu": "de,fr,ro", "edit_share": "1", "message": "optional", "deck": "balanced"},
    {"rounds": "2", "spy": "on", "special_price": "country", "mistranslation": "on"},
]


@pytest.mark.parametrize("options", OPTIONS)
def test_conformance(options):
    check_all(GAME, options, seeds=[OPTIONS.index(options)])


def test_every_option_is_checked():
    assert {name for options in OPTIONS for name in options} | {"pottsch"} == {
        option.name for option in GAME.options
    }


def test_the_bots_clearly_beat_the_random_player_over_a_thousand_games():
    for temper in GAME.tempers:
        tally = Tally()
        for played in play_games(GAME, setup(languages="none"), [temper, RANDOM], 200):
            tally.add(played)
        rows = {row.value: row for row in tally.rows()["temper"]}
        assert rows[temper].score.low > rows[RANDOM].score.high
        assert rows[temper].wins.low > 1.5 * rows[RANDOM].wins.high


@pytest.mark.parametrize("temper", GAME.tempers)
def test_a_bot_comes_to_a_close_against_endless_haggling(temper):
    talks, rng = Talks(), Random(0)
    while not talks.match.over:
        talks.offer("1 RED 6")
        talks.play(P, GAME.bot_move(talks.match.view(P), rng, temper))
        assert talks.round.offers <= TEMPERS[temper].patience + 1


@pytest.mark.parametrize(("card", "prices"), [("roofs", {1, 2, 3}), ("professor", {4})])
def test_a_bot_bargains_for_its_card(card, prices):
    view = Talks().deal(F, card).match.view(F)
    offers = [GAME.grammar.parse(GAME.bot_move(view, Random(n), "dutiful")) for n in range(20)]
    assert {int(offer["price"]) for offer in offers} <= prices
    assert all(20 < len(offer.text) < 200 for offer in offers)


@pytest.mark.parametrize(("mistranslation", "spent"), [("off", 3), ("on", 1)])
def test_a_bot_translator_uses_its_budget_against_a_deal_it_dislikes(mistranslation, spent):
    draft = "We are happy to pay four dollars for the wood, my friend."
    talks = Talks(FT, mistranslation=mistranslation).deal(FT, "empty-vault")
    talks.play(F, f"OFFER 4 {draft}")
    talks.play(FT, GAME.bot_move(talks.match.view(FT), Random(0), "shrewd"))
    heard = talks.view(P)["heard"]
    assert edits.cost(draft, heard) == spent
    assert "furious" in heard or "fool" in heard
