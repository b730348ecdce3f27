"""Whether what the Messenger dossier says is so."""

import re
from collections import Counter
from fractions import Fraction

import pytest

from pbem.kit.conformance import lines_of
from pbem.kit.page import Card, Changes, Growth, Heading, Quote, Text
from pbem.kit.simulation import RANDOM, play_game
from tests.support.messenger import FT, GAME, PT, F, P, Talks, number, setup, with_favours


def test_it_opens_with_who_lied():
    talks = with_favours(FT, PT).deal(F, "empty-vault")
    talks.play(F, "OFFER 5 GREEN 4 I have a tall mast.")
    talks.play(FT, "EDIT I have a tall periscope.")
    talks.play(PT, "FORWARD")
    talks.play(P, "ACCEPT AND GRANT submarine")
    heading, *liars = talks.dossier()[:3]
    assert heading == Heading("Who lied")
    assert [(lie.text, talks.facts[lie.fact].seat) for lie in liars] == [
        (f"{F} haggled, but never wanted a deal.", F),
        (f"{FT} twisted 1 word of a message, and got a submarine.", FT),
    ]


def test_an_edit_stands_beside_the_guess():
    talks = with_favours(FT)
    talks.play(F, "OFFER 5 I have a tall mast.")
    talks.play(FT, "EDIT I have a tall periscope.")
    talks.play(P, "ACCEPT AND GRANT ferry")
    blocks = talks.dossier()
    at = next(at for at, block in enumerate(blocks) if isinstance(block, Changes))
    assert re.search("wanted a yacht.* guessed a ferry", blocks[at + 1].text)


def test_a_guess_before_any_message_is_told_as_that():
    talks = with_favours()
    talks.play(P, "GRANT ferry")
    lines = list(lines_of(talks.close("4").dossier()))
    assert lines[lines.index(f"{P} guessed a ferry.") - 1] == "Before any message"


def test_a_role_is_that_of_the_round_and_of_a_takeover():
    talks = Talks(FT, PT, rounds="2")
    talks.play(P, f"ACCUSE {F}")
    cards = [b for b in talks.close("4").close("4").dossier() if isinstance(b, Card)]
    roles = [card.lines[0] for card in cards if card.title.startswith(f"{FT}'s")]
    assert roles == ["Freedonia's negotiator", "Pottsylvania's translator"]


def test_talks_that_were_broken_off_show_every_card_and_no_points():
    talks = Talks(FT)
    talks.play(F, "OFFER 5 We love you.")
    blocks = GAME.early_dossier(talks.match.state, talks.facts)
    assert all(player.card.motive in repr(blocks) for player in talks.round.active)
    assert not re.search("Scored", repr(blocks))
    assert blocks[-2:] == [
        Quote(f"{F} meant", "We love you.", fact=0),
        Text("That message never arrived."),
    ]


def test_a_finished_round_keeps_its_points_when_the_next_is_broken_off():
    talks = Talks(rounds="2").close("5")
    blocks = talks.dossier()
    assert Heading("Round 2") in blocks
    scored = [line for line in lines_of(blocks) if line.startswith("Scored")]
    assert [line.split()[1] for line in scored] == [str(talks.scores[seat]) for seat in (F, P)]


@pytest.mark.parametrize("seed", range(18))
def test_points_and_words_are_those_of_the_game(seed):
    options = setup(languages="none", style=("classic", "intrigue")[seed % 2])
    played = play_game(GAME, options, [RANDOM] * (2 + seed % 3), seed)
    final = GAME.scores(played.match.state)
    facts = [event.fact for event in played.events if event.fact is not None]
    blocks = GAME.dossier(played.match.state, facts)
    totals = Counter(dict.fromkeys(final, Fraction(0)))
    for card in (b for b in blocks if isinstance(b, Card) and "'s card" in b.title):
        total, *parts = map(number, re.findall(r"[\d¼½¾]+", card.lines[-1]))
        assert total == sum(parts)
        totals[card.title.partition("'")[0]] += total
    assert dict(totals) == final
    charts = [{s.seat: s.points for s in b.scores[-1]} for b in blocks if isinstance(b, Growth)]
    assert charts == [final] * (seed % 2)

    moves = [GAME.grammar.parse(entry.command) for entry in played.entries]
    quotes = [block for block in blocks if isinstance(block, Quote)]
    meant = [quote for quote in quotes if quote.label.endswith("meant")]
    assert [quote.text for quote in meant] == [move.text for move in moves if move.name == "OFFER"]
    assert all(facts[quote.fact].text == quote.text for quote in meant)
    told = [q.text for event in played.events for q in event.quotes if q.label == "You heard"]
    assert [quote.text for quote in quotes if quote.label.endswith("heard")] == told
    words = []
    for block in blocks:  # With no machine, the changes shown lead from the one to the other.
        if isinstance(block, Changes):
            assert "".join(without("added", block)) == "".join(words)
            words = without("removed", block)
        elif isinstance(block, Quote) and block.label.endswith("meant"):
            words = block.text.split()
        elif isinstance(block, Quote):
            assert block.text.split() == words


def without(kind, changes):
    return "".join(text for how, text in changes.pieces if how != kind).split()
