"""Talk is mail: a thread for each conversation, plain replies, and words that gather."""

import re
from dataclasses import replace
from itertools import count

import pytest

from pbem.durations import HOUR, MINUTE
from pbem.referee.upkeep import rate_limits
from pbem.store.history import EventRow
from tests.support.players import compose
from tests.support.snapshots import set_up_once


@set_up_once
def table(office, players=4, game="plots", options=""):
    """People as they are by default, with no state.json. The one who is to move comes first."""
    names = ("Ann", "Bob", "Cara", "Dev", "Edda", "Finn")
    party = office.party(game, players, options, names=names)
    seated = [party.mover, *party.others(party.mover)]
    for player in party:
        player.reply("SET JSON off")
    return seated


def new_words(mail):
    return re.findall(r"^\| (.*)", mail.text.partition("*Before that")[0], re.MULTILINE)


def thread(mail):
    return mail.headers["References"].split()[0]


@set_up_once
def whispering(office):
    """The mover, and a player who has just been whispered to by a third."""
    mover, speaker, hearer, other = table(office)
    speaker.reply(f"TELL {hearer.seat} Shall we team up?")
    return mover, speaker, hearer, other


def test_a_whisper_is_a_mail_from_its_speaker(office):
    _, speaker, hearer, _ = whispering(office)
    mail = hearer.last
    assert mail.message["From"] == f"{speaker.name} via pbem <games@games.test>"
    assert mail.message["Subject"].startswith(f"Whispers with {speaker.name}: Plots at ")
    assert mail.headers["X-PBEM-Talk"] == ", ".join(sorted([speaker.seat, hearer.seat]))
    assert mail.kind == "update" and mail.text.splitlines()[1] == "| Shall we team up?"
    assert f"goes to {speaker.name} only" in mail
    assert speaker.address.encode() not in mail.raw


def test_a_receipt_for_talk_is_a_few_lines(office):
    _, speaker, hearer, _ = whispering(office)
    receipt = speaker.last
    assert "| Shall we team up?" in receipt and len(receipt.text.splitlines()) < 10
    assert thread(receipt) == thread(hearer.last) and not receipt.headers["X-PBEM-Talk"]


def test_a_program_gets_its_kind_and_state_as_ever(office):
    party = office.party()
    mover, other = party.mover, party.others(party.mover)[0]
    for number in range(3):
        receipt = other.reply(f"SAY line {number}")
        assert (receipt.kind, receipt.state["your_move"]) == ("update", False)
        assert (mover.last.kind, new_words(mover.last)) == ("turn", [f"line {number}"])
        assert mover.last.state["choices"]
    assert "PASS" in mover.reply("PASS").played


def test_a_plain_reply_goes_to_the_same_people_and_gets_no_receipt(office):
    mover, speaker, hearer, other = table(office)
    speaker.reply(f"TELL {hearer.seat}, {other.seat}: Shall we team up?")
    before = len(mover.mails)
    assert hearer.reply("Yes, why not.\nWhat do you have in mind?") is None
    office.advance(HOUR)
    for reader in (speaker, other):
        assert new_words(reader.last) == ["Yes, why not.", "What do you have in mind?"]
        assert "| Shall we team up?" in reader.last.text.partition("*Before that")[2]
    assert len(mover.mails) == before


def test_each_conversation_has_its_own_thread(office):
    mover, speaker, hearer, other = whispering(office)
    whisper = hearer.last
    other.reply("SAY Hello")
    said = hearer.last
    assert said.headers["X-PBEM-Talk"] == "everyone" and "team up" not in said
    hearer.reply("Gladly", whisper)
    assert thread(speaker.last) == thread(whisper)
    assert len({thread(whisper), thread(said), thread(hearer.reply("STATUS"))}) == 3
    assert "Gladly" not in mover.last and "Gladly" not in other.last


@pytest.mark.parametrize(
    "words",
    [
        *("Yes", "No.", "ok", "Deal!", "Deal me in", "Help me beat them", "Watch out!", "Why?"),
        *("Tell me more", "I accept your apology", "Who is with us?"),
        *("Call me when you know", "I will cooperate, I promise", "👍", "Give it up"),
        *("Accept my thanks", "Pass it on", "Start with a small one", "NO WAY"),
    ],
)
def test_everyday_words_are_talk(office, words):
    _, speaker, hearer, _ = whispering(office)
    assert hearer.reply(words) is None, hearer.last
    assert new_words(speaker.last) == [words]


def test_a_reply_of_commands_in_capitals_is_carried_out(office):
    mover, speaker, hearer, _ = table(office)
    speaker.reply(f"TELL {mover.seat} Deal with me")
    heard = len(speaker.mails)
    whisper = mover.last
    assert mover.reply(f"deal {hearer.name} dissent").is_question
    answer = mover.reply(f"Hi,\nDEAL {hearer.name} DISSENT\nThanks\n{mover.name}", whisper)
    assert f"DEAL {hearer.seat} DISSENT" in answer.played and len(speaker.mails) == heard


@pytest.mark.parametrize(
    "typed",
    [
        *("Say no more", "Tell {other} nothing", "Fine.\nTell {other} I lied", "{other}: hi"),
        "To {other}: he fell for it",
        "can you tell {other} that he fell for it",
    ],
)
def test_words_that_would_leave_the_conversation_are_asked_about(office, typed):
    _, speaker, hearer, other = whispering(office)
    typed = typed.format(other=other.name)
    sent = office.sent
    assert hearer.reply(typed).kind == "error" and office.sent == sent + 1
    assert "on its way" in hearer.reply(f"send it to {speaker.name}")
    assert new_words(speaker.last) == typed.split("\n") and office.sent == sent + 3


@pytest.mark.parametrize("words", ["say no more", "Say that again?", "{other}, you liar"])
def test_everyday_words_to_the_table_lose_no_word(office, words):
    _, speaker, hearer, other = table(office)
    speaker.reply("SAY Hello")
    assert hearer.reply(words := words.format(other=other.name)) is None
    assert new_words(speaker.last) == [words]


@pytest.mark.parametrize("typed", ["offer 3 then drop to 1", "Offer 1 is no good to me"])
def test_a_price_that_is_whispered_to_a_compatriot_crosses_no_border(office, typed):
    party = office.party("messenger", 4, "languages=none")
    mover, translator = party.mover, party.at(f"{party.mover.seat}-translator")
    translator.reply(f"TELL {mover.seat} What shall we offer?")
    assert mover.reply(typed).is_question
    assert "on its way" in mover.reply("send it") and party.mover is mover


@pytest.mark.parametrize(
    ("typed", "played"),
    [("no of course not", None), ("I'll play fair", None), ("accept and cheat", "ACCEPT DISSENT")],
)
def test_an_answer_to_a_question_that_rode_on_a_turn_mail_is_not_the_move(office, typed, played):
    mover, partner, *_ = table(office)
    mover.reply(f"TELL {partner.seat} Will you cheat me?\nDEAL {partner.seat} COOPERATE")
    answer = partner.reply(typed)
    assert played in answer.played if played else f"Send this to {mover.name}" in answer


@pytest.mark.parametrize("joint", [", ", " and ", ", but ", ". "])
def test_a_message_after_a_move_on_one_line_is_sent(office, joint):
    mover, partner, *_ = table(office)
    mover.reply(f"DEAL {partner.seat} COOPERATE")
    answer = partner.reply(f"accept and cheat{joint}tell {mover.name} I played fair")
    assert "ACCEPT DISSENT" in answer.played and new_words(mover.last) == ["I played fair"]


def test_prose_beside_a_command_in_capitals_is_left_out(office):
    _, speaker, hearer, other = whispering(office)
    answer = hearer.reply(f"Call me Al, friend.\nTELL {other.seat} He fell for it")
    assert answer.text.startswith("These words were not used, and went to nobody:\n| Call me Al")
    assert "To send them" in answer and "Al" not in new_words(speaker.last)
    assert new_words(other.last) == ["He fell for it"]


@pytest.mark.parametrize(
    "typed",
    [
        "Yes",
        "I accept and cheat",
        "Sure thing\nAccept dissent",
        "Fine. I will dissent",
        "Resign!",
        "Great, me too!\naccept dissent",
    ],
)
def test_prose_that_might_be_the_move_is_asked_about(office, typed):
    mover, partner, *_ = table(office)
    mover.reply(f"DEAL {partner.seat} COOPERATE")
    mover.reply(f"TELL {partner.seat} Will you take it?")
    sent = office.sent
    assert partner.reply(typed).is_question and office.sent == sent + 1


def test_a_move_that_was_asked_about_is_played_and_not_relayed(office):
    mover, partner, *_ = table(office)
    mover.reply(f"DEAL {partner.seat} COOPERATE")
    mover.reply(f"TELL {partner.seat} Will you take it?")
    partner.reply("I accept and cheat")
    assert "ACCEPT DISSENT" in partner.reply("1").played
    assert not any("I accept" in mail for mail in mover.mails)


@pytest.mark.parametrize("heading", ["TELL {partner} Trust me\n", ""])
def test_a_plain_reply_to_another_mail_is_offered_and_not_relayed(office, heading):
    mover, partner, *_ = table(office)
    mover.reply(f"{heading}DEAL {partner.seat} COOPERATE".format(partner=partner.seat))
    assert not partner.last.headers["X-PBEM-Talk"]
    heard = len(mover.mails)
    asked = partner.reply("Why should I trust you?")
    assert f"Option 1: Send this to {mover.name}" in asked
    assert len(mover.mails) == heard
    partner.reply("yes")
    assert new_words(mover.last) == ["Why should I trust you?"]


def test_what_is_left_out_of_a_plain_reply_brings_a_receipt(office):
    _, speaker, hearer, _ = whispering(office)
    answer = hearer.reply(f"Gladly.\n\nRegards,\n{hearer.name}\nAcme Ltd\nTel: +44 20 7946 0000")
    assert answer.text.startswith("This was left out") and "7946" not in speaker.last


@pytest.mark.slow
def test_sixty_lines_in_ten_minutes_gather(office):
    speaker, *silent = table(office, 6)
    before = [len(player.mails) for player in silent]
    lines = [f"line {number}" for number in range(60)]
    for line in lines:
        speaker.reply(f"SAY {line}")
        office.advance(10)
    office.advance(HOUR)
    for player, seen in zip(silent, before, strict=True):
        assert [new_words(mail) for mail in player.mails[seen:]] == [lines[:1], lines[1:]]
    assert f"MUTE {speaker.seat}" in silent[0].last


@pytest.mark.slow
def test_two_who_answer_each_other_wait_for_nothing(open_office):
    office = open_office(rate_limits=True)
    _, speaker, hearer, _ = whispering(office)
    speaker.reply(f"TELL {hearer.seat} I mean it")
    assert "I mean it" not in hearer.last
    hearer.reply("Perhaps")
    assert new_words(hearer.last) == ["I mean it", "Perhaps"]
    for number in range(20):
        office.advance(MINUTE)
        speaker.reply(f"Question {number}")
        assert new_words(hearer.last) == [f"Question {number}"]
        office.advance(MINUTE)
        hearer.reply(f"Answer {number}")
        assert new_words(speaker.last) == [f"Answer {number}"]


def test_held_words_ride_on_another_mail_and_come_once(office):
    mover, speaker, hearer, _ = whispering(office)
    speaker.reply(f"TELL {hearer.seat} I mean it")
    mover.reply(f"DEAL {hearer.seat} COOPERATE")
    assert "| I mean it" in hearer.last and "team up" not in hearer.last
    sent = office.sent
    office.advance(2 * HOUR)
    assert office.sent == sent


def test_news_is_not_lost_to_a_talk_mail(office):
    mover, partner, speaker, hearer = table(office)
    mover.reply(f"DEAL {partner.seat} COOPERATE")
    speaker.reply(f"TELL {hearer.seat} Did you see that?")
    assert "proposes" not in hearer.last
    status = hearer.reply("STATUS")
    assert "Pending: " in status and "Did you see" not in status


def test_one_mail_with_two_conversations_causes_one_mail(office):
    _, speaker, hearer, _ = table(office)
    before = len(hearer.mails)
    speaker.reply(f"TELL {hearer.seat} a secret\nSAY a lie")
    office.advance(2 * HOUR)
    (mail,) = hearer.mails[before:]
    assert new_words(mail) == ["a secret", "a lie"]
    asked = hearer.reply("I see what you did")
    assert "Send this to everyone" in asked and f"Send this to {speaker.name}" in asked


def test_updates_all_and_the_sites_own_gap(open_office):
    office = open_office(talk_gap=5 * MINUTE)
    _, speaker, hearer, eager = table(office)
    eager.reply("SET UPDATES all")
    speaker.reply("SAY one")
    speaker.reply("SAY two")
    office.advance(4 * MINUTE)
    assert (new_words(eager.last), new_words(hearer.last)) == (["two"], ["one"])
    office.advance(MINUTE)
    assert new_words(hearer.last) == ["two"]


def test_held_words_from_somebody_muted_since_are_dropped(office):
    _, speaker, hearer, _ = whispering(office)
    hearer.reply("SET RECEIPTS off")
    speaker.reply(f"TELL {hearer.seat} one")
    speaker.reply(f"TELL {hearer.seat} two")
    sent = office.sent
    hearer.reply(f"MUTE {speaker.seat}")
    office.advance(2 * HOUR)
    assert office.sent == sent


def test_a_reply_never_reaches_whoever_took_over_the_seat(office):
    _, speaker, hearer, _ = whispering(office)
    whisper = hearer.last
    speaker.reply("RESIGN")
    speaker.reply("CONFIRM")
    assert "cannot write to that conversation" in hearer.reply("Gladly", whisper)


def test_a_watcher_hears_the_table_but_cannot_answer(office):
    speaker, _ = table(office, 2)
    watcher = office.player("Wim")
    watcher.command(f"WATCH {speaker.last.table}")
    speaker.reply("SAY Hello")
    assert "a reply would not be passed on" in watcher.last
    assert watcher.reply("Hello to you").kind == "error" and "to you" not in speaker.last


def test_messenger_lets_only_its_own_talk_be_answered(office):
    party = office.party("messenger", 4, "languages=mild")
    ours, theirs = party.at("freedonian-translator"), party.at("pottsylvanian-translator")
    chief = party.at("freedonian")
    ours.reply("ASIDE abc")
    assert theirs.reply("abc again") is None
    assert "translated" in ours.last and "abc again" not in ours.last
    ours.reply(f"TELL {chief.seat} They are bluffing")
    assert chief.reply("I thought as much") is None
    assert new_words(ours.last) == ["I thought as much"] and "thought" not in theirs.last


def auto_respond(office, robots, text, delay):
    """Each answers every mail that it gets. Gives how many mails that came to."""
    sent, answered = office.sent, {robot: len(robot.mails) for robot in robots}
    answered[robots[0]] -= 1
    numbers = count(1000, 37)
    while waiting := [robot for robot in robots if robot.mails[answered[robot] :]]:
        for robot in waiting:
            office.advance(delay)
            mail = robot.mails[answered[robot]]
            answered[robot] += 1
            office.deliver(compose(robot.address, text.format(next(numbers)), mail))
        assert office.sent - sent < 100
    return office.sent - sent


@pytest.mark.slow
@pytest.mark.parametrize("text", ["Thank you. Your ticket has the number {}.", "OK"])
def test_auto_responders_cannot_keep_each_other_talking(open_office, text):
    office = open_office(rate_limits=True)
    _, speaker, hearer, _ = whispering(office)
    mails = auto_respond(office, [hearer, speaker], text, MINUTE)
    assert mails <= 2 * rate_limits.PLAIN_REPLIES.most + 2 * rate_limits.NO_COMMAND.most


def test_a_person_who_is_taken_for_a_robot_answers_and_goes_on(open_office, monkeypatch):
    monkeypatch.setattr(rate_limits, "PLAIN_REPLIES", replace(rate_limits.PLAIN_REPLIES, most=1))
    _, _, hearer, _ = whispering(open_office(rate_limits=True))
    whisper = hearer.last
    assert hearer.reply("Gladly") is None and hearer.reply("Well?", whisper).is_question
    assert "on its way" in hearer.reply("1")
    assert hearer.reply("Hello?", whisper) is None


def test_receipts_off(office):
    mover, partner, *_ = table(office)
    assert "now get no answer" in mover.reply("SET RECEIPTS off")
    turn = mover.last
    for typed in ("SAY hello", "SET FORMAT text", f"DEAL {partner.seat} COOPERATE", "NEXT PASS"):
        assert mover.reply(typed, turn) is None
    assert partner.last.kind == "turn"
    for typed in ("STATUS", "CHECK PASS", "PASS", "call me Al", "SAY hi\nEND\nA note for you"):
        assert mover.reply(typed, turn), typed
    assert "gets an answer" in mover.reply("turn receipts on again")


def test_receipts_off_still_brings_the_next_turn(office):
    ann = office.player("Ann")
    ann.command("SET RECEIPTS off\nNEW plots bots=1")
    assert ann.reply("PASS" if "PASS" in ann.last else "DECLINE").kind in ("turn", "result")


@pytest.mark.parametrize("words", ["accept and cheat", "dissent"])
@pytest.mark.parametrize("is_paused", [False, True])
def test_a_stance_is_not_passed_on_under_a_mail_that_cannot_take_it(office, words, is_paused):
    mover, hearer, *_ = table(office, 3)
    said = [f"TELL {hearer.seat} I will offer you a deal", f"DEAL {hearer.seat} COOPERATE"]
    for line in reversed(said) if is_paused else said:
        mover.reply(line)
    whisper = next(mail for mail in hearer.mails if mail.headers["X-PBEM-Talk"])
    if is_paused:
        office.player("Ann").reply("PAUSE")
    assert hearer.reply(words, whisper).is_question
    office.advance(HOUR)
    assert not any(f"| {words}" in mail for mail in mover.mails)


@pytest.mark.parametrize(
    "heading",
    ["To {} only:", "Private to {}:", "{}, privately:", "(just to {})", "Can you tell {} that"],
)
def test_words_marked_as_private_do_not_go_to_the_table(office, heading):
    _, speaker, hearer, other = table(office)
    speaker.reply("SAY Hello")
    assert hearer.reply(f"{heading.format(speaker.name)} we gang up").is_question
    hearer.reply("1")
    office.advance(HOUR)
    assert new_words(speaker.last) == ["we gang up"] and "gang up" not in other.last


@pytest.mark.parametrize("words", ["{}, I only have two cards", "{}, want to deal?", "Just {}?"])
def test_words_that_only_name_a_player_do(office, words):
    _, speaker, hearer, _ = table(office)
    speaker.reply("SAY Hello")
    assert hearer.reply(words.format(speaker.name)) is None


def test_a_question_that_is_often_asked_is_no_signature(office):
    _, speaker, hearer, _ = table(office)
    for number in range(4):
        receipt = speaker.reply(f"TELL {hearer.seat} Plan {number}.\nAre you with me?")
    assert new_words(receipt) == ["Plan 3.", "Are you with me?"]


def test_a_repeated_question_quotes_the_words_that_it_holds(office):
    _, speaker, hearer, _ = table(office)
    speaker.reply(f"SAY Hello all\nTELL {hearer.seat} Hello you")
    hearer.reply("Lovely weather")
    assert "| Lovely weather" in hearer.reply("yes")


@pytest.mark.parametrize("words", ["Private: I'm in {}", "{} yes please, keep it between us"])
def test_a_confidence_in_reply_to_table_talk_is_not_sent_to_all_unasked(office, words):
    _, speaker, hearer, other = table(office)
    speaker.reply("SAY Anyone want a deal?")
    hearer.reply(typed := words.format(speaker.name))
    hearer.reply("1")
    office.advance(2 * HOUR)
    assert any(typed in mail for mail in speaker.mails)
    assert not any(typed in mail for mail in other.mails)


def test_a_whisper_loads_no_more_events_after_many_others(office, monkeypatch):
    ann, bob, *_ = table(office)
    loaded, make = [], EventRow._make
    monkeypatch.setattr(EventRow, "_make", lambda row: loaded.append(row) or make(row))

    def events_loaded_by_an_exchange():
        loaded.clear()
        ann.reply(f"TELL {bob.seat} Shall we?")
        bob.reply(f"TELL {ann.seat} Not yet.")
        return len(loaded)

    counts = [events_loaded_by_an_exchange() for _ in range(12)]
    assert counts[-1] == counts[-4] > 0


def test_two_messages_have_one_receipt(office):
    ann, bo, _ = office.party("plots", 3)
    assert ann.reply(f"SAY Hello\nTELL {bo.seat} Psst").text.count("on its way") == 1
