"""Finding the lines that introduce a quote: an attribution or a block of fields, and its title."""

import re
from collections.abc import Sequence

from pbem.mail.parse import patterns
from pbem.mail.parse.quotes import letters_of

_MAX_WRAPPED_LINES = 5
_MAX_HEADER_LINES = 14
_MAX_ADDRESSES = 5
_SUBJECT_LETTERS = 20
"""How much of a subject is compared, since the rest may have wrapped."""
_REPLY_PREFIXES = re.compile(rf"(?:{patterns.REPLY_PREFIX} ?)*+", re.IGNORECASE)
_PLUS_PART = re.compile(r"\+[^\s@+]*+@")
_SIGNS = {"date": patterns.DATE, "clock": patterns.CLOCK, "address": patterns.ADDRESS}
_TIMESTAMP = {"date", "clock"}


class Answered:
    """What a reply's own headers tell of the mail that it answers: its subject and its sender."""

    def __init__(self, subject: str, recipients: Sequence[str]) -> None:
        self.subject = _REPLY_PREFIXES.sub("", subject, count=1)
        self._subject_start = letters_of(self.subject)[:_SUBJECT_LETTERS]
        self._addresses = {_PLUS_PART.sub("@", to) for to in recipients[:_MAX_ADDRESSES]}

    def has_address(self, text: str) -> bool:
        return any(address in text.lower() for address in self._addresses)

    def has_subject(self, text: str) -> bool:
        return bool(self._subject_start) and self._subject_start in letters_of(text)

    def is_named_in(self, text: str) -> bool:
        return self.has_address(_PLUS_PART.sub("@", text)) or self.has_subject(text)


class QuoteHeaders:
    """Each method is given a line's index, and returns the end of a header that begins there."""

    def __init__(self, lines: Sequence[str], answered: Answered) -> None:
        self._lines = [line.lstrip()[: patterns.LONGEST_LINE] for line in lines]
        self._answered = answered

    def end_of(self, start: int) -> int | None:
        is_ruled = start > 0 and bool(patterns.RULE.fullmatch(self._lines[start - 1]))
        return (
            self._fields(start, is_ruled=is_ruled)
            or self._attribution(start)
            or self._block_of_our_mail(start)
            or self._titled(start)
        )

    def next_text(self, start: int) -> str:
        """The first line with text from this one on, if it is near."""
        return next(filter(None, self._lines[start : start + 5]), "")

    def _titled(self, start: int) -> int | None:
        """A title such as "-----Original Message-----", with any header below it."""
        title, below = self._lines[start], self.next_text(start + 1)
        is_rule = patterns.TITLED_RULE.fullmatch(title)
        if not is_rule and not (title.endswith(":") and len(title) < 50 and not _is_typed(title)):
            return None
        is_about_mail = patterns.MESSAGE.search(title) or _signs(title) >= _TIMESTAMP
        names_mail = is_about_mail and patterns.OTHER_MAIL.search(title)
        if not below or patterns.QUOTE_MARK.match(below):
            return start + 1 if names_mail and (is_rule or below) else None
        first = self._lines.index(below, start + 1)
        block = self._fields(first, is_ruled=True) or self._block_of_our_mail(first)
        if not names_mail:
            return block if is_rule else None
        return block or self._attribution(first) or (start + 1 if is_rule else None)

    def _block_of_our_mail(self, start: int) -> int | None:
        """A block in any language and layout, from our address to our subject."""
        if not self._answered.has_address(self._lines[start]):
            return None
        for index, line in enumerate(self._lines[start : start + 2 * _MAX_HEADER_LINES], start):
            if index > start and self._answered.has_address(line):
                break
            if index > start and self._answered.has_subject(line):
                return None if patterns.QUOTE_MARK.match(line) else index + 1
            if patterns.QUOTE_MARK.match(line) or _is_typed(line) or patterns.PRONOUN.search(line):
                break
        return None

    def _fields(self, start: int, *, is_ruled: bool) -> int | None:
        """A block of "From: …", "Sent: …" in any language and order."""
        line = self._lines[start]
        first = patterns.FIELD.match(line)
        if not first or _is_typed(first[1]):
            return None
        fields, end = 0, start
        for index, text in enumerate(self._lines[start : start + _MAX_HEADER_LINES], start):
            is_cut = patterns.QUOTE_MARK.match(text) or patterns.TEXT_COMMAND.match(text)
            if is_cut or index - end > 2 or (not text and fields > 2):
                break
            if patterns.FIELD.match(text):
                fields, end = fields + 1, index + 1
        is_known = bool(patterns.HEADER_LABEL.fullmatch(first[1]))
        if fields < (2 if is_ruled else 3) and not (is_known and line.count(": ") > 2):
            return None
        signs, own = _signs(" ".join(self._lines[start:end])), _signs(line)
        if "address" in signs:
            # A typed "Note: …" that touches a header block is not its first field.
            may_be_first = is_ruled or "address" in own or own >= _TIMESTAMP
            return end if is_known or (may_be_first and signs & _TIMESTAMP) else None
        # People write "From:" and "To:" too. With no address, a header has a name and then a time.
        is_time_second = fields > 3 and _signs(self._lines[start + 1]) >= _TIMESTAMP
        is_header = signs >= _TIMESTAMP and "date" not in own
        return end if is_header and (is_known or is_ruled or is_time_second) else None

    def _attribution(self, start: int) -> int | None:
        """An "On …, … wrote:", which may have wrapped."""
        text = ""
        for end, line in enumerate(self._lines[start : start + _MAX_WRAPPED_LINES], start + 1):
            # It can wrap just before the ">" that closes its address.
            is_quoted = patterns.QUOTE_MARK.match(line) and text.count("<") <= text.count(">")
            if is_quoted or patterns.TEXT_COMMAND.match(line) or len(line) == patterns.LONGEST_LINE:
                break
            text, below = f"{text} {line}".strip(), self._lines[end : end + 2]
            if _ends_attribution(line, below):
                first, rest = self._lines[start], " ".join(self._lines[start + 1 : end])
                is_whole = not rest or _supplies(first, rest)
                return end if is_whole and _is_attribution(text, self.next_text(end)) else None
            if ": " in line or _is_typed(line) or not (line or self.next_text(end).startswith("<")):
                break
        return None


def _signs(text: str) -> set[str]:
    """What it has of the things that mail programs write about a mail."""
    return {name for name, pattern in _SIGNS.items() if pattern.search(text)}


def _is_typed(line: str) -> bool:
    """Whether the line is a command or holds a sentence, as no line of a header does."""
    signs = (patterns.TEXT_COMMAND.match, patterns.COMMAND.match, patterns.SENTENCE.search)
    return any(sign(line) for sign in signs)


def _ends_attribution(line: str, below: Sequence[str]) -> bool:
    if patterns.INTRODUCES.search(line) or patterns.TIMESTAMP_FIRST.match(line):
        return True
    if "@" not in line or not (line.endswith((">", "]", ")")) or patterns.WROTE.search(line[-12:])):
        return False
    # If a colon follows soon, the attribution has only wrapped.
    return not (below and below[0] and any(text.endswith(":") for text in below))


def _supplies(first: str, rest: str) -> bool:
    """Whether a line has something that the attribution below it still lacks."""
    signs = _signs(rest)
    names_writer = "address" in signs or patterns.WROTE.search(rest)
    if names_writer and "date" in signs and rest[0].isupper():
        return False
    return first.endswith("<") or bool(_signs(first) - signs)


def _is_attribution(text: str, below: str) -> bool:
    signs, wrote = _signs(text), bool(patterns.WROTE.search(text))
    is_impersonal = wrote and not patterns.PRONOUN.search(text)
    is_before_quote = patterns.QUOTE_MARK.match(below) or below.startswith("|")
    if not patterns.INTRODUCES.search(text):
        needed = {"date"} if is_before_quote else _TIMESTAMP
        return signs >= needed and not patterns.COMMAND.match(text)
    if is_before_quote:
        is_short = len(text.split()) <= 8
        return "address" in signs or len(signs) + wrote >= 2 or (is_impersonal and is_short)
    # With no marked quote below, a mistake would drop all the text that follows.
    if "address" in signs:
        return wrote or ("date" in signs and ("clock" in signs or "<" in text))
    return "date" in signs and (is_impersonal or (wrote and "clock" in signs))
