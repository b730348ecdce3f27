"""After a restore the inbox is read again, with all that was sent since the backup."""

from contextlib import closing, contextmanager

import pytest

from pbem.config import check_settings
from pbem.durations import HOUR
from pbem.mail.message import Delivery
from pbem.referee.inbound.restored import WENT_BACK
from pbem.store.database import default_url
from pbem.wiring.backup import write_backup
from tests.support.office import SIGNED, Office, restore_at
from tests.support.players import SERVER

pytestmark = pytest.mark.sqlite


@pytest.fixture
def lost_time(office, tmp_path):
    """What is sent within it happens after a backup. The office then has the restored site."""
    settings = check_settings({"address": SERVER, "data_dir": tmp_path / "restored"})
    inbox, sites = [], []

    @contextmanager
    def after_a_backup():
        write_backup(settings, office.database, tmp_path / "backup.zip")
        accept = office.accept
        office.accept = lambda raw, sender: (inbox.append(raw), accept(raw, sender))
        yield sites
        arrived = office.now + HOUR  # the mailbox has a clock of its own
        restore_at(office.now, settings, tmp_path / "backup.zip")
        sites.append(restored := Office(default_url(settings.data_dir)))
        restored.now = office.now + 60
        for raw in inbox:
            restored.intake.accept(Delivery(raw, len(raw), arrived=arrived))
        restored.run()

    yield after_a_backup
    for site in sites:
        site.database.close()


def person(site, player):
    with closing(site.database), site.referee.transaction() as tx:
        return tx.find_person(player.address)


def test_no_move_or_word_is_played_again_and_each_writer_is_told_once(office, lost_time):
    party = office.party(count=3)
    mover, (other, third) = party.mover, party.others(party.mover)
    with lost_time() as sites:
        mover.reply(f"DEAL {other.seat} DISSENT")
        mover.reply("UNDO\nPASS")
        mover.reply("SAY hello")
        mover.reply("RESIGN", **SIGNED)
    (told,) = sites[0].mailbox(mover.address)
    assert WENT_BACK in told and told.state["your_move"]
    assert not sites[0].mailbox(other.address) and not sites[0].mailbox(third.address)
    assert "PASS" in sites[0].player(mover.name).reply("PASS").played


@pytest.mark.parametrize(
    ("mails", "is_unsubscribed"),
    [(["UNSUBSCRIBE"], True), (["stop mailing me", "yes"], True), (["UNSUBSCRIBE", "BACK"], False)],
)
def test_a_later_wish_for_no_mail_holds(office, lost_time, mails, is_unsubscribed):
    _, bo = office.party()
    with lost_time() as sites:
        for text in ["STATUS", *mails]:
            bo.reply(text)
    assert person(sites[0], bo).unsubscribed == is_unsubscribed


@pytest.mark.parametrize(("answer", "is_forgotten"), [("CONFIRM", True), ("no", False)])
def test_a_later_erasure_holds_if_it_was_confirmed(office, lost_time, answer, is_forgotten):
    _, bo = office.party()
    with lost_time() as sites:
        bo.reply(answer, bo.reply("FORGET ME"))
    assert (person(sites[0], bo) is None) == is_forgotten


def test_a_lost_token_vouches_only_for_its_reader_and_its_purpose(office, lost_time):
    ann, bo = office.party()
    with lost_time() as sites:
        status = bo.reply("STATUS")
        ann.reply("UNSUBSCRIBE", status)
        bo.reply("CONFIRM", status)
        bo.reply("FORGET ME", status)
    assert not person(sites[0], ann).unsubscribed and person(sites[0], bo)


def test_a_later_ban_holds(office, lost_time):
    _, bo = office.party()
    with lost_time() as sites:
        office.player("Mod").write(f"ADMIN BAN {bo.address}", **SIGNED)
    assert person(sites[0], bo).banned
