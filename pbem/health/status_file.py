"""The file by which other commands find a running daemon, even when its database is down.

Each daemon holds a lock on its own file in `data_dir`, so a killed one is seen to be gone at once.
"""

import fcntl
import json
import os
import secrets
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from pbem.durations import MINUTE, format_duration
from pbem.errors import explain_os_error

_PATTERN = "serving-*.lock"
_FROZEN_AFTER = MINUTE


@dataclass(frozen=True)
class Process:
    pid: int
    since: float
    release: str
    duties: list[str]
    problems: dict[str, str] = field(default_factory=dict)


class StatusFile:
    """A context manager for the daemon."""

    def __init__(self, data_dir: Path, process: Process) -> None:
        self._path = data_dir / _PATTERN.replace("*", secrets.token_hex(6))
        self._process = process
        self._written: dict[str, str] | None = None

    def __enter__(self) -> "StatusFile":
        for path in self._path.parent.glob(_PATTERN):
            with suppress(OSError):
                if path.stat().st_size and _read(path) is None:
                    path.unlink()
        self._handle = os.open(self._path, os.O_WRONLY | os.O_CREAT, 0o600)
        fcntl.flock(self._handle, fcntl.LOCK_EX)
        self.write({})
        return self

    def __exit__(self, *_: object) -> None:
        self._path.unlink(missing_ok=True)
        os.close(self._handle)

    def write(self, problems: dict[str, str]) -> None:
        with suppress(OSError):  # a full disk
            if problems != self._written:
                text = json.dumps(asdict(replace(self._process, problems=problems))).encode()
                os.ftruncate(self._handle, os.pwrite(self._handle, text, 0))
                self._written = problems
            os.utime(self._handle)


def running_processes(data_dir: Path) -> list[Process]:
    with explain_os_error(f"data_dir {data_dir} cannot be read"):
        paths = [p for p in data_dir.iterdir() if p.match(_PATTERN)] if data_dir.exists() else []
    return sorted(filter(None, map(_read, paths)), key=lambda process: process.since)


def _read(path: Path) -> Process | None:
    with suppress(OSError), path.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            with suppress(ValueError):
                # The tail of an earlier, longer report may not have been truncated yet.
                process = Process(**json.JSONDecoder().raw_decode(file.read())[0])
                silence = time.time() - path.stat().st_mtime
                if silence > _FROZEN_AFTER:
                    process.problems["process"] = f"no sign of life for {format_duration(silence)}"
                return process
    return None
