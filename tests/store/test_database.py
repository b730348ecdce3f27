from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine, event
from sqlalchemy.exc import IntegrityError

from pbem.errors import OperatorError
from pbem.health.figures import read_figures
from pbem.store import budget, delivery, inbox, outbox, queues
from pbem.store.counters import increment
from pbem.store.database import Database
from pbem.store.models import InboxItem, SiteValue, Ticket, add_row
from pbem.store.schema import migrate
from pbem.store.site_values import clear_site_value, read_site_value, write_site_value


@pytest.fixture
def database(new_database_url):
    with closing(Database(new_database_url())) as database:
        yield database


def add_mail(session):
    add_row(session, InboxItem, lane="a", raw=b"x", size=1, arrived=1.0)
    return inbox.waiting(session, 100)[-1][0]


def test_the_migrations_make_what_the_models_describe(database):
    with database.reading() as session:
        context = MigrationContext.configure(session.connection(), opts={"compare_type": True})
        assert compare_metadata(context, SiteValue.metadata) == []


@pytest.mark.sqlite
def test_so_do_the_details_that_alembic_does_not_compare(database):
    def details(engine):
        query = "SELECT name, type, sql FROM sqlite_master WHERE tbl_name != 'alembic_version'"
        with engine.connect() as connection:
            rows = connection.exec_driver_sql(query)
            return {n: sql if kind == "index" else "AUTOINCREMENT" in sql for n, kind, sql in rows}

    SiteValue.metadata.create_all(described := create_engine("sqlite://"))
    assert details(database.engine) == details(described)


def test_a_database_from_a_newer_release_is_refused(database):
    with database.transaction() as session:
        session.connection().exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(OperatorError, match="newer release"):
        migrate(database)


def test_a_malformed_url_is_refused_without_its_password():
    with pytest.raises(OperatorError) as refusal:
        Database("postgresql://user:walrus@host:port/name")
    assert "walrus" not in str(refusal.value)


def test_a_failed_transaction_leaves_nothing_and_shows_no_token(database):
    with pytest.raises(IntegrityError) as error, database.transaction() as session:
        write_site_value(session, "half", 1)
        session.add(Ticket(token="walrus", person_id=404, created=0))
    assert "walrus" not in str(error.value)
    with database.reading() as session:
        assert read_site_value(session, "half") is None


@pytest.mark.sqlite
def test_only_a_transaction_that_says_so_does_not_wait_for_the_disk(tmp_path, monkeypatch):
    monkeypatch.setattr("pbem.store.database.create_engine", create_engine)  # not the tests' own

    def level(**how):
        with database.transaction(**how) as session:
            return session.connection().exec_driver_sql("PRAGMA synchronous").scalar()

    full, normal = 2, 1
    with closing(Database(f"sqlite:///{tmp_path / 'site.sqlite3'}")) as database:
        assert [level(), level(durable=False), level()] == [full, normal, full]


def test_marks_are_replaced_and_cleared(database):
    with database.transaction() as session:
        write_site_value(session, "place", {"uid": 1})
        write_site_value(session, "place", {"uid": 2})
        assert read_site_value(session, "place") == {"uid": 2}
        clear_site_value(session, "place")
        assert read_site_value(session, "place") is None


def test_no_count_is_lost_between_threads(database):
    def count(_):
        with database.transaction() as session:
            return increment(session, "mails", 0, 60)

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(count, range(40))) == list(range(1, 41))


def test_the_id_of_an_erased_mail_never_comes_back(database):
    with database.transaction() as session:
        first = add_mail(session)
        inbox.erase(session, first)
        assert add_mail(session) > first


def test_each_process_that_takes_a_mail_is_counted_once(database):
    with database.transaction() as session:
        mail = add_mail(session)
        assert [inbox.claim(session, database.locks, mail) for _ in "12"] == [1, 1]
    with closing(Database(database.url)) as successor, successor.transaction() as session:
        assert inbox.claim(session, successor.locks, mail) == 2
        inbox.close(session, mail, None, "", keep_text=True)
        assert inbox.claim(session, successor.locks, mail) is None
        assert not inbox.lock(session, mail)


@pytest.mark.sqlite
def test_no_query_of_a_queue_reads_the_mail_that_is_done(database):
    statements = []
    event.listen(database.engine, "before_cursor_execute", lambda *a: statements.append(a[2:4]))
    with database.transaction() as session:
        inbox.waiting(session, 5, ["a"])
        inbox.oldest_arrival(session)
        outbox.due(session, database.locks, 0, 5, ["ann@players.test"])
        outbox.promote_urgent_lanes(session)
        outbox.count_urgent(session, 0)
        outbox.any_waiting(session)
        outbox.count_sent(session, 0, 60)
        outbox.withdraw_outdated(session, "a lane", 0)
        outbox.expire_rationed(session, 0)
        budget.spent(session, 0)
        budget.spent_on(session, "ann@players.test", 0)
        delivery.trouble(session, 0)
        delivery.count_bounces(session, 0)
        queues.depths(session)
        queues.retry_all(session)
        read_figures(session, 0)
        explain = session.connection().exec_driver_sql
        plans = [explain(f"EXPLAIN QUERY PLAN {sql}", values) for sql, values in list(statements)]
        steps = [row[3] for plan in plans for row in plan]
    whole = [step for step in steps if step.startswith("SCAN") and "box" in step]
    partial = ("box_waiting", "outbox_lanes", "inbox_set_aside")
    assert all(step.endswith(partial) for step in whole), steps
    assert any("COVERING INDEX ix_outbox_sent" in step for step in steps)
