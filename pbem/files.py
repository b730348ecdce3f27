"""Reading files that people saved, writing files that hold secrets, and file locks."""

import fcntl
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import webencodings

from pbem.errors import OperatorError


def read_text(path: Path) -> str:
    """UTF-8, or UTF-16 with a byte-order mark, with any line ends. Raises `UnicodeDecodeError`."""
    text, _ = webencodings.decode(path.read_bytes(), "utf-8", errors="strict")
    return re.sub(r"\r+\n?", "\n", text)


def write_private(path: Path, text: str) -> None:
    """Write a file that only its owner may read. A crash leaves the old one or the new one."""
    handle, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(handle, "w", encoding="utf-8") as file:
            hand_to_owner(handle, path.parent)
            file.write(text)
            file.flush()
            os.fsync(handle)
        Path(temporary).replace(path)
    finally:
        Path(temporary).unlink(missing_ok=True)
    sync(path.parent)


@contextmanager
def descriptor(path: Path, flags: int = os.O_RDONLY) -> Iterator[int]:
    """Open a file or a folder as a descriptor. A file that this makes is private."""
    handle = os.open(path, flags, 0o600)
    try:
        yield handle
    finally:
        os.close(handle)


def lock_or_refuse(handle: int, refusal: str) -> None:
    """The lock lasts until the file is closed, so a crash frees it."""
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise OperatorError(refusal) from None


def sync(path: Path) -> None:
    """Flush a file or a folder to disk."""
    with descriptor(path) as handle:
        os.fsync(handle)


def hand_to_owner(handle: int, folder: Path) -> None:
    """What root writes into the service's folder must stay readable by the service."""
    if os.geteuid() == 0:
        owner = folder.stat()
        os.fchown(handle, owner.st_uid, owner.st_gid)
