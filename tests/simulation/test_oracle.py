"""The oracle notices each broken promise in a transcript that has been tampered with."""

import copy
import re
from unittest import mock

import pytest

from tests.simulation import oracle
from tests.simulation.runs import transcript_of
from tests.simulation.shrinking import Shrinker
from tests.simulation.steps import Wait, Write
from tests.simulation.world import World

OPENING = [
    Write(1, "Ann", "NEW plots WITH bo@players.test, cy@players.test name=oak-hall"),
    Write(2, "Bo", "JOIN", "oak-hall"),
    Write(3, "Cy", "JOIN", "oak-hall"),
]


@pytest.fixture
def script(new_database_url):
    """The first to move whispers twice, passes, and the others miss their deadlines."""
    with World(new_database_url) as world:
        for step in OPENING:
            world.do(step)
    seated = [mail for mail in world.transcript.mails if mail.seat]
    mover = next(mail for mail in seated if mail.deadline)
    hearer = next(mail for mail in seated if not mail.deadline)
    return [
        *OPENING,
        Write(4, mover.to, f"TELL {hearer.seat}\nGreetings from QZ1", "oak-hall"),
        Wait(5, 2),
        Write(6, mover.to, f"TELL {hearer.seat}\nGreetings from QZ2", "oak-hall"),
        Write(7, mover.to, "PASS", "oak-hall"),
    ]


def whisper(transcript, mark):
    return next(m for m in transcript.mails if mark in m and m.headers["X-PBEM-Talk"])


def leak_a_whisper(transcript):
    mail = whisper(transcript, "QZ1")
    [mail.to] = {"Ann", "Bo", "Cy"} - {mail.to, transcript.arrivals[-1].letter.who}


def lose_a_whisper(transcript):
    transcript.mails.remove(whisper(transcript, "QZ1"))


def repeat_a_whisper(transcript):
    transcript.mails.append(again := copy.copy(whisper(transcript, "QZ1")))
    again.id = "<another@games.test>"


def hold_a_whisper_back(transcript):
    transcript.mails.remove(first := whisper(transcript, "QZ1"))
    transcript.mails.append(first)


def forget_the_mail_with_the_move(transcript):
    transcript.arrivals.pop()


def send_the_move_in_reply_to_the_result(transcript):
    vars(transcript.arrivals[-1].letter)["replies_to"] = transcript.mails[-1]


def acknowledge_another_move(transcript):
    for mail in transcript.mails:
        if mail.played == ["PASS"]:
            mail.headers.replace_header("X-PBEM-Played", "REDEEM 1")


def slow_the_clocks(transcript):
    for moment in transcript.moments.values():
        moment.uptime *= 2


def hurry_the_clocks(transcript):
    for moment in transcript.moments.values():
        moment.uptime /= 2


def change_the_record(transcript):
    for mail in transcript.mails:
        if mail.record:
            mail.record["seed"] = "another"


def withhold_the_commitment(transcript):
    for mail in transcript.mails:
        mail.text = re.sub("To check this game's luck.*", "", mail.text)


TAMPERINGS = {
    leak_a_whisper: "words that reach somebody else",
    lose_a_whisper: "a message that is lost",
    repeat_a_whisper: "a message that arrives twice",
    hold_a_whisper_back: "messages out of order",
    forget_the_mail_with_the_move: "a move with no cause",
    send_the_move_in_reply_to_the_result: "a move for another decision",
    acknowledge_another_move: "an accepted move that is not in the log",
    slow_the_clocks: "a decision open for too long",
    hurry_the_clocks: "an early deadline",
    change_the_record: "a record that does not verify",
    withhold_the_commitment: "a player without the commitment",
}


@pytest.mark.slow
def test_each_broken_promise_is_noticed(script, new_database_url):
    assert not oracle.judge(transcript_of(script, new_database_url)).failures
    for tamper, kind in TAMPERINGS.items():
        tamper(transcript := transcript_of(script, new_database_url))
        assert kind in {each.kind for each in oracle.judge(transcript).failures}, tamper.__name__


@pytest.mark.slow
def test_a_shrunk_script_is_a_test_that_fails(script, new_database_url, monkeypatch):
    monkeypatch.setattr("tests.simulation.oracle.records._COMMITMENT", r"(luck)")
    [failure] = oracle.judge(transcript_of(script, new_database_url)).failures
    shrunk = Shrinker(script, failure, new_database_url).shrink()
    assert shrunk.script == OPENING
    exec(shrunk.as_test(), module := {})
    with pytest.raises(AssertionError):
        module["test_never_two_stories_of_one_game"](new_database_url)


A_CLUBS_WEEK = [
    *OPENING,
    Write(4, "Ann", "CALL OFF", "oak-hall"),
    Write(5, "Mod", "ADMIN TERMINATE oak-hall"),
    Write(6, "Ann", "NEW messenger WITH Bo name=elm-hall"),
    Write(7, "Bo", "JOIN", "elm-hall"),
    Write(8, "Ann", "SAY\nGreetings from QZ1", "oak-hall"),
    Write(9, "Ann", "STATUS", "elm-hall"),
    Write(10, "Bo", "STATUS", "elm-hall"),
    Write(11, "Ann", "EXTEND 1h", "elm-hall", as_of=10),
    Write(12, "Ann", "EXTEND 1h", "elm-hall", as_of=10),
]
FAULTS = {
    "talk that crosses a border": ("tables.talk._must_wait", False),
    "a game called off without a vote": ("tables.play.playing_on", []),
    "a tap that counts twice": ("submit._note_the_tap", None),
    "an address that is shown": ("outbound.lobby_page._who_invites", "ann@players.test"),
}


@pytest.mark.slow
def test_each_fault_around_the_game_is_noticed(new_database_url):
    assert not oracle.judge(transcript_of(A_CLUBS_WEEK, new_database_url)).failures
    for kind, (name, value) in FAULTS.items():
        with mock.patch(f"pbem.referee.{name}", return_value=value):
            verdict = oracle.judge(transcript_of(A_CLUBS_WEEK, new_database_url))
        assert kind in {each.kind for each in verdict.failures}
