"""How long a game will take, and changing a table's options before the start."""

import re

import pytest

from pbem.durations import DAY
from tests.support.buttons import tap
from tests.support.snapshots import set_up_once

GUESTS = "WITH bo@players.test, cy@players.test, di@players.test"
TOGETHER = "Everyone plays at once"


@pytest.fixture
@set_up_once
def table(office):
    """Ann hosts, Bo has joined, and Cy and Di are invited."""
    ann, bo, cy, di = (office.player(name) for name in ("Ann", "Bo", "Cy", "Di"))
    ann.command(f"SET JSON on\nNEW plots {GUESTS}")
    bo.reply("JOIN")
    return ann, bo, cy, di


def days_in(mail):
    return int(re.search(r"It takes about (\d+) days if everyone answers", mail.text)[1])


def test_the_answer_to_new_and_the_invitation_estimate_the_days(office):
    def days(details):
        answer = office.player("Ann").command(f"NEW {details}")
        if "bo@" in details:
            assert days_in(office.player("Bo").last) == days_in(answer)
        return days_in(answer)

    usual = days(f"plots {GUESTS}")
    assert 30 <= usual <= 42
    assert days(f"plots {GUESTS} pace=together") < usual / 2 + 1
    assert days(f"plots {GUESTS} cards=6") < usual < days("plots players=6")
    assert days("plots players=6 bots=2") == usual
    assert days("messenger players=2") < days(f"messenger {GUESTS}")
    assert days(f"messenger {GUESTS}") < days(f"messenger {GUESTS} rounds=2")


def test_the_estimate_against_bots_and_under_a_short_deadline(office):
    ann = office.player("Ann")
    assert "you can finish this game in a day" in ann.command("NEW plots bots=3")
    hurried = ann.command(f"NEW plots {GUESTS} deadline=1h pace=together")
    assert re.search(r"about \d+ hours if everyone answers every hour", hurried.text)


def test_one_tap_takes_the_faster_pace(table):
    ann, bo, cy, di = table
    offer, invitation = ann.last, cy.last
    assert "Make it faster" not in bo.last.html + invitation.html
    promised = int(re.search(r"To finish in about (\d+) days", offer.text)[1])
    answer = tap(ann, "SET pace=together", offer)
    assert days_in(answer) == days_in(cy.last) == days_in(bo.last) == promised
    assert "Each round is due within 3 days" in answer
    assert "To finish in" not in answer
    assert (cy.last.kind, bo.last.kind) == ("invitation", "update")
    assert "Ann changed the options: pace=together" in cy.last
    cy.reply("JOIN", invitation)
    di.reply("let's play together")
    assert ann.state["view"]["together"]
    assert ann.state["view"]["break_ties"]


@pytest.mark.parametrize("details", ["plots players=2 cards=2", "messenger players=4"])
def test_no_faster_pace_is_offered_where_it_saves_little(office, details):
    answer = office.player("Ann").command(f"NEW {details}")
    assert "It takes about" in answer
    assert "To finish in" not in answer


@pytest.mark.parametrize(
    ("typed", "change"),
    [
        ("SET pace=together", "pace=together"),
        ("pace=together", "pace=together"),
        ("Pace = Together", "pace=together"),
        ("Let's move together", "pace=together"),
        ("Yes, make it faster please!", "pace=together"),
        ("cards=6\ndeadline=1d", "cards=6 deadline=1d"),
        ("set cards=6, weekends=off", "cards=6 weekends=off"),
        ("change the deadline to two days", "deadline=2d"),
    ],
)
def test_ways_to_ask_for_a_change(table, typed, change):
    assert f"You changed the options: {change}." in table[0].reply(typed)


@pytest.mark.parametrize(
    ("typed", "says"),
    [
        ("pace=fast", "The option pace must be turns or together."),
        ("SET pace=together cards=99", "The option cards must be a number from 1 to 50."),
        ("pase=together", "Option 1: Change the options to pace=together"),
        ("SET languages=none", "There is no option called languages."),
        ("bots=1", "INVITE bot"),
        ("name=oak", "A table keeps its name."),
        ("players=3", "UNINVITE somebody first."),
        ("Don't make it faster", "Not used in option 1"),
        ("Looking forward to playing together", "I found no command"),
        ("Great, we are 5 people", "I found no command"),
        ("See https://example.org/?a=b", "Send this to everyone"),
        ("SET FROMAT text", "Send my mail as text"),
    ],
)
def test_what_changes_nothing(table, typed, says):
    ann, bo, *_ = table
    mailed = len(bo.mails)
    answer = ann.reply(typed)
    assert (answer.kind, len(bo.mails)) == ("error", mailed)
    assert says in answer
    assert f"days. {TOGETHER}" not in ann.reply("STATUS")


@pytest.mark.parametrize("typed", ["SET pace=together", "pace=together", "make it faster"])
def test_only_the_host_and_only_before_the_start(table, typed):
    ann, bo, cy, _ = table
    for guest in (bo, cy):
        assert "Only the table's host can change its options." in guest.reply(typed)
    ann.reply("START")
    assert "already started, so its options can no longer be changed" in ann.reply(typed)
    assert not ann.state["view"]["together"]


def test_such_words_beside_a_move_do_not_stop_it(office):
    answer = office.party("plots", 3).mover.reply("PASS\nLet's play together")
    assert "PASS" in answer.played


def test_a_value_with_a_comma_is_taken_whole(office):
    ann = office.player("Ann")
    ann.command("NEW messenger")
    assert "You changed the options: freedu=fr,de edit_share=30%." in ann.reply(
        "freedu=fr,de edit_share=30%"
    )


@pytest.mark.parametrize("typed", ["pace=together", "Make it faster"])
def test_a_change_above_start_is_made_first(table, typed):
    ann = table[0]
    assert ann.reply(f"{typed}\nSTART").kind == "turn"
    assert ann.state["view"]["together"]


def test_a_guest_is_mailed_for_one_change_and_reads_of_the_rest_later(office, table):
    ann, bo, cy, _ = table
    before = len(bo.mails), len(cy.mails)
    assert "already has those options" in ann.reply("cards=12")
    assert (len(bo.mails), len(cy.mails)) == before
    for cards in range(3, 9):
        ann.reply(f"cards={cards}")
        office.advance(DAY / 2)
    assert (len(bo.mails), len(cy.mails)) == (before[0] + 1, before[1] + 1)
    assert "cards=8" in cy.reply("JOIN")
    ann.reply("START")
    assert "cards=8" in bo.last


def test_changes_count_against_the_limit_on_invitations(office):
    office.reopen(rate_limits=True)
    ann, bo = office.player("Ann"), office.player("Bo")
    for _ in range(5):
        if ann.reply("CONFIRM", ann.write("NEW plots WITH bo@players.test")).kind != "error":
            ann.reply("cards=3")
    assert len(bo.mails) == 5


@pytest.mark.parametrize(
    ("at_new", "change", "broken"),
    [
        ("pace=together", "pace=turns", False),
        ("ties=share", "pace=together", False),
        ("pace=together ties=break", "pace=turns", True),
    ],
)
def test_ties_follow_the_pace_unless_they_were_typed(office, at_new, change, broken):
    ann = office.player("Ann")
    ann.command(f"SET JSON on\nNEW plots players=3 bots=1 {at_new}")
    ann.reply(f"SET {change}\nSTART")
    assert ann.state["view"]["break_ties"] is broken


def test_a_new_deadline_and_its_grace_hold_in_the_game(office, table):
    ann, bo, *_ = table
    ann.reply("SET deadline=6h pace=together\nSTART")
    office.advance(6.9 * 3600)
    assert "You missed" not in bo.last
    office.advance(0.2 * 3600)
    assert "You missed your deadline" in bo.last


def test_the_number_of_seats(office):
    ann = office.player("Ann")
    ann.command("NEW plots players=3 bots=1 name=oak")
    ann.reply("players=5")
    assert "Plots for 5, with 3 seats free" in office.player("Bo").write("LIST")
    assert "The game has started" in ann.reply("players=2")


def test_a_rematch_keeps_the_changes(office):
    ann = office.player("Ann")
    ann.command("SET JSON on\nNEW plots players=3 bots=1")
    ann.reply("SET pace=together cards=1\nINVITE bot")
    while ann.state["status"] != "over":
        ann.reply(ann.state["choices"][-1])
    ann.reply("REMATCH")
    assert ann.state["view"]["together"]
    assert set(ann.state["view"]["hands"].values()) == {1}
