"""Opening a site for play: its database is brought up to date, and given a referee."""

import logging
from functools import partial

from pbem.config import Settings
from pbem.errors import OperatorError
from pbem.kit import Facilities
from pbem.kit.registry import installed_games
from pbem.referee.referee import Referee
from pbem.referee.site import Site
from pbem.store.database import Database
from pbem.store.schema import migrate
from pbem.translate.installed import InstalledModels
from pbem.wiring.backup import write_backup
from pbem.wiring.database import database_url, explain_database_error, make_data_dir

log = logging.getLogger(__name__)


def open_database(settings: Settings) -> Database:
    """The site's database, created or migrated as needed."""
    make_data_dir(settings.data_dir)
    database = Database(database_url(settings))
    with explain_database_error(settings):
        migrate(database, partial(_back_up, settings, database))
    return database


def _back_up(settings: Settings, database: Database, revision: str) -> None:
    file = settings.data_dir / f"before-upgrade-from-{revision}.zip"
    try:
        write_backup(settings, database, file)
    except OperatorError as error:
        raise OperatorError(f"the database is not upgraded without a backup: {error}") from None
    log.info("the database is backed up in %s, and will now be upgraded", file)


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
        send_per_day=settings.send_per_day,
        talk_gap=settings.talk_gap,
        keep_mail=settings.keep_mail,
        web_url=settings.web_url,
        facilities=Facilities(InstalledModels(settings.models_dir).languages, settings.data_dir),
    )
    return Referee(open_database(settings), site)
