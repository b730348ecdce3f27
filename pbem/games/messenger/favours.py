"""The favours that a country may secretly want, and the words that would give one away."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Final

from pbem.resources import DATA
from pbem.word_breaks import words_in

CANDIDATES: Final = 6


@dataclass(frozen=True)
class Favour:
    id: str
    name: str
    forbidden: tuple[str, ...]


@dataclass
class Wish:
    """What one country wants, and what the other makes of it."""

    favour: Favour
    candidates: list[Favour]
    """The other negotiator sees these, of which the favour is one."""
    guess: Favour | None = None

    @property
    def is_granted(self) -> bool:
        return self.guess == self.favour


@cache
def all_favours() -> tuple[Favour, ...]:
    listed = tomllib.loads((DATA / "messenger" / "favours.toml").read_text("utf-8"))
    return tuple(
        Favour(key, each["name"], tuple(each["forbidden"])) for key, each in listed.items()
    )


def forbidden_in(text: str, favours: Iterable[Favour]) -> list[str]:
    """Finds the forbidden words, even in the plural, with accents, or spelled out in pieces."""
    forms = {
        form: word
        for favour in favours
        for word in favour.forbidden
        for form in (word, f"{word}s", f"{word}es", f"{word.removesuffix('y')}ies")
    }
    longest = max(map(len, forms), default=0)
    # Pieces are joined below, so a break too many does no harm: "MYvilla" may be "MY villa".
    text = re.sub(r"(?<=[A-Z]{2})(?=[a-z])", " ", unicodedata.normalize("NFKC", text))
    words = [_bare(word) for word in words_in(text)]
    found = []
    for start in range(len(words)):
        joined = ""
        for word in words[start : start + longest]:
            joined += word
            found += [forms[joined]] if joined in forms else []
    return list(dict.fromkeys(found))


def _bare(word: str) -> str:
    stem = re.sub(r"['’](?:s|d|ll|re|ve)$", "", word)
    return "".join(filter(str.isalpha, unicodedata.normalize("NFD", stem)))
