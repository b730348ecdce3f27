"""What a translator may do to a message."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Final

from pbem.games.messenger.editions import EDITIONS, VERSION
from pbem.games.messenger.words import Words
from pbem.kit import Refusal
from pbem.kit.page import Block, Changes, Text
from pbem.kit.words import count

LONGEST_NEW_WORD: Final = 30
LONGEST_NEW_PUNCTUATION: Final = 6
"""This is enough for `..."), ` but not for words drawn in strokes and dots."""
MAX_CHANGES_LISTED: Final = 12


@dataclass(frozen=True)
class Allowance:
    """What a table lets its translators change."""

    share: Fraction
    by_sentence: bool = False
    version: int = VERSION

    @property
    def words(self) -> Words:
        return EDITIONS[self.version].words

    def budget(self, draft: str) -> int:
        return sum(map(self._budget_of, self._parts(draft)))

    def check(self, draft: str, edited: str) -> None:
        """Raise `Refusal` unless a translator may turn one normalized text into the other."""
        if not self.words.count(draft):
            raise Refusal("This message has no words to change. Send FORWARD.")
        if not edited:
            raise Refusal("After EDIT, write the whole new text. To change nothing, send FORWARD.")
        if not self.by_sentence:
            self._check_cost(draft, edited, "")
        _check_new_words(self.words, draft, edited)
        _check_sentences(self.words, draft, edited)
        if self.by_sentence:
            pairs = zip(self._parts(draft), self._parts(edited), strict=True)
            for number, (before, after) in enumerate(pairs, 1):
                self._check_cost(before, after, f" in sentence {number}")

    def preview(self, draft: str, typed: str) -> list[Block]:
        edited = self.words.normalize(typed)
        left = max(self.budget(draft) - self.words.cost(draft, edited), 0)
        changes = Changes(
            f"You have {count(left, 'change')} left", self.words.pieces(draft, edited)
        )
        try:
            self.check(draft, edited)
        except Refusal as refusal:
            return [changes, Text(str(refusal), "warning")]
        return [changes]

    def _parts(self, text: str) -> list[str]:
        """Cuts the text into the parts that each have a budget of their own."""
        if not self.by_sentence:
            return [text]
        starts = [words[0].start for words in self.words.sentences(text)]
        return [text[start:end] for start, end in pairwise([0, *starts[1:], len(text)])]

    def _budget_of(self, part: str) -> int:
        return math.ceil(self.words.count(part) * self.share)

    def _check_cost(self, before: str, after: str, where: str) -> None:
        spent, allowed = self.words.cost(before, after), self._budget_of(before)
        if spent <= allowed:
            return
        changes = [_change(old, new) for old, new, _ in self.words.changes(before, after)]
        if len(changes) > MAX_CHANGES_LISTED:
            changes[MAX_CHANGES_LISTED:] = ["and more"]
        raise Refusal(
            f"That edit makes {count(spent, 'change')}, and you may make {allowed}{where}: "
            f"{'; '.join(changes)}. Send EDIT again with fewer."
        )


def _change(old: str, new: str) -> str:
    was, now = (f'"{run}"' if len(run) <= 60 else f'"{run[:60]}…"' for run in (old, new))
    if old and new:
        return f"{was} to {now}"
    return f"added {now}" if new else f"dropped {was}"


def _check_new_words(words: Words, draft: str, edited: str) -> None:
    known = {token.key for token in words.tokens(draft)}
    for token in words.tokens(edited):
        if token.end - token.start > LONGEST_NEW_WORD and token.key not in known:
            raise Refusal(
                f"A new word has at most {LONGEST_NEW_WORD} characters, and the one that begins "
                f'"{token.key[:12]}" has {token.end - token.start}.'
            )
    new_runs = _punctuation(words, edited) - _punctuation(words, draft)
    if any(len(run) > LONGEST_NEW_PUNCTUATION for run in new_runs):
        raise Refusal(
            f"Punctuation is free, but only up to {LONGEST_NEW_PUNCTUATION} marks in a row."
        )


def _punctuation(words: Words, text: str) -> set[str]:
    """Finds the runs of punctuation between the words."""
    edges = [0, *(at for token in words.tokens(text) for at in (token.start, token.end)), len(text)]
    gaps = zip(edges[::2], edges[1::2], strict=True)
    return {text[start:end].replace(" ", "") for start, end in gaps}


def _check_sentences(words: Words, draft: str, edited: str) -> None:
    old = [tuple(word.key for word in sentence) for sentence in words.sentences(draft)]
    new = [tuple(word.key for word in sentence) for sentence in words.sentences(edited)]
    if len(old) != len(new):
        raise Refusal(
            f"Your edit must keep the message's {count(len(old), 'sentence')}, but has {len(new)}. "
            "Each ends at a full stop, an ellipsis, or a question or exclamation mark."
        )
    changed = [(was, now) for was, now in zip(old, new, strict=True) if was != now]
    if {was for was, _ in changed} & {now for _, now in changed}:
        raise Refusal("Your edit moves a sentence. The sentences must keep their number and order.")
