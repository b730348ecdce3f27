"""Bringing a database up to this release's schema."""

from collections.abc import Callable
from pathlib import Path

from sqlalchemy import Connection, inspect, text

from pbem.errors import OperatorError
from pbem.store.advisory_locks import Lock
from pbem.store.database import Database

MIGRATIONS = Path(__file__).parent / "migrations"


def revisions() -> list[str]:
    """Migrations are named `r0001_what.py`, so the usual start needs no Alembic in memory."""
    return sorted(path.name[1:5] for path in (MIGRATIONS / "versions").glob("r[0-9]*.py"))


def revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.execute(text("SELECT version_num FROM alembic_version")).scalar()


def refuse_newer(what: str, revision: str) -> None:
    if revision not in revisions():
        raise OperatorError(
            f"{what} is from a newer release of pbem (schema {revision}; this one knows up to "
            f"{revisions()[-1]}). Upgrade pbem, or restore an older backup."
        )


def migrate(database: Database, back_up: Callable[[str], None] = lambda revision: None) -> None:
    """Create or upgrade the schema. `back_up` is called first if there is anything to lose."""
    with database.reading() as session:
        current = revision_of(session.connection())
    if current == revisions()[-1]:
        return
    if current is not None:
        refuse_newer("The database", current)
        back_up(current)
    with database.transaction() as session:
        database.locks.hold_until_commit(session, Lock.MIGRATION)
        upgrade(session.connection(), "head")


def upgrade(connection: Connection, revision: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)
