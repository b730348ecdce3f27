"""What a translator may do to a message, and what it costs."""

import math
import re
import string
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Final, Literal

from rapidfuzz.distance import Levenshtein

from pbem.kit import Refusal
from pbem.kit.words import count
from pbem.word_breaks import BLANK_LETTERS, word_spans

VERSION: Final = 2
"""Of the rules. In version 1 a word was any run of letters, digits and inner apostrophes."""
LONGEST_NEW_WORD: Final = 30
LONGEST_NEW_PUNCTUATION: Final = 6
"""Enough for `..."), ` but not for words drawn in strokes and dots."""
MAX_CHANGES_LISTED: Final = 40

Piece = tuple[Literal["kept", "removed", "added"], str]

_FREE_SYMBOLS = frozenset(string.punctuation + "€£¥")
_PLAIN_QUOTES = str.maketrans("‘’ʼ“”", "'''\"\"")
_VARIATION_SELECTOR = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# Matched against the text's shape, in which w is part of a word and s is a symbol.
_TOKEN = re.compile(r"w+(?:'w+)*|s")
_SENTENCE_END = re.compile(r"[.!?…]\S* |[。！？]")
_ABBREVIATION = re.compile(r"(?:\b(?:mr|mrs|ms|dr|prof|vs)|\b[a-z]\.[a-z])\Z", re.IGNORECASE)


@dataclass(frozen=True)
class Token:
    """A word, or one symbol such as an emoji: changing either costs 1."""

    key: str
    start: int
    end: int
    is_word: bool


@dataclass(frozen=True)
class Allowance:
    """What a table lets its translators change."""

    share: Fraction
    by_sentence: bool = False
    version: int = VERSION

    def budget(self, draft: str) -> int:
        if self.by_sentence:
            return sum(map(self._of, _sentence_texts(draft, self.version)))
        return self._of(draft)

    def check(self, draft: str, edited: str) -> None:
        """Raise `Refusal` unless a translator may turn one normalized text into the other."""
        version = self.version
        if not word_count(draft, version):
            raise Refusal("This message has no words to change. Send FORWARD.")
        if not edited:
            raise Refusal("After EDIT, write the whole new text. To change nothing, send FORWARD.")
        if not self.by_sentence:
            self._check_cost(draft, edited, "these")
        _check_new_words(draft, edited, version)
        _check_sentences(sentences(draft, version), sentences(edited, version))
        if self.by_sentence:
            pairs = zip(*(_sentence_texts(text, version) for text in (draft, edited)), strict=True)
            for number, (before, after) in enumerate(pairs, 1):
                self._check_cost(before, after, f"sentence {number}, which has")

    def _of(self, text: str) -> int:
        return math.ceil(word_count(text, self.version) * self.share)

    def _check_cost(self, before: str, after: str, where: str) -> None:
        spent, allowed = cost(before, after, self.version), self._of(before)
        if spent > allowed:
            words = count(word_count(before, self.version), "word")
            raise Refusal(
                f"That edit makes {count(spent, 'change')}, and you may make {allowed} in {where} "
                f"{words}. The changes: {_listed(before, after, self.version)}. "
                "Send EDIT and the whole text with fewer changes, or FORWARD."
            )


def normalize(text: str, version: int = VERSION) -> str:
    """One line with nothing invisible in it. All that translators pass on is made so, or the line
    breaks and curly quotes of a mail program would tell an EDIT from a FORWARD."""
    if version > 1:
        text = "".join(" " if _is_a_hidden_gap(char) else char for char in text)
    line = _VARIATION_SELECTOR.sub("", " ".join(text.split()))
    seen = "".join(char for char in line if unicodedata.category(char) not in ("Cc", "Cf"))
    return unicodedata.normalize("NFC", " ".join(seen.split())).translate(_PLAIN_QUOTES)


def _is_a_hidden_gap(char: str) -> bool:
    return char in BLANK_LETTERS or (unicodedata.category(char) == "Cf" and char != "\u00ad")


@lru_cache(maxsize=1024)
def _shape(char: str) -> str:
    kind = unicodedata.category(char)[0]
    if kind in "LNM":
        return "w"
    if char == "'":
        return char
    return " " if kind in "PZ" or char in _FREE_SYMBOLS else "s"


@lru_cache(maxsize=32)  # checking one edit asks for each text many times
def tokens(text: str, version: int = VERSION) -> list[Token]:
    """The words and symbols of a normalized text."""
    shape = "".join(map(_shape, text))
    if version > 1:
        words = word_spans(text)
        # A stray combining mark is a symbol here, as some of them are small letters.
        spelled = {at for span in words for at in range(*span)}
        rest = (at for at, kind in enumerate(shape) if kind in "ws" and at not in spelled)
        found = sorted([*((*span, True) for span in words), *((at, at + 1, False) for at in rest)])
    else:
        found = [(*each.span(), each[0] != "s") for each in _TOKEN.finditer(shape)]
    return [Token(text[start:end].casefold(), start, end, is_word) for start, end, is_word in found]


def word_count(text: str, version: int = VERSION) -> int:
    return sum(token.is_word for token in tokens(text, version))


def sentences(text: str, version: int = VERSION) -> list[list[str]]:
    return [[word.key for word in words] for words in _sentence_words(text, version)]


def cost(before: str, after: str, version: int = VERSION) -> int:
    return Levenshtein.distance(*_numbered(tokens(before, version), tokens(after, version)))


def _sentence_words(text: str, version: int) -> list[list[Token]]:
    found: list[list[Token]] = []
    for token in tokens(text, version):
        if token.is_word:
            if not found or _ends_sentence(text, found[-1][-1].end, token.start):
                found.append([])
            found[-1].append(token)
    return found


def _sentence_texts(text: str, version: int) -> list[str]:
    starts = [words[0].start for words in _sentence_words(text, version)]
    return [text[start:end] for start, end in pairwise([0, *starts[1:], len(text)])]


def _check_new_words(draft: str, edited: str, version: int) -> None:
    known = {token.key for token in tokens(draft, version)}
    for token in tokens(edited, version):
        if token.end - token.start > LONGEST_NEW_WORD and token.key not in known:
            raise Refusal(
                f"A new word has at most {LONGEST_NEW_WORD} characters, and the one that begins "
                f'"{token.key[:12]}" has {token.end - token.start}.'
            )
    new_runs = _punctuation(edited, version) - _punctuation(draft, version)
    if any(len(run) > LONGEST_NEW_PUNCTUATION for run in new_runs):
        raise Refusal(
            f"Punctuation is free, but only up to {LONGEST_NEW_PUNCTUATION} marks in a row."
        )


def pieces(before: str, after: str, version: int = VERSION) -> list[Piece]:
    """Runs that make up `after` when joined, with the words dropped from `before` in between."""
    result: list[Piece] = []
    shown = 0
    for old, new, at in changed_runs(before, after, version):
        result += [("kept", after[shown:at]), ("removed", old), ("added", new)]
        if old and not new:
            result[-2] = ("removed", f"{old} " if at < len(after) else f" {old}")
        shown = at + len(new)
    result.append(("kept", after[shown:]))
    return [piece for piece in result if piece[1]]


def _numbered(old: list[Token], new: list[Token]) -> tuple[list[int], list[int]]:
    # rapidfuzz would compare hashes of strings, which differ from one process to the next.
    numbers: dict[str, int] = {}
    first, second = ([numbers.setdefault(t.key, len(numbers)) for t in run] for run in (old, new))
    return first, second


def changed_runs(before: str, after: str, version: int) -> Iterator[tuple[str, str, int]]:
    """Each run of changed words: what stood there, what stands there now, and where in `after`."""
    old, new = tokens(before, version), tokens(after, version)
    for step in Levenshtein.opcodes(*_numbered(old, new)):
        if step.tag != "equal":
            at = new[step.dest_start].start if step.dest_start < len(new) else len(after)
            yield (
                _span(before, old[step.src_start : step.src_end]),
                _span(after, new[step.dest_start : step.dest_end]),
                at,
            )


def _span(text: str, run: list[Token]) -> str:
    return text[run[0].start : run[-1].end] if run else ""


def _listed(before: str, after: str, version: int) -> str:
    def short(words: str) -> str:
        return f'"{words}"' if len(words) <= 60 else f'"{words[:60]}…"'

    changes = [
        f"{short(old)} to {short(new)}"
        if old and new
        else f"{'added' if new else 'dropped'} {short(new or old)}"
        for old, new, _ in changed_runs(before, after, version)
    ]
    more = "; and more" if len(changes) > MAX_CHANGES_LISTED else ""
    return "; ".join(changes[:MAX_CHANGES_LISTED]) + more


def _punctuation(text: str, version: int) -> set[str]:
    """The runs of punctuation between words."""
    spans = ((token.start, token.end) for token in tokens(text, version))
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    gaps = zip(edges[::2], edges[1::2], strict=True)
    return {text[start:end].replace(" ", "") for start, end in gaps}


def _ends_sentence(text: str, start: int, end: int) -> bool:
    if text[start] == "." and _ABBREVIATION.search(text, max(0, start - 5), start):
        return False
    return bool(_SENTENCE_END.search(text, start, end))


def _check_sentences(old: list[list[str]], new: list[list[str]]) -> None:
    if len(old) != len(new):
        raise Refusal(
            f"The message has {count(len(old), 'sentence')} and your edit has {len(new)}. "
            "The sentences must keep their number and order. Each ends at a full stop, an "
            "ellipsis, or a question or exclamation mark."
        )
    changed = [(was, now) for was, now in zip(old, new, strict=True) if was != now]
    if {tuple(was) for was, _ in changed} & {tuple(now) for _, now in changed}:
        raise Refusal("Your edit moves a sentence. The sentences must keep their number and order.")
