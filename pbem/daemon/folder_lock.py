"""An SQLite database is for one daemon at a time."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pbem.errors import OperatorError


@contextmanager
def lock_folder(folder: Path, advice: str = "Stop it first.") -> Iterator[None]:
    """Keep any `pbem serve` off the SQLite database in this folder. A crash frees the lock."""
    with (folder / "daemon.lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise OperatorError(f"pbem serve is already running on {folder}. {advice}") from None
        yield
