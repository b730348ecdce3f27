"""`pbem move-database`."""

from contextlib import closing
from typing import Annotated

import typer
from sqlalchemy.exc import DBAPIError

from pbem.cli.options import Configured
from pbem.config import check_settings
from pbem.errors import OperatorError
from pbem.faults import explain
from pbem.kit.words import count
from pbem.store.copying import copy_site
from pbem.store.database import Database, sqlite_file
from pbem.wiring.database import database_url, existing_database, lock_folder

_HELP = "An empty database, as postgresql://user@host/name. PGPASSWORD may hold the password."


def move_database(settings: Configured, url: Annotated[str, typer.Argument(help=_HELP)]) -> None:
    if not (file := sqlite_file(database_url(settings))):
        raise OperatorError("database_url already names PostgreSQL. Set it only after the move.")
    if not url.strip().startswith("postgres"):
        raise OperatorError("The URL must begin with postgresql://")
    with (
        existing_database(settings) as source,
        lock_folder(file.parent),
        closing(Database(database_url(check_settings({"database_url": url})))) as target,
    ):
        try:
            rows = copy_site(source, target)
        except DBAPIError as error:
            raise OperatorError(f"Nothing was moved, as {explain(error)}") from None
    print(f"Copied {count(rows['tables'], 'table')} and {count(sum(rows.values()), 'row')} in all.")
    print("Now set database_url to that URL, and start pbem serve.")
    print(f"{file} is unchanged. Delete it once the site runs well, and never serve from both.")
