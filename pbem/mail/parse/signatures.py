"""Telling a signature without `-- ` from the text that a sender meant to be read.

A contact card starts at the sender's name, a sign-off or a separator, and has titles or contact
details under that. It is withheld, so a wrong guess is shown to the writer.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

from pbem.mail.message import IncomingMail, Line
from pbem.mail.parse import patterns

_MAX_CARD_LINES = 12
_LONGEST_LINE = 200
_LIST_GOES_ON = (",", ";", ":", " with", " and", "invite")
_SMALL_WORDS = {"of", "and", "for", "at", "the", "in", "de", "du", "la", "und", "für", "van", "von"}
_HONORIFICS = {"mr", "mrs", "ms", "dr", "prof", "phd", "jr"}
_WORD = re.compile(r"[^\W\d_]{2,}")
_DECORATION = re.compile(r"<(?:mailto|https?|tel):[^<>]*+>|\*")
_COLUMN_GAP = re.compile(r"[|•·,;(]| [-–—/] |\s{3,}")
_POSTSCRIPT = re.compile(r"p\.? ?(?:p\.? ?)?s\b", re.IGNORECASE)
_SIGN_OFF = re.compile(
    patterns.any_of(
        "(?:\\w+~){0,2}(?:regards|wishes) (?:many~)?thanks thank~you cheers (?:all~the~)?best love"
        " (?:yours~)?(?:sincerely|faithfully) yours (?:\\w+~){0,2}gr(?:ü|ue|u)(?:ß|ss)(?:en?)?"
        " (?:bien~)?cordialement saludos (?:cordiali~)?saluti (?:\\w+~){0,2}(?:groet(?:en)?|hilsen)"
    )
    + "[,.!]*",
    re.IGNORECASE,
)
_PHONE = re.compile(r"(?:\w{1,9}\W{1,3})?[+(]{0,2}(?!\d{4}-\d\d-\d\d)\d(?:[ ()./-]{0,3}\d){8,14}")
_ONLINE = re.compile(r"(?:[\w -]{1,20}: *)?(?:[^\s@]++@[\w-]++\.|https?://|www\.)\S++")


def mark_signatures(
    lines: Sequence[Line], mail: IncomingMail, reusable: Sequence[str]
) -> list[Line]:
    """The same run of the writer's lines, with separators marked and contact cards withheld."""
    names = _names(mail)
    verbs = {word.casefold() for text in reusable for word in text.split()[:1] if word.isupper()}
    texts = [_DECORATION.sub("", line.text[:_LONGEST_LINE]).strip() or line.text for line in lines]
    origins = [line.origin for line in lines]
    is_separated = False
    for index, line in enumerate(lines):
        # A rule above everything, as under a gateway's banner, separates nothing.
        if is_separated or _is_separator(line.text):
            origins[index] = "marked"
            is_separated = index > 0 or bool(patterns.BARE_DASHES.fullmatch(line.text))
    for start, end in _cards(texts, names, verbs):
        origins[start:end] = ["withheld"] * (end - start)
    # Nothing is lost with a separator at the end, or with the sender's name alone under `--`.
    end = len(texts)
    if end > 1 and patterns.BARE_DASHES.fullmatch(texts[-2]) and _is_name(texts[-1], names):
        end -= 1
    while end and origins[end - 1] == "marked" and _is_separator(lines[end - 1].text or "--"):
        end -= 1
        origins[end:] = ["skipped"] * (len(texts) - end)
    return [Line(line.text, origin) for line, origin in zip(lines, origins, strict=True)]


def is_only_a_closing(text: str, mail: IncomingMail) -> bool:
    """Whether the line is blank, a sign-off or the sender's name."""
    return not text or _is_closing(text) or _is_name(text, _names(mail))


def _cards(texts: Sequence[str], names: set[str], verbs: set[str]) -> Iterator[tuple[int, int]]:
    """The start and end of each contact card, which runs on to the next command."""
    filled = [index for index, text in enumerate(texts) if text]
    above = dict(zip(filled[1:], filled, strict=False))

    def is_typed(index: int) -> bool:
        below = "".join(texts[index + 1 : index + 2])
        return not _is_name(texts[index], names) and _is_typed(texts[index], below, verbs)

    for run in (list(group) for typed, group in groupby(filled, is_typed) if not typed):
        for at, start in enumerate(run):
            lead = texts[above[start]] if start in above else ""
            if _is_card([texts[index] for index in run[at : at + _MAX_CARD_LINES]], lead, names):
                # The sign-off goes with the card, unless it is a "Thanks" that is all the text.
                takes_lead = _is_closing(lead) and (above[start] or lead[-1] in ",-")
                yield above[start] if takes_lead else start, run[-1] + 1
                break


def _is_card(card: Sequence[str], above: str, names: set[str]) -> bool:
    """Whether these lines begin a contact card. `above` is the line of text before them."""
    is_closed, is_named = _is_closing(above), _is_name(card[0], names)
    if not is_closed and (not is_named or above.lower().endswith(_LIST_GOES_ON)):
        return False
    if sum("@" in text for text in card) > 1:  # a list of guests
        return False
    headings = len(list(takewhile(_is_heading, card)))
    if not is_named:
        return not _is_like_a_command(card[0]) and any(map(_is_detail, card[: headings + 1]))
    titles = len(card) - 1 + len(_COLUMN_GAP.findall(card[0]))
    return any(map(_is_detail, card)) or (headings == len(card) and titles + is_closed >= 2)


def _is_closing(text: str) -> bool:
    return _is_separator(text) or bool(_SIGN_OFF.fullmatch(text.strip(" *")))


def _is_separator(text: str) -> bool:
    return bool(patterns.BARE_DASHES.fullmatch(text) or patterns.RULE.fullmatch(text.strip()))


def _names(mail: IncomingMail) -> set[str]:
    """The words that the sender may sign with."""
    local_part = (mail.sender or "").partition("@")[0]
    return set(_WORD.findall(f"{mail.sender_name} {local_part}".casefold())) - _HONORIFICS


def _is_name(text: str, names: set[str]) -> bool:
    """Whether the line is the sender's name, alone or before a few words in further columns."""
    first, *columns = _COLUMN_GAP.split(text)
    words = [word for word in _WORD.findall(first.casefold()) if word not in _HONORIFICS]
    if not words or words[0] not in names or not (names.issuperset(words) or _is_heading(first)):
        return False
    return all(len(rest.split()) < 2 or _is_heading(rest) or _is_detail(rest) for rest in columns)


def _is_heading(text: str) -> bool:
    """Whether the line is a few capitalised words, as a name, a post, a firm or a town is."""
    words = _WORD.findall(re.sub(r"\b[a-z]++/[a-z/]++", "", text))  # without "she/her"
    if not 0 < len(words) <= 9 or text.endswith(("?", "!", ":")):
        return False
    return all(word[0].isupper() or word in _SMALL_WORDS for word in words)


def _is_detail(text: str) -> bool:
    """Whether the line, or a column of it, is a phone number, a mail address or a link."""
    columns = [column.strip() for column in [text, *_COLUMN_GAP.split(text)]]
    return any(_PHONE.fullmatch(column) or _ONLINE.fullmatch(column) for column in columns)


def _is_typed(text: str, below: str, verbs: set[str]) -> bool:
    """Whether the line is a postscript or a command."""
    if _POSTSCRIPT.match(text) or "".join(text.split()[:1]).strip(":.!").casefold() in verbs:
        return True
    # A post or a firm has a command's form too, as in "PRESS OFFICER" or "New Street".
    is_title = _is_heading(text) and (" " in text or _is_heading(below) or _is_detail(below))
    return _is_like_a_command(text) and not is_title and not _is_detail(text)


def _is_like_a_command(text: str) -> bool:
    return bool(patterns.CAPITAL_VERB.match(text) or patterns.COMMAND.match(text))
