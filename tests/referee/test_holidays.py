"""The table is told when an absence holds it up, unless a bot stands in."""

import pytest

from pbem.durations import DAY
from tests.support.direct import seats

WAITS = "who is away for"


def test_the_table_is_told_once_when_it_comes_to_wait(office):
    party = office.party("plots", 3)
    first = party.mover
    away = party.others(first)
    for player in away:
        assert "AWAY BOT" in player.reply("AWAY 5d")
    assert WAITS not in first.last
    first.reply("PASS")
    awaited = party.mover
    (third,) = party.others(first, awaited)
    assert all(f"{awaited.name}, {WAITS} 5 days" in p.last for p in (first, third))
    awaited.reply("STATUS")
    office.advance(DAY)
    assert sum(WAITS in mail for mail in third.mails) == 1


def test_going_away_on_ones_turn_tells_the_table(office):
    party = office.party("plots", 3)
    party.mover.reply("I'm on holiday for a week")
    assert all(WAITS in other.last for other in party.others(party.mover))


@pytest.mark.parametrize(
    "typed",
    [
        "AWAY 5d BOT",
        "away 5 days with a bot",
        "AWAY UNTIL 2027-01-09 BOT",
        "AWAY 5d\nAWAY BOT",
        "I'm away for 5 days. Let a bot play for me meanwhile.",
    ],
)
def test_a_bot_stands_in(office, typed):
    party = office.party("plots", 3)
    away = party.mover
    assert "A bot plays for you" in away.reply(typed)
    assert "Your deadlines wait" not in away.last
    assert party.mover is not away
    assert not any(WAITS in mail for player in party for mail in player.mails)
    assert "standing in for you until you are BACK" in away.reply("STATUS")


@pytest.mark.parametrize("early", [False, True])
def test_the_seat_comes_back(office, early):
    away, *others = seats(office, "plots", 3, "pace=together deadline=off")
    away.do("AWAY 5d BOT")
    assert "BACK" in str(away.submit("PASS").refusal)
    away.do("BACK") if early else office.advance(5 * DAY + 1)
    for player in others:
        player.do("PASS")
    assert away.state["your_move"]


def test_no_bot_finishes_a_game_that_holds_nobody_up(office):
    (ann,) = seats(office, "plots", 1, "bots=2")
    ann.do("AWAY 5d BOT")
    assert ann.state["your_move"]
