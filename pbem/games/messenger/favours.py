"""The favours that a country may secretly want, and the words that would give one away."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import Final

from pbem.resources import read_toml
from pbem.word_breaks import words_in

CANDIDATES: Final = 6

# An everyday word is no piece of a longer one: "a toll" and "may or" name nothing, but "v i l l a"
# does. Nor does "of course" name a golf course.
_EVERYDAY: Final = re.compile(
    r"""(?<!\S)(?: of\ course | (?<!\b\w\s)[ai](?!\W+\w\b)
    | an|as|at|be|by|can|do|go|he|in|is|it|may|me|my|no|of|on|or|so|the|to|up|us|we )(?=\W*(?:\s|$))
    """,
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Favour:
    id: str
    name: str
    forbidden: tuple[str, ...]
    family: str = ""
    """What it is easily confused with, such as "things to sail"."""

    @property
    def brief(self) -> str:
        """Within a family, one word tells it apart."""
        return self.id if self.family else self.name


@dataclass
class Wish:
    """What one country wants, and what the other makes of it."""

    favour: Favour
    candidates: list[Favour]
    """The other negotiator sees these, of which the favour is one."""
    guess: Favour | None = None
    translators_own: Favour | None = None
    """The wrong candidate that this country's translator wants."""

    @property
    def is_granted(self) -> bool:
        return self.guess == self.favour

    @property
    def is_diverted(self) -> bool:
        return self.guess is not None and self.guess == self.translators_own


@cache
def favours_in(file: str) -> tuple[Favour, ...]:
    return tuple(
        Favour(key, each["name"], tuple(each["forbidden"]), each.get("family", ""))
        for key, each in read_toml(file).items()
    )


def forbidden_in(text: str, favours: Iterable[Favour], draft: str = "") -> list[str]:
    """Finds the forbidden words, even in the plural, with accents, or spelled out in pieces.
    One is free if the `draft` has anything like it."""
    words = dict.fromkeys(word for favour in favours for word in favour.forbidden)
    longest = max(map(len, words), default=0) + len("ies")
    used = {run for part in _EVERYDAY.split(text) for run in _runs(part, longest)}
    given = _runs(draft, longest)
    return [
        word
        for word in words
        if used & {word, f"{word}s", plural(word)}
        if not given & {word, f"{word}s", f"{word}es", f"{word.removesuffix('y')}ies"}
    ]


def plural(noun: str) -> str:
    if re.search(r"[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if re.search(r"([sxz]|[cs]h|[dt]o|ero)$", noun) else f"{noun}s"


def _runs(text: str, longest: int) -> set[str]:
    """Each word, and all that it spells with those that follow it."""
    # Pieces are joined below, so a break too many does no harm: "MYvilla" may be "MY villa".
    text = re.sub(r"(?<=[A-Z]{2})(?=[a-z])", " ", unicodedata.normalize("NFKC", text))
    words = [_bare(word) for word in words_in(text)]
    return {run for at in range(len(words)) for run in accumulate(words[at : at + longest])}


def _bare(word: str) -> str:
    stem = re.sub(r"['’](?:s|d|ll|re|ve)$", "", word)
    return "".join(filter(str.isalpha, unicodedata.normalize("NFD", stem)))
