"""What is asked of the desk, and what comes back."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

ENGLISH = "en"

Pair = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Request:
    """Translate `text` from the first language of `path` into each of the others in turn."""

    text: str
    path: tuple[str, ...]


class TranslationError(Exception):
    """A request that should be tried again later. The reason never quotes its text."""


Result = list[str] | TranslationError


def legs(source: str, target: str) -> list[Pair]:
    """The models that one hop takes. Packages go to or from English, so others pivot there."""
    if source == target:
        return []
    return (
        [(source, target)]
        if ENGLISH in (source, target)
        else [(source, ENGLISH), (ENGLISH, target)]
    )


def route(path: Sequence[str]) -> list[Pair]:
    return [leg for hop in pairwise(path) for leg in legs(*hop)]
