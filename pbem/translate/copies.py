"""Tells English that a model has handed back from names, numbers and cognates, which may cross."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from rapidfuzz import fuzz

from pbem.translate.text import LOST
from pbem.word_breaks import word_spans

_ALIKE = 90  # per cent of the letters
_MOST_UNCHANGED = 2 / 3  # of the words. "Le colonel est impatient" keeps half.
_LONGEST_RUN = 3  # of names, or of words that a translation shares with its English
_LONGEST_WORD = 14  # a longer one is taken for several that were run together
_LONGEST_FREE_WORD = 10
_NUMBER = re.compile(
    r"zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|hundred|thousand"
    r"|(thir|fou?r|fif|six|seven|eigh|nine|twen)(teen|ty)|[mb]illion|percent|dollars?"
)


class Guard:
    """Watches one message. `is_common` says whether a word in lower case is everyday English."""

    def __init__(self, sentences: Sequence[str], is_common: Callable[[str], bool]) -> None:
        self._is_common = is_common
        marked = (word for sentence in sentences for word in self._mark_names(sentence))
        runs = (list(run) for is_name, run in groupby(marked, lambda word: word[1]) if is_name)
        self._names = {word.lower() for run in runs if len(run) <= _LONGEST_RUN for word, _ in run}

    def may_cross(self, sentences: Iterable[str]) -> bool:
        """One word of a message, such as "OK" or "impossible", may be the same in both tongues."""
        words = [word for sentence in sentences for word in self._ordinary(sentence)]
        return len(words) < 2 and len("".join(words)) <= _LONGEST_FREE_WORD

    def is_copy(self, sentence: str, output: str) -> bool:
        """Whether the output repeats most of the ordinary words, or any four words in a row."""
        # A model drops the alphabets that it does not know, so they must not pad a sentence.
        sentence = " ".join(filter(str.isascii, _words(sentence)))
        before, after = self._ordinary(sentence), self._ordinary(output)
        letters = "".join(before)
        return (
            sum(word in after for word in before) > _MOST_UNCHANGED * len(before)
            or (len(letters) > _LONGEST_WORD and fuzz.ratio(letters, "".join(after)) >= _ALIKE)
            or not _runs(sentence).isdisjoint(_runs(output))
        )

    def forbidden(self, sentence: str) -> set[str]:
        """The words that a second try may not use. A rare one may be a name without its capital."""
        words = {word for word in self._ordinary(sentence) if len(word) <= _LONGEST_WORD}
        return set(filter(self._is_common, words)) or words

    def choose(self, sentence: str, copy: str, tries: Iterable[str]) -> str:
        """The try that best keeps the copy's names and numbers. At worst, only those cross."""
        kept = self._kept(copy)
        # A common word, such as "Ambassador" or "four", may have been translated.
        needed = {word for word in kept if word[0].isdigit() or not self._is_common(word.lower())}
        fit = [
            output
            for output in (*tries, " ".join([LOST, *kept]))
            if needed <= set(self._kept(output)) and not self.is_copy(sentence, output)
        ]
        return min(fit, key=lambda o: (LOST in o, len({*kept} - {*self._kept(o)})), default=LOST)

    def _mark_names(self, sentence: str) -> Iterator[tuple[str, bool]]:
        """A name has a capital, and is a rare word or the only such one within its sentence."""
        words = _words(sentence)
        capitals = [word for word in words if word[0].isupper() and 1 < len(word) <= _LONGEST_WORD]
        inner = [word for word in capitals if word != words[0]]
        for word in words:
            yield word, word in capitals and (inner == [word] or not self._is_common(word.lower()))

    def _ordinary(self, text: str) -> list[str]:
        return [word.lower() for word in _words(text) if not self._is_kept(word)]

    def _kept(self, text: str) -> list[str]:
        return [*filter(self._is_kept, _words(text)), *re.findall(r"\d+(?:[.,]\d+)*", text)]

    def _is_kept(self, word: str) -> bool:
        return word.lower() in self._names or bool(_NUMBER.fullmatch(word.lower()))


def _words(text: str) -> list[str]:
    """Reduce words to bare letters, as a model reads through accents, odd alphabets and digits."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    stems = (bare[start:end].partition("'")[0] for start, end in word_spans(bare))
    return list(filter(None, ("".join(filter(str.isalpha, stem)) for stem in stems)))


def _runs(text: str) -> set[tuple[str, ...]]:
    words = [word.lower() for word in _words(text)]
    return set(zip(*(words[at:] for at in range(_LONGEST_RUN + 1)), strict=False))
