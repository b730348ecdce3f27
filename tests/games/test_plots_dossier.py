"""Whether what the Plots dossier says is so."""

import re
from collections import Counter
from copy import deepcopy
from dataclasses import replace

import pytest

from pbem.kit.conformance import lines_of
from pbem.kit.page import Growth
from pbem.kit.simulation import RANDOM, Playthrough, play_game, settle
from tests.support.plots import GAME, Table, intrigue


def text_of(table):
    return "\n".join(lines_of(table.dossier))


def test_the_dossier_turns_over_every_card():
    table = intrigue().play("green: DECLINE", "blue: REDEEM 1", "red: ACCEPT")
    table.play("green: DEAL blue COOPERATE", "blue: ACCEPT DISSENT")
    table.play("red: PASS", "blue: PASS", "green: PASS")
    assert list(lines_of(table.dossier)) == [
        "Who lied",
        "red cheated blue out of 2 points in deal 1.",
        "Every sealed card",
        "Deal 1, 2 high",
        "red, cheated",
        "blue, played fair",
        "At level 1, both played fair.",
        "Cashed in round 3. red took 2 and green 1.",
        "Deal 2, 1 high",
        "green, played fair",
        "blue, cheated",
        "Never cashed in. It would have paid blue 1.",
        "Offers that came to nothing",
        "In round 3, red's offer to green was a trap.",
    ]


def honours_of(state, events):
    found = GAME.honours(state, [event.fact for event in events])
    return {honour.title: +Counter(honour.counts) for honour in found}


def test_the_dossier_of_a_stopped_game_shows_the_open_proposal():
    table = intrigue()
    assert "In round 3, red's offer to green was a trap." in text_of(table)
    assert not honours_of(table.state, table.events)["The sixth sense"]


def test_the_dossier_of_a_game_without_cards():
    table = Table("red", "blue").play("red: PASS", "blue: PASS")
    assert list(lines_of(table.dossier)) == [
        "Not one card was sealed, so there is nothing to reveal."
    ]


@pytest.mark.parametrize("seed", range(3))
def test_the_dossier_counts_as_many_stances_as_were_typed(seed):
    played = play_game(GAME, settle(GAME), [RANDOM] * 4, seed)
    typed = Counter(entry.command.split()[-1] for entry in played.entries)
    blocks = GAME.dossier(played.match.state, [event.fact for event in played.events])
    cards = "\n".join(lines_of(blocks)).partition("Every sealed card")[2]
    for stance, did, was in (
        ("DISSENT", "cheated", "a trap"),
        ("COOPERATE", "played fair", "honest"),
    ):
        shown = cards.count(did) + cards.count(f"both {did}") + cards.count(f"was {was}")
        assert shown == typed[stance] > 0


@pytest.mark.parametrize("stance", ["COOPERATE", "DISSENT"])
def test_two_alike_cards_betray_nobody(stance):
    table = Table("red", "blue").play(f"red: DEAL blue {stance}", f"blue: ACCEPT {stance}")
    assert "Who lied\nNobody" in text_of(table.play("blue: REDEEM 1", "red: ACCEPT"))


def test_a_betrayal_costs_the_victim_their_own_rider_but_nobody_elses():
    table = Table("red", "blue", "green").play("red: DEAL blue DISSENT", "blue: ACCEPT COOPERATE")
    table.play("blue: RIDE 1 blue", "green: RIDE 1 blue", "red: RIDE 1 red", "blue: RIDE 1 blue")
    text = text_of(table.play("red: REDEEM 1", "blue: ACCEPT"))
    assert "red cheated blue out of 3 points in deal 1." in text


def scores_after(match, entry, *, honest=None, riders=True):
    """What the rules pay for a redemption, had one side been honest or had nobody ridden."""
    state = deepcopy(match.state)
    if honest:
        state.tops[state.proposal.deal][honest] = "COOPERATE"
    if not riders:
        state.deals = [replace(deal, riders=()) for deal in state.deals]
    replace(match, state=state).apply(entry)
    return Counter(state.scores)


@pytest.mark.parametrize("seed", range(20))
def test_every_figure_is_what_the_rules_did_pay_or_would_have(seed):
    played = Playthrough.begin(GAME, settle(GAME), [RANDOM] * (2 + seed % 5), seed)
    match, state = played.match, played.match.state
    cost, lost, ridden, dissents, dodged = (Counter() for _ in range(5))
    cuts = [0]
    while entry := played.next_entry():
        dissents[entry.seat] += entry.command.endswith("DISSENT")
        dodged[entry.seat] += entry.command == "DECLINE" and state.offered == "DISSENT"
        if entry.command == "ACCEPT":
            paid, tops = scores_after(match, entry), state.tops[state.proposal.deal]
            ridden += paid - scores_after(match, entry, riders=False)
            if len(set(tops.values())) == 2:
                victim, cheat = sorted(tops, key=tops.get)
                cuts.append(scores_after(match, entry, honest=cheat)[victim] - paid[victim])
                cost[cheat, victim] += cuts[-1]
                lost[victim] += cuts[-1]
        played.take(entry)
    blocks = GAME.dossier(state, [event.fact for event in played.events])
    text = "\n".join(lines_of(blocks))
    claimed = re.findall(r"(\w+) cheated (\w+) out of (\d+)", text)
    assert sum((Counter({(a, b): int(n)}) for a, b, n in claimed), Counter()) == cost
    assert [*(int(n) for *_, n in claimed), 0] == sorted(cuts, reverse=True)
    honours = honours_of(state, played.events)
    assert honours["Too trusting"] == +lost and honours["The passenger"] == +ridden
    assert honours["The snake"] == +dissents and honours["The sixth sense"] == +dodged
    for growth in (block for block in blocks if isinstance(block, Growth)):
        assert {score.seat: score.points for score in growth.scores[-1]} == state.scores
