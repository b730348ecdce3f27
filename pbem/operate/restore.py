"""Restoring a backup. It is checked in a scratch folder, and the database goes in last."""

import json
import os
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import BadZipFile, ZipFile

from sqlalchemy import delete, inspect, update
from sqlalchemy.exc import DBAPIError

from pbem.config import Settings
from pbem.errors import OperatorError, explain_os_error
from pbem.files import hand_to_owner, sync
from pbem.store.copying import copy_site
from pbem.store.database import Database, sqlite_file
from pbem.store.models import Browser, Member
from pbem.store.schema import migrate, refuse_newer
from pbem.store.site_values import READING_AGAIN, RESTORED, write_site_value
from pbem.store.snapshot import find_damage
from pbem.wiring.backup import DATABASE, FILES, FORMAT, MANIFEST, Manifest, failure_reason
from pbem.wiring.database import database_url, make_data_dir

_UNREADABLE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, RuntimeError)


def restore_backup(settings: Settings, file: Path) -> list[str]:
    """Returns the lines to show the operator."""
    folder, url = settings.data_dir, database_url(settings)
    try:
        with _opened(file) as zipped:
            manifest = _read_manifest(zipped, file)
            if existing := sqlite_file(url):
                _refuse_existing_site(existing)
            with ExitStack() as undo:
                if not folder.exists():
                    undo.callback(_remove_if_empty, folder)
                make_data_dir(folder)
                with TemporaryDirectory(prefix=".pbem-restore-", dir=folder) as scratch:
                    kept = _install(zipped, manifest, Path(scratch), url, undo)
                undo.pop_all()
    except (OSError, DBAPIError) as error:
        raise OperatorError(f"nothing was restored: {failure_reason(error, settings)}") from None
    lines = [f"Restored the site as it was on {manifest.created:%Y-%m-%d at %H:%M} UTC."]
    lines += [f"{path} was there already, and is kept in place of the backup's." for path in kept]
    if manifest.address and settings.address not in ("", manifest.address):
        lines.append(f"Players' earlier mails lead to {manifest.address}, not {settings.address}.")
    return lines


@contextmanager
def _opened(file: Path) -> Iterator[ZipFile]:
    with explain_os_error(f"{file} cannot be read"):
        stream = file.open("rb")
    try:
        with stream, ZipFile(stream) as zipped:
            yield zipped
    except _UNREADABLE:
        raise OperatorError(
            f"{file} is damaged, or is not a backup of pbem. Nothing was restored."
        ) from None


def _read_manifest(zipped: ZipFile, file: Path) -> Manifest:
    fields = json.loads(zipped.read(MANIFEST))
    if fields["format"] > FORMAT:
        raise OperatorError(f"{file} is from a newer release of pbem. Upgrade pbem first.")
    manifest = Manifest.model_validate(fields)
    refuse_newer(str(file), manifest.revision)
    if any(path.is_absolute() or ".." in path.parts for path in map(PurePosixPath, manifest.files)):
        raise BadZipFile("it names a file outside data_dir")
    return manifest


def _refuse_existing_site(file: Path) -> None:
    # SQLite would apply a journal that was left behind to the restored file.
    if found := next((each for each in (file, Path(f"{file}-wal")) if each.exists()), None):
        raise OperatorError(
            f"there is a site already ({found}), and restore never overwrites one. "
            "Stop the server and move its folder aside, or set another data_dir."
        )


def _install(
    zipped: ZipFile, manifest: Manifest, scratch: Path, url: str, undo: ExitStack
) -> list[Path]:
    """Returns the files that were there already, and differ."""
    folder = scratch.parent
    snapshot = _unpack(zipped, DATABASE, scratch / DATABASE)
    if find_damage(snapshot):
        raise BadZipFile("its database is damaged")
    with closing(Database(f"sqlite:///{snapshot}")) as database, database.transaction() as session:
        now = time.time()
        for name in (RESTORED, READING_AGAIN):
            write_site_value(session, name, now)
        if inspect(session.connection()).has_table("browsers"):
            session.exec(delete(Browser))  # people may since have signed out, or withdrawn a replay
            session.exec(update(Member).values(replay_key=None))
    kept = []
    for number, name in enumerate(manifest.files):
        unpacked, path = _unpack(zipped, FILES + name, scratch / str(number)), folder / name
        if not path.exists():
            _link_into_place(unpacked, path, undo)
        elif path.read_bytes() != unpacked.read_bytes():
            kept.append(path)
    if file := sqlite_file(url):
        # The file may be on another disk than data_dir.
        with TemporaryDirectory(prefix=".pbem-restore-", dir=file.parent) as beside:
            moved = Path(shutil.move(snapshot, beside))
            sync(moved)
            _link_into_place(moved, file, undo)
    else:
        with closing(Database(f"sqlite:///{snapshot}")) as source, closing(Database(url)) as target:
            migrate(source)
            copy_site(source, target)  # it takes only an empty database
    return kept


def _unpack(zipped: ZipFile, name: str, path: Path) -> Path:
    """Reading a member to its end checks its checksum."""
    with zipped.open(name) as source, path.open("wb") as target:
        hand_to_owner(target.fileno(), path.parent.parent)
        shutil.copyfileobj(source, target)
    sync(path)
    return path


def _link_into_place(source: Path, path: Path, undo: ExitStack) -> None:
    for folder in reversed(path.parents):
        if not folder.exists():
            folder.mkdir()
            undo.callback(folder.rmdir)
            if os.geteuid() == 0:
                os.chown(folder, folder.parent.stat().st_uid, folder.parent.stat().st_gid)
    path.hardlink_to(source)  # unlike a rename, it fails if a server has made the file meanwhile
    undo.callback(path.unlink)
    sync(path.parent)


def _remove_if_empty(folder: Path) -> None:
    if folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()
