"""Counts that lapse."""

import hashlib

from sqlalchemy import text
from sqlmodel import Session

from pbem.store.statements import run

_COUNT = text(
    """
    INSERT INTO tallies (key, count, expires) VALUES (:key, 1, :expires)
    ON CONFLICT (key) DO UPDATE SET
        count = CASE WHEN tallies.expires <= :now THEN 0 ELSE tallies.count END + 1,
        expires = CASE WHEN tallies.expires <= :now OR :sliding THEN :expires
                  ELSE tallies.expires END
    RETURNING count
    """
)
_CLEAR = text("DELETE FROM tallies WHERE key = :key")


def tally(session: Session, key: str, now: float, period: float, *, sliding: bool = False) -> int:
    """Add one to a count and give the total. It lapses a period after its first addition, or with
    `sliding` after its last."""
    values = {"key": _disguised(key), "now": now, "expires": now + period, "sliding": sliding}
    return int(run(session, _COUNT, **values)[0][0])


def clear_tally(session: Session, key: str) -> None:
    run(session, _CLEAR, key=_disguised(key))


def _disguised(key: str) -> str:
    # Keys hold addresses, which must not outlive FORGET ME.
    return hashlib.sha256(key.encode()).hexdigest()[:32]
