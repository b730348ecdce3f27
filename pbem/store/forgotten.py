"""Whose mail is to leave the IMAP mailbox. They are counters, so only hashes are stored."""

from collections.abc import Iterable

from sqlmodel import Session

from pbem.durations import DAY
from pbem.mailboxes import mailbox_of
from pbem.store.counters import increment, is_counted
from pbem.store.site_values import write_site_value

LAST_ERASURE = "last erasure"
_NOTED_FOR = 30 * DAY
_FOR_EVER = 36_500 * DAY


def note(session: Session, addresses: Iterable[str], now: float) -> None:
    for address in addresses:
        increment(session, f"forgotten {mailbox_of(address)}", now, _NOTED_FOR, sliding=True)
    write_site_value(session, LAST_ERASURE, now)


def was_forgotten_after(session: Session, mailbox: str | None, time: float) -> bool:
    return is_counted(session, f"forgotten {mailbox}", time + _NOTED_FOR)


def keep_request(session: Session, message_id: str | None, now: float) -> None:
    """The mail that carried out an erasure stays, so that a restored site can do so again."""
    increment(session, f"erasing {message_id}", now, _FOR_EVER)


def is_request(session: Session, message_id: str | None) -> bool:
    return is_counted(session, f"erasing {message_id}", 0)
