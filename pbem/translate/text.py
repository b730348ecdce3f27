"""Prepares text for a model, and cleans its output. Whatever is lost becomes "…"."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise

from pbem.translate.request import ENGLISH
from pbem.word_breaks import BLANK_LETTERS, word_spans

LOST = "…"
MAX_PIECE_BYTES = 300  # UTF-8 bytes, which measure content more evenly across scripts than letters
MAX_TEXT_LENGTH = 4000  # characters; without it a rambling model could double a text at every hop

_PLAIN_QUOTES = str.maketrans("‘’´`“”„", "'" * 4 + '"' * 3)
_EMOJI_MODIFIERS = re.compile("[\ufe00-\ufe0f\u20e3\U000e0100-\U000e01ef]")
# Emoji and their skin tones, then control, format, surrogate, private and unassigned characters.
_DROPPED_CATEGORIES = {"So", "Sk", "Cc", "Cf", "Cs", "Co", "Cn"}
# Persian and Indic spelling needs its joiners. Between emoji or English letters they are noise.
_SPELLING_JOINER = re.compile(r"(?<=[\u0600-\u0dff])([\u200c\u200d])(?=[\u0600-\u0dff])")
_BREAKS = (
    re.compile(r".+(?:[.!?,;:]\s|[。！？，、；：]|(?<=[^\0-\u2fff])[!?,;:])"),
    re.compile(r".+\s"),
)
_SUBTITLE_TAG = re.compile(r"\{\s*\\[^{}]*(?:}|$)")
_FULL_STOPS = {"zh": "。", "zt": "。", "ja": "。"}
_LOOPS = (re.compile(r"(?<!\S)(\S.{0,80}? )\1{3,}"), re.compile(r"(.{1,80}?)\1{3,}"))
_LOSSES = re.compile(rf"(?:(?<=\w) )?{LOST}(?:\s*{LOST})*")


def split(text: str, language: str) -> list[list[str]]:
    """For each line, its sentences, in pieces that a model can take. A blank line has none."""
    return [
        (list(_pieces(_prepared(line, language), language)) or [LOST]) if line.strip() else []
        for line in _shorten(text).splitlines()
    ]


def join(lines: Iterable[Iterable[str]]) -> str:
    text = "\n".join(" ".join(sentences) for sentences in lines)
    return _shorten(_LOSSES.sub(LOST, text).strip()) or LOST


def clean_output(sentence: str, finished: bool) -> str:
    """A model's output, with repetition cut short and `LOST` where it did not finish."""
    sentence = _without_symbols(_SUBTITLE_TAG.sub(" ", sentence))
    for loop in _LOOPS:  # of whole words first, so that none is cut in two
        sentence = loop.sub(_cut_loop, sentence + " ").strip()
    if not has_words(sentence):
        return LOST
    return sentence if finished else sentence + LOST


def with_full_stop(source: str, output: str, language: str) -> str:
    """Add the full stop that a model left out, or the next hop would merge two sentences."""
    if source.endswith(tuple(".!?。！？")) and output[-1].isalnum():
        return output + _FULL_STOPS.get(language, ".")
    return output


def has_words(text: str) -> bool:
    return any(character.isalnum() for character in text)


def _cut_loop(loop: re.Match[str]) -> str:
    unit = loop[1]
    if unit.strip(" ,.").isnumeric() and len(loop[0]) <= 20:
        return loop[0]  # the zeros of a large number are not a loop
    return (unit * 2).rstrip() + LOST + (" " if unit[-1] == " " else "")


def _prepared(line: str, language: str) -> str:
    if language != ENGLISH:
        return _without_symbols(line)
    # Phones curl quotes, and not every model knows those.
    line = _separate_words(_without_symbols(line.translate(_PLAIN_QUOTES)))
    letters = "".join(filter(str.isalpha, line))
    is_shouted = len(letters) > 3 and 2 * sum(map(str.isupper, letters)) > len(letters)
    if not is_shouted:
        return re.sub(r"\b[A-Z]{4,}\b", lambda word: word[0].lower(), line)
    # Models have seen few capitals, and make noise of them.
    return re.sub(r"(?:^|[.!?] )\W*\w|\bi\b", lambda first: first[0].upper(), line.lower())


def _separate_words(line: str) -> str:
    """Put spaces between joined words, as a model would copy "take_the_deal" as it stands."""
    pieces, copied = [], 0
    for (_, end), (start, _) in pairwise(word_spans(line)):
        gap = line[end:start]
        if " " not in gap and not (line[end - 1] + line[start]).isdecimal():
            punctuation = gap if gap in (",", ";", "!", "?", LOST) else ""
            pieces += [line[copied:end], punctuation, " "]
            copied = start
    return "".join(pieces) + line[copied:]


def _without_symbols(line: str) -> str:
    line = _EMOJI_MODIFIERS.sub("", unicodedata.normalize("NFC", line))
    parts = enumerate(_SPELLING_JOINER.split(line))
    kept = (part if at % 2 else "".join(map(_replace_symbol, part)) for at, part in parts)
    return " ".join("".join(kept).split())


def _replace_symbol(character: str) -> str:
    category = unicodedata.category(character)
    is_dropped = category in _DROPPED_CATEGORIES or character in BLANK_LETTERS
    if not is_dropped or character == "°":
        return character
    return "" if character == "\u00ad" else " "  # a soft hyphen must not part a word


def _pieces(line: str, language: str) -> Iterator[str]:
    from sentencex import segment

    # `LOST` is a piece of its own, so that it survives the later hops.
    parts = [part for part in re.split(f"({LOST})", line) if part.strip()]
    for sentence in (each for part in parts for each in segment(language, part)):
        rest: str = sentence.strip()
        while rest:
            piece = rest.encode()[:MAX_PIECE_BYTES].decode(errors="ignore")
            if piece != rest:
                piece = next((m[0] for rule in _BREAKS if (m := rule.match(piece))), piece)
            yield piece.strip()
            rest = rest[len(piece) :].strip()


def _shorten(text: str) -> str:
    return text if len(text) <= MAX_TEXT_LENGTH else text[: MAX_TEXT_LENGTH - 1] + LOST
