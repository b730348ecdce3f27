"""How the models are run. `python -m benchmarks.translation_tuning` compares the choices."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_LEFT_FOR_THE_REST_MB = 1000
_LEAST_SHARE = 0.3
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


@dataclass(frozen=True, slots=True)
class Tuning:
    # A wide beam keeps more meaning on the way out of English, and adds little on the way back.
    beam_out: int = 2
    beam_back: int = 1
    beam_retry: int = 4
    length_penalty: float = 0.5  # with more, a model runs on after a short sentence
    batch_tokens: int = 512
    allow_copies: bool = False  # let unknown words, or a whole message, through untranslated
    threads: int = min(CORES, 4)  # each works on a batch of its own


def memory_for_models_mb(total_mb: int | None = None) -> int:
    """About 300 MB of 1 GB, which holds one hop's models at a time, and 1,000 MB of 2 GB."""
    total = total_mb or _total_memory_mb()
    return max(round(total * _LEAST_SHARE), total - _LEFT_FOR_THE_REST_MB)


def _total_memory_mb() -> int:
    total = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    with suppress(OSError, ValueError):  # it says "max" if there is no limit
        total = min(total, int(_CONTAINER_LIMIT.read_text()))
    return total // 2**20
