"""Runs the models in a child process, so that a crash or a hang cannot stop the daemon."""

import logging
import os
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pbem.child import Child, ChildFailed, ChildUnavailable
from pbem.translate.installed import InstalledModels
from pbem.translate.request import Request, Result, TranslationError
from pbem.translate.text import LOST

PROGRESS_TIMEOUT = 120.0  # seconds for loading one model or translating one batch
MAX_CRASHES = 3
PROBE_TEXT = "Good morning."
_LEFT_FOR_THE_REST_MB = 1000
_LEAST_SHARE = 0.3

log = logging.getLogger(__name__)


class _Crash(TranslationError):
    """The child died or hung while it had this request."""


def memory_for_models_mb() -> int:
    """About 300 MB of 1 GB, which holds one hop's models at a time, and 1,000 MB of 2 GB."""
    total = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") >> 20
    with suppress(OSError, ValueError):  # a container's limit, which is "max" if there is none
        total = min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()) >> 20)
    return max(round(total * _LEAST_SHARE), total - _LEFT_FOR_THE_REST_MB)


class TranslatorProcess:
    """For one thread, but any may `close` it."""

    def __init__(self, folder: Path | None, memory_mb: int | None) -> None:
        self._folder = InstalledModels(folder).folder.absolute()
        self._memory_mb = memory_mb or memory_for_models_mb()
        self.child = Child(PROGRESS_TIMEOUT)
        self._last_used = time.monotonic()
        self._crashes: Counter[int] = Counter()  # by a hash, so that no message stays in memory

    def translate(self, requests: Sequence[Request]) -> list[Result]:
        """For each request, one text for each language of its path after the first, or an error."""
        if not requests:
            return []
        results = self._attempt(requests)
        probes: dict[tuple[str, ...], Result] = {}
        for number, request in enumerate(requests):
            if isinstance(results[number], _Crash):
                path = tuple(request.path)
                if path not in probes:
                    [probes[path]] = self._attempt([Request(PROBE_TEXT, path)])
                models_fail = isinstance(probes[path], TranslationError)
                results[number] = probes[path] if models_fail else self._retry_alone(request)
        self._last_used = time.monotonic()
        return results

    def stop_if_idle(self, seconds: float) -> None:
        """End an idle child, which is the one sure way to give its memory back."""
        if time.monotonic() - self._last_used >= seconds:
            self.child.stop()

    def close(self) -> None:
        """A translation in progress returns errors at once, and so do all later ones."""
        self.child.close()

    def _retry_alone(self, request: Request) -> Result:
        """Retry a request by itself, on models that have just translated the probe text.

        One crash may be the machine's fault, so the caller is told to try again later. A text that
        crashes every time is translated as `LOST`, or its game would wait for ever.
        """
        [result] = self._attempt([request])
        key = hash((request.text, *request.path))
        if isinstance(result, _Crash):
            self._crashes[key] += 1
            if self._crashes[key] < MAX_CRASHES:
                return result
            log.warning("gave up a text that stopped the translator %d times", MAX_CRASHES)
            result = [LOST] * (len(request.path) - 1)
        del self._crashes[key]
        return result

    def _attempt(self, requests: Sequence[Request]) -> list[Result]:
        results: dict[int, Result] = {}
        call = ("pbem.translate.engine:work", self._folder, self._memory_mb, requests)
        try:
            for number, result in filter(None, self.child.call(*call)):
                results[number] = result
            return [results[number] for number in range(len(requests))]
        except ChildUnavailable as reason:
            failure = TranslationError(f"the translator {reason}")
        except ChildFailed as reason:
            failure = _Crash(f"the translator process {reason}")
            log.warning("%s", failure)
        return [results.get(number, failure) for number in range(len(requests))]
