"""Database engines for tests, which open a thousand databases and survive no power cut."""

from sqlalchemy import event
from sqlmodel import create_engine

_dialects = {}
_statements = {}


def create_quick_engine(url, **options):
    """All engines share their compiled statements, and SQLite does not wait for the disk."""
    engine = create_engine(url, **options)
    # SQLAlchemy keeps compiled statements by dialect, and gives each engine a dialect of its own.
    shared = _dialects.get(engine.dialect.name)
    if shared and shared.server_version_info:  # only its own engine's first connection sets it up
        engine.dialect = shared
    _dialects[engine.dialect.name] = engine.dialect
    engine.update_execution_options(compiled_cache=_statements)
    if engine.dialect.name == "sqlite":
        event.listen(engine, "checkout", _do_not_sync)
    return engine


def _do_not_sync(connection, *_):
    connection.execute("PRAGMA synchronous = OFF")
