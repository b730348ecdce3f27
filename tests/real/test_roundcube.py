"""A player in Debian's Roundcube, who uses nothing but Reply and plain words."""

import random
import re

import pytest

from tests.support.browser import chromium
from tests.support.live import MailSystem
from tests.support.plain_play import play_out_in_plain_words
from tests.support.players import any_choice, compose
from tests.support.roundcube import Webmail, roundcube
from tests.support.servers import HOST, Dovecot, Postfix, free_port

pytestmark = pytest.mark.real

CONVERSATION = [
    (
        "Shall we trust each other?",
        "Gladly, if you bring the crème brûlée. This line is long enough for Roundcube to fold it "
        "when it sends it.\nAnd here is a second one.",
    ),
    ("I will bake it myself.", "Then we understand each other."),
]


def newest_words(talk_mail):
    quote = re.search(r"(^\|.*\n)+", talk_mail.text, re.MULTILINE)[0]
    return "\n".join(line[2:] for line in quote.splitlines())


@pytest.fixture
def site(tmp_path):
    port = free_port()
    with (
        Dovecot() as dovecot,
        Postfix(port, mailboxes=dovecot) as postfix,
        MailSystem(tmp_path, dovecot, postfix, listen=f"lmtp://{HOST}:{port}") as site,
    ):
        yield site


@pytest.fixture
def webmail(site, tmp_path):
    with roundcube(tmp_path / "web", site.dovecot, site.postfix) as url, chromium() as browser:
        yield Webmail(browser.new_page(), url, site.player("Bo").address, site.dovecot.password)


def test_joining_talking_and_moving(site, webmail):
    ann, bo = site.player("Ann"), site.player("Bo")

    def bo_answers(subject, words):
        """Gives the mail that this causes Ann to get."""
        before = len(ann.mails)
        webmail.open(subject)
        assert "wrote:\n> " in webmail.reply(words)
        return site.wait(lambda: [mail for mail in ann.mails[before:] if not mail.answers])[0]

    ann.command(f"SET JSON on\nNEW plots WITH {bo.address}")
    site.wait(lambda: bo.mails)
    heard = bo_answers("Invitation", "Sure, count me in!")
    assert heard.state["status"] == "playing"
    if ann.state["your_move"]:
        heard = ann.reply("PASS")
    site.wait(lambda: bo.last.kind == "turn")

    (seat,) = set(ann.state["scores"]) - {ann.seat}  # a new Roundcube account has no name
    command = f"TELL {seat}: "
    for from_ann, from_bo in CONVERSATION:
        site.deliver(compose(ann.address, command + from_ann, heard))
        site.wait(lambda words=from_ann: words in bo.last)
        heard = bo_answers("Whispers with Ann", from_bo)
        assert newest_words(heard) == from_bo
        command = ""

    asked = bo_answers("Your move", "I'd like a deal with Ann, and I will cheat.")
    assert asked.state["view"]["proposal"]["partner"] == ann.seat
    site.wait(lambda: f"DEAL {ann.seat} DISSENT" in bo.last.played)
    assert "error" not in [mail.kind for mail in bo.mails]


def bargain():
    """Makes two offers, and then accepts."""
    offers = ["OFFER 4 RED 1\nThat is our last word.", "OFFER 2 RED 1\nThe wood is damp."]
    return lambda state: offers.pop() if offers else "ACCEPT"


@pytest.mark.parametrize(
    ("game", "options", "choose"),
    [
        ("plots", "cards=3", any_choice(random.Random(2), moves=6)),
        ("messenger", "languages=none", bargain()),
    ],
)
def test_a_game_to_its_result(site, webmail, game, options, choose):
    party, through_webmail = site.party(game, 2, options), []

    def reply(player, words):
        if player.name != "Bo":
            return player.reply(words)
        before = len(player.mails)
        webmail.open_newest()
        through_webmail.append(webmail.reply(words))
        return site.wait(lambda: [mail for mail in player.mails[before:] if mail.answers])[0]

    play_out_in_plain_words(party, choose, reply)
    assert through_webmail
