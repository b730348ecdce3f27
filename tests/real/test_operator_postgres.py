"""One backup restores into either kind of database."""

import json
import sqlite3
import threading
import time
from contextlib import closing
from pathlib import Path
from random import Random

import pytest
from sqlmodel import delete

from pbem.cli.restore import restore
from pbem.cli.status import site_status
from pbem.config import check_settings
from pbem.errors import OperatorError
from pbem.store.database import SQLITE_FILE
from pbem.store.models import InboxItem, SiteValue
from pbem.store.site_values import (
    READING_AGAIN,
    RESTORED,
    clear_site_value,
    read_site_value,
    write_site_value,
)
from pbem.wiring.backup import write_backup
from pbem.wiring.database import database_url, existing_database
from pbem.wiring.opening import open_database
from tests.support.live import LiveSite
from tests.support.office import Office
from tests.support.players import any_choice
from tests.support.servers import wait_until

pytestmark = pytest.mark.real

BACKUP = Path(__file__).parents[1] / "fixtures" / "release-1" / "backup.zip"


def site(folder, url=""):
    return check_settings({"address": "games@games.test", "data_dir": folder, "database_url": url})


def back_up(settings, file):
    with existing_database(settings) as database:
        write_backup(settings, database, file)
    return file


def everything(settings):
    with closing(open_database(settings)) as database, database.transaction() as session:
        clear_site_value(session, RESTORED)
        clear_site_value(session, READING_AGAIN)
        rows = {
            table.name: sorted(map(repr, session.connection().execute(table.select())))
            for table in SiteValue.metadata.sorted_tables
        }
    with closing(sqlite3.connect(settings.data_dir / SQLITE_FILE)) as raw:
        nulls = raw.execute("SELECT count(*) FROM tickets WHERE held IS NULL").fetchone()
        last_ids = dict(raw.execute("SELECT * FROM sqlite_sequence WHERE seq"))
    return rows, nulls, last_ids


def test_nothing_is_lost_on_the_way_through_postgresql(postgres, tmp_path):
    direct, after = site(tmp_path / "direct"), site(tmp_path / "after")
    between = site(tmp_path / "between", postgres.new_database(migrated=False))
    restore(direct, BACKUP)
    with closing(open_database(direct)) as database, database.transaction() as session:
        session.exec(delete(InboxItem))
    restore(between, back_up(direct, tmp_path / "first.zip"))
    restore(after, back_up(between, tmp_path / "second.zip"))
    assert everything(after) == everything(direct)
    assert (after.data_dir / "decks" / "house.toml").exists()


def test_a_site_in_postgresql_is_never_overwritten(postgres, tmp_path):
    url = postgres.new_database()
    restore(site(tmp_path / "one", url), BACKUP)
    with pytest.raises(OperatorError, match="not empty"):
        restore(site(tmp_path / "two", url), BACKUP)
    assert not (tmp_path / "two").exists()


def test_a_backup_is_of_one_moment_while_another_writes(postgres, tmp_path):
    settings = site(tmp_path / "site", postgres.new_database())
    stop, begun = threading.Event(), threading.Event()

    def write(database):
        while not stop.is_set():
            with database.transaction() as session:
                session.add(item := InboxItem(lane="a", size=0, arrived=0))
                session.flush()
                write_site_value(session, "last", item.id)
            begun.set()

    with closing(open_database(settings)) as database:
        writer = threading.Thread(target=write, args=[database])
        writer.start()
        try:
            assert begun.wait(30)
            file = back_up(settings, tmp_path / "backup.zip")
        finally:
            stop.set()
            writer.join()
    restore(copy := site(tmp_path / "copy"), file)
    with existing_database(copy) as database, database.reading() as session:
        newest = session.connection().exec_driver_sql("SELECT max(id) FROM inbox").scalar()
        assert read_site_value(session, "last") == newest


def test_a_live_site_on_postgresql_is_watched_backed_up_and_played_on(postgres, tmp_path):
    with LiveSite(tmp_path, database_url=postgres.new_database(migrated=False)) as live:
        party = live.party("plots", 2, "cards=2")
        status = json.loads(live.pbem("status", "--json").stdout)
        assert status["healthy"] and status["figures"]["tables"]["plots"]["playing"] == 1
        from_afar = site(tmp_path / "other", live.settings["database_url"])
        assert site_status(from_afar).running
        assert "PostgreSQL, schema" in live.pbem("doctor", "--wait", 0).stdout
        assert live.pbem("backup", tmp_path / "backup.zip").returncode == 0
    wait_until(lambda: not site_status(from_afar).running)
    restore(copy := site(tmp_path / "copy", postgres.new_database()), tmp_path / "backup.zip")
    office = Office(database_url(copy))
    office.now = time.time()  # the live site ran on the machine's clock
    with closing(office.database):
        for player in party:
            office.mailboxes[player.address], player.site = player.mails, office
        party.play_out(any_choice(Random(1)))
    assert party[0].last.kind == "result"
