"""Describing an error in one line that holds no player's words."""

import traceback
from pathlib import Path

from sqlalchemy.exc import DataError, DBAPIError, IntegrityError

from pbem.errors import OperatorError


def is_transient(error: BaseException) -> bool:
    """Whether the database itself failed, so that the same work may succeed later."""
    return isinstance(error, DBAPIError) and not isinstance(error, DataError | IntegrityError)


def describe(error: BaseException) -> str:
    """Name an error's type and where it was raised, and leave out its message."""
    frames = traceback.extract_tb(error.__traceback__)[-3:]
    places = " < ".join(f"{Path(f.filename).name}:{f.lineno}" for f in reversed(frames))
    return f"{type(error).__name__} at {places}"


def first_line(error: Exception) -> str:
    """The first line of the database driver's message. The later ones may quote rows."""
    return str(getattr(error, "orig", error)).strip().partition("\n")[0]


def explain(error: Exception) -> str:
    """Give an error's message where that is safe to show, and otherwise `describe` it."""
    if isinstance(error, DBAPIError):
        return f"the database says: {first_line(error)}"
    return str(error) if isinstance(error, OperatorError) else describe(error)
