"""How bots hint at a favour and recognise one, from data/messenger/clues.toml."""

import re
import tomllib
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, Final

from pbem.games.messenger.favours import Favour, all_favours
from pbem.resources import DATA
from pbem.word_breaks import words_in

_NAMED: Final = 3.0
"""The weight of a forbidden word, which the machine often makes out of a hint."""
_ENDINGS: Final = (
    (r"'.*", ""),
    (r"(?<=..)ie[sd]$", "y"),
    (r"(?<=..[^su])s$", ""),
    (r"^([^aeiou][aeiou][^aeiouwxy])(ing|ed)$", r"\1e"),
    (r"(?<=...)(ing|ed)$", ""),
    (r"(?<=....)e$", ""),  # a short word keeps it, or "note" would be "not"
    (r"(?<=..)([^aeiou])\1$", r"\1"),
)


def hints_at(favour: Favour) -> list[str]:
    return list(_clues().get(favour.id, {}).get("hints", ()))


def likeliest(candidates: Sequence[Favour], heard: Sequence[str]) -> list[Favour]:
    """Gives the favours that the texts point to most, or all of them if there is no clue."""
    stems = [stem for text in heard for stem in _stems(text)]
    scores = [round(sum(_weights(each).get(s, 0.0) for s in stems), 6) for each in candidates]
    return [each for each, score in zip(candidates, scores, strict=True) if score == max(scores)]


@lru_cache(maxsize=256)
def is_clue(text: str) -> bool:
    """Whether it points to any favour."""
    return any(stem in _weights(favour) for stem in _stems(text) for favour in all_favours())


@cache
def _clues() -> dict[str, Any]:
    return tomllib.loads((DATA / "messenger" / "clues.toml").read_text("utf-8"))


@cache
def _weights(favour: Favour) -> dict[str, float]:
    related = {stem: 1 / max(_sharing()[stem], 1) ** 0.5 for stem in _related(favour)}
    return related | dict.fromkeys(map(_stem, favour.forbidden), _NAMED)


@cache
def _sharing() -> Counter[str]:
    return Counter(stem for favour in all_favours() for stem in _related(favour))


def _related(favour: Favour) -> frozenset[str]:
    # A table keeps its own copy of the favours, and so may have one that this file lacks.
    return _stems(_clues().get(favour.id, {}).get("related", ""))


@lru_cache(maxsize=256)
def _stems(text: str) -> frozenset[str]:
    return frozenset(map(_stem, words_in(text)))


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    for ending, replacement in _ENDINGS:
        word = re.sub(ending, replacement, word)
    return word
