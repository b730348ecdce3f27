"""Named facts about the site."""

from typing import Any

from sqlmodel import Session, select

from pbem.store.database import upsert
from pbem.store.models import Mark


def read_mark(session: Session, name: str) -> Any:
    return session.exec(select(Mark.value).where(Mark.name == name)).first()


def write_mark(session: Session, name: str, value: object) -> None:
    insert = upsert(session, Mark).values(name=name, value=value)
    session.exec(insert.on_conflict_do_update(index_elements=["name"], set_={"value": value}))
