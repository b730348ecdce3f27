"""Rounds that all play at once, by mail: sheets, their deadline, and what stays secret."""

import json
import random
import re

import pytest

from pbem.durations import DAY, HOUR
from pbem.kit.record import verify_record
from tests.support.direct import seats_of
from tests.support.players import any_choice
from tests.support.sizes import size
from tests.support.snapshots import set_up_once

OPTIONS = "pace=together deadline=2d grace=1h"


@pytest.fixture
def party(office):
    return office.party("plots", 3, OPTIONS)


@pytest.fixture
@set_up_once
def courted(office):
    """Round 2 is open, in which Ann has a deal from Bo and one from Cy to answer."""
    ann, bo, cy = party = office.party("plots", 3, OPTIONS)
    ann.reply("PASS")
    bo.reply(f"DEAL {ann.seat} COOPERATE")
    cy.reply(f"DEAL {ann.seat} DISSENT")
    return party


def sheet(player):
    sealed = player.state["view"]["sheet"]
    moves = [" ".join(str(v) for v in plan.values() if v) for plan in sealed["plans"]]
    return sealed["answers"], " ELSE ".join(moves)


def round_of(seat):
    return seat.member.sealed_round


def deadline_in(mail):
    return re.search(r"Reply by (.*?), or", " ".join(mail.text.split()))[1]


def test_a_whole_game_by_taps_leaves_a_record_that_verifies(office):
    party = office.party("plots", 4, f"{OPTIONS} cards=3")
    party.play_out(any_choice(random.Random(3), size(16, 1000)))
    seals = {s for m in party[0].mails for s in re.findall(r"Seal ([a-z2-7-]{19})", m.text)}
    record = json.loads(party[0].last.part(name="record.json"))
    verify_record(record, office.site.games, seals=list(seals))
    assert len(seals) > 3 and party.over


def test_a_sheet_in_one_mail(courted):
    ann, bo, cy = courted
    answer = ann.reply(
        f"ACCEPT DISSENT FROM Bo\ndecline from {cy.seat}\nDEAL Cy COOPERATE\nELSE DEAL Bo DISSENT"
    )
    assert "Your sheet is in" in answer and not ann.state["your_move"]
    assert sheet(ann) == (
        {bo.seat: "DISSENT", cy.seat: "DECLINE"},
        f"DEAL {cy.seat} COOPERATE ELSE DEAL {bo.seat} DISSENT",
    )


def test_each_tap_brings_the_next_part_under_the_same_deadline(office, courted):
    ann, _, _ = courted
    first, seen = ann.last, []
    while ann.state["your_move"]:
        assert ann.last.kind == "turn" and deadline_in(ann.last) == deadline_in(first)
        seen.append(ann.state["choices"][-1].split()[0])
        office.advance(HOUR)
        ann.reply(ann.state["choices"][-1])
    assert seen == ["DECLINE", "DECLINE", "PASS"]


def test_with_receipts_off_the_next_part_still_comes(courted):
    ann, bo, _ = courted
    ann.reply("SET RECEIPTS off")
    assert ann.reply(f"DECLINE FROM {bo.seat}").kind == "turn"


def test_any_mail_of_the_round_can_change_the_sheet_but_not_the_next(courted):
    ann, bo, cy = courted
    turn = ann.last
    for command in (f"DECLINE FROM {bo.seat}", f"DECLINE FROM {cy.seat}", "PASS"):
        ann.reply(command, turn)
    assert ann.reply(f"ACCEPT COOPERATE FROM {bo.seat}").kind != "error"
    bo.reply("PASS")
    cy.reply("PASS")
    assert [deal["sides"] for deal in ann.state["view"]["deals"]] == [[bo.seat, ann.seat]]
    assert ann.reply("PASS", turn).kind == "error" and sheet(ann) == ({}, "")


def test_a_bare_answer_is_asked_about_unless_one_proposal_is_left(courted):
    ann, bo, cy = courted
    assert "Which did you mean?" in ann.reply("DECLINE")
    ann.reply("1")
    ann.reply("ACCEPT COOPERATE")
    assert sorted(sheet(ann)[0].values()) == ["COOPERATE", "DECLINE"]
    assert sheet(ann)[0].keys() == {bo.seat, cy.seat}


@pytest.mark.parametrize("bare", ["DECLINE", "no thanks"])
def test_a_bare_answer_to_an_older_mail_may_be_a_change_of_mind(courted, bare):
    ann, bo, _ = courted
    turn = ann.last
    ann.reply(f"ACCEPT COOPERATE FROM {bo.seat}")
    assert "Which did you mean?" in ann.reply(bare, turn)


def test_once_the_sheet_is_in_a_plain_yes_to_a_whisper_is_only_talk(courted):
    ann, bo, cy = courted
    ann.reply("decline both and pass")
    bo.reply("TELL Ann Shall we be friends?")
    whisper = ann.last
    ann.reply("Yes", whisper)
    assert "| Yes" in bo.last
    ann.reply(f"ACCEPT COOPERATE FROM {bo.seat}", whisper)
    assert sheet(ann) == ({bo.seat: "COOPERATE", cy.seat: "DECLINE"}, "PASS")


def test_two_moves_in_one_mail_are_refused(party):
    ann, bo, _ = seats_of(party)
    assert "ELSE" in str(ann.submit(f"DEAL {bo.seat} COOPERATE", "PASS").refusal)
    assert sheet(ann) == ({}, "")


def test_the_mail_that_closes_a_round_is_read_to_its_end_first(courted):
    ann, bo, cy = seats_of(courted)
    bo.do("PASS")
    cy.do("PASS")
    whole = f"DECLINE FROM {bo.seat}", f"DECLINE FROM {cy.seat}", "PASS"
    assert ann.is_refused(*whole, f"RIDE 1 {bo.seat}") and round_of(ann) == 2
    ann.do(*whole, "SAY Not this time.")
    assert round_of(ann) == 3


def test_a_last_pass_can_carry_a_goodbye(party):
    ann, bo, cy = seats_of(party)
    ann.do("PASS")
    bo.do("PASS")
    cy.do("PASS", "SAY Good game")
    assert cy.state["status"] == "over"


def test_the_deadline_fills_in_what_is_missing_for_all_at_once(office, courted):
    ann, bo, cy = courted
    office.advance(DAY)
    ann.reply(f"ACCEPT COOPERATE FROM {bo.seat}")
    bo.reply("PASS")
    mails = len(bo.mails)
    office.advance(DAY - HOUR)
    assert (ann.last.kind, cy.last.kind, len(bo.mails)) == ("reminder", "reminder", mails)
    office.advance(2 * HOUR + 60)
    assert "had to say no and pass" in ann.last
    assert all("In round 2," in player.last for player in courted)
    assert len(ann.state["view"]["deals"]) == 1


def test_an_absence_costs_nothing_while_the_sheet_is_in(office, party):
    ann, bo, _ = seats_of(party)
    ann.do(f"DEAL {bo.seat} COOPERATE")
    ann.do("AWAY 10d")
    office.advance(2 * DAY + 2 * HOUR)
    assert round_of(ann) == 2


def test_undo_takes_back_one_part_and_leaves_the_others_sheets(office, courted):
    ann, bo, cy = courted
    turn = ann.last
    ann.reply(f"DECLINE FROM {bo.seat}\nDECLINE FROM {cy.seat}\nDEAL {bo.seat} DISSENT")
    bo.reply(f"DEAL {cy.seat} COOPERATE")
    office.advance(DAY)
    answer = ann.reply("oops, take that back")
    assert sheet(ann) == ({bo.seat: "DECLINE", cy.seat: "DECLINE"}, "")
    assert answer.kind == "turn" and deadline_in(answer) == deadline_in(turn)
    ann.reply("PASS")
    cy.reply("PASS")
    assert "took back" not in cy.last
    assert [each["proposer"] for each in cy.state["view"]["proposals"]] == [bo.seat]
    assert "a round that has closed stands" in cy.reply("UNDO")


def test_standing_orders_fill_in_the_sheet_as_the_round_opens(party):
    ann, bo, cy = seats_of(party)
    ann.do("PASS", "ALWAYS IF DEAL THEN ACCEPT COOPERATE", f"IF DEAL FROM {cy.seat} THEN DECLINE")
    ann.do(f"NEXT REDEEM 7 ELSE DEAL {bo.seat} DISSENT ELSE DEAL {cy.seat} DISSENT")
    bo.do(f"DEAL {ann.seat} COOPERATE")
    cy.do(f"DEAL {ann.seat} DISSENT")
    assert not ann.state["your_move"]
    assert sheet(ann) == (
        {bo.seat: "COOPERATE", cy.seat: "DECLINE"},
        f"DEAL {bo.seat} DISSENT ELSE DEAL {cy.seat} DISSENT",
    )


def test_bots_seal_at_once_and_a_resigned_seat_plays_on(office):
    ann, bo = seats_of(office.party("plots", 2, f"{OPTIONS} bots=2 cards=3"))
    assert sorted(ann.state["view"]["awaited"]) == sorted([ann.seat, bo.seat])
    ann.do("PASS")
    bo.do("RESIGN")
    assert round_of(ann) == 2


def what_bo_learns(office, party):
    """From each way of asking, less what differs in any two mails."""
    _, bo, _ = party
    asked = ["STATUS", "HISTORY", "GAMES", "RIDE 9 red", "DECLINE", "CHECK PASS", "UNDO"]
    return [(mail.text.rpartition(" ")[0], mail.state) for mail in map(bo.reply, asked)]


def test_nothing_of_a_sheet_shows_but_that_it_is_in(office, courted):
    ann, bo, cy = courted
    bo.reply("SET UPDATES all")
    before, mails = what_bo_learns(office, courted), len(bo.mails)
    ann.reply(f"ACCEPT DISSENT FROM {bo.seat}\nDEAL {cy.seat} DISSENT")
    ann.reply("UNDO")
    assert len(bo.mails) == mails and what_bo_learns(office, courted) == before
    ann.reply(f"DECLINE FROM {cy.seat}\nPASS")
    once_it_is_in = what_bo_learns(office, courted)
    assert once_it_is_in != before
    ann.reply(f"DECLINE FROM {bo.seat}\nDEAL {bo.seat} COOPERATE")
    assert what_bo_learns(office, courted) == once_it_is_in


PLAIN = [
    ("cooperate with Bo, decline Cy, and pass", "COOPERATE", "DECLINE", "PASS"),
    ("I'll cheat Bo and cooperate with Cy", "DISSENT", "COOPERATE", ""),
    ("Decline both and pass. Thanks!", "DECLINE", "DECLINE", "PASS"),
    ("cooperate with Bo and Cy", "COOPERATE", "COOPERATE", ""),
    ("No to Bo.\nYes to Cy, play fair.\nI'll pass", "DECLINE", "COOPERATE", "PASS"),
    ("decline all; pass", "DECLINE", "DECLINE", "PASS"),
    ("Accept Cy's deal and cheat", None, "DISSENT", ""),
    ("decline {bo}", "DECLINE", None, ""),
    ("propose a fair deal to Bo", None, None, "DEAL {bo} COOPERATE"),
    (
        "offer Bo a fair deal, otherwise offer Cy a false deal",
        None,
        None,
        "DEAL {bo} COOPERATE ELSE DEAL {cy} DISSENT",
    ),
    ("DECLINE FROM Bo\nand I'll cooperate with Cy", "DECLINE", "COOPERATE", ""),
    ("PASS\ncheat them both", "DISSENT", "DISSENT", "PASS"),
]


@pytest.mark.parametrize("words, to_bo, to_cy, move", PLAIN)
def test_plain_words_fill_in_several_parts(courted, words, to_bo, to_cy, move):
    ann, bo, cy = courted
    seats = {"bo": bo.seat, "cy": cy.seat}
    answer = ann.reply(words.format(**seats))
    answers = {seat: each for seat, each in ((bo.seat, to_bo), (cy.seat, to_cy)) if each}
    assert answer.kind != "error" and sheet(ann) == (answers, move.format(**seats)), answer


@pytest.mark.parametrize(
    "words",
    [
        "cooperate",
        "If Bo is honest, cooperate with Bo and decline Cy",
        "I won't cheat Bo and cooperate with Cy",
        "Should I cooperate with Bo and decline Cy?",
        "cooperate with Bo. No wait, cheat Bo",
        "cooperate with Bo. No.",
        "Bo: cooperate",
        "accept Bo and decline Cy",
        "Bo said: decline Cy and pass",
    ],
)
def test_doubtful_words_seal_nothing(courted, words):
    ann, _, _ = courted
    assert ann.reply(words).kind == "error" and sheet(ann) == ({}, "")


@pytest.fixture
@set_up_once
def pressed(office):
    """Bo is asked to redeem #1 with Ann, and to raise #2 with Cy."""
    ann, bo, cy = party = office.party("plots", 3, OPTIONS)
    for player, words in [
        (ann, "deal with Bo and cooperate"),
        (bo, "pass"),
        (cy, "pass"),
        (cy, "I'd like a fair deal with Bo"),
        (ann, "pass"),
        (bo, "cooperate and I'll pass"),
        (ann, "pass"),
        (cy, "pass"),
        (bo, "cheat Cy, and pass"),
        (ann, "cash in with Bo"),
        (cy, "raise and cheat"),
        (bo, "pass"),
    ]:
        assert player.reply(words).kind != "error"
    return party


@pytest.mark.parametrize(
    "words, to_ann, to_cy",
    [
        ("yes", None, None),
        ("accept", None, None),
        ("cash it in", None, None),
        ("cooperate", None, "COOPERATE"),
        ("decline the raise", None, "DECLINE"),
        ("accept the redemption and cheat Cy", "ACCEPT", "DISSENT"),
        ("Yes to Ann, no to Cy", "ACCEPT", "DECLINE"),
    ],
)
def test_proposals_of_different_kinds_are_told_apart_by_their_words(pressed, words, to_ann, to_cy):
    ann, bo, cy = pressed
    answer = bo.reply(words)
    assert [sheet(bo)[0].get(each.seat) for each in (ann, cy)] == [to_ann, to_cy]
    assert answer.is_question == (not to_ann and not to_cy)


def test_i_will_pass_after_a_no_is_only_a_no(party):
    ann, bo, cy = party
    for player, words in [(bo, "deal with Ann, cooperate"), (ann, "pass"), (cy, "pass")]:
        player.reply(words)
    assert ann.reply("No thanks, I'll pass").is_question
    ann.reply("1")
    assert sheet(ann) == ({bo.seat: "DECLINE"}, "")


@pytest.mark.parametrize(
    ("mails", "to_bo", "to_cy", "move"),
    [
        (["Decline Bo. Decline Cy. Pass."], "DECLINE", "DECLINE", "PASS"),
        (["Accept Bo, decline Cy, pass", "cheat"], "DISSENT", "DECLINE", "PASS"),
        (["Accept both", "2"], "COOPERATE", "DISSENT", ""),
        (["DECLINE\nDECLINE\nPASS", "1"], "DECLINE", "DECLINE", "PASS"),
        (["Yes to Bo, no to Cy", "cheat"], "DISSENT", "DECLINE", ""),
        (["Cooperate with both", "actually cheat Bo", "1"], "DISSENT", "COOPERATE", ""),
        (
            ["Cooperate with Bo, decline Cy", "I changed my mind, cheat Bo", "yes"],
            "DISSENT",
            "DECLINE",
            "",
        ),
    ],
)
def test_no_part_of_a_sheet_is_lost(courted, mails, to_bo, to_cy, move):
    ann, bo, cy = courted
    for typed in mails:
        ann.reply(typed)
    assert sheet(ann) == ({bo.seat: to_bo, cy.seat: to_cy}, move)


def test_a_sheet_with_a_bad_line_is_not_offered_as_talk(party):
    for player, move in zip(party, ["PASS", "DEAL Ann COOPERATE", "PASS"], strict=True):
        player.reply(move)
    answer = party[0].reply("Accept Bo and cheat\nRide 1 me")
    assert answer.kind == "error" and "Send it to" not in answer


def test_the_move_does_not_take_the_stance_of_an_answer(party):
    ann, bo, cy = party
    for player, move in zip(party, ["PASS", "DEAL Ann COOPERATE", "PASS"], strict=True):
        player.reply(move)
    assert ann.reply("Cooperate. Deal with Cy.").is_question
    ann.reply("cheat")
    assert sheet(ann) == ({bo.seat: "COOPERATE"}, f"DEAL {cy.seat} DISSENT")


def test_words_about_another_proposer_are_not_passed_over(courted):
    assert courted[0].reply("accept Bo cooperate, same for Cy").is_question


def test_a_remark_in_reply_to_the_newest_mail_is_not_called_late(office):
    ann = office.party("plots", 3, "pace=together")[0]
    ann.reply("PASS")
    answer = ann.reply("no worries, lovely weather")
    assert "no command" in answer and "earlier mail" not in answer
