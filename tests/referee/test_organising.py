"""What a tournament's organiser can and cannot do, and a host who does not play."""

import textwrap
from random import Random

import pytest

from pbem.durations import DAY
from tests.support.club import Club, Member, club_in_the_heats, standings_in
from tests.support.office import SIGNED
from tests.support.players import Party, any_choice

FOUR = "a@players.test, b@players.test, c@players.test, d@players.test"


def addresses(count, stem="m"):
    return [f"{stem}{n}@players.test" for n in range(count)]


def invited(office):
    return {
        to for to, mails in office.mailboxes.items() if any(m.kind == "invitation" for m in mails)
    }


NAMES = ["Ann Lee", "Bo Day", "Cy Young", "Di Prince", "Ed Fox", "Flo Rida", "Gus Hall", "Hal Ito"]
CLUB = {name: f"{name.split()[0].lower()}@example.org" for name in NAMES}
PASTED = ", ".join(f"{name} <{address}>" for name, address in CLUB.items())
OPENING = "NEW TOURNAMENT plots WITH"


def each_on_a_line(form, between="\n"):
    return between.join(form.format(n, *each) for n, each in enumerate(CLUB.items(), 1))


@pytest.mark.parametrize(
    "text",
    [
        *(textwrap.fill(f"{OPENING} {PASTED} playing=no", width) for width in range(30, 80, 4)),
        f"{OPENING}:\n{each_on_a_line('- {2}')}\nplaying=no\n\nOlga\nolga@players.test",
        f"{OPENING} {PASTED}\n\nplaying=no cards=6\n\nLet us beat the bots!",
    ],
)
def test_a_list_is_read_however_it_was_pasted(office, text):
    answer = office.player("Olga").write(text, **SIGNED)
    assert invited(office) == set(CLUB.values()), answer
    assert "In (1): you" not in answer


@pytest.mark.parametrize(
    "text",
    [
        f"{OPENING} {PASTED}\nI'm not playing myself.",
        f"{OPENING}\n\n{each_on_a_line('{2}')}\n\nplaying=no",
        f"Please run a Plots tournament with {', '.join(CLUB.values())}. I'm not playing myself.",
        f"{OPENING}\n{each_on_a_line('{1} {2}')}\nplaying=no",
        f"{OPENING}\n{each_on_a_line('{0}. {2}')}\nplaying=no",
        f"{OPENING} {each_on_a_line('{2}')} (he may be late)\nplaying=no",
        f"{OPENING} {each_on_a_line('{2}', chr(10) * 2)}\n\nplaying=no",
    ],
)
def test_guests_and_options_further_down_are_asked_about(office, text):
    olga = office.player("Olga")
    assert olga.write(text, **SIGNED).is_question
    assert not invited(office)
    assert "In (1): you" not in olga.reply("1")
    assert invited(office) == set(CLUB.values())


def test_an_address_in_a_signature_can_be_left_out(office):
    olga = office.player("Olga")
    olga.write(f"{OPENING} {PASTED}\n\nOr reach me at olga@work.test", **SIGNED)
    olga.reply("2")
    assert invited(office) == set(CLUB.values())


@pytest.mark.parametrize("words", ["tables of three", "Three players per table.", "3 to a table"])
def test_the_size_in_plain_words(office, words):
    text = f"Please run a tournament of plots with {FOUR}, three heats, {words}"
    answer = office.player("Olga").write(text, **SIGNED)
    assert "has 3 parallel games, at tables of up to 3" in " ".join(answer.text.split())


@pytest.mark.parametrize(
    ("details", "why"),
    [
        ("", "That makes 1 player"),
        ("WITH a@players.test, b@players.test", "needs at least 4"),
        (f"WITH {FOUR} size=6", "needs at least 6"),
        (f"WITH {FOUR} size=7", "size must be a number from 2 to 6"),
        (f"WITH {FOUR} size=1", "size must be a number from 2 to 6"),
        (f"WITH {FOUR} heats=0", "heats must be a number from 1 to 6"),
        (f"WITH {FOUR}, A@players.test", "a@players.test is in the list twice"),
        (f"WITH {FOUR}, a.b@gmail.com, ab@googlemail.com", "is in the list twice"),
        (f"WITH {FOUR}, ann@players.test playing=no", "Your own address"),
        (f"WITH {FOUR} name=taken", "already a table called taken"),
        (f"WITH {FOUR} name=Spring Cup", "A name has no spaces"),
        (f"WITH {FOUR},\ne@players.test, zed@players,test", 'cannot read "zed@players"'),
        (f"WITH {FOUR} size=9\n\nOlga\nhttps://club.example", "size must be a number"),
        (f"WITH {FOUR} name=plots", "choose another name"),
        (f"WITH {FOUR} players=4", "write size=4"),
        (f"WITH {FOUR} bots=1", "A tournament is for people"),
        (f"WITH {FOUR} cards=99", "cards must be"),
        (f"WITH {FOUR}, games@games.test", "own address"),
        (f"WITH {', '.join(addresses(64))}", "That makes 65 players"),
    ],
)
def test_bad_input_gets_one_answer_and_invites_nobody(office, details, why):
    ann = office.player("Ann")
    office.party(options="name=taken", names=("Bo", "Cy"))
    before = office.sent
    answer = ann.write(f"NEW TOURNAMENT plots {details}")
    assert (answer.kind, office.sent) == ("error", before + 1)
    assert why in answer


def test_a_table_cannot_take_a_tournaments_name(office):
    Club(office, 4)
    assert "already a tournament called cup" in office.player("Ann").write("NEW plots name=cup")


@pytest.mark.parametrize(
    "typed",
    [
        f"New tournament of Plots with {FOUR}",
        f"I'd like to run a Plots tournament with {FOUR}",
        f"Hi!\n\nPlease set up a tournament of plots for {FOUR}\n\nThanks, Ann",
        f"new plots tournament with {FOUR}, 2 heats, tables of 4",
        "NEW TOURNAMENT plots WITH\n" + FOUR.replace(", ", "\n"),
        "NEW TOURNAMENT plots WITH a@players.test <a@players.test>; Bo B <b@players.test>;\n"
        '"Cole, Cy" <c@players.test>; d@players.test<mailto:d@players.test>',
    ],
)
def test_ways_to_ask_for_one(office, typed):
    assert "Your tournament is called" in office.player("Ann").write(typed, **SIGNED)
    assert invited(office) == set(FOUR.split(", "))


@pytest.mark.parametrize("words", [". I won't be playing myself.", ", I'm not playing"])
def test_an_organiser_says_in_words_that_they_do_not_play(office, words):
    ann = office.player("Ann")
    ann.write(f"I'd like to run a Plots tournament with {FOUR}{words}", **SIGNED)
    answer = ann.reply("yes")
    assert "Yet to answer (4)" in answer
    assert "In (1): you" not in answer
    assert "Joined so far: 1 of 5" in ann.reply("playing=yes")
    ann.reply("I'm not playing, just organising")
    assert "Joined so far: 0 of 4" in ann.reply("yes")
    assert "Out (1): you" in ann.reply("STATUS")


def test_a_yes_beside_an_absence_is_not_lost(office):
    guest = Club(office, 4).guests[0]
    guest.reply("Yes but I'm away until the 12th")
    while guest.last.kind == "error":
        guest.reply("yes")
    assert "You have a place" in guest.last
    assert "You are away" in guest.last


def test_more_time_to_answer_and_for_a_substitute(office):
    club, zed = Club(office, 4, options="heats=1"), Member(office, "Zed")
    club.order("EXTEND 3d")
    office.advance(9 * DAY)
    club.join().order("EXTEND 5d")
    club.order(f"swap {club.guests[0].address} for {zed.address}")
    club.join([zed])
    assert "Reply by Thu 21 Jan" in zed.turns[0]


@pytest.mark.slow
def test_the_limits_allow_a_club_of_64_again_and_again_but_no_more_strangers(office):
    office.reopen(rate_limits=True)
    club, ann = addresses(64), office.player("Ann")
    listed = ",\n".join(f"Member Number{n} <{address}>" for n, address in enumerate(club))
    opened = ann.command(f"NEW TOURNAMENT plots playing=no WITH {listed}")
    assert invited(office) == set(club)
    assert "Number" not in office.mailbox(club[0])[0]
    strangers = f"NEW TOURNAMENT plots WITH {', '.join(addresses(20, 'x'))}"
    assert "The limit is 80 invitations" in ann.command(strangers)
    assert invited(office) == set(club)
    for address in club[:-1]:
        office.player(address.partition("@")[0]).reply("JOIN")
    assert "You have sent 1 reminder" in ann.reply("NUDGE", opened)
    assert "nobody to remind" in ann.reply("NUDGE", opened)
    ann.reply("CLOSE", opened)
    assert "Your tournament" in ann.command(f"NEW TOURNAMENT plots playing=no WITH {listed}")


def test_before_the_start(office):
    club, zed = Club(office, 4), Member(office, "Zed")
    first, *others = club.guests
    club.order(f"INVITE {zed.address}")
    club.order(f"UNINVITE {first.address}")
    assert "taken back your invitation" in first.reply("JOIN")
    assert "3 parallel games" in club.order("heats=3 deadline=1d")
    assert "Only the tournament's organiser" in zed.reply("START")
    club.join([*others, zed])
    assert len(zed.tables) == 3
    assert "Reply by Tue 5 Jan" in zed.turns[0]


def test_the_organiser_sees_who_is_awaited_and_no_secret(office):
    club = club_in_the_heats(office, 4, options="heats=1 cards=3")
    quick, *slow = club.guests
    quick.reply(f"DEAL {slow[0].seat} DISSENT\nTELL {slow[0].seat} a secret", quick.turns[0])
    seen = club.order("Who is holding things up?")
    assert [guest.address in seen for guest in club.guests] == [False, True, True, True]
    assert "no place at cup-1" in club.organiser.command("STATUS cup-1")
    club.play_heats(Random(0))
    assert not [m for m in club.organiser.mails if m.state or "DISSENT" in m or "a secret" in m]


def test_a_nudge_reminds_of_each_table(office):
    club = club_in_the_heats(office, 4)
    assert "You have sent 8 reminders" in club.order("Remind everyone please")
    for guest in club.guests:
        assert {m.table for m in guest.mails if m.kind == "reminder"} == {"cup-1", "cup-2"}
    assert "You have sent 4 reminders" in club.order("NUDGE cup-2")
    assert "Only the tournament's organiser" in club.guests[0].reply("NUDGE")


def test_an_extension_of_one_table_or_all(office):
    club = club_in_the_heats(office, 4)
    assert club.organiser.reply("EXTEND cup-1 2d", club.answer).kind == "info"
    assert "at 2 tables" in club.order("Give everyone 2 more days")
    office.advance(6 * DAY)
    assert [mail.table for mail in club.guests[0].mails if mail.kind == "result"] == ["cup-2"]


def test_an_organiser_who_plays_cannot_rule_on_their_own_table(office):
    club = club_in_the_heats(office, 8, options="heats=1", plays=True)
    ((own, turn),) = club.organiser.tables.items()
    other = next(name for name in club.seating if name != own)
    for command in ("PAUSE", "EXTEND 2d", "CLOSE"):
        assert "cannot rule" in club.organiser.reply(command, turn)
    assert "cannot rule" in club.order(f"EXTEND {own} 2d")
    assert f"extended the deadline at {other}." in club.order("EXTEND 2d")
    rival = next(p for p in club.seating[own].values() if p is not club.organiser)
    assert "a moderator must rule" in club.order(f"REPLACE {rival.address} WITH bot")
    far = next(iter(club.seating[other].values()))
    assert "your own address" in club.order(f"REPLACE {far.address} WITH {club.organiser.address}")
    assert "has a place" in club.order(f"REPLACE {far.address} WITH {rival.address}")


@pytest.mark.parametrize("has_resigned", [False, True])
def test_a_substitute_takes_the_seats_on_joining(office, has_resigned):
    club, zed = club_in_the_heats(office, 4, options="cards=1"), Member(office, "Zed")
    old, *others = club.guests
    seats = {name: mail.state["seat"] for name, mail in old.tables.items()}
    if has_resigned:
        old.reply("CONFIRM", old.reply("RESIGN"))
    assert "takes over" in club.order(f"Please replace {old.address} with {zed.address}")
    assert not zed.tables
    club.join([zed])
    assert {name: mail.state["seat"] for name, mail in zed.tables.items()} == seats
    assert old.reply("PASS", old.tables["cup-1"]).kind == "error"
    while club.play_on(Random(1), [zed, *others]):
        pass
    rows = {row[1]: row for row in standings_in(club.closing)}
    assert (rows["Zed"][-2], rows[old.name][2]) == ("2", "(left)")


def test_a_player_is_replaced_by_bots(office):
    club = club_in_the_heats(office, 4)
    old = club.guests[0]
    club.order(f"REPLACE {old.address} WITH bot")
    assert "taken you out of the tournament" in old.desk
    while club.play_on(Random(1), club.guests[1:]):
        pass
    assert len(club.seating["cup-final"]) == 3


def test_calling_it_off_needs_proof_and_ends_every_game(office):
    club = club_in_the_heats(office, 4)
    assert "Only the tournament's organiser" in club.guests[0].command("STATUS cup\nCLOSE")
    asked = club.organiser.reply("Cancel the tournament")
    assert asked.kind == "confirm"
    assert "is called off" in club.organiser.reply("CONFIRM", asked)
    for guest in club.guests:
        assert {mail.state["status"] for mail in guest.tables.values()} == {"over"}
        assert "is called off" in guest.bulletins()[-1]
    assert "cup-final" not in club.seating


def test_the_operator_can_call_it_off(office):
    club = club_in_the_heats(office, 4)
    assert "Done" in office.referee.administer("ADMIN TERMINATE cup")
    office.run()
    assert all("a moderator has decided so" in each.desk for each in (club.organiser, *club.guests))


def test_the_token_of_another_table_does_not_run_a_tournament(office):
    club = Club(office, 4)
    elsewhere = club.organiser.command("NEW plots bots=2")
    assert club.organiser.reply("STATUS cup\nCLOSE", elsewhere).kind == "confirm"


def test_the_token_of_a_heat_reminds_its_own_table_only(office):
    club = club_in_the_heats(office, 4, plays=True)
    turn = club.organiser.tables["cup-1"]
    assert "You have sent 3 reminders" in club.organiser.reply("NUDGE", turn)
    assert club.organiser.reply("NUDGE cup-2", turn).kind == "confirm"


def test_a_host_who_does_not_play(office):
    host, party = office.player("Ann"), Party(office.player(n) for n in ("Bo", "Cy", "Di"))
    guests = ", ".join(guest.address for guest in party)
    host.command(f"SET JSON on\nNEW plots WITH {guests} playing=no cards=2")
    assert "a table for 3." in party[0].last
    assert "Ann (ann@players.test) invites you" in party[0].last
    host.reply("deadline=1d")
    for guest in party:
        guest.reply("SET JSON on\nJOIN")
    party[0].reply(f"TELL {party[1].seat} a secret")
    for command in ("Pause the game", "RESUME", "EXTEND 1d", "NUDGE"):
        assert host.reply(command).kind != "error"
    assert "only watching" in host.reply("PASS")
    party.play_out(any_choice(Random(0)))
    assert (host.last.kind, host.seat, len(host.state["scores"])) == ("result", None, 3)
    assert not [mail for mail in host.mails if "a secret" in mail or mail.kind == "turn"]
    assert "The rematch is at" in party[0].reply("REMATCH")


def test_a_host_may_watch_bots_alone(office):
    assert office.player("Ann").command("NEW plots bots=3 playing=no cards=2").kind == "result"


def test_a_pause_ends_when_the_host_stops_watching(office):
    host, bo = office.player("Ann"), office.player("Bo")
    host.command(f"NEW plots WITH {bo.address} bots=2 playing=no")
    bo.reply("JOIN")
    host.reply("PAUSE")
    host.reply("LEAVE")
    assert bo.last.kind == "turn"


def test_a_finalist_is_replaced_by_one_who_was_knocked_out(office):
    club = club_in_the_heats(office, 5, options="cards=1 size=3 heats=1")
    club.play_heats(Random(1))
    finalists = list(club.seating["cup-final"].values())
    reserve = next(guest for guest in club.guests if guest not in finalists)
    finalists[0].reply("CONFIRM", finalists[0].reply("RESIGN", finalists[0].tables["cup-final"]))
    assert "has taken over" in club.order(f"REPLACE {finalists[0].address} WITH {reserve.address}")
    while club.play_on(Random(1), [reserve, *finalists[1:]]):
        pass
    assert reserve.name in [row[1] for row in standings_in(club.closing)[:3]]


def test_questions_say_what_a_command_does_to_the_whole_tournament(office):
    club = club_in_the_heats(office, 4)
    player = club.guests[0]
    for typed in ("I resign this game", "RESIGN"):
        assert "leaves the whole tournament" in player.reply(typed, player.tables["cup-1"])
    asked = club.organiser.reply("CLOSE cup-2", club.organiser.desk)
    assert "calls off the whole tournament" in asked
    assert "never paused" in club.order("PAUSE")


def test_lines_that_a_confirmation_leaves_out_are_mentioned(office):
    listed = ", ".join(addresses(4))
    asked = office.player("Ann").write(f"NEW TOURNAMENT plots WITH {listed}\n\nZed may come too")
    assert asked.kind == "confirm" and "left out" in asked


def test_a_substitute_for_the_heats_cannot_come_late_and_take_a_place_in_the_final(office):
    club, zed = club_in_the_heats(office, 4), Member(office, "Zed")
    club.order(f"REPLACE {club.guests[0].address} WITH {zed.address}")
    club.play_heats(Random(1))
    answer = zed.reply("JOIN", zed.invitation)
    assert "no longer needs a substitute" in answer and "You are invited" not in answer
    assert club.guests[0] in club.seating["cup-final"].values()


def test_a_moderators_substitute_has_a_place_in_the_tournament(office):
    club, zed = club_in_the_heats(office, 4, plays=True), Member(office, "Zed")
    club.play_heats(Random(1))
    old, *others = club.players[::-1]
    zed.command("SET JSON on")
    office.admin(f"REPLACE cup-final {old.tables['cup-final'].state['seat']} {zed.address}")
    while club.play_on(Random(1), [zed, *others]):
        pass
    rows = {row[1]: row for row in standings_in(club.closing)}
    assert float(rows["Zed"][2]) >= 1 and rows[old.name][2] == "(left)"
    assert zed.bulletins("The tournament is over")


def test_a_moderators_bot_takes_the_whole_place(office):
    club = club_in_the_heats(office, 4, options="cards=3")
    old = club.guests[0]
    office.admin(f"REPLACE cup-1 {old.tables['cup-1'].state['seat']} bot")
    assert "A moderator has taken you out" in old.desk
    assert club.order("STATUS").text.count("A bot has the seat") == 2


@pytest.mark.parametrize("command", ["UNSUBSCRIBE", "FORGET ME"])
def test_the_organiser_hears_of_every_dropout(office, command):
    club = club_in_the_heats(office, 4, options="cards=3")
    club.guests[0].command(command)
    assert "has left. Bots play for them" in club.organiser.desk
    assert (club.guests[0].address in club.organiser.desk) == (command == "UNSUBSCRIBE")


def test_a_host_who_did_not_play_can_call_a_rematch(office):
    host, guests = office.player("Olga"), Party(map(office.player, ("Ann", "Bo")))
    host.command("NEW plots WITH ann@players.test, bo@players.test playing=no")
    for guest in guests:
        guest.reply("SET JSON on\nJOIN")
    guests.play_out(lambda state: "PASS")
    assert "without a seat" in host.reply("REMATCH")
    assert [guest.last.kind for guest in guests] == ["invitation"] * 2
