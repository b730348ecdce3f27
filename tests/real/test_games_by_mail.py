"""Whole games in plain words, through Debian's Dovecot and Postfix, and the neural model."""

import random
from pathlib import Path

import pytest

from tests.support.live import MailSystem
from tests.support.neural import neural_models
from tests.support.plain_play import play_out_in_plain_words
from tests.support.players import SERVER, any_choice
from tests.support.servers import HOST, Dovecot, Postfix, free_port
from tests.support.sizes import size

pytestmark = pytest.mark.real

OFFLINE = Path(__file__).parents[1] / "support" / "offline"
OFFERS = [
    "Freedonia will pay four dollars a unit for the lumber. My superiors will accept nothing more.",
    "Our forests are the finest in the world. Perhaps we can both profit from this arrangement.",
]


@pytest.fixture
def by_imap(tmp_path, monkeypatch):
    network_log = tmp_path / "network.log"
    with Dovecot() as dovecot, Postfix(dovecot.lmtp_port, mailboxes=dovecot) as postfix:
        site = MailSystem(
            tmp_path,
            dovecot,
            postfix,
            listen=None,
            imap_url=dovecot.url(SERVER),
            imap_password=dovecot.password,
            models_dir=neural_models(),
        )
        monkeypatch.setenv("PYTHONPATH", str(OFFLINE))
        monkeypatch.setenv("NETWORK_LOG", str(network_log))
        with site:
            yield site
            assert site.stop() == 0
    assert set(network_log.read_text().splitlines()) == {"watching"}


def test_plots_for_four_through_dovecot(by_imap):
    party = by_imap.party("plots", 4, "cards=3")
    play_out_in_plain_words(party, any_choice(random.Random(4)))
    record = by_imap.folder / "record.json"
    record.write_text(party[0].last.part(name="record.json"))
    assert by_imap.pbem("verify", record).returncode == 0


@pytest.mark.parametrize("count", size([4], [2, 3, 4]))
def test_messenger_through_dovecot_and_the_neural_model(by_imap, count):
    party = by_imap.party("messenger", count, "languages=mild")
    offers, heard = list(OFFERS), []

    def choose(state):
        if "FORWARD" in state["choices"]:
            return "EDIT\nFriend " + state["view"]["draft"]
        heard.append(state["view"]["heard"])
        return f"OFFER 4 RED 1\n{offers.pop()}" if offers else "ACCEPT"

    play_out_in_plain_words(party, choose)
    assert heard[0] is None and not any(offer in words for offer in OFFERS for words in heard[1:])
    for meant, words in zip(reversed(OFFERS), heard[1:], strict=True):
        assert len(set(meant.split()) & set(words.split())) >= 3, words
    assert all(player.last.kind == "result" and OFFERS[0] in player.last for player in party)
    watched = (by_imap.folder / "network.log").read_text().count("watching")
    assert watched >= 2, "the process that translates was not watched"


def test_a_game_through_postfix_over_lmtp(tmp_path):
    port = free_port()
    with (
        Dovecot() as dovecot,
        Postfix(port, mailboxes=dovecot) as postfix,
        MailSystem(tmp_path, dovecot, postfix, listen=f"lmtp://{HOST}:{port}") as site,
    ):
        party = site.party("plots", 2, "cards=3")
        party.play_out(any_choice(random.Random(2)))
        assert [player.last.kind for player in party] == ["result"] * 2
