"""A site's folder and database, as the settings name them. This loads no game and no referee."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy.exc import DBAPIError

from pbem.config import Settings
from pbem.errors import OperatorError, explain_os_error
from pbem.faults import first_line
from pbem.files import lock_or_refuse
from pbem.store.database import Database, default_url, sqlite_file
from pbem.store.schema import refuse_newer, revision_of


class NoSiteError(OperatorError):
    """No server has run with these settings yet."""


def database_url(settings: Settings) -> str:
    url = settings.database_url
    return url.get_secret_value() if url else default_url(settings.data_dir)


def make_data_dir(folder: Path) -> None:
    os.umask(0o077)  # the database holds every secret of every game
    with explain_os_error(f"data_dir {folder} cannot be made"):
        folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK | os.X_OK):
        raise OperatorError(f"data_dir {folder} cannot be written to by this user.")


@contextmanager
def lock_folder(folder: Path, advice: str = "Stop it first.") -> Iterator[None]:
    """Keep any `pbem serve` off the SQLite database in this folder."""
    with (folder / "daemon.lock").open("a") as lock:
        lock_or_refuse(lock.fileno(), f"pbem serve is already running on {folder}. {advice}")
        yield


@contextmanager
def existing_database(settings: Settings) -> Iterator[Database]:
    """The site's database as it is: neither created nor migrated, as a server may be using it."""
    with closing(Database(database_url(settings))) as database:
        with explain_database_error(settings):
            revision = None
            if (file := sqlite_file(database_url(settings))) is None or file.exists():
                with database.reading() as session:
                    revision = revision_of(session.connection())
        if revision is None:
            raise NoSiteError(
                f"there is no site in {file or 'the database of database_url'}. "
                "Check --config, or start pbem serve to make one."
            )
        refuse_newer("The database", revision)
        yield database


@contextmanager
def explain_database_error(settings: Settings) -> Iterator[None]:
    try:
        yield
    except (DBAPIError, OSError) as error:
        key = "database_url" if settings.database_url else "data_dir"
        reason = first_line(error)
        raise OperatorError(f"the database of {key} cannot be opened: {reason}") from None
