"""How the models are run. `python -m benchmarks.translation_tuning` compares the choices."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Tuning:
    # A wide beam keeps more meaning on the way out of English, and adds little on the way back.
    beam_out: int = 2
    beam_back: int = 1
    length_penalty: float = 1.0
    batch_tokens: int = 1024
    sort_by_length: bool = True
    copy_unknowns: bool = False  # where the model has no word, pass the source's on untranslated
    threads: int = 0  # 0 leaves it to CTranslate2: one for each core, up to four
    # As the weights are stored. Quantising on loading makes some Argos packages babble.
    compute_type: str = "default"


STOCK = Tuning(beam_out=4, beam_back=4, length_penalty=0.2, batch_tokens=32, copy_unknowns=True)
