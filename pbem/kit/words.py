"""Words as phones type them, and as we write them back."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from rapidfuzz.distance import OSA

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_BULLET = re.compile(r"\s*(?:[•·◦▪‣]\s*|[-–—*+]\s+|\d{1,2}[.)]\s+)")
# A comma or colon ends a word, except between digits: "4,50" must not be read as 4.
_WORD = re.compile(r"(?:[^\s,，:：]|(?<=\d)[,，:：](?=\d))+[,，:：]*")
_OPENERS = "*_`\"'“”„‘’«(["
_CLOSERS = "*_`\"'“”‘’»)].,!:;。"
_WRAP_WIDTHS = range(60, 81)
_PARTS = {"1/2": "½", "1/3": "⅓", "2/3": "⅔", "1/4": "¼", "3/4": "¾"}
_DASHES = str.maketrans("‐‑–—", "----")
_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve"
NUMBERS = {word: str(number) for number, word in enumerate(_NUMBER_WORDS.split(), 1)}


@dataclass(frozen=True, slots=True)
class Word:
    """One typed word: `plain` for comparing, `typed` as it stood between `start` and `end`."""

    plain: str
    typed: str
    start: int
    end: int


def visible(text: str) -> str:
    return text.translate(_INVISIBLE)


def plain(typed: str) -> str:
    """Lower case, ordinary width, and without the punctuation or emphasis around it."""
    folded = unicodedata.normalize("NFKC", typed).casefold().translate(_DASHES)
    return folded.lstrip(_OPENERS).rstrip(_CLOSERS)


def split(line: str, most: int) -> list[Word]:
    """The first `most` words of a line, after any bullet."""
    bullet = _BULLET.match(line)
    words: list[Word] = []
    for found in _WORD.finditer(line, bullet.end() if bullet else 0):
        if text := plain(found[0]):
            words.append(Word(text, found[0], found.start(), found.end()))
            if len(words) == most:
                break
    return words


def is_capitals(line: str) -> bool:
    """Whether its first word is in capitals, as in a command that a program wrote."""
    return any(word.typed.isupper() and len(word.plain) > 1 for word in split(line, 1))


def is_wrapped(previous: str, line: str) -> bool:
    """Whether a mail program seems to have broken one line into these two."""
    width = len(previous) + 1 + len(line.partition(" ")[0])
    starts_anew = line.startswith((">", "|", "--")) or (line[:1].isupper() and line[1:2].islower())
    fills_a_line = width >= _WRAP_WIDTHS.start and len(previous) < _WRAP_WIDTHS.stop
    return bool(line) and not starts_anew and fills_a_line


def resembles(typed: str, known: str) -> bool:
    """Whether `typed` could be a slip of the thumb for `known`."""
    if len(typed) < 3 or len(known) < 3:
        return typed == known
    slips = 1 if len(known) < 7 else 2
    return OSA.distance(typed, known, score_cutoff=slips) <= slips


def closest(typed: str, known: Iterable[str]) -> str | None:
    alike = [word for word in known if resembles(typed.casefold(), word.casefold())]
    return min(alike, key=lambda w: OSA.distance(typed.casefold(), w.casefold()), default=None)


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing."""
    guess = closest(typed, known)
    return f" Did you mean {guess}?" if guess else ""


def listing(items: Sequence[str], last: str = "and") -> str:
    """`a`, `a and b`, `a, b and c`."""
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {last} {items[-1]}"


def count(number: object, noun: str) -> str:
    """`1 card`, `3 cards`."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def amount(number: Fraction | int) -> str:
    """`3`, `9½`, `0.35`: a score as people write it."""
    whole, part = divmod(abs(Fraction(number)), 1)
    if sign := _PARTS.get(str(part)):
        return f"{'-' if number < 0 else ''}{whole or ''}{sign}"
    return f"{float(number):.2f}".rstrip("0") if part else str(number)
