"""Named facts about the site."""

from typing import Any

from sqlalchemy import bindparam
from sqlmodel import Session, col, delete, select

from pbem.store.database import upsert
from pbem.store.models import Mark

_READ = select(Mark.value).where(col(Mark.name) == bindparam("name"))
_CLEAR = delete(Mark).where(col(Mark.name) == bindparam("name"))


def read_mark(session: Session, name: str) -> Any:
    return session.connection().scalar(_READ, {"name": name})


def write_mark(session: Session, name: str, value: object) -> None:
    insert = upsert(session, Mark).values(name=name, value=value)
    session.exec(insert.on_conflict_do_update(index_elements=["name"], set_={"value": value}))


def clear_mark(session: Session, name: str) -> None:
    session.connection().execute(_CLEAR, {"name": name})
