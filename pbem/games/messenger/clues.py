"""How bots hint at a favour and recognise one, from the favours' files."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, Final

from pbem.games.messenger.editions import EDITIONS
from pbem.games.messenger.favours import Favour
from pbem.resources import read_toml
from pbem.word_breaks import words_in

_NAMED: Final = 3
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
    return list(_entry(favour).get("hints", ()))


def words_for(favour: Favour, kind: str) -> list[str]:
    """Its nouns, its adjectives, or its other related words."""
    return str(_entry(favour).get(kind, "")).split()


def likeliest(candidates: Sequence[Favour], heard: Sequence[str]) -> list[Favour]:
    """Gives the favours that the texts point to most, or all of them if there is no clue."""
    stems = [stem for text in heard for stem in _stems(text)]
    sharing = Counter(stem for each in candidates for stem in _weights(each).keys() & stems)
    scores = [
        round(sum(_weights(each).get(stem, 0) / (sharing[stem] or 1) for stem in stems), 6)
        for each in candidates
    ]
    return [each for each, score in zip(candidates, scores, strict=True) if score == max(scores)]


@lru_cache(maxsize=1024)
def is_clue(text: str, family: str) -> bool:
    """Whether it points to any favour of the family."""
    members = (Favour(key, "", (), family) for kin, key in _entries() if kin == family)
    return any(_weights(each).keys() & _stems(text) for each in members)


@cache
def _entries() -> dict[tuple[str, str], dict[str, Any]]:
    files = (read_toml(edition.favours) for edition in EDITIONS.values())
    return {(each.get("family", ""), key): each for file in files for key, each in file.items()}


def _entry(favour: Favour) -> dict[str, Any]:
    # A table keeps its own copy of the favours, and so may have one that the files lack.
    return _entries().get((favour.family, favour.id), {})


@cache
def _weights(favour: Favour) -> dict[str, int]:
    related = (w for kind in ("nouns", "adjectives", "related") for w in words_for(favour, kind))
    named = dict.fromkeys(map(_stem, favour.forbidden), _NAMED)
    return {_stem(word.casefold()): 1 for word in related} | named


@lru_cache(maxsize=256)
def _stems(text: str) -> frozenset[str]:
    return frozenset(map(_stem, words_in(text)))


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    for ending, replacement in _ENDINGS:
        word = re.sub(ending, replacement, word)
    return word
