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
from pbem.wiring.database import database_url, lock_folder

Url = Annotated[
    str,
    typer.Argument(
        metavar="URL",
        help="An empty database, as postgresql://user@host/name. PGPASSWORD may hold the password.",
    ),
]


def move_database(settings: Configured, url: Url) -> None:
    source_url = database_url(settings)
    file = sqlite_file(source_url)
    if file is None:
        raise OperatorError("database_url already names PostgreSQL. Set it only after the move.")
    if not file.is_file():
        raise OperatorError(f"There is no database at {file}. Check data_dir.")
    if not url.strip().startswith("postgres"):
        raise OperatorError("The URL must begin with postgresql://")
    with (
        lock_folder(file.parent),
        closing(Database(source_url)) as source,
        closing(Database(database_url(check_settings({"database_url": url})))) as target,
    ):
        try:
            rows = copy_site(source, target)
        except DBAPIError as error:
            raise OperatorError(f"Nothing was moved, as {explain(error)}") from None
    print(f"Copied {count(rows['tables'], 'table')} and {count(sum(rows.values()), 'row')} in all.")
    print("Now set database_url to that URL, and start pbem serve.")
    print(f"{file} is unchanged. Delete it once the site runs well, and never serve from both.")
