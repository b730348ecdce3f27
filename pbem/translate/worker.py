"""What runs in the translator's child process."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from pbem.translate.installed import InstalledModels
from pbem.translate.request import Request
from pbem.translate.tuning import Tuning

if TYPE_CHECKING:
    from pbem.translate.engine import Engine


def translate(
    report: Callable[..., None], folder: Path, memory_mb: int, requests: Sequence[Request]
) -> None:
    """Report each request's position and result, and None as a sign of life between them."""
    for result in _engine(report, folder, memory_mb).translate(requests):
        report(result)


@cache
def _engine(on_progress: Callable[[], None], folder: Path, memory_mb: int) -> "Engine":
    os.nice(10)  # when the processor runs short, the daemon comes first
    # The libraries read these as they load. A thread that waits for another then soon sleeps,
    # or a busy core would stall them all.
    os.environ.update(OPENBLAS_NUM_THREADS="1", GOMP_SPINCOUNT="10000")
    from pbem.translate.engine import Engine

    return Engine(InstalledModels(folder), memory_mb, Tuning(), on_progress)
