"""A key-value store for the site, such as for the IMAP cursor."""

import secrets
from typing import Any

from sqlalchemy import bindparam, delete, select
from sqlmodel import Session

from pbem.store.database import upsert
from pbem.store.models import SiteValue, table_of

RESTORED = "restored"
"""When the site was last brought back from a backup."""

READING_AGAIN = "reading again"
"""It holds that time too, from the restore until the mailbox has been read to its end."""
_TOKEN_KEY = "token key"
_values = table_of(SiteValue)
_READ = select(_values.c.value).where(_values.c.name == bindparam("name"))
_CLEAR = delete(_values).where(_values.c.name == bindparam("name"))


def read_site_value(session: Session, name: str) -> Any:
    return session.connection().scalar(_READ, {"name": name})


def write_site_value(session: Session, name: str, value: object) -> None:
    insert = upsert(session, SiteValue).values(name=name, value=value)
    session.exec(insert.on_conflict_do_update(index_elements=["name"], set_={"value": value}))


def token_key(session: Session) -> bytes:
    """The secret that signs reply tokens. It is made when the first one is."""
    if not (key := read_site_value(session, _TOKEN_KEY)):
        first = upsert(session, SiteValue).values(name=_TOKEN_KEY, value=secrets.token_hex(32))
        session.exec(first.on_conflict_do_nothing())
    return bytes.fromhex(key or read_site_value(session, _TOKEN_KEY))


def clear_site_value(session: Session, name: str) -> None:
    session.connection().execute(_CLEAR, {"name": name})
