"""Text on its way into a model and out again. Whatever is lost on the way is heard as "…"."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from pbem.translate.request import ENGLISH

LOST = "…"
LONGEST_PIECE = 300  # UTF-8 bytes, which measure content more evenly across scripts than letters
LONGEST_TEXT = 4000  # characters; without it a rambling model could double a text at every hop

_PLAIN_QUOTES = str.maketrans("‘’´`“”„", "'" * 4 + '"' * 3)
_PICTURE_PARTS = re.compile("[\ufe00-\ufe0f\u20e3\U000e0100-\U000e01ef]")
# Emoji and their skin tones, then control, format, surrogate, private and unassigned characters.
_UNSPOKEN = {"So", "Sk", "Cc", "Cf", "Cs", "Co", "Cn"}
_BREAKS = (re.compile(r".+(?:[.!?,;:]\s|[。！？，、；：])"), re.compile(r".+\s"))
_LOOPS = (re.compile(r"(?<!\S)(\S.{0,80}? )\1{3,}"), re.compile(r"(.{1,80}?)\1{3,}"))
_WORD = re.compile(r"\b[^\W\d_]{2,}\b")
_LOSSES = re.compile(rf"(?:(?<=\w) )?{LOST}(?:\s*{LOST})*")


def split(text: str, language: str) -> list[list[str]]:
    """For each line, its sentences, in pieces that a model can take. A blank line has none."""
    if language == ENGLISH:
        text = text.translate(_PLAIN_QUOTES)  # phones curl them, and not every model knows those
    return [
        (list(_pieces(_speakable(line), language)) or [LOST]) if line.strip() else []
        for line in _shorten(text).splitlines()
    ]


def join(lines: Iterable[Iterable[str]]) -> str:
    text = "\n".join(" ".join(sentences) for sentences in lines)
    return _shorten(_LOSSES.sub(LOST, text).strip()) or LOST


def mend(sentence: str, finished: bool) -> str:
    """What a model said, with loops cut short and a mark where it did not finish."""
    sentence = _speakable(sentence)
    for loop in _LOOPS:  # of whole words first, so that none is cut in two
        sentence = loop.sub(_cut_loop, sentence + " ").strip()
    if not has_words(sentence):
        return LOST
    return sentence if finished else sentence + LOST


def echoed_words(original: str, translation: str) -> set[str]:
    """Each spelling of its words, if a text of two or more came through with all of them intact."""
    words, again = (_WORD.findall(each.lower()) for each in (original, translation))
    if len(words) < 2 or words != again:
        return set()
    return {*words, *map(str.capitalize, words), *_WORD.findall(translation)}


def has_words(text: str) -> bool:
    return any(character.isalnum() for character in text)


def _cut_loop(loop: re.Match[str]) -> str:
    unit = loop[1]
    if re.fullmatch(r"[ ,.]?\d+[ ,.]?", unit) and len(loop[0]) <= 20:
        return loop[0]  # a million is not a stutter
    return (unit * 2).rstrip() + LOST + (" " if unit[-1] == " " else "")


def _speakable(line: str) -> str:
    line = _PICTURE_PARTS.sub("", unicodedata.normalize("NFC", line))
    return " ".join("".join(map(_spoken, line)).split())


def _spoken(character: str) -> str:
    category = unicodedata.category(character)
    if category not in _UNSPOKEN or character == "°":
        return character
    return "" if category == "Cf" else " "  # a soft hyphen must not part a word; an emoji does


def _pieces(line: str, language: str) -> Iterator[str]:
    from sentencex import segment

    # A mark of loss is a piece of its own, so that it outlasts the later hops.
    parts = [part for part in re.split(f"({LOST})", line) if part.strip()]
    for sentence in (each for part in parts for each in segment(language, part)):
        rest: str = sentence.strip()
        while rest:
            piece = rest.encode()[:LONGEST_PIECE].decode(errors="ignore")
            if piece != rest:
                piece = next((m[0] for rule in _BREAKS if (m := rule.match(piece))), piece)
            yield piece.strip()
            rest = rest[len(piece) :].strip()


def _shorten(text: str) -> str:
    return text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 1] + LOST
