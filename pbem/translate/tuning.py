"""How the models are run. `python -m benchmarks.translation_tuning` compares the choices."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Tuning:
    beam: int = 1
    batch_tokens: int = 1024
    threads: int = 0  # for each batch; 0 leaves it to CTranslate2
    compute_type: str = "int8"


STOCK = Tuning(beam=4, batch_tokens=32, threads=0, compute_type="default")
