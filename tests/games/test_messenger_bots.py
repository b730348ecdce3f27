"""Whole games: the kit's checks, and the bots."""

import re
from random import Random

import pytest

from pbem.games.messenger import clues
from pbem.games.messenger.appraisal import TEMPERS
from pbem.games.messenger.favours import favours_in, forbidden_in
from pbem.kit.conformance import check_game
from pbem.kit.simulation import RANDOM, play_games
from pbem.kit.tally import Tally
from pbem.resources import read_toml
from studies.intrigue_study import (
    Accuser,
    FittedRepeater,
    Guest,
    LateAccuser,
    Repeater,
    play,
    showing,
)
from tests.support.messenger import FAVOURS, FT, GAME, F, P, Talks, setup, with_favours
from tests.support.sizes import size

OPTIONS = [
    {"style": "intrigue", "audit": "off", "favours": "on", "edit_scope": "sentence"},
    {},
    {"languages": "none", "edit_share": "0", "max_offers": "1"},
    {"freedu": "de,fr,ro", "edit_share": "1", "message": "optional", "deck": "balanced"},
    {"rounds": "2", "spy": "on", "special_price": "country", "mistranslation": "on"},
]


@pytest.mark.parametrize("options", OPTIONS)
def test_conformance(options):
    seed = OPTIONS.index(options)
    for players in size([GAME.players[-1 - seed % 3]], GAME.players):
        check_game(GAME, players, options, seed)


def test_every_option_is_checked():
    assert {name for options in OPTIONS for name in options} | {"pottsch"} == {
        option.name for option in GAME.options
    }


@pytest.mark.slow
def test_the_bots_clearly_beat_the_random_player():
    for temper in GAME.tempers:
        tally = Tally()
        for played in play_games(GAME, setup(languages="none"), [temper, RANDOM], size(100, 200)):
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


@pytest.mark.parametrize(("mistranslation", "spent"), [("off", 2), ("on", 1)])
def test_a_bot_translator_uses_its_budget_against_a_deal_it_dislikes(mistranslation, spent):
    draft = "We are happy to pay four dollars for the wood, my friend."
    talks = Talks(FT, mistranslation=mistranslation).deal(FT, "empty-vault")
    talks.play(F, f"OFFER 4 {draft}")
    talks.play(FT, GAME.bot_move(talks.match.view(FT), Random(0), "shrewd"))
    heard = talks.view(P)["heard"]
    assert talks.match.state.words.cost(draft, heard) == spent
    assert "furious" in heard or "fool" in heard


@pytest.mark.parametrize(
    ("draft", "edited"),
    [
        ("I want a deck, and that is all there is to say.", r"I want a (periscope|torpedo|depth),"),
        ("Masts are what I like.", "(Periscopes|Torpedoes|Depths) are"),
        ("Please look in the envelope.", "Please look in the (periscope|torpedo|depth)."),
        ("I like elegant things.", "I like (deep|invisible|secret) things."),
    ],
)
def test_a_bot_translator_swaps_like_for_like_to_get_her_own_favour(draft, edited):
    talks = with_favours(FT)
    talks.play(F, f"OFFER 4 {draft}")
    talks.play(FT, GAME.bot_move(talks.match.view(FT), Random(0), "shrewd"))
    assert re.match(edited, talks.view(P)["heard"])
    assert GAME.bot_move(talks.match.view(P), Random(0), "shrewd") == "GRANT 3"


def test_a_bot_with_nothing_to_swap_forwards():
    talks = with_favours(FT)
    talks.play(F, "OFFER 4 Well, well, well.")
    assert GAME.bot_move(talks.match.view(FT), Random(0), "shrewd") == "FORWARD"


def test_a_bot_does_not_guess_before_it_has_heard_anything():
    assert GAME.bot_move(with_favours().match.view(F), Random(0), "shrewd").startswith("OFFER")


INTRIGUE = setup(style="intrigue", languages="none")


@pytest.mark.slow
@pytest.mark.parametrize(
    "trick",
    [
        Accuser(),
        LateAccuser(),
        FittedRepeater(listens=False, price=0, first=3, second=1),
        Repeater(hints=False, price=6, first=5, second=1),
        FittedRepeater(hints=False, price=5, first=1, second=1),
    ],
    ids=str,
)
def test_no_trick_beats_the_bots_at_intrigue(trick):
    shown, usual = (showing(guest, INTRIGUE, size(60, 300), "test") for guest in (trick, None))
    assert shown.wins.low <= 0.58
    assert shown.score.mean <= usual.score.mean


@pytest.mark.parametrize("country", ["freedonia", "pottsylvania"])
def test_accusing_blindly_in_both_rounds_wins_or_ties_at_most_58_percent(country):
    cards = INTRIGUE["deck"][country]
    both_wrong = (sum(card["patriotic"] for card in cards) / len(cards)) ** 2
    assert 1 - both_wrong <= 0.58


@pytest.mark.slow
def test_hints_are_worth_more_than_a_letter():
    hinting, mute = (
        showing(Guest(hints=each), INTRIGUE, size(120, 300), "test") for each in (True, False)
    )
    assert hinting.score.low > mute.score.high


def test_bots_bluff_and_sometimes_accuse():
    games = [
        state.round
        for state, _ in play(
            Repeater(price=6, second=6), setup(languages="none"), size(75, 150), ""
        )
    ]
    assert 0 < sum(round.ending == "walkover" for round in games) < len(games) / 2
    hostile = read_toml("messenger/phrases.toml")["say"]["hostile"]
    players = [player for round in games for player in round.players.values()]
    growlers = [p.card for p in players if any(line in (p.said or "") for line in hostile)]
    assert 0.3 < sum(card.wants_deal for card in growlers) / len(growlers) < 0.9


@pytest.mark.parametrize(
    "favours", [FAVOURS.values(), favours_in("messenger/favours-2.toml")], ids=["3", "2"]
)
def test_every_favour_has_hints_that_anyone_may_write_and_a_bot_understands(favours):
    for favour in favours:
        hints = clues.hints_at(favour)
        assert len(set(hints)) >= 4
        assert not forbidden_in(" ".join(hints), favours)
        assert clues.likeliest([f for f in favours if f.family == favour.family], hints) == [favour]


def test_a_bot_remembers_a_hint_and_varies_its_own():
    talks, rng = Talks(style="intrigue"), Random(0)
    wishes, said = talks.round.wishes, []
    for message in (clues.hints_at(wishes["Freedonia"].favour)[0], "x"):
        talks.offer("1", message)
        while (move := GAME.bot_move(talks.match.view(P), rng, "stubborn")).startswith("GRANT"):
            talks.play(P, move)
        talks.play(P, move)
        assert wishes["Freedonia"].is_granted
        said += [hint for hint in clues.hints_at(wishes["Pottsylvania"].favour) if hint in move]
    assert len(set(said)) == 2
