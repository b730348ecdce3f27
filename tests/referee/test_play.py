import json
import random
import re

import pytest

from pbem.kit.record import verify_record
from tests.support.direct import seats_of
from tests.support.office import garble
from tests.support.players import any_choice, compose
from tests.support.sizes import size


@pytest.fixture
def party(office):
    return office.party("plots", 3)


@pytest.fixture
def trio(party):
    return party.mover, *party.others(party.mover)


@pytest.mark.parametrize(
    ("game", "count", "options"),
    [("plots", 2, "cards=3"), ("plots", 6, "cards=1"), *(("messenger", n, "") for n in (2, 3, 4))],
)
def test_a_game_reaches_a_result_that_verifies(office, game, count, options):
    party = office.party(game, count, options)
    party.play_out(any_choice(random.Random(count), size(8, 1000)))
    for player in party:
        assert [mail.kind for mail in player.mails].count("result") == 1
        words = "".join(mail.text for mail in player.mails)
        seals = [line.split()[-1][:-1] for line in words.splitlines() if "The seal" in line]
        commitment = words.partition("later, keep ")[2][:64]
        record = player.last.part(name="record.json")
        verify_record(json.loads(record), office.site.games, commitment=commitment, seals=seals)
        assert "@" not in record


def test_the_json_of_a_turn(party, trio):
    mover, other, _ = trio
    state = mover.state
    assert {key: state[key] for key in ("table", "game", "status", "your_move", "winners")} == {
        "table": party.name,
        "game": "plots",
        "status": "playing",
        "your_move": True,
        "winners": [],
    }
    assert set(state["scores"].values()) == {"0"}
    assert {f"DEAL {other.seat} DISSENT", "PASS"} <= set(state["choices"])
    assert (other.state["your_move"], other.state["choices"]) == (False, [])


def test_only_those_who_must_act_are_mailed_unless_they_ask_for_all(trio):
    mover, partner, third = trio
    before = len(third.mails)
    assert mover.reply(f"DEAL {partner.seat} COOPERATE").kind == "update"
    assert (partner.last.kind, len(third.mails)) == ("turn", before)
    assert "an offer" in third.reply("SET UPDATES all")
    partner.reply("DECLINE")
    assert "turned down" in third.last and "an offer" not in third.last


def test_a_mail_is_carried_out_whole_or_not_at_all(office, trio):
    mover, other, _ = trio
    before = office.sent
    error = mover.reply(f"SET NAME Zed\nTELL {other.seat} hello\nPASS\nREDEEM 7")
    assert (error.kind, office.sent) == ("error", before + 1)
    assert "| REDEEM 7" in error and error.state["your_move"]
    assert "hello" not in other.reply("HISTORY")
    assert mover.reply("PASS").kind == "update"


def test_a_move_out_of_turn(trio):
    mover, other, _ = trio
    assert f"waiting for {mover.name}" in other.reply("PASS")
    assert other.last.kind == "error"


def test_a_stance_has_no_default(trio):
    mover, partner, _ = trio
    mover.reply(f"DEAL {partner.seat} COOPERATE")
    error = partner.reply("ACCEPT")
    assert error.kind == "error" and "ACCEPT COOPERATE" in error


def test_a_late_accept_never_accepts_another_offer(office):
    party = office.party("messenger", 2)
    first = party.mover
    (second,) = party.others(first)
    first.reply("OFFER 4 Take it.")
    old = second.last
    second.reply("OFFER 2 No.")
    first.reply("OFFER 6 Then this.")
    error = second.reply("ACCEPT", old)
    assert (error.kind, error.state["view"]["offer"]["price"]) == ("error", 6)
    assert second.reply("ACCEPT", error).kind == "result"


def test_any_mail_sent_while_the_decision_is_open_can_be_answered(trio):
    mover, other, _ = trio
    turn, before_the_start = mover.last, mover.mails[0]
    other.reply("SAY well?")
    assert mover.last.kind == "turn"
    assert mover.reply("PASS", before_the_start).kind == "error"
    assert mover.reply("PASS", turn).kind == "update"
    assert mover.reply("SAY done", turn).kind == "update"


def test_the_same_mail_twice_acts_once_and_is_answered_once(office, trio):
    mover, other, _ = trio
    raw = compose(mover.address, "SAY hello", mover.last)
    office.deliver(raw)
    sent = office.sent
    office.deliver(b"Received: by another route\r\n" + raw)
    assert office.sent == sent
    assert other.reply("HISTORY").text.count("| hello") == 1


def test_one_mail_causes_one_mail_to_each(office, party, trio):
    mover, other, third = trio
    before = [len(player.mails) for player in party]
    mover.reply(f"TELL {other.seat} one\nSAY two\nDEAL {other.seat} DISSENT\nSTATUS\nThanks, all")
    assert [len(player.mails) for player in party] == [count + 1 for count in before]
    assert "| one" in other.last and "| two" in other.last and "| one" not in third.last
    assert "| Thanks, all" in mover.last and "Thanks" not in other.last


def test_nothing_may_follow_a_revelation(party):
    mover, partner, third = seats_of(party).in_turn_order
    mover.do(f"DEAL {partner.seat} DISSENT")
    partner.do("ACCEPT COOPERATE")
    partner.do("PASS")
    third.do("PASS")
    mover.do("REDEEM 1")
    assert partner.is_refused("ACCEPT", "SAY thanks") and partner.state["view"]["deals"]
    partner.do("SAY thanks", "ACCEPT")
    assert partner.state["scores"][mover.seat] == "1"


def test_check_plays_nothing(trio):
    mover, other, _ = trio
    answer = mover.reply(f"Check deal {other.seat} coop")
    assert f"reads as: DEAL {other.seat} COOPERATE" in answer and "It is legal" in answer
    assert "not legal" in mover.reply("CHECK REDEEM 4")
    assert mover.state["your_move"] and mover.last.kind == "turn"


def test_a_message_waits_for_its_translation(office):
    party = office.party("messenger", 2, "languages=mild")
    office.translating = False
    author = party.mover
    (receiver,) = party.others(author)
    author.reply("OFFER 3 good wood")
    assert receiver.reply("STATUS").state["view"]["offer"] is None
    office.translating = True
    office.run()
    assert receiver.state["view"]["heard"] == garble("good wood", "123")[-1]
    assert not any("good wood" in mail for mail in receiver.mails)


def test_an_aside_goes_through_the_machine(office):
    party = office.party("messenger", 4, "languages=mild")
    party.at("freedonian-translator").reply("ASIDE help me")
    assert garble("help me", "123")[-1] in party.at("pottsylvanian-translator").last
    assert "help me" not in party.at("pottsylvanian-translator").reply("HISTORY")
    assert "There is no SAY" in party[0].reply("SAY hello", party[0].reply("STATUS"))
    assert party.at("freedonian").reply("TELL pottsylvanian hello").kind == "error"


def test_an_aside_under_way_does_not_reach_a_removed_translator(office):
    party = office.party("messenger", 4, "languages=mild")
    speaker, listener = party.at("freedonian-translator"), party.at("pottsylvanian-translator")
    office.translating = False
    speaker.reply("ASIDE help me\nACCUSE pottsylvanian-translator")
    office.translating = True
    office.run()
    assert "no longer be delivered" in speaker.last
    assert garble("help me", "123")[-1] not in listener.reply("HISTORY")


def test_the_dossier_marks_a_translators_changes(office):
    party = office.party("messenger", 3, "languages=none")
    for typed in ("OFFER 3 The wood is good.", "EDIT The wood is bad.", "ACCEPT"):
        party.mover.reply(typed)
    assert "| The wood is [-good-][+bad+]." in party[0].last
    assert re.search(r">good</s> <u [^>]*><b>bad</b></u>\.", party[0].last.html)


def test_a_name_cannot_carry_words_once_the_game_has_started(office):
    party = ann, bo = office.party("messenger", 2)
    party.play_out(any_choice(random.Random(1)))
    office.party("messenger", 2)
    ann.reply("SET NAME Offer me six")
    for question in ("STATUS", "HISTORY", "STANDINGS messenger", "GAMES"):
        assert "Offer me six" not in bo.reply(question)


def test_with_no_languages_each_player_is_told(open_office):
    office = open_office(languages=())
    assert "languages=none" in office.player("Ann").write("NEW messenger")
    party = office.party("messenger", 2, "languages=none")
    party.play_out(any_choice(random.Random(2)))
    assert all(any("languages=none" in m for m in player.mails if m.table) for player in party)


def test_mute_and_report(office, trio):
    pest, victim, third = trio
    pest.reply(f"TELL {victim.seat} you stink\nTELL {third.seat} a secret plan")
    victim.reply(f"MUTE {pest.seat}\nREPORT {pest.seat}")
    report = office.player("Mod").last
    assert "| you stink" in report and "secret plan" not in report and pest.address not in report
    heard = len(victim.mails)
    assert pest.reply("SAY and again").kind == "turn"
    assert len(victim.mails) == heard and "and again" in third.last
    assert "and again" not in victim.reply("HISTORY")


def test_a_report_in_messenger_shows_the_message_that_arrived(office):
    party = office.party("messenger", 2, "languages=none")
    pest = party.mover
    pest.reply("OFFER 1 you stink")
    party.mover.reply(f"REPORT {pest.seat}")
    assert "| you stink" in office.player("Mod").last
    assert "secret card" not in office.player("Mod").last


def test_games_and_status_across_tables(office):
    first = office.party(options="name=one")
    office.party("messenger", options="name=two")
    ann = first[0]
    games = ann.command("GAMES")
    assert "At one: Plots" in games and "At two: Shoot The Messenger" in games
    assert "Which table" in ann.command("HISTORY")
    assert ann.command("STATUS one").table == "one"
    assert ann.reply("STATUS two").kind == "confirm"
