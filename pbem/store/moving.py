"""Copying a whole site from SQLite into PostgreSQL."""

from sqlalchemy import Connection, Table, func, inspect, select, text

from pbem.errors import OperatorError
from pbem.store.database import Database
from pbem.store.models import Mark
from pbem.store.schema import migrate, revision_of, revisions

_MOST_ROWS = 500
_MOST_BYTES = 8_000_000
_TABLES = Mark.metadata.sorted_tables
_LAST_ID = text("SELECT seq FROM sqlite_sequence WHERE name = :table")
_SET_LAST_ID = text("SELECT setval(pg_get_serial_sequence(:table, 'id'), :last)")


def copy_site(source: Database, target: Database) -> dict[str, int]:
    """Gives the number of rows by table. The source is only read. The target gets all or none."""
    with source.reading() as reading:
        old = reading.connection()
        if revision_of(old) != revisions()[-1]:
            raise OperatorError(
                "The database is not of this release of pbem. Run pbem serve on it once first."
            )
        with target.reading() as session:
            _require_empty(session.connection())
        migrate(target)
        with target.transaction() as writing:
            new = writing.connection()
            new.execute(text(f"LOCK {', '.join(table.name for table in _TABLES)}"))
            _require_empty(new)
            counts = {table.name: _copy(table, old, new) for table in _TABLES}
            new.execute(text("ANALYZE"))
    return counts


def _require_empty(connection: Connection) -> None:
    """Our own tables may be there without rows, as a move that failed leaves them."""
    ours = {table.name: table for table in _TABLES} if revision_of(connection) else {}
    for name in inspect(connection).get_table_names():
        unused = name in ours and not connection.execute(ours[name].select().limit(1)).first()
        if not unused and not (ours and name == "alembic_version"):
            raise OperatorError(
                f"That database is not empty: it has data in the table {name}. Name a new one."
            )


def _copy(table: Table, old: Connection, new: Connection) -> int:
    rows: list[dict[str, object]] = []
    size = 0
    for row in old.execute(table.select()).mappings():
        rows.append(dict(row))
        size += len(row.get("raw") or b"")
        if len(rows) == _MOST_ROWS or size > _MOST_BYTES:
            new.execute(table.insert(), rows)
            rows, size = [], 0
    if rows:
        new.execute(table.insert(), rows)
    if table.autoincrement_column is not None:
        # SQLite also remembers the ids of deleted rows, which must never come back.
        highest = old.scalar(select(func.max(table.c.id))) or 0
        if last := max(highest, old.scalar(_LAST_ID, {"table": table.name}) or 0):
            new.execute(_SET_LAST_ID, {"table": table.name, "last": last})
    return new.scalar(select(func.count()).select_from(table)) or 0
