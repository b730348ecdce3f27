"""Plain words, names and the ends of messages, as a player meets them."""

import re

import pytest

from pbem.kit.registry import installed_games
from tests.support.example_game import Bids
from tests.support.office import SIGNED
from tests.support.players import Party, compose

COLOURS = "yellow|blue|red|green|purple|orange"


def plainly(player, typed, **headers):
    assert not re.search(rf"\b[A-Z]{{2,}}\b|{COLOURS}", typed)
    answer = player.reply(typed) if player.mails else player.write(typed, **headers)
    assert answer.kind != "error", answer
    return answer


def gather(office, game, *names):
    host, *guests = party = Party(office.player(name) for name in names)
    friends = " and ".join(guest.address for guest in guests)
    assert plainly(host, f"Hi, I'd like to start a game of {game} with {friends}").kind == "confirm"
    plainly(host, "yes, that was me")
    for guest in guests:
        plainly(guest, "Sure, I'm in!")
    return party


def next_to_move(party):
    return next((player for player in party if player.last.kind == "turn"), None)


def test_a_whole_game_of_plots(office):
    party = gather(office, "Plots", "Ann", "Bo", "Cy")
    first = next_to_move(party)
    partner, third = party.others(first)
    script = {
        first: [
            f"I'll do a deal with {partner.name}, cooperating",
            "raise, and cheat",
            "cash it in",
        ],
        third: [f"ride on {first.name}"],
        partner: [],
    }
    while mover := next_to_move(party):
        if "wants to cash in" in mover.last:
            plainly(mover, "yes please")
        elif "Will you" in mover.last:
            plainly(mover, "ok, I'll play fair")
        else:
            plainly(mover, script[mover].pop(0) if script[mover] else "I pass")
    assert "you win" in first.last
    assert f"{first.name} cheated you out of" in partner.last
    assert "Your table is called" not in plainly(third, "Good game, let's play again")
    assert first.last.kind == "invitation"


def test_a_whole_game_of_messenger(office):
    party = gather(office, "Shoot the Messenger", "Ann", "Bo", "Cy")
    plainly(next_to_move(party), "I offer 2 dollars. We have a great many debts this year.")
    plainly(next_to_move(party), "looks fine, send it on")
    plainly(next_to_move(party), "I counter with 5 and a bribe of 1 for Freedonia. Fine wood.")
    plainly(next_to_move(party), "no changes")
    assert "price: 5\nFreedonia's red bribe: 1" in next_to_move(party).last.text
    plainly(next_to_move(party), "I accept your offer")
    assert [player.last.kind for player in party] == ["result"] * 3


def test_a_plugin_game_gets_plain_words(open_office):
    office = open_office(games=installed_games() | {"bids": Bids()})
    ann, bo = office.party("bids")
    assert "BID 3" in ann.reply("I'll put down my three").played
    assert bo.reply("I won't bid 2").is_question
    assert "BID 1" in bo.reply("I bid 1 then").played
    assert re.search(r"\w+ \(Ann\) 3", bo.last.text)
    assert "BID 2" in ann.reply("2").played


def test_a_welcome_and_the_rules_against_bots(office):
    office.player("Bo").command("NEW plots name=oak")
    ann = office.player("Ann")
    welcome = ann.write("Hello, my name is Ann and I would like to play")
    assert welcome.kind == "info"
    assert all(words in welcome for words in ("Shoot The Messenger", "JOIN oak", "bots=2"))
    started = ann.command("NEW plots bots=1")
    assert (
        all(line in started for line in installed_games()["plots"].pitch) and "(a bot)" in started
    )


def test_prose_in_reply_to_talk_is_not_played_unasked(office):
    party = office.party(count=3)
    proposer = party.mover
    partner = party.others(proposer)[0]
    proposer.reply(f"DEAL {partner.seat} DISSENT")
    proposer.reply(f"TELL {partner.seat} Will you cooperate?")
    assert partner.reply("I'll cooperate").kind == "error" and partner.state["your_move"]


# Names


def test_people_are_called_by_name_and_a_colour_stands_once(scene):
    offered = scene("offered-raise").writer.last
    assert offered.text.startswith("Dev wants to raise") and "TELL Bob <message>" in offered
    assert sorted(re.findall(COLOURS, offered.text)) == ["blue", "green", "red", "yellow"]
    assert re.search(r"body=TELL%20red[^>]*>Carla<", offered.html)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("NEXT DEAL Bob COOPERATE ELSE DEAL Carla Diaz DISSENT", "blue COOPERATE ELSE DEAL red"),
        ("if deal from dev then decline", "IF DEAL FROM green THEN DECLINE"),
        ("TELL Bob and Carla: Dev is next", "TELL blue,red\nDev is next"),
        ("Tell Bob Carla is lying", "TELL blue\nCarla is lying"),
        ("MUTE Patel", "MUTE green"),
    ],
)
def test_a_name_is_understood_wherever_a_seat_is(scene, typed, meant):
    assert meant in str(scene("waiting").send(typed)[1][0])


def test_two_alike_get_a_question_and_a_new_name_is_told(office):
    party = ann, bo, cy = office.party(count=3)
    bo.reply("call me Sam Doe")
    cy.reply("SET NAME Sam Roe")
    asked = ann.reply("tell Sam hello")
    assert "Send this to Sam D" in asked and "Send this to Sam R" in asked
    ann.reply("Sam Roe")
    assert ["| hello" in player.last for player in party] == [True, False, True]
    assert "Sam R has a new name" in ann.reply("STATUS")


@pytest.mark.parametrize(
    "name", ["Red", "green baron", "Pass", "tell blue hi", "pbem", "Moderator", "Everyone Else"]
)
def test_a_name_cannot_pass_for_a_seat_a_command_or_the_server(scene, name):
    assert "could be taken for" in scene("waiting").send(f"SET NAME {name}")[0]


def test_a_name_cannot_change_what_others_mean(office):
    party = office.party()
    proposer = party.mover
    (partner,) = party.others(proposer)
    proposer.reply(f"SET NAME Never\nDEAL {partner.seat} DISSENT")
    assert partner.reply("accept never cooperate").kind == "error"


@pytest.mark.parametrize("name", ["Bo I", "Bo That", "Cy Ps", "Note"])
def test_a_name_cannot_catch_words_that_are_meant_for_another(office, name):
    ann, _, cy = office.party(count=3)
    cy.reply(f"SET NAME {name}")
    for typed in (
        "Tell Bo I have a secret",
        "Tell Bo that it is a secret",
        "PS: a secret",
        "Note: secret",
    ):
        ann.reply(typed)
    assert not any("secret" in mail for mail in cy.mails)


@pytest.mark.parametrize(
    ("shown", "name"),
    [('"Lee, Ann"', "Ann Lee"), ('"Ann Lee (Sales)"', "Ann Lee"), ("Ann 🌸", "Ann"), ("", None)],
)
def test_the_name_in_from(office, shown, name):
    bo, ann = office.player("Bo"), office.player("Ann")
    bo.command(f"NEW plots WITH {ann.address}")
    ann.name = shown
    assert ("no name for you" in ann.reply("yes")) == (name is None)
    assert ("Ann (" in bo.last) == bool(name)
    with office.referee.transaction() as tx:
        assert tx.person(ann.address).name == name


# Where a message ends


def heard(office, typed):
    """What the other player gets of it, and the writer's answer."""
    ann, bo = office.party()
    answer = ann.reply(typed.format(bo=bo.seat))
    return [line[2:] for line in bo.last.text.splitlines() if line.startswith("| ")], answer


@pytest.mark.parametrize(
    "more",
    [
        ">:( grr",
        "> you promised",
        "| a bar",
        "--\nand another thing",
        "From: 4 May 2027\nTo: the sea",
    ],
)
def test_lines_that_only_look_like_quotes_are_text(office, more):
    lines, _ = heard(office, f"TELL {{bo}} one\n{more}\nlast")
    assert lines == ["one", *more.split("\n"), "last"]


@pytest.mark.parametrize(
    "more",
    [
        "Kind regards,\nAnn Lee\nHead of Sales\nTel: +44 20 7946 0000",
        "---------- Forwarded message ---------\nFrom: Kim <kim@x.test>\nSubject: Hi\n\nA secret",
    ],
)
def test_what_is_left_out_is_told_at_the_top(office, more):
    lines, answer = heard(office, f"TELL {{bo}} one\n\n{more}")
    assert lines == ["one"] and answer.text.startswith("This was left out")


def test_a_move_below_a_separator_is_played(office):
    mover = office.party().mover
    assert "PASS" in mover.reply("SAY one\n--\nPASS").played and "| --" not in mover.last


def test_a_reply_through_a_list_in_front_of_the_site(office):
    mover = office.party().mover
    assert mover.reply("PASS", **{"List-Id": "<games.games.test>"}).played


def test_a_body_that_cannot_be_read_is_named(office):
    mover = office.party().mover
    tnef = {"Content-Type": 'application/ms-tnef; name="winmail.dat"'}
    assert "winmail" in mover.send(compose(mover.address, "eJ8+", mover.last, headers=tnef))


def test_a_command_in_a_tagged_subject(office):
    answer = office.player("Ann").write("Do not open links.", "[EXTERNAL] RULES plots", **SIGNED)
    assert answer.headers["Subject"] == "The rules of Plots: games by mail"


def test_a_subject_that_is_only_a_title_does_not_hide_the_body(office):
    answer = office.player("Ann").write("Start a game of Plots against a bot", "Games", **SIGNED)
    assert answer.table


def test_very_long_prose_plays_nothing_but_hides_no_exact_command(office):
    mover = next_to_move(gather(office, "Plots", "Ann", "Bo", "Cy"))
    essay = f"Such {'mild ' * 300}weather.\n" * 14
    assert "too long to read" in mover.reply(f"Skip my turn.\n\n{essay}").text
    assert mover.reply(f"PASS\n\n{essay}").kind == "update"


def test_a_late_move_that_names_a_player_does_not_offer_them_a_new_table(office):
    ann, bo = office.party("plots", 2, "pace=together")
    first = bo.last
    ann.reply(f"DEAL {bo.seat} COOPERATE")
    bo.reply("PASS")
    answer = bo.reply("Offer Ann a deal, play fair", first)
    assert "Open a table" not in answer and "I know of no" not in answer
    assert "Nothing" in answer
