"""What counts as a word in each version of the rules, and how two texts differ word by word."""

import re
import string
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from rapidfuzz.distance import Levenshtein

from pbem.word_breaks import BLANK_LETTERS, word_spans

Piece = tuple[Literal["kept", "removed", "added"], str]

_FREE_SYMBOLS = frozenset(string.punctuation + "€£¥")
_PLAIN_QUOTES = str.maketrans("‘’ʼ“”", "'''\"\"")
_VARIATION_SELECTOR = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_SENTENCE_END = re.compile(r"[.!?…]\S* |[。！？]")
_ABBREVIATION = re.compile(r"(?:\b(?:mr|mrs|ms|dr|prof|vs)|\b[a-z]\.[a-z])\Z", re.IGNORECASE)


class Token(NamedTuple):
    """A word, or one symbol such as an emoji. Changing either costs 1."""

    key: str
    start: int
    end: int
    is_word: bool


class Words:
    """The present way of cutting texts into words."""

    def normalize(self, text: str) -> str:
        """Makes a text one line with nothing invisible in it. Otherwise the line breaks and curly
        quotes of a mail program would tell an EDIT from a FORWARD."""
        return _visible_line("".join(" " if _is_a_hidden_gap(char) else char for char in text))

    def tokens(self, text: str) -> list[Token]:
        """Finds the words and symbols of a normalized text."""
        return _tokens(text)

    def count(self, text: str) -> int:
        return sum(token.is_word for token in self.tokens(text))

    def sentences(self, text: str) -> list[list[Token]]:
        found: list[list[Token]] = []
        for token in self.tokens(text):
            if token.is_word:
                if not found or _ends_sentence(text, found[-1][-1].end, token.start):
                    found.append([])
                found[-1].append(token)
        return found

    def cost(self, before: str, after: str) -> int:
        return Levenshtein.distance(*_numbered(self.tokens(before), self.tokens(after)))

    def changes(self, before: str, after: str) -> Iterator[tuple[str, str, int]]:
        """Gives each run of changed words as it was, as it is now, and its place in `after`."""
        old, new = self.tokens(before), self.tokens(after)
        for step in Levenshtein.opcodes(*_numbered(old, new)):
            if step.tag != "equal":
                at = new[step.dest_start].start if step.dest_start < len(new) else len(after)
                was = _span(before, old[step.src_start : step.src_end])
                yield was, _span(after, new[step.dest_start : step.dest_end]), at

    def pieces(self, before: str, after: str) -> list[Piece]:
        """Cuts `after` into kept and added runs, with the words dropped from `before` between."""
        result: list[Piece] = []
        shown = 0
        for old, new, at in self.changes(before, after):
            if old and not new:
                old = f"{old} " if at < len(after) else f" {old}"
            result += [("kept", after[shown:at]), ("removed", old), ("added", new)]
            shown = at + len(new)
        result.append(("kept", after[shown:]))
        return [piece for piece in result if piece[1]]


class JoinedWords(Words):
    """Version 1's way: a word is any run of letters, digits and inner apostrophes, and an invisible
    character does not part it."""

    def normalize(self, text: str) -> str:
        return _visible_line(text)

    def tokens(self, text: str) -> list[Token]:
        runs = re.finditer(r"w+(?:'w+)*|s", "".join(map(_shape, text)))
        return [Token(text[r.start() : r.end()].casefold(), *r.span(), r[0] != "s") for r in runs]


def _visible_line(text: str) -> str:
    line = _VARIATION_SELECTOR.sub("", " ".join(text.split()))
    seen = "".join(char for char in line if unicodedata.category(char) not in ("Cc", "Cf"))
    return unicodedata.normalize("NFC", " ".join(seen.split())).translate(_PLAIN_QUOTES)


def _is_a_hidden_gap(char: str) -> bool:
    return char in BLANK_LETTERS or (unicodedata.category(char) == "Cf" and char != "\u00ad")


@lru_cache(maxsize=32)  # checking one edit asks for each text many times
def _tokens(text: str) -> list[Token]:
    words = word_spans(text)
    # A stray combining mark is a symbol here, as some of them are small letters.
    spelled = {at for span in words for at in range(*span)}
    rest = (at for at, char in enumerate(text) if _shape(char) in "ws" and at not in spelled)
    found = sorted([*((*span, True) for span in words), *((at, at + 1, False) for at in rest)])
    return [Token(text[start:end].casefold(), start, end, is_word) for start, end, is_word in found]


@lru_cache(maxsize=1024)
def _shape(char: str) -> str:
    """Gives w for a part of a word, s for a symbol, and a space for what is free to change."""
    kind = unicodedata.category(char)[0]
    if kind in "LNM":
        return "w"
    if char == "'":
        return char
    return " " if kind in "PZ" or char in _FREE_SYMBOLS else "s"


def _numbered(old: list[Token], new: list[Token]) -> tuple[list[int], list[int]]:
    # rapidfuzz would compare hashes of strings, which differ from one process to the next.
    numbers: dict[str, int] = {}
    first, second = ([numbers.setdefault(t.key, len(numbers)) for t in run] for run in (old, new))
    return first, second


def _span(text: str, run: list[Token]) -> str:
    return text[run[0].start : run[-1].end] if run else ""


def _ends_sentence(text: str, start: int, end: int) -> bool:
    if text[start] == "." and _ABBREVIATION.search(text, max(0, start - 5), start):
        return False
    return bool(_SENTENCE_END.search(text, start, end))
