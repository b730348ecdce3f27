"""The desk's end of one worker process."""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from pbem.translate.request import Request, Result, TranslationError


class ChildLost(Exception):
    """The worker died, or hung."""


class Child:
    """Threads do the reading and writing, so that a stuck pipe cannot hold up the caller."""

    def __init__(self, folder: Path, memory_mb: int) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "pbem.translate.worker", str(folder), str(memory_mb)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_environment(),
            process_group=0,  # Ctrl-C is for the parent
        )
        self.pid = self._process.pid
        self._orders: SimpleQueue[bytes] = SimpleQueue()
        self._answers: SimpleQueue[bytes] = SimpleQueue()
        for work in (self._write, self._read):
            threading.Thread(target=work, name="translation-pipe", daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, requests: Sequence[Request], patience: float) -> Iterator[tuple[int, Result]]:
        """Each request's position and result. The worker may be silent for `patience` seconds."""
        self._orders.put(json.dumps([[each.text, each.path] for each in requests]).encode() + b"\n")
        for _ in requests:
            yield self._next_result(patience)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        self._orders.put(b"")

    def _next_result(self, patience: float) -> tuple[int, Result]:
        while True:
            try:
                line = self._answers.get(timeout=patience)
            except Empty:
                raise ChildLost(f"made no progress for {patience:g} seconds") from None
            if not line.endswith(b"\n"):
                self.kill()
                code = self._process.returncode
                raise ChildLost(f"ended: {signal.strsignal(-code) if code < 0 else code}")
            match json.loads(line):
                case {"number": number, "texts": texts}:
                    return number, texts
                case {"number": number, "error": reason}:
                    return number, TranslationError(reason)
                case {"fatal": reason}:
                    raise ChildLost(f"ended: {reason}")

    def _write(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:
            while order := self._orders.get():
                pipe.write(order)
                pipe.flush()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            for line in pipe:
                self._answers.put(line)
        self._answers.put(b"")


def _environment() -> dict[str, str]:
    """The same modules as ours, and none of our settings, which hold passwords."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PBEM_")}
    return inherited | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
