"""Finding quotes of the mail that we sent, however they were wrapped or marked.

Texts are compared by their letters and digits alone, which no mail program changes.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from typing import Literal

ERASED = "\0"
"""Stands in our record of a mail for the name or address of somebody who is forgotten."""
_SECRET_RUN_WORDS = 6
_MIN_SECRET_WORDS = 4
_WINDOW = 12
"""Inside a quote, this many letters in a row show that they are ours."""
_SURE_WINDOW = 40
"""This many letters in a row of our own wording show a quote where nothing else does."""

_ASCII_NON_LETTERS = bytes(c for c in range(128) if not chr(c).isalnum())
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
# Chinese, Japanese and Thai have no spaces, so there each character counts as a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_LINK = re.compile(
    r"[<(\[](?:(?:mailto|https?|tel):|[\w%+.-]{1,90}+@[\w.-]{1,90}+\?)[^<>()\[\]]{0,1500}+[>)\]]"
    r"|\bmailto:\S++"
)
# Roundcube and text browsers number the links, and list their targets at the end.
_LINK_NUMBER = re.compile(r"\[\d{1,3}\](?: https?:\S++$)?|^(?:Links:|References)$", re.MULTILINE)
# A player has reason to repeat what players wrote and the commands that we show.
_REPEATABLE = re.compile(r"^ *\|.*|(?<=:) +[A-Z]{3,}\b[^:\n]*+$", re.MULTILINE)
_EMOJI = re.compile(r"[\u2600-\u27bf\U0001f300-\U0001faff]")
_WORDLESS_ANSWERS = ("?", "??", "???", "!", "!!", "!!!", ":)", ":-)", ";)", ";-)", ":(", ":-(")

Verdict = Literal["blank", "ours", "mixed", "other"]


def letters_of(text: str) -> str:
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda run: "".join(_words(run[0])), text)
    return text.lower().encode().translate(None, _ASCII_NON_LETTERS).decode()


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def _without_links(text: str) -> str:
    """Turning HTML into text writes each link's target after its label."""
    return _LINK.sub(lambda link: "\n" * link[0].count("\n"), text)


def with_erased_words(sent: str, reply: str) -> str:
    """Fill each gap with what the reply has between the same words, so that its quote is ours."""
    filled, *pieces = sent.split(ERASED)
    for piece in pieces:
        before = r"\W+".join(re.findall(r"\w+", filled[-100:])[-3:])
        after = r"\W+".join(re.findall(r"\w+", piece)[:3])
        gap = re.search(f"{before}(.{{1,100}}?){after}", reply, re.DOTALL)
        filled += " ".join(re.findall(r"\w+", gap[1] if gap else "")) + piece
    return filled


def repeats(text: str, secrets: Iterable[str]) -> bool:
    """Whether the text holds six words in a row of a secret, or all of one of four or five."""
    letters = letters_of(_without_links(text))
    for secret in secrets:
        words = _words(secret)
        if len(words) >= _MIN_SECRET_WORDS:
            starts = range(max(len(words) - _SECRET_RUN_WORDS, 0) + 1)
            if any("".join(words[i : i + _SECRET_RUN_WORDS]) in letters for i in starts):
                return True
    return False


@dataclass
class _Stretches:
    """Finds the stretches of `width` letters that a reply has in common with a text."""

    letters: str
    width: int

    def count_in(self, keys: Sequence[str]) -> list[int]:
        """For each line's letters, how many lie in such a stretch once the lines are joined."""
        joined, width = "".join(keys), self.width
        if len(joined) >= width and joined in self.letters:  # the usual quote needs no index
            return list(map(len, keys))
        covered = bytearray(len(joined))
        spans = list(pairwise(accumulate(map(len, keys), initial=0)))
        for key, (start, end) in zip(keys, spans, strict=True):
            if len(key) >= width and key in self.letters:
                covered[start:end] = b"\1" * len(key)
            elif key:
                for at in range(max(start - width + 1, 0), min(end, len(joined) - width + 1)):
                    if joined[at : at + width] in self._index:
                        covered[at : at + width] = b"\1" * width
        return [covered.count(1, start, end) for start, end in spans]

    @cached_property
    def _index(self) -> set[str]:
        return {self.letters[at : at + self.width] for at in range(len(self.letters))}


class QuoteMatcher:
    """Compares parts of a reply with the mail that it answers."""

    def __init__(self, sent: str, reusable: Sequence[str], subject: str = "") -> None:
        self._sent = _without_links(sent)
        self._letters = letters_of(self._sent)
        self._windows = _Stretches(letters_of(subject) + self._letters, _WINDOW)
        self._lines = {line.strip() for line in self._sent.split("\n")}
        self._reusable = sorted(filter(None, map(letters_of, reusable)), key=len, reverse=True)

    def judge(self, lines: Sequence[str]) -> list[Verdict]:
        """For each line of a quote, without its marks, whether the words are ours.

        The lines are joined before they are compared, so a short line is ours only where it
        continues its neighbour as it did in our mail. A "no" typed between two lines does not.
        """
        bare = _LINK_NUMBER.sub("", _without_links("\n".join(lines))).split("\n")
        keys = [letters_of(line) for line in bare]
        is_scrap = sum(map(len, keys)) < _WINDOW and self._has_phrase(" ".join(bare))
        counts = self._windows.count_in(keys)
        verdicts: list[Verdict] = []
        for above, line, key, count in zip(["", *bare], bare, keys, counts, strict=False):
            # A word of a few letters may match the start of a longer one by chance.
            is_part = 0 < len(key) < 4 and not self._has_phrase(line)
            is_chance = is_part and not self._has_phrase(above.rpartition(" ")[2] + line)
            is_answer = is_chance or line.strip() in _WORDLESS_ANSWERS
            is_covered = count == len(key) and not is_answer
            is_ours = is_covered or is_scrap or line.strip() in self._lines
            if is_ours and all(emoji in self._sent for emoji in set(_EMOJI.findall(line))):
                verdicts.append("ours" if key else "blank")
            else:
                verdicts.append("mixed" if count >= _WINDOW else "other")
        return verdicts

    def continues(self, above: str, line: str) -> bool:
        """Whether the two were one line of the mail, which was wrapped."""
        start, rest = letters_of(above)[-_WINDOW:], letters_of(line)[:_WINDOW]
        return bool(start and rest) and start + rest in self._letters_by_line

    def split(self, passage: Sequence[str]) -> list[tuple[list[str], bool]]:
        """The runs of lines in a passage that has no quote marks, and whether each is a quote."""
        lines = self._split_at_quote_start("\n".join(passage)).split("\n")
        quoted = self._quoted_lines(lines) if self._sent and any(lines) else set()
        runs = groupby(range(len(lines)), quoted.__contains__)
        return [([lines[index] for index in run], is_quoted) for is_quoted, run in runs]

    def _quoted_lines(self, lines: Sequence[str]) -> set[int]:
        """Our lines, if the passage holds any that nobody would type for their own sake."""
        verdicts = self.judge(lines)
        if "ours" not in verdicts:
            return set()
        keys = [letters_of(line) for line in _without_links("\n".join(lines)).split("\n")]
        for index in range(1, len(lines)):
            # A player may begin to repeat our words in a line of their own, which then wraps.
            is_below_typing = verdicts[index - 1] in ("mixed", "other")
            if is_below_typing and self.continues(keys[index - 1][-4:], keys[index]):
                verdicts[index] = "other"
        ours = {index for index, verdict in enumerate(verdicts) if verdict in ("ours", "blank")}
        whole = {index for index in ours if self._is_whole_line(lines[index], keys[index])}
        # A command or a draft at either end of a quote was copied, unless it is a wrapped line.
        sure = whole | {index for index in ours if keys[index] not in self._repeatable_letters}
        counts = self._own_windows.count_in(keys) if sure else []
        if not sure or not any(counts[index] or (keys[index] and index in whole) for index in ours):
            return set()
        start, end = min(sure), max(sure) + 1
        while start - 1 in ours and (
            not keys[start - 1] or self.continues(keys[start - 1], keys[start])
        ):
            start -= 1
        while end in ours and (not keys[end] or self.continues(keys[end - 1], keys[end])):
            end += 1
        # Inside it, a few of our words may be a button's label out of its order.
        return {i for i in range(start, end) if i in ours or self._has_phrase(lines[i])}

    def _is_whole_line(self, line: str, key: str) -> bool:
        """Whether it is a line of our own wording, or has the bar that we put before a player's."""
        if line.lstrip().startswith("|"):
            return not any(key in text for text in self._reusable)
        return line.strip() in self._own_lines and " " in line.strip() and key not in self._reusable

    def _split_at_quote_start(self, text: str) -> str:
        """Break the line where a quote of the whole mail begins in the middle of it."""
        opening = self._letters[: 2 * _SURE_WINDOW]
        before = letters_of(text).find(opening) if len(opening) >= 2 * _WINDOW else -1
        if before > 0:
            for word in _WORD.finditer(text):
                if before <= 0:
                    return f"{text[: word.start()]}\n{text[word.start() :]}"
                before -= len(letters_of(word[0]))
        return text

    def _has_phrase(self, text: str) -> bool:
        return f" {' '.join(_words(text))} " in self._spaced_words

    @cached_property
    def _own_lines(self) -> set[str]:
        return self._lines | set(_REPEATABLE.sub("", self._sent).split("\n"))

    @cached_property
    def _own_windows(self) -> _Stretches:
        letters = letters_of(_REPEATABLE.sub("", self._sent))
        for key in self._reusable:
            letters = letters.replace(key, " ")
        return _Stretches(letters, _SURE_WINDOW)

    @cached_property
    def _repeatable_letters(self) -> str:
        return " ".join([letters_of("".join(_REPEATABLE.findall(self._sent))), *self._reusable])

    @cached_property
    def _letters_by_line(self) -> str:
        return "\n".join(map(letters_of, self._lines))

    @cached_property
    def _spaced_words(self) -> str:
        return f" {' '.join(_words(self._sent))} "
