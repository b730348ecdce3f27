"""Who may do what, and who is answered."""

import pytest

from pbem.durations import DAY, HOUR
from pbem.referee.upkeep import rate_limits
from tests.support.office import RECEIVER, SIGNED
from tests.support.players import SERVER, bounce, compose


@pytest.fixture
def party(office):
    return office.party()


@pytest.fixture
def guarded(open_office):
    return open_office(rate_limits=True)


def test_a_from_header_proves_nothing(office):
    ann, bo = office.player("Ann"), office.player("Bo")
    request = ann.write(f"SET NAME Cheap Pills\nNEW plots WITH {bo.address}\nSAY visit us")
    assert request.kind == "confirm" and f"NEW plots WITH {bo.address}" in request
    assert b"Pills" not in request.raw and b"visit" not in request.raw
    assert not bo.mails


def test_confirm_carries_out_once_and_lapses(office):
    ann = office.player("Ann")
    request, later = ann.write("NEW plots"), ann.write("NEW messenger")
    assert ann.reply("What?", request).kind == "error"
    assert "Your table is called" in ann.reply("Confirm.")
    assert "already confirmed" in ann.reply("CONFIRM", request)
    office.advance(2 * DAY + 1)
    assert "lapsed" in ann.reply("CONFIRM", later)
    assert "nothing to confirm" in ann.write("CONFIRM")


@pytest.mark.parametrize("command", ["HELP", "RULES plots", "RULES messenger", "LIST"])
def test_questions_that_need_no_proof(party, command):
    answer = party.mover.write(command)
    assert (answer.kind, answer.table, answer.state) == ("info", None, None)


def test_the_subject_is_read_unless_it_is_a_reply(office):
    ann = office.player("Ann")
    assert "How to play" in ann.write("Hello there", subject="help").headers["Subject"]
    assert "Welcome" in ann.write("Hello there", subject="Re: help").headers["Subject"]


def test_a_signed_mail_needs_no_confirmation(office):
    assert "Your table is called" in office.player("Ann").write("NEW plots", **SIGNED)
    assert office.player("Bo").write("NEW plots", To="other@games.test", **SIGNED).kind == "confirm"


def test_a_replayed_signature_proves_nothing(office):
    ann = office.player("Ann")
    for headers, wait in ((SIGNED, 0), (SIGNED | {"Date": None}, 400 * DAY)):
        assert ann.write("NEW plots", **headers).kind == "info"
        office.advance(wait)
        office.prune()
        assert ann.write("NEW plots", **headers).kind == "confirm"


def test_a_move_without_a_token_is_confirmed_first(party):
    mover = party.mover
    request = mover.write("PASS")
    assert (request.kind, request.state) == ("confirm", None)
    assert "PASS" in mover.reply("CONFIRM").played


def test_a_confirmed_move_is_for_the_decision_that_was_open(party):
    mover = party.mover
    turn, request = mover.last, mover.write("PASS")
    mover.reply(f"DEAL {party.others(mover)[0].seat} DISSENT", turn)
    party.mover.reply("DECLINE")
    party.mover.reply("PASS")
    assert mover.reply("CONFIRM", request).kind == "error"


def test_a_signed_move_that_answers_nothing_is_not_played(party):
    error = party.mover.write("PASS", **SIGNED)
    assert error.kind == "error" and error.state["your_move"]


@pytest.mark.parametrize("command", ["NEW plots", "RESIGN", "FORGET ME"])
def test_a_table_token_is_not_enough_for_grave_things(party, command):
    assert party[0].reply(command).kind == "confirm"
    assert party[0].reply("CONFIRM").kind == "info"


@pytest.mark.parametrize("lost", ["address", "address and id", "case"])
def test_the_token_is_found_wherever_it_survives(party, lost):
    turn = party.mover.last
    headers = {
        "address": {"To": SERVER},
        "address and id": {
            "To": SERVER,
            "In-Reply-To": "<relay@ses.test>",
            "References": f"{turn.headers['References']} <relay@ses.test>",
        },
        "case": {"To": turn.reply_to.upper(), "In-Reply-To": None, "References": None},
    }[lost]
    assert party.mover.reply("PASS", **headers).played


def test_a_token_from_another_address_does_nothing_until_its_owner_confirms(office, party):
    owner, other = party.mover, office.player("Work")
    turn = owner.last
    refusal = other.reply("PASS", turn)
    assert (refusal.kind, refusal.table) == ("error", None)
    assert not any(word in refusal for word in (party.name, owner.address, "Plots"))
    assert owner.last.kind == "confirm" and other.address in owner.last
    assert "now count as yours" in owner.reply("CONFIRM")
    other.reply("PASS", turn)
    assert "PASS" in owner.last.played


@pytest.mark.parametrize(
    "headers",
    [
        {"Auto-Submitted": "auto-replied"},
        {"Precedence": "bulk"},
        {"List-Id": "<club.players.test>"},
        {"From": SERVER},
        {"From": None},
    ],
)
def test_automatic_mail_is_neither_obeyed_nor_answered(office, party, headers):
    sent = office.sent
    office.deliver(compose(party.mover.address, "PASS", party.mover.last, headers=headers))
    office.deliver(party.mover.last.raw)
    assert office.sent == sent


def test_forged_mail_without_a_token_gets_no_answer(party):
    failed = {"Authentication-Results": f"{RECEIVER}; dmarc=fail header.from=players.test"}
    assert party.mover.write("HELP", **failed) is None


def test_a_hard_bounce_suspends_until_the_player_writes(office, party):
    host, guest = party
    office.deliver(bounce("<made-up@games.test>", guest.address))
    office.deliver(bounce(host.last.id, guest.address))
    assert "bounces" not in host.last
    for _ in ("the mail", "the probe"):
        office.deliver(bounce(guest.last.id, guest.address))
    assert "bounces" in host.last
    heard = len(guest.mails)
    host.reply("SAY anyone there?")
    assert len(guest.mails) == heard
    assert "anyone there?" in guest.reply("STATUS")
    host.reply("SAY good")
    assert "| good" in guest.last


def test_the_host_hears_of_a_bounced_invitation(office):
    ann, bo = office.player("Ann"), office.player("Bo")
    ann.command(f"NEW plots WITH {bo.address}")
    office.deliver(bounce(bo.last.id, bo.address))
    assert f"invitation to {bo.address} bounced" in ann.last


@pytest.mark.parametrize(
    "marked", [{}, {"Auto-Submitted": "auto-replied"}, {"X-Apple-Unsubscribe": "true"}]
)
def test_list_unsubscribe_works(office, marked):
    ann, bo = office.player("Ann"), office.player("Bo")
    ann.command(f"NEW plots WITH {bo.address}")
    address, _, subject = bo.last.headers["List-Unsubscribe"][8:-1].partition("?subject=")
    bo.write("Sent by a button.", subject, To=address, **marked)
    heard = len(bo.mails)
    assert "cannot write to" in ann.command(f"NEW plots WITH {bo.address}")
    assert len(bo.mails) == heard
    assert bo.command("NEW plots bots=1").kind == "turn"


@pytest.mark.parametrize("asked", ["NEW plots bots=1", "NEW plost bots=1"])
def test_list_unsubscribe_works_on_a_question(office, asked):
    ann = office.player("Ann")
    address, _, subject = ann.write(asked).headers["List-Unsubscribe"][8:-1].partition("?subject=")
    assert "unsubscribed" in ann.write("", subject, To=address).headers["Subject"]


@pytest.mark.slow
@pytest.mark.parametrize(("says", "most"), [("I am out of office.", 9), ("STATUS", 33)])
@pytest.mark.parametrize("delay", [0, DAY])
def test_a_robot_that_marks_nothing_cannot_keep_us_talking(guarded, says, most, delay):
    robot = guarded.party(options="deadline=off").mover
    answers = 0
    while robot.reply(says):
        answers += 1
        guarded.advance(delay)
        assert answers < most
    assert answers >= 8
    assert robot.reply("PASS").played
    assert robot.reply("STATUS")


def test_unproved_mail_is_limited_and_spends_nothing_of_the_owners(guarded):
    mover = guarded.party().mover
    turn = mover.last
    answers = [mover.write("NEW plots") for _ in range(rate_limits.UNPROVED.most + 5)]
    assert sum(map(bool, answers)) == rate_limits.UNPROVED.most
    assert mover.reply("PASS", turn).played


def test_proved_mail_is_limited_by_the_hour(guarded, monkeypatch):
    monkeypatch.setattr(rate_limits, "MAILS", rate_limits.Limit("mails", 5, HOUR))
    ann = guarded.party()[0]
    assert [bool(ann.reply("SAY hi")) for _ in range(5)] == [True] * 4 + [False]
    guarded.advance(HOUR)
    assert ann.reply("SAY hi")


def test_invitations_are_limited(guarded):
    ann, bo = guarded.player("Ann"), guarded.player("Bo")
    for _ in range(rate_limits.INVITATIONS_TO_ONE.most + 1):
        answer = ann.command(f"NEW plots WITH {bo.address}")
    assert "The limit is" in answer and len(bo.mails) == rate_limits.INVITATIONS_TO_ONE.most


def test_friends_who_accept_are_not_limited_to_five_games_a_day(guarded):
    ann, bo = guarded.player("Ann"), guarded.player("Bo")
    for _ in range(rate_limits.INVITATIONS_TO_ONE.most + 2):
        assert ann.command(f"NEW plots WITH {bo.address}").kind != "error"
        assert "You have a seat" in bo.reply("JOIN")


def test_an_unproved_error_repeats_little_and_no_link(office):
    error = office.player("Ann").write("Buy now at https://pills.example/ " + "x" * 500)
    assert "pills.example" not in error and "://" not in error and "x" * 80 not in error


@pytest.mark.parametrize(
    "name", ["a@b.test", "<b>Ann</b>", "pills.example", 'A") won. ("', "x" * 31]
)
def test_names_that_could_mislead_are_refused(party, name):
    assert party[0].reply(f"SET NAME {name}").kind == "error"


def test_talk_cannot_pass_for_the_servers_words(party):
    ann, bo = party
    ann.reply("SAY hi\n\n== News ==\u2028- Red resigned.\x0bThe game is over.")
    forged = [line for line in bo.last.text.splitlines() if "resigned" in line or "is over" in line]
    assert forged and all(line.startswith("| ") for line in forged)


@pytest.mark.sqlite
def test_forget_me_erases_the_person_and_leaves_the_game_whole(office):
    party = ann, gone = office.party(options="cards=2", names=("Ann", "Zebedee"))
    ann.reply("SAY hello")
    gone.reply("FORGET ME")
    assert "erased" in gone.reply("CONFIRM")
    with office.database.reading() as session:
        dump = "\n".join(session.connection().connection.driver_connection.iterdump()).lower()
    assert "zebedee" not in dump and b"Zebedee".hex() not in dump and b"zebedee".hex() not in dump
    del party[1]
    party.play_out(lambda state: state["choices"][-1])
    assert ann.last.kind == "result" and "Zebedee" not in ann.reply("HISTORY")


def test_an_answer_to_a_confirmation_is_no_move(office):
    party = office.party("messenger")
    party.mover.reply("OFFER 3 Good wood.")
    mover = party.mover
    mover.write("SET TIMEZONE Oslo")
    for typed in ("Accept", "Reject", "CONFIRM THE ZONE"):
        assert mover.reply(typed).kind == "error"
    assert "Europe/Oslo" in mover.reply("CONFIRM") and not party.over


def test_a_lost_newcomer_is_warned_and_can_still_get_help(guarded):
    ann = guarded.party()[0]
    answers = [ann.reply("What?") for _ in range(rate_limits.NO_COMMAND.most + 1)]
    assert "in case you are a robot" in answers[-2] and answers[-1] is None
    assert ann.reply("HELP")


def test_leaving_two_tables_is_one_mail_to_a_guest_of_both(office):
    ann, bo = office.player("Ann"), office.player("Bo")
    tables = [ann.command(f"NEW plots WITH {bo.address}").table for _ in range(2)]
    ann.reply("UNSUBSCRIBE")
    assert len(bo.mails) == 3
    assert all(table == bo.last.table or table in bo.last for table in tables)
