"""Writing a backup: a ZIP file of a manifest, the database as SQLite, and the operator's files."""

import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from pydantic import BaseModel
from sqlalchemy.exc import DBAPIError

from pbem.config import TOKEN_FILE, Settings
from pbem.durations import DAY
from pbem.errors import OperatorError
from pbem.faults import first_line
from pbem.files import sync
from pbem.kit.registry import installed_games
from pbem.store.copying import find_damage, take_snapshot
from pbem.store.database import Database

FORMAT = 1
MANIFEST = "pbem-backup.json"
DATABASE = "database.sqlite3"
FILES = "files/"

_SCRATCH = ".pbem-backup-"


class Manifest(BaseModel):
    """The field names are stored in backups, so they must not change."""

    format: int
    release: str
    revision: str
    address: str
    created: datetime
    files: list[str]
    """Paths within `data_dir`. In the archive they are under `files/`."""


def write_backup(settings: Settings, database: Database, target: Path) -> None:
    """`target` is either left as it was, or is a whole backup on disk that only its owner reads."""
    try:
        if target.exists() and not _may_replace(target):
            raise OperatorError(f"{target} is there already, and is no backup. Give another name.")
        for left in target.parent.glob(f"{_SCRATCH}*"):  # by a backup that was killed
            with suppress(OSError):
                if time.time() - left.stat().st_mtime > DAY:
                    shutil.rmtree(left)
        with TemporaryDirectory(prefix=_SCRATCH, dir=target.parent) as scratch:
            snapshot, archive = Path(scratch, DATABASE), Path(scratch, "archive")
            revision = take_snapshot(database, snapshot)
            if damage := find_damage(snapshot):
                raise OperatorError(f"the database is damaged, so no backup was written: {damage}")
            with ZipFile(archive, "w", ZIP_DEFLATED, strict_timestamps=False) as zipped:
                _pack(zipped, settings, snapshot, revision)
            archive.chmod(0o600)
            sync(archive)
            archive.replace(target)
        sync(target.parent)
    except (OSError, DBAPIError, sqlite3.Error) as error:
        raise OperatorError(
            f"{target} was not written: {failure_reason(error, settings)}"
        ) from None


def failure_reason(error: Exception, settings: Settings) -> str:
    """Say why it failed in one line, without the rows that a database's error may quote."""
    if isinstance(error, OSError) and error.strerror:
        ours = error.filename and Path(error.filename).is_relative_to(settings.data_dir)
        named = ours and ".pbem-" not in str(error.filename)
        return f"{error.filename}: {error.strerror}" if named else error.strerror
    return first_line(error)


def _may_replace(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with ZipFile(path) as zipped:
            return MANIFEST in zipped.namelist()
    except BadZipFile:
        return not path.stat().st_size


def _pack(zipped: ZipFile, settings: Settings, snapshot: Path, revision: str) -> None:
    names = sorted({path.as_posix() for path in _own_files(settings)})
    manifest = Manifest(
        format=FORMAT,
        release=version("pbem"),
        revision=revision,
        address=settings.address,
        created=datetime.now(UTC).replace(microsecond=0),
        files=names,
    )
    zipped.writestr(MANIFEST, manifest.model_dump_json(indent=2))
    zipped.write(snapshot, DATABASE)
    for name in names:
        zipped.write(settings.data_dir / name, FILES + name)


def _own_files(settings: Settings) -> Iterator[Path]:
    """List the files known to be ours, as `data_dir` may hold models, old backups or anything."""
    folder = settings.data_dir.resolve()
    found = [folder / TOKEN_FILE]
    if key := settings.dkim_key_file:
        found.append(key.parent.resolve() / key.name)
    for game in installed_games().values():
        found += [path for name in game.additions for path in (folder / name).rglob("*")]
    return (p.relative_to(folder) for p in found if p.is_relative_to(folder) and p.is_file())
