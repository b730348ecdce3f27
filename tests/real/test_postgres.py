"""Races between two transactions, and moving a site, on a real PostgreSQL."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from random import Random

import psycopg
import pytest

from pbem.store import translations
from pbem.store.database import Database, retry_on_conflict
from pbem.store.models import Member, SiteValue, TranslationJob
from pbem.store.schema import migrate
from tests.support.live import LiveSite
from tests.support.office import Office
from tests.support.players import any_choice
from tests.support.servers import HOST, free_port, wait_until

pytestmark = pytest.mark.real


@pytest.fixture
def office(postgres):
    office = Office(postgres.new_database())
    yield office
    office.database.close()


def test_rows_read_before_a_tables_lock_are_read_again(office):
    mover = office.party().mover
    with office.referee.transaction() as tx:
        early = [tx.session.get_one(Member, number) for number in (1, 2)]
        asked = sum(member.asked for member in early)
        mover.reply("PASS")
        assert sum(member.asked for member in tx.table(1).members) == asked + 1


def test_a_deadlock_is_tried_again(office):
    office.party(), office.party()
    both_hold_one, tries = threading.Barrier(2), []

    def lock(first, second):
        with office.referee.transaction() as tx:
            tries.append(first)
            tx.table(first)
            if tries.count(first) == 1:
                both_hold_one.wait(10)
            tx.table(second)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda order: retry_on_conflict(lambda: lock(*order)), [(1, 2), (2, 1)]))
    assert len(tries) >= 3


def test_translations_are_shared_out_and_a_dead_process_gives_its_own_back(office):
    def take(database, most):
        with database.transaction() as session:
            return [job.id for job in translations.claim(session, database.locks, 1, most)]

    tables = [number for number in (1, 2, 3) if office.party()]
    with office.database.transaction() as session:
        session.add_all(
            TranslationJob(table_id=table, text="", created=0, not_before=0) for table in tables
        )
    with closing(Database(office.database.url)) as other:
        other.locks.renew()
        assert take(other, 2) == [1, 2]
        assert take(office.database, 5) == [3]
    wait_until(lambda: take(office.database, 5) == [1, 2, 3])


def test_processes_that_start_together_migrate_once(postgres, tmp_path):
    url = postgres.new_database(migrated=False)
    sites = [LiveSite(tmp_path / name, database_url=url) for name in "abc"]
    try:
        for site in sites:
            site.folder.mkdir()
            site.launch()
        for site in sites:
            site.wait(lambda site=site: site.serving or site.process.poll())
            assert site.process.poll() is None, site.log
    finally:
        for site in sites:
            site.stop()


def test_a_site_moves_in_mid_game(postgres, tmp_path):
    def everything(url):
        with closing(Database(url)) as database, database.reading() as session:
            read = session.connection().execute
            tables = SiteValue.metadata.sorted_tables
            return {t.name: sorted(map(repr, read(t.select()))) for t in tables}

    url = postgres.new_database(migrated=False)
    file = tmp_path / "data" / "pbem.sqlite3"
    with LiveSite(tmp_path) as site:
        party = site.party("plots", 2, "cards=2")
        party[0].reply("SAY Grüße 你好")
        site.player("Cy").command("FORGET ME")
        assert "already running" in site.pbem("move-database", url).stderr
        site.stop()
        [(last_mail,)] = site.rows("SELECT seq FROM sqlite_sequence WHERE name = 'inbox'")
        before = file.read_bytes()

        moved = site.pbem("move-database", url)
        assert moved.returncode == 0, moved.stderr
        assert file.read_bytes() == before
        assert everything(url) == everything(f"sqlite:///{file}")
        assert "not empty" in site.pbem("move-database", url).stderr

        site.settings["database_url"] = url
        assert "already names PostgreSQL" in site.pbem("move-database", url).stderr
        site.start()
        party.play_out(any_choice(Random(1)))
        site.party(names=("Di", "Ed"))
        assert not site.rows(f"SELECT id FROM inbox WHERE id = {last_mail}")


def test_a_move_that_cannot_be_made_says_why_and_changes_nothing(postgres, tmp_path):
    def refusal(url):
        done = site.pbem("move-database", url)
        assert done.returncode == 1 and done.stderr.count("\n") == 1, done.stderr
        return done.stderr

    site, url = LiveSite(tmp_path), postgres.new_database(migrated=False)
    assert "there is no site" in refusal(url)
    (tmp_path / "data").mkdir()
    with closing(Database(f"sqlite:///{tmp_path}/data/pbem.sqlite3")) as database:
        migrate(database)
    assert "postgresql://" in refusal("sqlite:///other.db")
    assert "walrus" not in refusal(f"postgresql://pbem:walrus@{HOST}:{free_port()}/site")
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CREATE TABLE people (name text)")
        assert "not empty" in refusal(url)
        assert connection.execute("SELECT to_regclass('marks')").fetchone() == (None,)
