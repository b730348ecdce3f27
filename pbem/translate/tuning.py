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
    allow_copies: bool = False  # let unknown words, or a whole message, through untranslated
    threads: int = min(CORES, 4)
    # As the weights are stored. Quantising on loading makes some Argos packages produce nonsense.
    compute_type: str = "default"
