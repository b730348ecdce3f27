"""Reading files that people saved, and writing files that hold secrets."""

import codecs
import os
import re
import tempfile
from pathlib import Path


def read_text(path: Path) -> str:
    """A file as any editor saves it: with or without a byte-order mark, and any line ends."""
    raw = path.read_bytes()
    wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return re.sub(r"\r+\n?", "\n", raw.decode("utf-16" if wide else "utf-8-sig"))


def write_private(path: Path, text: str) -> None:
    """Only its owner may read it, and a crash leaves either the old file or the new one."""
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


def sync(path: Path) -> None:
    handle = os.open(path, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


def hand_to_owner(handle: int, folder: Path) -> None:
    """What root writes into the service's folder must stay readable by the service."""
    if os.geteuid() == 0:
        owner = folder.stat()
        os.fchown(handle, owner.st_uid, owner.st_gid)
