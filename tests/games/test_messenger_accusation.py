"""Accusations, and the smaller tables that they leave."""

from fractions import Fraction

import pytest

from pbem.kit import Refusal
from pbem.kit.page import Quote
from tests.support.messenger import FT, GAME, PT, F, P, Talks

TEN_WORDS = "one two three four five six seven eight nine ten"


@pytest.mark.parametrize(("card", "winner"), [("silent-partner", F), ("widows-fund", P)])
def test_the_card_decides_who_goes(card, winner):
    talks = Talks().deal(P, card).offer("6 RED 6 GREEN 6")
    verdict = talks.play(F, "ACCUSE pottsylvanian")[0]
    assert verdict.key and verdict.reveals
    assert talks.scores == {F: 0, P: 0} | {winner: 1}
    assert talks.winners == [winner]


def test_a_country_left_alone_shares_one_point():
    talks = Talks(FT)
    talks.play(FT, "ACCUSE pottsylvanian")
    assert talks.scores == {F: Fraction(1, 2), FT: Fraction(1, 2), P: 0}


@pytest.mark.parametrize(
    ("typed", "seat"),
    [
        ("Pottsylvania", P),
        ("the Pottsylvanian negotiator!", P),
        ("negotiator", P),
        ("pottsylvanian translator", PT),
        ("Pottsylvania's translator", PT),
        ("Freedonian‑Translator", FT),
    ],
)
def test_seats_as_people_type_them(typed, seat):
    talks = Talks(FT, PT)
    move = GAME.grammar.parse(f"accuse {typed}")
    assert move.command.must_be_last
    talks.play(F, str(move))
    assert talks.view(None)["removed"] == [seat]


def test_an_unclear_seat_is_never_guessed():
    with pytest.raises(Refusal, match="which translator"):
        Talks(FT, PT).play(F, "ACCUSE translator")
    with pytest.raises(Refusal, match="swapped"):
        Talks(FT, PT, rounds="2").close("4").play(FT, "ACCUSE Freedonia")


def test_who_cannot_accuse_or_be_accused():
    talks = Talks(FT, PT).deal(P, "widows-fund")
    talks.play(FT, f"ACCUSE {P}")
    assert "The Widows' Fund" in talks.everything(None)
    assert talks.view(None)["delegates"][1]["card"] is None, "the accuser's card stays secret"
    for seat, accused, why in [
        (F, P, "cleared"),
        (F, FT, "already"),
        (F, F, "yourself"),
        (FT, F, "look"),
    ]:
        with pytest.raises(Refusal, match=why):
            talks.play(seat, f"ACCUSE {accused}")
    assert [choice.command for choice in GAME.extras(talks.match.view(F))] == [f"ACCUSE {PT}"]
    with pytest.raises(Refusal, match="has no"):
        Talks().play(F, f"ACCUSE {PT}")


def test_a_promoted_translator_inherits_the_offer_and_the_last_message():
    talks = Talks(FT, PT).offer("4 RED 2 GREEN 4", "aardvark")
    before = talks.asked
    talks.play(F, f"ACCUSE {P}")
    assert talks.asked.seat == PT and talks.asked.number != before.number
    assert talks.view(PT)["heard"] == "aardvark"
    assert "aardvark" not in repr(talks.view(P))
    talks.play(PT, "ACCEPT")
    assert talks.scores == {F: 1 + 1, FT: 1 + 1 + 3, P: 0, PT: 1 + 1 + 2}


def test_an_offer_stands_whoever_made_it_and_the_question_with_it():
    talks = Talks(FT).offer("4 RED 2")
    before = talks.asked
    talks.play(P, f"ACCUSE {F}")
    assert talks.asked == before
    talks.play(P, "ACCEPT")
    assert talks.scores == {F: 0, FT: 1 + 1 + 2, P: 1}


@pytest.mark.parametrize(
    ("passed", "accused", "rest_of_way"),
    [
        (0, FT, ["machine", PT, P]),
        (0, F, ["machine", PT, P]),
        (0, PT, [FT, "machine", P]),
        (0, P, [FT, "machine", PT]),
        (1, FT, ["machine", PT, P]),
        (1, PT, ["machine", P]),
        (2, FT, [PT, P]),
        (2, PT, [P]),
        (2, P, [PT]),
    ],
)
def test_a_message_under_way_skips_those_who_translate_no_more(passed, accused, rest_of_way):
    talks = Talks(FT, PT, languages="mild")

    def step():
        talks.translate() if talks.match.translation else talks.play(talks.asked.seat, "FORWARD")

    talks.play(F, "OFFER 4 hello")
    for _ in range(passed):
        step()
    (before,) = GAME.waiting(talks.match.state)
    talks.play(P if accused != P else F, f"ACCUSE {accused}")
    (after,) = GAME.waiting(talks.match.state)
    skipped = (passed, accused) in [(0, FT), (0, F), (2, PT), (2, P)]
    assert (after.number != before.number) == skipped
    way = [talks.round.awaited]
    while talks.round.message:
        step()
        way.append(talks.round.awaited)
    assert way == rest_of_way
    assert talks.view(way[-1])["heard"] == "hello en"


def test_the_removed_are_back_for_the_second_round():
    talks = Talks(rounds="2")
    talks.play(F, f"ACCUSE {P}")
    assert talks.scores == {F: 1, P: 0} and talks.view(P)["removed"] == []
    assert talks.view(F)["delegates"][0]["card"] is None


@pytest.mark.parametrize(
    ("edited", "removed"),
    [(TEN_WORDS.replace("one", "no"), P), (TEN_WORDS.replace("one", "no no"), FT)],
)
def test_mistranslation_is_more_than_half_the_budget(edited, removed):
    talks = Talks(FT, PT, mistranslation="on")
    talks.play(F, f"OFFER 4 {TEN_WORDS}")
    talks.play(FT, f"EDIT {edited}")
    verdict = talks.play(P, "ACCUSE freedonian translator of mistranslation")[0]
    assert verdict.quotes == [Quote("Before", TEN_WORDS), Quote("After", edited)]
    assert talks.view(None)["removed"] == [removed]
    assert "Professor" not in repr(GAME.show(talks.match.view(None)))
    with pytest.raises(Refusal, match="already"):
        talks.play(F, f"ACCUSE {FT} OF MISTRANSLATION")


def test_mistranslation_needs_the_option_a_translator_and_a_message():
    for talks, seat, why in [
        (Talks(FT).offer("4"), FT, "mistranslation=on"),
        (Talks(FT, mistranslation="on").offer("4"), F, "Only a translator"),
        (Talks(FT, mistranslation="on"), FT, "any message yet"),
    ]:
        with pytest.raises(Refusal, match=why):
            talks.play(P, f"ACCUSE {seat} OF MISTRANSLATION")


@pytest.mark.parametrize("typed", ["the Freedonian translator", "pottsylvanian negotiator"])
def test_after_the_swap_a_nationality_is_not_taken_for_a_seat(typed):
    talks = Talks(FT, PT, rounds="2").close("4")
    with pytest.raises(Refusal, match=rf"swapped.* {PT}"):
        talks.play(F, f"ACCUSE {typed}")
    assert talks.route(F, "TELL freedonian translator hello").audience == [FT]
    talks.play(F, f"ACCUSE {PT}")
    assert talks.round.players[PT].exposed


@pytest.mark.parametrize(("seat", "example"), [(F, P), (FT, P), (P, F), (PT, F)])
def test_the_accusation_that_mail_gives_as_its_example_is_not_of_a_compatriot(seat, example):
    extras = GAME.extras(Talks(FT, PT).match.view(seat))
    accusations = [choice.command for choice in extras if choice.command.startswith("ACCUSE")]
    assert accusations[0] == f"ACCUSE {example}" and len(accusations) == 3
