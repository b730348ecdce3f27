"""What stays in the database of a mail that has been handled."""

import pytest
from sqlmodel import select

from pbem.referee.upkeep.rate_limits import ALL_JUNK
from pbem.store import inbox
from pbem.store.models import InboxItem
from tests.support.players import compose
from tests.support.sizes import size

PADDING = "Buy now.\n" * 2000


def texts(office):
    with office.database.reading() as session:
        return session.exec(select(InboxItem.raw).order_by(InboxItem.id)).all()


def test_of_an_ignored_mail_only_the_trace_is_kept(office):
    office.deliver(compose("news@shop.test", PADDING, headers={"List-Id": "<news.shop.test>"}))
    assert texts(office) == [None]
    assert "ignored as automatic (list)" in office.referee.administer("ADMIN TRACE news@shop.test")


def test_an_answered_mail_is_kept_unless_it_is_large(office):
    small = compose("ann@players.test", "HELP")
    large = compose("bo@players.test", "HELP\n-- \n" + ("x" * 99 + "\n") * 3000)
    assert len(large) > inbox.MAX_KEPT_BYTES
    for raw in small, large:
        office.deliver(raw)
    assert office.player("Bo").mails and texts(office) == [small, None]


@pytest.mark.sqlite
def test_spam_does_not_swell_the_database(open_office):
    def stored_after(numbers):
        for number in numbers:
            office.deliver(compose(f"spam{number}@shop.test", f"Hello friend {number}\n{spam}"))
        with office.database.reading() as session:
            pragma = session.connection().exec_driver_sql
            return pragma("PRAGMA page_count").scalar() * pragma("PRAGMA page_size").scalar()

    office, count = open_office(rate_limits=True), size(30, 200)
    spam = "-- \n" + "Buy now, while stocks last, and save. " * 500
    before = stored_after(range(ALL_JUNK.most))  # these few are answered, and so are kept
    after = stored_after(range(ALL_JUNK.most, ALL_JUNK.most + count))
    assert after - before < count * len(spam) / 10
