"""`pbem restore`. A backup is checked in a scratch folder, and the database goes in last."""

import json
import os
import shutil
import time
import zlib
from contextlib import ExitStack, closing
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Annotated
from zipfile import BadZipFile, ZipFile

import typer
from sqlalchemy import delete, inspect, update
from sqlalchemy.exc import DBAPIError

from pbem.cli.options import Configured
from pbem.errors import OperatorError, explain_os_error
from pbem.files import descriptor, hand_to_owner, sync
from pbem.store.copying import copy_site, find_damage
from pbem.store.database import Database, sqlite_file
from pbem.store.models import Browser, Member
from pbem.store.schema import migrate, refuse_newer
from pbem.store.site_values import READING_AGAIN, RESTORED, write_site_value
from pbem.wiring.backup import DATABASE, FILES, FORMAT, MANIFEST, Manifest, failure_reason
from pbem.wiring.database import database_url, make_data_dir

_UNREADABLE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, RuntimeError)
_SCRATCH = ".pbem-restore-"


def restore(
    settings: Configured,
    file: Annotated[Path, typer.Argument(help="A file that pbem backup wrote.")],
) -> None:
    folder, url = settings.data_dir, database_url(settings)
    with explain_os_error(f"{file} cannot be read"):
        stream = file.open("rb")
    try:
        with stream, ZipFile(stream) as zipped, ExitStack() as undo:
            manifest = _read_manifest(zipped, file)
            _refuse_existing_site(url)
            _make_folders(folder, undo)
            make_data_dir(folder)
            with TemporaryDirectory(prefix=_SCRATCH, dir=folder) as scratch:
                # Extracting a member checks its checksum.
                zipped.extractall(scratch, [DATABASE, *(FILES + name for name in manifest.files)])
                kept = _install(Path(scratch), manifest.files, url, undo)
            undo.pop_all()
    except _UNREADABLE:
        raise OperatorError(
            f"{file} is damaged, or is not a backup of pbem. Nothing was restored."
        ) from None
    except (OSError, DBAPIError) as error:
        raise OperatorError(f"nothing was restored: {failure_reason(error, settings)}") from None
    print(f"Restored the site as it was on {manifest.created:%Y-%m-%d at %H:%M} UTC.")
    for path in kept:
        print(f"{path} was there already, and is kept in place of the backup's.")
    if manifest.address and settings.address not in ("", manifest.address):
        print(f"Players' earlier mails lead to {manifest.address}, not {settings.address}.")


def _read_manifest(zipped: ZipFile, file: Path) -> Manifest:
    fields = json.loads(zipped.read(MANIFEST))
    if fields["format"] > FORMAT:
        raise OperatorError(f"{file} is from a newer release of pbem. Upgrade pbem first.")
    manifest = Manifest.model_validate(fields)
    refuse_newer(str(file), manifest.revision)
    if any(path.is_absolute() or ".." in path.parts for path in map(PurePosixPath, manifest.files)):
        raise BadZipFile("it names a file outside data_dir")
    return manifest


def _refuse_existing_site(url: str) -> None:
    # SQLite would apply a journal that was left behind to the restored file.
    if (file := sqlite_file(url)) and (file.exists() or Path(f"{file}-wal").exists()):
        raise OperatorError(
            f"there is a site already (in {file.parent}), and restore never overwrites one. "
            "Stop the server and move its folder aside, or set another data_dir."
        )


def _install(scratch: Path, names: list[str], url: str, undo: ExitStack) -> list[Path]:
    """Returns the files that were there already, and differ."""
    snapshot, kept = scratch / DATABASE, []
    if find_damage(snapshot):
        raise BadZipFile("its database is damaged")
    with closing(Database(f"sqlite:///{snapshot}")) as database, database.transaction() as session:
        now = time.time()
        for name in (RESTORED, READING_AGAIN):
            write_site_value(session, name, now)
        if inspect(session.connection()).has_table("browsers"):
            session.exec(delete(Browser))  # people may since have signed out, or withdrawn a replay
            session.exec(update(Member).values(replay_key=None))
    for name in names:
        unpacked, path = scratch / FILES / name, scratch.parent / name
        if not path.exists():
            _put_in_place(unpacked, path, undo)
        elif path.read_bytes() != unpacked.read_bytes():
            kept.append(path)
    if file := sqlite_file(url):
        _put_in_place(snapshot, file, undo)
    else:
        with closing(Database(f"sqlite:///{snapshot}")) as source, closing(Database(url)) as target:
            migrate(source)
            copy_site(source, target)  # it takes only an empty database
    return kept


def _put_in_place(source: Path, path: Path, undo: ExitStack) -> None:
    _make_folders(path.parent, undo)
    with TemporaryDirectory(prefix=_SCRATCH, dir=path.parent) as beside:  # it may be another disk
        with descriptor(moved := Path(shutil.move(source, beside)), os.O_NOFOLLOW) as handle:
            hand_to_owner(handle, path.parent)
            os.fsync(handle)
        path.hardlink_to(moved)  # unlike a rename, it fails if a server has made the file meanwhile
    undo.callback(path.unlink)
    sync(path.parent)


def _make_folders(folder: Path, undo: ExitStack) -> None:
    if not folder.exists():
        _make_folders(folder.parent, undo)
        folder.mkdir(0o700)
        undo.callback(folder.rmdir)
        with descriptor(folder, os.O_NOFOLLOW) as handle:
            hand_to_owner(handle, folder.parent)
