import json
import os
import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest
from typer.testing import CliRunner

from pbem.cli import build
from pbem.cli.restore import restore
from pbem.config import check_settings
from pbem.errors import OperatorError
from pbem.store import schema
from pbem.store.database import SQLITE_FILE
from pbem.store.site_values import READING_AGAIN, RESTORED, write_site_value
from pbem.wiring.backup import DATABASE, MANIFEST, write_backup
from pbem.wiring.database import existing_database
from pbem.wiring.opening import open_database

RELEASE = Path(__file__).parents[1] / "fixtures" / "release-1"


def settings_for(folder, **more):
    return check_settings({"address": "games@games.test", "data_dir": folder} | more)


def back_up(settings, file):
    with existing_database(settings) as database:
        write_backup(settings, database, file)
    return file


def query(folder, sql):
    with closing(sqlite3.connect(folder / SQLITE_FILE)) as database, database:
        return database.execute(sql).fetchall()


def dump(folder):
    """Without the time of a restore."""
    with closing(sqlite3.connect(folder / SQLITE_FILE)) as database:
        times = [f"VALUES('{name}'," for name in (RESTORED, READING_AGAIN)]
        return [line for line in database.iterdump() if not any(each in line for each in times)]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def rewritten(backup, target, members=None, **manifest):
    with ZipFile(backup) as old, ZipFile(target, "w") as new:
        changed = {MANIFEST: json.dumps(json.loads(old.read(MANIFEST)) | manifest)}
        whole = {name: old.read(name) for name in old.namelist()} | changed | (members or {})
        for name, content in whole.items():
            if content is not None:
                new.writestr(name, content)
    return target


@pytest.fixture
def site(tmp_path):
    folder = tmp_path / "site"
    (folder / "decks").mkdir(parents=True)
    shutil.copy(RELEASE / "database.sqlite3", folder / SQLITE_FILE)
    for name in "decks/house.toml", "oauth.json", "site.dkim-key", "notes.txt":
        (folder / name).write_text(f"the text of {name}")
    return settings_for(folder, dkim_key_file=folder / "site.dkim-key")


@pytest.fixture
def backup(site, tmp_path):
    return back_up(site, tmp_path / "backup.zip")


def test_a_site_comes_back_whole_and_private(site, backup, tmp_path):
    new = tmp_path / "new"
    restore(settings_for(new), backup)
    files = {str(path.relative_to(new)): path for path in new.rglob("*") if path.is_file()}
    assert set(files) == {SQLITE_FILE, "decks/house.toml", "oauth.json", "site.dkim-key"}
    assert files["oauth.json"].read_text() == "the text of oauth.json"
    assert {path.stat().st_mode & 0o777 for path in [backup, *files.values()]} == {0o600}
    assert dump(new) == dump(site.data_dir)


def test_a_backup_is_of_one_moment_while_another_writes(site, tmp_path):
    stop, begun = threading.Event(), threading.Event()

    def write(database):
        for number in range(10**6):
            with database.transaction() as session:
                write_site_value(session, "left", number)
                write_site_value(session, "right", number)
            begun.set()
            if stop.wait(0.001):
                return

    with closing(open_database(site)) as database:
        writer = threading.Thread(target=write, args=[database])
        writer.start()
        begun.wait(30)
        try:
            backups = [back_up(site, tmp_path / f"{number}.zip") for number in range(3)]
        finally:
            stop.set()
            writer.join()
    for file in backups:
        restore(settings_for(file.with_suffix("")), file)
        left, right = query(
            file.with_suffix(""), "SELECT value FROM marks WHERE name IN ('left', 'right')"
        )
        assert left == right


def test_a_backup_replaces_only_a_backup(site, backup):
    assert back_up(site, backup)
    before = dump(site.data_dir)
    with pytest.raises(OperatorError, match="is no backup"):
        back_up(site, site.data_dir / SQLITE_FILE)
    assert dump(site.data_dir) == before


def test_a_failed_backup_leaves_the_last_one(site, backup, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(ZipFile, "write", full)
    before = backup.read_bytes()
    with pytest.raises(OperatorError, match="was not written: No space left"):
        back_up(site, backup)
    assert backup.read_bytes() == before
    assert sorted(path.name for path in backup.parent.iterdir()) == ["backup.zip", "site"]


def test_what_a_killed_backup_left_is_cleared_away(site, tmp_path):
    old, in_use = tmp_path / ".pbem-backup-old", tmp_path / ".pbem-backup-new"
    for folder in old, in_use:
        folder.mkdir()
    os.utime(old, (0, 0))
    back_up(site, tmp_path / "backup.zip")
    assert list(tmp_path.glob(".*")) == [in_use]


def test_a_wrong_data_dir_is_not_backed_up_as_an_empty_site(tmp_path):
    with pytest.raises(OperatorError, match="there is no site in"):
        back_up(settings_for(tmp_path / "typo"), tmp_path / "backup.zip")
    assert not contents(tmp_path)


def test_rotation_removes_only_the_oldest_dated_backups(site, tmp_path):
    folder = tmp_path / "backups"
    folder.mkdir()
    old = ["mine.zip", "pbem-20200101T000000Z.zip", "pbem-20210101T000000Z.zip"]
    for name in old:
        (folder / name).touch()
    done = CliRunner().invoke(
        build(["backup"]),
        ["backup", str(folder), "--keep", "2"],
        env={"PBEM_DATA_DIR": str(site.data_dir)},
    )
    *left, new = sorted(path.name for path in folder.iterdir())
    assert left == [old[0], old[2]]
    assert done.output == f"Wrote {folder / new}.\nRemoved 1 older backup.\n"


@pytest.mark.parametrize("present", [SQLITE_FILE, f"{SQLITE_FILE}-wal"])
def test_restore_never_overwrites_a_site(backup, tmp_path, present):
    (tmp_path / "new").mkdir()
    (tmp_path / "new" / present).write_text("precious")
    before = contents(tmp_path)
    with pytest.raises(OperatorError, match="there is a site already"):
        restore(settings_for(tmp_path / "new"), backup)
    assert contents(tmp_path) == before


def test_restore_keeps_a_newer_sign_in_and_warns_of_another_address(backup, tmp_path, capsys):
    tokens = tmp_path / "new" / "oauth.json"
    tokens.parent.mkdir()
    tokens.write_text("newer")
    restore(settings_for(tokens.parent, address="play@games.test"), backup)
    told = capsys.readouterr().out.splitlines()
    assert tokens.read_text() == "newer"
    assert f"{tokens} was there already" in told[1]
    assert "lead to games@games.test" in told[2]


def _flipped(raw):
    middle = len(raw) // 2
    return raw[:middle] + bytes([raw[middle] ^ 1]) + raw[middle + 1 :]


@pytest.mark.parametrize("harm", [_flipped, lambda raw: raw[:-200], lambda raw: b""])
def test_a_damaged_backup_is_refused_and_leaves_nothing(backup, tmp_path, harm):
    backup.write_bytes(harm(backup.read_bytes()))
    with pytest.raises(OperatorError, match="is damaged, or is not a backup"):
        restore(settings_for(tmp_path / "new"), backup)
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"format": 2}, "newer release"),
        ({"revision": "9999"}, "newer release"),
        ({"files": ["../out"], "members": {"files/../out": "x"}}, "damaged"),
        ({"members": {DATABASE: "no database" * 100}}, "damaged"),
        ({"members": {DATABASE: ""}}, "damaged"),
        ({"members": {"files/oauth.json": None}}, "damaged"),
        ({"members": {MANIFEST: None}}, "not a backup"),
    ],
)
def test_an_unsound_backup_is_refused_and_leaves_nothing(backup, tmp_path, change, complaint):
    odd = rewritten(backup, tmp_path / "odd.zip", **change)
    before = contents(tmp_path)
    with pytest.raises(OperatorError, match=complaint):
        restore(settings_for(tmp_path / "new"), odd)
    assert contents(tmp_path) == before


def test_a_restore_that_fails_at_the_last_step_is_undone(backup, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(shutil, "move", full)
    with pytest.raises(OperatorError, match="nothing was restored: No space left"):
        restore(settings_for(tmp_path / "new"), backup)
    assert not (tmp_path / "new").exists()


def test_a_newer_database_is_refused_and_untouched(site):
    query(site.data_dir, "UPDATE alembic_version SET version_num = '9999'")
    before = dump(site.data_dir)
    with pytest.raises(OperatorError, match="newer release"):
        open_database(site)
    with pytest.raises(OperatorError, match="newer release"):
        back_up(site, site.data_dir / "backup.zip")
    assert dump(site.data_dir) == before


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    """This release, with one more migration."""
    migrations = Path(shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations"))
    (migrations / "versions" / "r9000_more.py").write_text(
        f"from alembic import op\nrevision, down_revision = '9000', {schema.revisions()[-1]!r}\n"
        "def upgrade():\n    op.execute('DELETE FROM standings')\n"
    )
    monkeypatch.setattr(schema, "MIGRATIONS", migrations)


def test_a_backup_is_taken_before_a_migration(site, tmp_path, next_release):
    before = dump(site.data_dir)
    open_database(site).close()
    assert not query(site.data_dir, "SELECT * FROM standings")
    restore(settings_for(tmp_path / "old"), site.data_dir / "before-upgrade-from-0001.zip")
    assert dump(tmp_path / "old") == before


def test_no_migration_runs_if_its_backup_fails(site, next_release):
    (site.data_dir / "before-upgrade-from-0001.zip").mkdir()
    with pytest.raises(OperatorError, match="not upgraded without a backup"):
        open_database(site)
    assert query(site.data_dir, "SELECT * FROM standings")
