"""Tickets: the stored record behind each reply token, with the text of the mail that had it."""

import json
import zlib
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Row, bindparam
from sqlmodel import Session

from pbem.store.models import Member, Ticket, table_of

IssuedTicket = Row[Any]
"""The columns of a `Ticket`, and the `table_id` of its member."""

_tickets, _members = table_of(Ticket), table_of(Member)
_FIND = (
    _tickets.select()
    .add_columns(_members.c.table_id)
    .outerjoin(_members)
    .where(_tickets.c.token == bindparam("token"))
)


def find_ticket(session: Session, tokens: Iterable[str]) -> IssuedTicket | None:
    """That of the first token which has one."""
    found = (session.connection().execute(_FIND, {"token": token}).first() for token in tokens)
    return next(filter(None, found), None)


def pack_sent_text(sent: str, reusable: Sequence[str]) -> bytes:
    """For `Ticket.memory`. `reusable` is what a player may copy from the mail and mean."""
    return zlib.compress(json.dumps([sent, reusable]).encode(), 1)


def unpack_sent_text(memory: bytes) -> tuple[str, list[str]]:
    sent, reusable = json.loads(zlib.decompress(memory))
    return sent, reusable
