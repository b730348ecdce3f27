"""Opening a site's folder and database, as the settings name them."""

import os
from pathlib import Path

from sqlalchemy.exc import DBAPIError

from pbem.config import Settings
from pbem.errors import OperatorError
from pbem.kit import Facilities
from pbem.kit.registry import installed_games
from pbem.referee.referee import Referee
from pbem.referee.site import Site
from pbem.store.database import Database, default_url
from pbem.store.schema import migrate
from pbem.translate.shelf import Shelf


def database_url(settings: Settings) -> str:
    url = settings.database_url
    return url.get_secret_value() if url else default_url(settings.data_dir)


def make_data_dir(folder: Path) -> None:
    os.umask(0o077)  # the database holds every secret of every game
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OperatorError(f"data_dir {folder} cannot be made: {error.strerror}") from None
    if not os.access(folder, os.W_OK | os.X_OK):
        raise OperatorError(f"data_dir {folder} cannot be written to by this user.")


def open_database(settings: Settings) -> Database:
    """The site's database, created or migrated as needed."""
    make_data_dir(settings.data_dir)
    database = Database(database_url(settings))
    try:
        migrate(database)
    except DBAPIError as error:
        key = "database_url" if settings.database_url else "data_dir"
        reason = str(error.orig).strip().splitlines()[0]
        raise OperatorError(f"the database of {key} cannot be opened: {reason}") from None
    return database


def open_referee(settings: Settings) -> Referee:
    settings.require("address")
    site = Site(
        address=settings.address,
        games=installed_games(),
        name=settings.site_name,
        moderators=settings.moderators,
        hosts=settings.hosts,
        rate_limits=settings.rate_limits,
        plus_addressing=settings.plus_addressing,
        min_deadline=settings.min_deadline,
        keep_mail=settings.keep_mail,
        facilities=Facilities(Shelf(settings.models_dir).languages, settings.data_dir),
    )
    return Referee(open_database(settings), site)
