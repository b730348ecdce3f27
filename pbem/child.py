"""Calls functions in a child process, so that a crash or a hang there cannot stop the server."""

import os
import pickle
import pkgutil
import signal
import socket
import subprocess
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any

_DONE = ...  # a value that pickling keeps the same


class ChildUnavailable(Exception):
    """The call was cut short, or never began, for a reason that does not lie in its arguments."""


class ChildFailed(Exception):
    """The child died or hung during a call."""


class Child:
    """Starts when it is needed, and again if it has died. One thread calls; any may `close`."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self.process: subprocess.Popen[bytes] | None = None
        self.closed = threading.Event()
        self._starting = threading.Lock()

    def call(self, function: str, *arguments: object) -> Iterator[Any]:
        """Run `module:name(report, *arguments)`, and yield each value that it reports."""
        process = self._start()
        self._socket.settimeout(self.timeout)
        try:
            self._socket.sendall(pickle.dumps((function, arguments)))
            with self._socket.makefile("rb") as answers:
                while (answer := pickle.load(answers)) is not _DONE:
                    if isinstance(answer, ChildFailed):
                        raise answer
                    yield answer
        except BaseException as error:
            self.stop()  # its late answers would be taken for those of the next call
            raise self._failure(error, process.wait()) from None

    def stop(self) -> None:
        if process := self.process:
            process.kill()
            process.wait()

    def close(self) -> None:
        """A call in progress fails at once, and so do all later ones."""
        with self._starting:
            self.closed.set()
        self.stop()

    def _failure(self, error: BaseException, code: int) -> BaseException:
        if self.closed.is_set() or -code in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            return ChildUnavailable("is closed")
        if isinstance(error, TimeoutError):
            return ChildFailed(f"made no progress for {self.timeout:g} seconds")
        if isinstance(error, ConnectionError | EOFError | pickle.UnpicklingError):
            return ChildFailed(f"ended: {signal.strsignal(-code) if code < 0 else code}")
        return error

    def _start(self) -> subprocess.Popen[bytes]:
        with self._starting:
            if self.closed.is_set():
                raise ChildUnavailable("is closed")
            if self.process and self.process.poll() is None:
                return self.process
            try:
                self._socket, theirs = socket.socketpair()  # unlike a pipe, it has a timeout
                with theirs:
                    self.process = subprocess.Popen(
                        [sys.executable, "-P", "-c", f"import {__name__}; {__name__}._serve()"],
                        stdin=theirs.fileno(),
                        stdout=2,  # whatever a library or a game prints goes with our errors
                        env=_environment(),
                        process_group=0,  # Ctrl-C is for the parent
                    )
            except OSError as error:
                raise ChildUnavailable(f"cannot start: {error.strerror}") from None
            weakref.finalize(self.process, self._socket.close)  # `stop` may come in mid-read
            return self.process


def _environment() -> dict[str, str]:
    """Our import path, and none of our settings, which hold passwords."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PBEM_")}
    return inherited | {"PYTHONPATH": os.pathsep.join(sys.path)}


def _serve() -> None:
    with suppress(OSError):  # when memory runs out, the kernel is to end this process first
        Path("/proc/self/oom_score_adj").write_text("1000")
    calls: SimpleQueue[tuple[str, tuple[Any, ...]]] = SimpleQueue()
    threading.Thread(target=_read_calls, args=[calls], daemon=True).start()
    parent = os.fdopen(0, "wb")  # standard input is a socket

    def report(answer: object = None) -> None:
        pickle.dump(answer, parent)
        parent.flush()

    try:
        while True:
            function, arguments = calls.get()
            pkgutil.resolve_name(function)(report, *arguments)
            report(_DONE)
    except BaseException as error:
        # Only its kind: the message or a traceback could put a player's words in the log.
        kind = str(error) if isinstance(error, ImportError) else type(error).__name__
        report(ChildFailed(f"ended: {kind}"))
    finally:
        os._exit(1)


def _read_calls(calls: SimpleQueue[Any]) -> None:
    """The socket closes however the parent ends, and that ends this process even in mid-call."""
    try:
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)
