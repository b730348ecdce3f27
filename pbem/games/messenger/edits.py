"""What a translator may do to a message, and what it costs."""

import math
import re
import string
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Final, Literal

from rapidfuzz.distance import Levenshtein

from pbem.kit import Refusal
from pbem.kit.words import count

LONGEST_NEW_WORD: Final = 30
LONGEST_NEW_PUNCTUATION: Final = 6
"""Enough for `..."), ` but not for words drawn in strokes and dots."""
MOST_CHANGES_LISTED: Final = 40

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


def tidy(text: str) -> str:
    """One line with nothing invisible in it. All that translators pass on is made so, or the line
    breaks and curly quotes of a mail program would tell an EDIT from a FORWARD."""
    line = _VARIATION_SELECTOR.sub("", " ".join(text.split()))
    seen = "".join(char for char in line if unicodedata.category(char) not in ("Cc", "Cf"))
    return unicodedata.normalize("NFC", " ".join(seen.split())).translate(_PLAIN_QUOTES)


@lru_cache(maxsize=1024)
def _shape(char: str) -> str:
    kind = unicodedata.category(char)[0]
    if kind in "LNM":
        return "w"
    if char == "'":
        return char
    return " " if kind in "PZ" or char in _FREE_SYMBOLS else "s"


def tokens(text: str) -> list[Token]:
    """The words and symbols of a tidy text."""
    return [
        Token(text[found.start() : found.end()].casefold(), *found.span(), found[0] != "s")
        for found in _TOKEN.finditer("".join(map(_shape, text)))
    ]


def word_count(text: str) -> int:
    return sum(token.is_word for token in tokens(text))


def sentences(text: str) -> list[list[str]]:
    found: list[list[str]] = []
    end = None
    for token in tokens(text):
        if token.is_word:
            if end is None or _ends_sentence(text, end, token.start):
                found.append([])
            found[-1].append(token.key)
            end = token.end
    return found


def budget(draft: str, share: Fraction) -> int:
    return math.ceil(word_count(draft) * share)


def cost(before: str, after: str) -> int:
    return Levenshtein.distance(*_numbered(tokens(before), tokens(after)))


def check_edit(draft: str, edited: str, share: Fraction) -> None:
    """Raise `Refusal` unless a translator may turn one tidy text into the other."""
    if not word_count(draft):
        raise Refusal("This message has no words to change. Send FORWARD.")
    if not edited:
        raise Refusal("After EDIT, write the whole new text. To change nothing, send FORWARD.")
    spent, allowed = cost(draft, edited), budget(draft, share)
    if spent > allowed:
        raise Refusal(
            f"That edit makes {count(spent, 'change')}, and you may make {allowed} in these "
            f"{count(word_count(draft), 'word')}. The changes: {_listed(draft, edited)}. "
            "Send EDIT and the whole text with fewer changes, or FORWARD."
        )
    known = {token.key for token in tokens(draft)}
    for token in tokens(edited):
        if token.end - token.start > LONGEST_NEW_WORD and token.key not in known:
            raise Refusal(
                f"A new word has at most {LONGEST_NEW_WORD} characters, and the one that begins "
                f'"{token.key[:12]}" has {token.end - token.start}.'
            )
    if any(len(run) > LONGEST_NEW_PUNCTUATION for run in _marks(edited) - _marks(draft)):
        raise Refusal(
            f"Punctuation is free, but only up to {LONGEST_NEW_PUNCTUATION} marks in a row."
        )
    _check_sentences(sentences(draft), sentences(edited))


def pieces(before: str, after: str) -> list[Piece]:
    """Runs that make up `after` when joined, with the words dropped from `before` in between."""
    result: list[Piece] = []
    shown = 0
    for old, new, at in _changes(before, after):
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


def _changes(before: str, after: str) -> Iterator[tuple[str, str, int]]:
    """Each run of changed words: what stood there, what stands there now, and where in `after`."""
    old, new = tokens(before), tokens(after)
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


def _listed(before: str, after: str) -> str:
    def short(words: str) -> str:
        return f'"{words}"' if len(words) <= 60 else f'"{words[:60]}…"'

    changes = [
        f"{short(old)} to {short(new)}"
        if old and new
        else f"{'added' if new else 'dropped'} {short(new or old)}"
        for old, new, _ in _changes(before, after)
    ]
    more = "; and more" if len(changes) > MOST_CHANGES_LISTED else ""
    return "; ".join(changes[:MOST_CHANGES_LISTED]) + more


def _marks(text: str) -> set[str]:
    """The runs of punctuation between words."""
    edges = [0, *(edge for token in tokens(text) for edge in (token.start, token.end)), len(text)]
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
