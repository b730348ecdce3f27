"""The file by which other commands find a running daemon, even when its database is down.

Each daemon holds a lock on its own file in `data_dir`, so a killed one is seen to be gone at once.
"""

import fcntl
import json
import os
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from pbem.durations import MINUTE, format_duration
from pbem.errors import explain_os_error
from pbem.files import descriptor

_PATTERN = "serving-*.lock"
_FROZEN_AFTER = MINUTE


@dataclass(frozen=True)
class Process:
    pid: int
    since: float
    release: str
    duties: list[str]
    problems: dict[str, str] = field(default_factory=dict)


@contextmanager
def status_file(data_dir: Path, process: Process) -> Iterator[Callable[[dict[str, str]], None]]:
    """Gives the function that takes the daemon's problems. Each call is also a sign of life."""

    def report(problems: dict[str, str]) -> None:
        with suppress(OSError):  # a full disk
            text = json.dumps(asdict(replace(process, problems=problems))).encode()
            os.ftruncate(handle, os.pwrite(handle, text, 0))

    for left in data_dir.glob(_PATTERN):
        with suppress(OSError):
            if left.stat().st_size and _read(left) is None:
                left.unlink()
    path = data_dir / _PATTERN.replace("*", secrets.token_hex(6))
    with descriptor(path, os.O_WRONLY | os.O_CREAT) as handle:
        fcntl.flock(handle, fcntl.LOCK_EX)
        report({})
        try:
            yield report
        finally:
            path.unlink(missing_ok=True)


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
