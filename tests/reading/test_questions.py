"""A question stores whole plans, and is settled by a tap, a number or a word."""

import re
from urllib.parse import unquote

import pytest
from sqlmodel import col, select

from pbem.durations import DAY
from pbem.referee.upkeep import rate_limits
from pbem.store.models import Ticket
from tests.support.office import SIGNED


def done(scene, *mails):
    """What the last of these replies carried out. Each one before it must get a question."""
    for typed in mails[:-1]:
        answer, moves = scene.send(typed)
        assert answer.is_question and not moves, answer
    return [str(move) for move in scene.send(mails[-1])[1]]


@pytest.mark.parametrize(
    ("answer", "stance"),
    [
        *((answer, "COOPERATE") for answer in ("1", "Option 1", "the first one", "cooperate")),
        *((answer, "COOPERATE") for answer in ("fair", "the honest one", "fair, like I said")),
        *((answer, "DISSENT") for answer in ("2.", "no. 2 please", "I'll cheat", "Hi,\n2\nAnn")),
    ],
)
def test_a_number_or_the_missing_word(scene, answer, stance):
    assert done(scene("offered-deal"), "ok accept", answer) == [f"ACCEPT {stance}"]


def test_it_is_short_and_in_words_and_a_tap_answers_it(scene):
    asked, _ = (turn := scene("turn")).send("Tell Bob: trust me. Deal with Bob and cheat")
    assert "Option 1: Send this to Bob. Offer Bob a deal, and cheat\n" in asked
    assert "| trust me.\n" in asked and "| trust me. Deal with Bob and cheat\n" in asked
    assert len(asked.text.split()) < 110
    taps = re.findall(r'body=(Option[^"]*)"', asked.html)
    assert done(turn, unquote(taps[0])) == ["TELL blue\ntrust me.", "DEAL blue DISSENT"]


def test_now_and_then_it_says_how_to_be_spared_it(scene):
    turn = scene("turn")
    tips = ["played at once" in turn.send(f"{words}. I pass")[0] for words in ("Busy", "Tired")]
    assert tips == [True, False]


@pytest.mark.parametrize(
    "yes", ["yes", "Yep, thanks!", "CONFIRM", "oui", "1", "Hi,\nConfirmed", "Yes\n\nAnn"]
)
def test_yes_picks_what_is_offered_as_the_meaning(scene, yes):
    assert done(scene("turn"), "Busy week. A fair deal with Dev", yes) == ["DEAL green COOPERATE"]


@pytest.mark.parametrize("typed", ["yes", "accept, I would hate to cheat"])
def test_a_bare_yes_never_chooses_a_stance(scene, typed):
    assert done(scene("offered-deal"), typed, "yes", "hmm", "cheat") == ["ACCEPT DISSENT"]


def test_missing_words_one_at_a_time(scene):
    assert done(scene("turn"), "a deal please", "Carla", "cheat") == ["DEAL red DISSENT"]


def test_a_plan_that_was_not_listed_is_shown_before_it_is_run(scene):
    asked, _ = (first := scene("first-offer")).send("I make an offer. Good wood.")
    assert "price of 4" in asked and "price of 5" not in asked
    assert done(first, "5", "yes") == ["OFFER 5\nGood wood."]


@pytest.mark.parametrize("no", ["no", "No thanks", "cancel", "never mind"])
def test_no_drops_it_and_declines_nothing(scene, no):
    asked, _ = (offered := scene("offered-deal")).send("yes")
    dropped, moves = offered.send(no)
    assert "dropped" in dropped and not moves and dropped.state["your_move"]
    assert "already answered" in offered.writer.reply("1", asked)


def test_any_other_mail_is_read_afresh(scene):
    assert done(scene("offered-deal"), "yes", "I decline") == ["DECLINE"]
    (offered := scene("offered-deal")).send("TELL red hi\nAccept and cheat")
    answer, moves = offered.send("ACCEPT DISSENT")
    assert len(moves) == 1 and "went to nobody:\n| hi" in answer


def test_a_confirmed_report_sends_nothing_to_the_one_who_is_reported(scene):
    whisper = scene("whisper")
    before = whisper.office.sent
    assert done(whisper, "He has insulted me all week.\nI'd like to report Dev.", "yes") == [
        "REPORT green\nHe has insulted me all week.\nI'd like to report Dev."
    ]
    assert "insulted" in whisper.office.player("Mod").last and whisper.office.sent == before + 3


def test_the_number_of_a_deal_is_its_place_in_the_list(scene):
    assert done(scene("turn-three-deals"), "cash in", "2") == ["REDEEM 2"]


def test_a_move_lapses_with_its_decision_and_a_message_does_not(scene):
    offered = scene("offered-deal")
    turn = offered.writer.last
    asked, _ = offered.send("TELL red hi\nAccept and cheat")
    offered.writer.reply("DECLINE", turn)
    assert "has lapsed" in offered.writer.reply("1", asked)
    assert "on its way" in offered.writer.reply("2", asked)


def test_a_message_lapses_with_its_readers(office):
    party = ann, bo, _ = office.party(count=3)
    asked = ann.reply("ask Bo about our secret")
    office.admin(f"REPLACE {party.name} {bo.seat} zed@players.test")
    (zed := office.player("Zed")).reply("JOIN")
    assert "changed hands" in ann.reply("yes", asked)
    assert not any(
        "secret" in line for mail in zed.mails for line in re.findall(r"\|.*", mail.text)
    )


def test_a_late_yes_takes_back_no_later_move(office):
    party = office.party(count=3)
    (first := party.mover).reply("PASS")
    asked = first.reply("Can I undo that?")
    second = party.mover
    second.reply(f"DEAL {first.seat} DISSENT")
    first.reply("ACCEPT DISSENT")
    assert "has lapsed" in first.reply("yes", asked)


def test_a_reminder_repeats_an_open_question_but_not_a_settled_one(scene):
    (offered := scene("offered-deal")).send("yes")
    offered.office.advance(2.5 * DAY)
    assert offered.writer.last.kind == "reminder" and "Option 2" in offered.writer.last
    assert done(offered, "2") == ["ACCEPT DISSENT"]
    offered = scene("offered-deal")
    assert done(offered, "yes", "no") == []
    offered.office.advance(2.5 * DAY)
    assert offered.writer.last.kind == "reminder" and "Option" not in offered.writer.last


def test_a_bare_no_does_not_end_a_game_of_plots(office):
    party = office.party()
    while "The game ends now" not in (proposer := party.mover).last:
        proposer.reply(f"DEAL {party.others(proposer)[0].seat} DISSENT")
        assert party.mover.reply("no").kind != "error"
    proposer.reply(f"DEAL {party.others(proposer)[0].seat} DISSENT")
    assert (partner := party.mover).reply("no").is_question
    assert partner.reply("yes").kind == "result"


def as_release_2_stored_it(office, held):
    with office.database.transaction() as session:
        latest = select(Ticket).order_by(col(Ticket.created).desc())
        ticket = session.exec(latest).first()
        ticket.held = {
            "expires": office.now + DAY,
            "id": "0f",
            "context": ticket.held["context"],
        } | held


@pytest.mark.parametrize("answer", ["yes", "1", "cooperate"])
def test_an_open_question_of_release_2_lapses_politely(scene, answer):
    (redeem := scene("redeem-request")).send("maybe accept")
    options = [{"kind": "command", "command": "ACCEPT", "to": ""}]
    held = {"lines": [["maybe accept", "typed"]], "options": options, "trust": 1, "answers": {}}
    as_release_2_stored_it(redeem.office, held)
    told, moves = redeem.send(answer)
    assert not moves and "has lapsed" in told and told.state["your_move"]
    assert done(redeem, "yes") == ["ACCEPT"]


def test_a_pending_confirmation_of_release_2_still_works(scene):
    confirming = scene("confirm")
    options = [["command", "CONFIRM", ""]]
    held = {"commands": ["NEW plots bots=2"], "options": options, "lines": [], "signature": 0}
    as_release_2_stored_it(confirming.office, held)
    assert done(confirming, "yes") == ["NEW plots bots=2"]


def test_a_doubt_within_a_command(scene):
    waiting = scene("waiting")
    assert done(waiting, "AWAY UNTIL 10/01/27\nSAY bye", "1") == [
        "AWAY UNTIL 2027-01-10",
        "SAY\nbye",
    ]
    assert done(waiting, "SET TIMEZONE Olso", "yes") == ["SET TIMEZONE Europe/Oslo"]


def test_one_yes_is_enough_to_resign_but_only_while_it_is_fresh(office):
    ann, bo = office.party(options="deadline=off")
    ann.reply("Sorry, I have to drop out")
    late = bo.reply("I quit")
    assert "You have resigned" in ann.reply("yes")
    office.advance(3 * DAY)
    assert bo.reply("yes", late).kind in ("confirm", "error") and bo.state["status"] == "playing"


def test_the_message_of_an_unproved_mail_is_shown_only_once_its_owner_has_answered(office):
    party = office.party(count=3)
    mover, other = party.mover, party.others(party.mover)[0]
    asked = mover.write("SAY buy pills at 07700 900123")
    assert asked.is_question and not asked.state and b"pills" not in asked.raw
    assert "| buy pills at\n" in mover.reply("1") and "pills" not in other.last
    mover.reply("yes")
    assert "| buy pills at\n" in other.last


def test_answers_do_not_count_as_mail_with_no_command(open_office):
    party = open_office(rate_limits=True).party(count=3)
    answers = [party.mover.reply("a deal")]
    answers += [party.mover.reply("yes") for _ in range(rate_limits.NO_COMMAND.most + 2)]
    assert all(answer and "robot" not in answer for answer in answers)


def test_a_robot_that_answers_a_question_with_anything_else_is_stopped(open_office):
    mover = open_office(rate_limits=True).party(count=3).mover
    mover.reply("a deal")
    answers = [mover.reply("Thank you for your order.") for _ in range(rate_limits.NO_COMMAND.most)]
    assert answers[0].is_question and answers[-1] is None


def test_check_never_becomes_a_move(scene):
    turn = scene("turn")
    assert "reads as: DEAL blue DISSENT" in turn.send("check deal Bob cheat")[0]
    assert "I would have to ask" in turn.send("CHECK deal Bob")[0]
    assert done(turn, "1") == []


@pytest.mark.parametrize("typed", ["Sure. Someone hacked me", "Ok, I'll think about it"])
def test_a_yes_that_is_taken_back_confirms_nothing(scene, typed):
    assert scene("confirm").send(typed)[1] == []


def test_a_held_mail_lends_its_signature_to_no_other_command(scene):
    turn = scene("turn")
    assert turn.writer.reply("deal green coperate", **SIGNED).is_question
    assert turn.writer.reply("CONFIRM\nRESIGN").kind == "confirm"


def test_the_words_of_an_unproved_mail_are_not_sent_back(office):
    ann = office.player("Ann")
    asked = ann.write("NEW plost bots=1\nBuy cheap pills\nat pills.test")
    assert asked.is_question and "If you did not write" in asked
    assert "pills" not in asked and "pills" not in ann.reply("LIST")


@pytest.mark.parametrize(
    ("situation", "typed", "answer"),
    [
        ("waiting", "I resign", "OK, I'll keep playing"),
        ("waiting", "I resign", "Sure, keep my seat"),
        ("waiting", "I resign", "No, no one"),
        ("waiting", "please delete my data", "OK, keep my account"),
        ("turn", "deal Bob coperate", "ok, other stance"),
        ("turn", "deal Bob coperate", "Yes. Carla though"),
        ("turn", "deal with Bob", "just a second"),
        ("turn", "deal with Bob", "not fair"),
        ("turn-three-deals", "maybe redeem 2", "No, 1"),
    ],
)
def test_an_answer_with_more_in_it_carries_nothing_out(scene, situation, typed, answer):
    assert done(scene(situation), typed, answer) == []


@pytest.mark.parametrize("answer", ["yes just bob", "Bob", "yes, to Bob"])
def test_beside_a_message_a_name_picks_its_reader_and_never_a_move(scene, answer):
    [sent] = done(scene("turn"), "psst bob, lets both play fair and stitch up carla", answer)
    assert sent.startswith("TELL blue")


def test_a_name_that_no_message_is_for_picks_nothing(scene):
    turn = scene("turn")
    assert "Offer Carla a deal" in turn.send("psst bob, lets both play fair and stitch up carla")[0]
    assert turn.send("just carla")[1] == []


def test_nor_does_it_confirm_what_cannot_be_taken_back(scene):
    waiting = scene("waiting")
    assert waiting.send("RESIGN")[0].kind == "confirm"
    assert done(waiting, "OK, keep my seat") == []


@pytest.mark.parametrize("yes", ["That's right", "do it", "yes, that was me"])
def test_ways_to_confirm(scene, yes):
    assert done(scene("confirm"), yes) == ["NEW plots bots=1"]


def test_a_guess_at_a_look_up_leaves_a_confirmation_open(scene):
    (confirming := scene("confirm")).send("yes start the game")
    assert done(confirming, "yes") == ["NEW plots bots=1"]


@pytest.mark.parametrize("answer", ["no, it's part of my message", "send it", "send it to Dev"])
def test_ways_to_say_that_it_was_a_message(scene, answer):
    assert done(scene("whisper-turn"), "I will pass", answer) == ["TELL green\nI will pass"]


def test_unused_words_are_shown_at_the_top_with_a_button_for_each_reader(scene):
    turn = scene("turn")
    turn.send("A fair deal with Bob. May the best one win!")
    answer, _ = turn.send("yes")
    assert answer.text.startswith("These words were not used, and went to nobody:\n| May the best")
    bodies = [unquote(body) for body in re.findall(r'body=([^"]*win[^"]*)"', answer.html)]
    assert sorted(body.split(" May")[0] for body in bodies) == [
        "SAY",
        *(f"TELL {seat}:" for seat in ("blue", "green", "red")),
    ]
    assert done(turn, bodies[-1]) == ["SAY\nMay the best one win!"]


def test_talk_that_can_reach_nobody_is_told_why(scene):
    answer, moves = scene("their-offer").send("Tell everyone thanks")
    assert not moves and "only as part of a move" in " ".join(answer.text.split()[:40])


def test_such_talk_does_not_spoil_an_acceptance(scene):
    answer, moves = scene("invitation").send("JOIN\nTell Bob I am away next week")
    assert [str(move) for move in moves] == ["JOIN"] and "went to nobody" in answer


def test_a_guest_who_asks_is_told_who_is_playing_and_is_not_seated(scene):
    answer, moves = scene("invitation").send("Sounds fun. Who else is playing?")
    assert not moves and "Seated so far: Bob" in answer


def test_where_nothing_fits_a_stranger_is_welcomed_and_a_player_told_what_is_open(scene, office):
    assert "Welcome!" in office.player("Zed").write("Hello")
    answer, _ = scene("turn-three-deals").send("Lovely weather")
    assert "It is your turn" in answer and "#3 blue" not in answer.text.partition("Still open")[0]
    assert len(answer.text.split()) < 130
