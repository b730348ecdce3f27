"""What a site removes from its mailbox on Dovecot, and what it leaves."""

import itertools
import time
from contextlib import contextmanager
from email.utils import formatdate

import pytest

from pbem.config import Settings
from pbem.daemon.receive import mailbox as site_mailbox
from pbem.durations import DAY
from pbem.mail.transport.endpoint import Account, Endpoint
from pbem.mail.transport.imap_folder import Folder
from pbem.referee.inbound.restored import WENT_BACK
from pbem.store.site_values import READING_AGAIN, RESTORED, write_site_value
from tests.support.office import SIGNED
from tests.support.players import SERVER, compose
from tests.support.servers import Dovecot, wait_until

pytestmark = pytest.mark.real
SENT, JUNK, TRASH = "Gesendet", "Unwanted", "Papierkorb"
_users = itertools.count()


@pytest.fixture(scope="module")
def like_gmail():
    with Dovecot(capabilities="IMAP4rev1 IDLE UIDPLUS MOVE X-GM-EXT-1") as server:
        yield server


class Mailbox:
    """Somebody's own, which an office watches."""

    def __init__(self, server, office, **settings):
        self.server, self.office, self.settings = server, office, Settings(**settings)
        self.user = f"owner{next(_users)}@games.test"
        office.now = time.time()  # Dovecot takes no arrival that is far ahead
        with self.watched():
            pass
        office.now += 10

    def put(self, folder, raw, flags=None, ago=0):
        with self.server.imap(self.user) as client:
            client.create(folder)
            assert client.append(folder, flags, self.office.now - ago, raw)[0] == "OK"
        self.office.now += 1
        return raw

    def holds(self, folder, criterion="ALL"):
        with self.server.imap(self.user) as client:
            client.select(folder, readonly=True)
            numbers = client.search(None, criterion)[1][0].split()
            return [client.fetch(number, "(BODY.PEEK[])")[1][0][1] for number in numbers]

    @contextmanager
    def watched(self):
        """One run of the watcher. It gives a function that waits for a whole look at the mail."""
        account = Account(Endpoint.parse(self.server.url(self.user), "imap"), self.server.password)
        watcher = site_mailbox.Mailbox(account, self.settings, self.office.intake)

        def look():
            for _ in range(2):
                self.office.now += 0.01
                wait_until(lambda: watcher.poll() or watcher.drained_at == self.office.now)

        watcher.start()
        try:
            look()
            yield look
        finally:
            watcher.stop()

    def restart(self):
        with self.watched():
            pass

    def receive(self, raw, folder="INBOX"):
        self.put(folder, raw)
        self.restart()
        self.office.run()
        return raw


@pytest.mark.parametrize("server", ["dovecot", "like_gmail", "bare"])
def test_only_our_own_copies_leave_the_sent_folder(request, office, server):
    box = Mailbox(request.getfixturevalue(server), office)
    ann, _ = office.party()
    ours = ann.last.raw
    binned = box.put(TRASH, compose(box.user, "In the bin"))
    flagged = box.put(SENT, compose(box.user, "Flagged"), r"(\Deleted)")
    box.put(SENT, ours, ago=90 * DAY)
    others = [
        box.put(SENT, compose(SERVER, "Written by hand")),
        box.put(SENT, compose(SERVER, "A reply by hand", ann.last)),
        box.put(SENT, ours.replace(b"games+", b"another-site+")),
        box.put(SENT, ours.replace(ann.address.encode(), box.user.encode())),
    ]
    box.put(SENT, ann.mails[0].raw)
    unmarked = box.put("Sent", ours)
    box.restart()
    assert box.holds(SENT, "UNDELETED") == others
    # Without UIDPLUS nothing can be expunged by UID, so ours are only flagged.
    assert box.holds(SENT, "DELETED") == [
        flagged,
        *([ours, ann.mails[0].raw] if server == "bare" else []),
    ]
    assert (box.holds(TRASH), box.holds("Sent")) == ([binned], [unmarked])


def test_at_gmail_a_copy_goes_by_way_of_the_trash_even_across_a_restart(
    like_gmail, office, monkeypatch
):
    box = Mailbox(like_gmail, office)
    binned = box.put(TRASH, compose(box.user, "In the bin"), r"(\Deleted)")
    ours = box.put(SENT, office.player("Ann").write("HELP").raw)
    delete = Folder.delete

    def fail_in_the_trash(folder, uids):
        if folder.name == TRASH:
            raise OSError
        delete(folder, uids)

    with monkeypatch.context() as patch:
        patch.setattr(Folder, "delete", fail_in_the_trash)
        box.restart()
    assert (box.holds(SENT), box.holds(TRASH)) == ([], [binned, ours])
    box.restart()
    assert box.holds(TRASH) == [binned]


def test_a_later_copy_goes_too_but_the_folder_is_not_asked_at_every_look(
    dovecot, office, monkeypatch
):
    box, asked, has_changed = Mailbox(dovecot, office), [], Folder.has_changed
    monkeypatch.setattr(Folder, "has_changed", lambda f, n: asked.append(n) or has_changed(f, n))
    ours = box.put(SENT, office.player("Ann").write("HELP").raw)
    with box.watched() as look:
        look()
    assert asked == [SENT]
    monkeypatch.setattr(site_mailbox, "CLEAN_SECONDS", 0)
    with box.watched() as look:
        box.put(SENT, ours)
        look()
    assert box.holds(SENT) == []


def test_it_can_be_turned_off(dovecot, office):
    box = Mailbox(dovecot, office, imap_clean=False)
    ours = box.put(SENT, office.player("Ann").write("HELP").raw)
    box.restart()
    assert box.holds(SENT) == [ours]


@pytest.mark.parametrize("server", ["dovecot", "like_gmail"])
def test_of_a_forgotten_persons_game_mail_only_the_request_stays(request, office, server):
    box = Mailbox(request.getfixturevalue(server), office)
    ann, gone = office.party(names=("Ann", "Zebedee"))
    second = office.player("Second")
    second.reply("STATUS", gone.last)
    gone.reply("CONFIRM")
    private = {"To": box.user}
    binned = box.put(TRASH, compose(gone.address, "Lunch?", headers=private))
    stay = [
        box.put("INBOX", compose(gone.address, "From before the site began"), ago=900 * DAY),
        box.put("INBOX", compose(gone.address, "Dinner?", headers=private)),
        box.put("INBOX", compose(ann.address, "HELP"), r"(\Deleted)"),
        box.put("INBOX", compose(ann.address, "STATUS", ann.last)),
    ]
    junk = [box.put(JUNK, compose(gone.address, "Tea?", headers=private), r"(\Deleted)")]
    box.put(JUNK, compose(gone.address, "STATUS", gone.last))
    box.put("INBOX", compose(second.address, "STATUS", gone.last))
    box.put("INBOX", compose(gone.address, "HELP"))
    box.receive(compose(gone.address, "FORGET ME"))
    stay.append(box.receive(compose(gone.address, "yes", gone.last)))
    assert "erased" in gone.last
    office.now += 1  # IMAP counts whole seconds
    stay.append(box.receive(compose(gone.address, "HELP")))  # they have come back
    box.restart()
    assert (box.holds("INBOX"), box.holds(JUNK), box.holds(TRASH)) == (stay, junk, [binned])


@pytest.mark.parametrize("signed", [True, False])
def test_the_request_stays_even_with_imap_delete(dovecot, office, signed):
    box = Mailbox(dovecot, office, imap_delete=True)
    ann, gone = office.party(names=("Ann", "Zebedee"))
    headers = SIGNED | {"Date": formatdate(office.now)} if signed else None
    last = box.receive(compose(gone.address, "FORGET ME", headers=headers))
    if not signed:
        last = box.receive(compose(gone.address, "CONFIRM", gone.last))
    assert "erased" in gone.last
    box.receive(compose(ann.address, "HELP"))
    box.restart()
    assert box.holds("INBOX") == [last]


def test_after_a_restore_only_what_the_first_look_finds_is_old(dovecot, office):
    mailbox = Mailbox(dovecot, office)
    mover = office.party().mover
    turn = mover.last
    with office.database.transaction() as session:
        for name in (RESTORED, READING_AGAIN):
            write_site_value(session, name, office.now - 5)
    mailbox.receive(compose(mover.address, "PASS", turn))
    assert WENT_BACK in mover.last
    mailbox.receive(compose(mover.address, "PASS", turn))
    assert "PASS" in mover.last.played
