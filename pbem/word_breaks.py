"""What a word is, for the machine, a translator's budget and a favour's forbidden words alike.

Words that are joined by a mark, a blank letter or a change of case are separate. "Don't" is one.
Version 2 of Messenger's rules counts by this, so any change here needs a new version.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

BLANK_LETTERS = "\u115f\u1160\u3164\uffa0\u2800"

_CONTRACTION = re.compile(r"(?<=[^\W\d_])['’](?=(?:s|t|d|m|ll|re|ve|clock)(?![^\W_]))", re.I)
# These match a text's shape: U and l are letters with case, o is one without, m is a combining
# mark, and d is a digit. Only the scripts without case need combining marks to spell a word.
_RUN = re.compile(r"(?:[Uld']|om*)+")
_BREAK = re.compile(
    r"""(?<=l)(?=U) | (?<=UUU)(?=l) | (?<!UU)(?<=U)(?=Ul)  # takeThe, TAKEthe, IAm
    | (?<=[Ul])(?=o) | (?<=[om])(?=[Ul])
    | (?<=[Ul]d)(?=d*[Ul]) | (?<=d)(?=[Ul]{3})  # take1the, but not 4th""",
    re.VERBOSE,
)


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where each word starts and ends."""
    shapes = list(map(_shape, text))
    for apostrophe in _CONTRACTION.finditer(text):
        shapes[apostrophe.start()] = "'"
    spans: list[tuple[int, int]] = []
    for run in _RUN.finditer("".join(shapes)):
        breaks = (run.start() + found.start() for found in _BREAK.finditer(run[0]))
        spans += pairwise([run.start(), *breaks, run.end()])
    return spans


def words_in(text: str) -> list[str]:
    """List the words of a text, in lower case."""
    return [text[start:end].casefold() for start, end in word_spans(text)]


@lru_cache(maxsize=1024)
def _shape(char: str) -> str:
    category = unicodedata.category(char)
    if char in BLANK_LETTERS:
        return " "
    cased = {"Lu": "U", "Lt": "U", "Ll": "l"}
    return cased.get(category) or {"L": "o", "M": "m", "N": "d"}.get(category[0], " ")
