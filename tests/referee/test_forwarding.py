"""Ann's address forwards to her mailbox at home, from which she replies."""

import pytest

from pbem.durations import DAY


@pytest.fixture
def office(open_office):
    return open_office(rate_limits=True)


@pytest.fixture
def ann(office):
    return office.player("Ann")


@pytest.fixture
def home(office):
    return office.player("Home")


@pytest.fixture
def invitation(office, ann):
    office.player("Bo").command(f"NEW plots WITH {ann.address}")
    return ann.last


@pytest.mark.parametrize("yes", ["CONFIRM", "Yes, that is me", "Confirm\n\nSent from my phone"])
@pytest.mark.parametrize("confirms", ["ann", "home"])
def test_her_first_command_is_kept(request, ann, home, confirms, yes):
    home.reply("CONFIRM", ann.write("NEW plots bots=1"))
    assert ann.last.kind == "confirm" and home.address in ann.last
    heard = len(ann.mails), len(home.mails)
    request.getfixturevalue(confirms).reply(yes, ann.last)
    assert (len(ann.mails), len(home.mails)) == (heard[0] + 1, heard[1])
    assert ann.last.kind == "turn" and "now count as yours" in ann.last
    home.reply("PASS", ann.last)
    assert "PASS" in ann.last.played


@pytest.mark.parametrize("words", ["JOIN", "Count me in!"])
def test_she_can_accept_an_invitation(ann, home, invitation, words):
    home.reply(words, invitation)
    question = ann.last
    home.reply("CONFIRM", question, **{"Message-ID": "<yes@players.test>"})
    assert "The game has started" in ann.last and ann.last.answers == "<yes@players.test>"
    home.reply("CONFIRM", question)
    assert "already confirmed" in ann.last


def test_a_muddled_or_late_answer_is_asked_again_and_loses_nothing(office, ann, home, invitation):
    home.reply("JOIN", invitation)
    home.reply("What is all this?", ann.last)
    office.advance(3 * DAY)
    home.reply("CONFIRM", ann.last)
    assert ann.last.kind == "confirm"
    home.reply("CONFIRM", ann.last)
    assert "The game has started" in ann.last


def test_the_address_stays_confirmed_if_its_command_is_refused(ann, home, invitation):
    home.reply("JOIN AS purple", invitation)
    home.reply("CONFIRM", ann.last)
    assert ann.last.kind == "error" and "now count as yours" in ann.last
    home.reply("JOIN", ann.last)
    assert "The game has started" in ann.last


def test_a_no_takes_back_an_address_that_was_confirmed_beside_a_refusal(ann, home, invitation):
    home.reply("STATUS", invitation)
    asked = ann.last
    assert "now count as yours" in ann.reply("CONFIRM\nUNDO", asked)
    ann.reply("no", asked)
    assert "sent to another address" in home.reply("JOIN", invitation)


def test_a_command_beside_the_answer_takes_the_place_of_the_first(ann, home, invitation):
    home.reply("DECLINE", invitation)
    home.reply("CONFIRM\nJOIN", ann.last)
    assert "The game has started" in ann.last


def test_an_address_that_its_owner_denied_cannot_confirm_itself(ann, home, invitation):
    home.reply("JOIN", invitation)
    question = ann.last
    ann.reply("no", question)
    home.reply("CONFIRM\nJOIN", question)
    assert not any("now count as yours" in mail or "has started" in mail for mail in ann.mails)


def test_a_kept_move_is_for_its_own_decision_and_a_grave_one_needs_its_own_proof(office, home):
    party = office.party(count=3)
    mover = party.mover
    turn = mover.last
    home.reply("PASS", turn)
    late = mover.last
    home.reply("RESIGN", turn)
    home.reply("CONFIRM", mover.last)
    assert mover.last.kind == "confirm" and "RESIGN" in mover.last
    mover.reply(f"DEAL {party.others(mover)[0].seat} DISSENT", turn)
    home.reply("CONFIRM", late)
    assert mover.last.kind == "error" and not any("PASS\n" in m.text[:20] for m in mover.mails)


def test_the_reader_of_a_forwarded_mail_gets_nowhere_without_the_owners_mailbox(office, ann):
    mover = office.party().mover
    turn, eve, other = mover.last, office.player("Eve"), office.player("Other")
    refusal = eve.reply("PASS", turn)
    question = mover.last
    eve.reply("CONFIRM", refusal)
    eve.reply("CONFIRM", turn)
    eve.reply("CONFIRM", turn, References=refusal.id)
    other.reply("CONFIRM", question)  # it names Eve alone
    eve.reply("no", question)
    assert not any("count as yours." in mail.text[:60] for mail in mover.mails)
    assert not any(mail.table for mail in (*eve.mails, *other.mails))
    assert "PASS" in mover.reply("PASS", turn).played


@pytest.mark.parametrize(
    "words", ["I cannot confirm that", "Why should I confirm?", "confirm later"]
)
def test_a_doubtful_confirm_adds_no_address(ann, home, invitation, words):
    home.reply("JOIN", invitation)
    assert "now count as yours" not in ann.reply(words)
