"""How the models are run. `python -m benchmarks.translation_tuning` compares the choices."""

import os
from dataclasses import dataclass

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True, slots=True)
class Tuning:
    # A wide beam keeps more meaning on the way out of English, and adds little on the way back.
    beam_out: int = 2
    beam_back: int = 1
    length_penalty: float = 1.0
    batch_tokens: int = 1024
    sort_by_length: bool = True
    allow_copies: bool = False  # let unknown words, or a whole message, through untranslated
    # Threads wait for each other at every step, so one that must share its core stalls them all.
    threads: int = max(1, min(4, CORES - 1))
    # As the weights are stored. Quantising on loading makes some Argos packages babble.
    compute_type: str = "default"


STOCK = Tuning(
    beam_out=4, beam_back=4, length_penalty=0.2, batch_tokens=32, threads=0, allow_copies=True
)
