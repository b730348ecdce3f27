"""Compile each SQL statement once in a process, and not again for each test's database.

SQLAlchemy keeps compiled statements by dialect, and gives each engine a dialect of its own.
"""

from sqlmodel import create_engine

_dialects = {}
_statements = {}


def create_sharing_engine(url, **options):
    engine = create_engine(url, **options)
    engine.dialect = _dialects.setdefault(engine.dialect.name, engine.dialect)
    engine.update_execution_options(compiled_cache=_statements)
    return engine
