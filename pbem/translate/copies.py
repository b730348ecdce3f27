"""Recognising English that a model has handed back instead of translating it."""

import unicodedata

from rapidfuzz import fuzz

from pbem.word_breaks import words_in

_ALIKE = 85
"""Two texts are alike if so many per cent of their letters are the same."""
_LONGEST_SHARED_RUN = 3
_MOST_FREE_LETTERS = 9


def may_cross_as_it_is(message: str) -> bool:
    """A lone short word, such as "OK" or a name, may well be the same in both languages."""
    words = _words(message)
    return len(words) < 2 and len("".join(words)) <= _MOST_FREE_LETTERS


def is_copy(sentence: str, output: str) -> bool:
    """Whether the output repeats nearly all of the sentence, or four of its words in a row."""
    before, after = _words(sentence), _words(output)
    if not before:
        return False
    alike = fuzz.ratio("".join(before), "".join(after)) >= _ALIKE
    return alike or not _runs(before).isdisjoint(_runs(after))


def spellings(sentence: str) -> set[str]:
    """Each word of a sentence, with and without a capital, to be forbidden on a second try."""
    words = _words(sentence)
    return {*words, *map(str.capitalize, words)}


def _words(text: str) -> list[str]:
    """Reduce words to bare letters, as a model reads through accents, odd alphabets and digits."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return list(filter(None, ("".join(filter(str.isalpha, word)) for word in words_in(bare))))


def _runs(words: list[str]) -> set[tuple[str, ...]]:
    return set(zip(*(words[at:] for at in range(_LONGEST_SHARED_RUN + 1)), strict=False))
