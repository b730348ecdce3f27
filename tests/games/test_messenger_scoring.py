"""Offers, endings and points."""

import re
from fractions import Fraction
from itertools import product

import pytest

from pbem.games.messenger.scoring import round_points, total
from pbem.kit import Refusal
from pbem.kit.conformance import lines_of
from pbem.kit.match import Match, Opening
from pbem.kit.page import Card, Facts
from tests.support.messenger import FT, GAME, PT, F, P, Talks, number, setup


def points(motive=0, special=0, bribes=0, government=0):
    return {cause: str(value) for cause, value in locals().items()}


def test_the_sources_example_pays_neither_government():
    talks = Talks(market=4).close("3 RED 1 GREEN 1")
    assert talks.view(None)["points"] == {F: points(1, 0, 1, 0), P: points(1, 0, 1, 0)}
    assert talks.winners == [F, P]


@pytest.mark.parametrize(
    ("dice", "paid"),
    [
        ("3", [F]),
        ("1 RED 1 GREEN 1", [F]),
        ("3 GREEN 1", []),
        ("4", []),
        ("4 RED 2", []),
        ("5", [P]),
    ],
)
def test_governments(dice, paid):
    earned = Talks().close(dice).view(None)["points"]
    assert {seat: earned[seat]["government"] for seat in earned} == {
        seat: "2" if seat in paid else "0" for seat in (F, P)
    }


@pytest.mark.parametrize(
    ("card", "met"),
    [
        ("sawmill-cousin", ("ACCEPT", 5)),
        ("roofs", ("ACCEPT", 3)),
        ("professor", ("ACCEPT", 4)),
        ("empty-vault", ("REJECT", 3)),
        ("burnt-orchard", ("REJECT", 5)),
    ],
)
def test_a_special_win_compares_the_white_die_with_the_market(card, met):
    for answer in ("ACCEPT", "REJECT"):
        for price in (3, 4, 5):
            talks = Talks().deal(F, card).close(f"{price} RED 6", answer)
            assert talks.view(F)["points"][F]["special"] == str(int((answer, price) == met))


def test_a_rejection_pays_no_bribe_and_no_government():
    talks = Talks().deal(P, "paper-forest").close("6 RED 6 GREEN 6", "REJECT")
    assert talks.view(None)["points"] == {F: points(), P: points(1, 1)}
    assert talks.winners == [P]


def test_all_can_win_with_one_score_at_both_countries_expense():
    talks = Talks().close("4 RED 3 GREEN 3")
    assert (talks.scores, talks.winners) == ({F: 4, P: 4}, [F, P])


def test_nobody_wins_if_all_score_nothing():
    talks = Talks().close("4", "REJECT")
    assert (talks.scores, talks.winners) == ({F: 0, P: 0}, [])


def test_the_translator_of_three_takes_half_of_both_bribes_and_no_reward():
    assert Talks(PT).close("5 RED 1 GREEN 4").view(None)["points"] == {
        F: points(1, 1, "1/2"),
        P: points(1, 1, 2, 2),
        PT: points(1, 0, "5/2"),
    }


def test_four_halve_their_die_and_are_rewarded_in_full():
    talks = Talks(FT, PT).close("5 RED 1 GREEN 4")
    assert talks.scores == {F: Fraction(5, 2), FT: Fraction(3, 2), P: 6, PT: 5}


@pytest.mark.parametrize(
    "command",
    [
        *("ACCEPT", "REJECT", "FORWARD", "EDIT hello", "OFFER 4", "OFFER 4\n\u200d"),
        *("OFFER 0 hi", "OFFER 7 hi", "OFFER 3 RED 0 hi", "OFFER 3 GREEN 7 hi"),
    ],
)
def test_bad_first_moves(command):
    talks = Talks()
    with pytest.raises(Refusal):
        talks.play(F, command)
    assert talks.match.state == Talks().match.state


def test_an_offer_without_words_goes_straight_across_where_allowed():
    talks = Talks(FT, PT, languages="mild", message="optional").offer("2").offer("5")
    talks.play(F, "OFFER 3")
    assert (talks.asked.seat, talks.view(P)["heard"]) == (P, "")


def test_a_die_given_twice_is_not_taken_for_the_message():
    with pytest.raises(Refusal, match="two red dice"):
        Talks().play(F, "OFFER 3 RED 1 RED 2 hello")
    assert Talks().offer("3 RED 1", "Red wood is best.").view(P)["heard"] == "Red wood is best."


def test_max_offers():
    talks = Talks(max_offers="2").offer("2").offer("5")
    assert [choice.command for choice in GAME.choices(talks.match.view(F))] == ["ACCEPT", "REJECT"]
    with pytest.raises(Refusal, match="ACCEPT or REJECT"):
        talks.play(F, "OFFER 3 hello")


def test_missed_deadlines():
    talks = Talks(FT).deal(F, "empty-vault")
    talks.play(F, "OFFER 3 hello")
    assert not talks.asked.last_warning
    talks.miss()
    assert talks.asked.last_warning and talks.view(P)["heard"] == "hello"
    talks.miss()
    assert talks.scores == {F: 2, FT: 0, P: 0}


def test_talks_with_no_offer_count_as_rejected_without_a_special_win():
    talks = Talks().deal(F, "empty-vault").deal(P, "paper-forest")
    talks.miss()
    assert talks.view(None)["points"] == {F: points(1), P: points(1)}


@pytest.mark.parametrize(
    ("dice", "winners"), [("5", [F]), ("4 RED 1", []), ("2 GREEN 1", [P]), ("3 GREEN 1", [])]
)
def test_a_spy_wins_by_the_other_governments_wish(dice, winners):
    earned = Talks(spy="on").deal(F, "mole").deal(P, "defector").close(dice).view(F)["points"]
    assert [seat for seat in earned if earned[seat]["special"] == "1"] == winners


def test_special_price_country_counts_bribes_for_freedonia_only():
    earned = Talks(special_price="country").close("3 RED 2").view(F)["points"]
    assert (earned[F]["special"], earned[P]["special"]) == ("1", "0")


def test_a_second_round_swaps_the_countries_and_adds_up():
    talks = Talks(rounds="2").close("5 RED 1")
    assert talks.scores == {F: 3, P: 4} and not talks.match.over
    view = talks.view(F)
    assert (view["offer"], view["heard"], view["said"], view["points"]) == (None,) * 4
    assert talks.round.players[F].card in talks.match.state.rules.deck.pottsylvania
    scores = GAME.show(talks.match.view(F))[0].scores
    assert {score.seat: score.note for score in scores} == {F: "seller", P: "buyer"}
    talks.round.market = 4
    talks.deal(F, "widows-fund").deal(P, "roofs").close("6 GREEN 3")
    assert talks.match.over and talks.scores == {F: 3 + 7, P: 4 + 1}
    assert talks.view(F)["points"][F] == points(2, 2, 4, 2)
    assert sum(isinstance(block, Card) for block in talks.dossier()) == 4


def stakes_shown(talks, seat):
    """The least and the most that the seat's mail promises, for a deal and for none."""
    (pay,) = (b for b in GAME.show(talks.match.view(seat)) if isinstance(b, Facts))
    assert pay.secret
    spans = (re.match(r"(?:(\S+) to )?(\S+) point|nothing", text) for _, text in pay.rows)
    return [(number(span[1] or span[2] or "0"), number(span[2] or "0")) for span in spans]


@pytest.mark.parametrize("translators", [(), (FT,), (FT, PT)], ids=len)
@pytest.mark.parametrize("dice", ["5", "2 RED 1", "4 RED 3 GREEN 5", "6 RED 6 GREEN 6"])
@pytest.mark.parametrize("style", ["classic", "intrigue"])
def test_a_mail_gives_the_least_and_the_most_that_each_answer_can_pay(translators, dice, style):
    talks = Talks(*translators, style=style).deal(P, "paper-forest").offer(dice)
    shown = {seat: stakes_shown(talks, seat) for seat in talks.round.players}
    round, rules = talks.round, talks.match.state.rules
    for answer, round.ending in enumerate(("accepted", "rejected")):
        paid = []
        audits = (1, 12) if rules.audit and not answer else (None,)
        for audit, *guesses in product(audits, *(w.candidates for w in round.wishes.values())):
            round.audit = audit
            for wish, guess in zip(round.wishes.values(), guesses, strict=True):
                wish.guess = guess
            paid.append({seat: total(each) for seat, each in round_points(round, rules).items()})
        for seat, spans in shown.items():
            assert spans[answer] == (min(p[seat] for p in paid), max(p[seat] for p in paid))


@pytest.mark.parametrize(
    ("seat", "market", "is_promised"), [(F, 1, 0), (F, 2, 1), (P, 5, 1), (P, 6, 0)]
)
def test_a_governments_reward_is_promised_only_where_it_can_be_won(seat, market, is_promised):
    lines = lines_of(GAME.show(Talks(market=market).match.view(seat)))
    assert sum(bool(re.search(f"(under|over) {market}", line)) for line in lines) == is_promised


def test_a_special_win_is_promised_only_where_it_can_be_met():
    for market in (1, 2):
        view = Talks(market=market).deal(F, "roofs").match.view(F)
        assert ("Special win" in repr(GAME.show(view))) == (market > 1)


def test_the_luck_of_the_start_covers_every_case():
    starts = [Match.begin(GAME, Opening(setup(), [None, P, None], str(n)))[0] for n in range(80)]
    rounds = [match.state.round for match in starts]
    assert {round.market for round in rounds} == {1, 2, 3, 4, 5, 6}
    assert {round.first for round in rounds} == {"Freedonia", "Pottsylvania"}
    assert {tuple(match.seats) for match in starts} == {
        (F, P, FT),
        (F, P, PT),
        (FT, P, F),
        (PT, P, F),
    }
    assert all(len({player.card for player in round.active}) == 3 for round in rounds)


@pytest.mark.parametrize("claims", [[FT, None], [FT, PT, None], [F, F]])
def test_impossible_claims(claims):
    with pytest.raises(Refusal):
        GAME.check_claims(claims)
