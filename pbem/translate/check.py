"""Tries models on plain sentences, as one that is damaged or wrongly quantised still loads."""

from rapidfuzz import fuzz

from pbem.translate.process import TranslatorProcess
from pbem.translate.request import Request, TranslationError
from pbem.translate.text import LOST

SENTENCES = (
    "We want to buy 20 tons of wood.",
    "The price is too high for my country.",
    "My brother has 3 children and a small house.",
    "The president will answer your letter tomorrow.",
)
_RECOGNISABLE = 55


def survival(said: str, heard: str) -> float:
    """How many per cent of the characters two texts share. Unrelated English shares about 35."""
    return fuzz.ratio(said.lower(), heard.lower())


def fault_in(translator: TranslatorProcess, path: tuple[str, ...]) -> str | None:
    """What is wrong with a path's models. One that does not lead back can only be seen to stop."""
    wrong = []
    results = translator.translate([Request(sentence, path) for sentence in SENTENCES])
    for said, result in zip(SENTENCES, results, strict=True):
        if isinstance(result, TranslationError):
            return str(result)
        garbled = survival(said, result[-1]) < _RECOGNISABLE
        if garbled if path[0] == path[-1] else LOST in result[-1]:
            wrong.append(" became ".join(f'"{text[:80]}"' for text in (said, *result)))
    return f"{'-'.join(path)} babbles: {wrong[0]}" if len(wrong) > len(SENTENCES) / 2 else None
