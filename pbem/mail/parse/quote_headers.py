"""Finding the lines that introduce a quote: attributions, titled rules and header blocks."""

import re
from collections.abc import Sequence
from itertools import takewhile

from pbem.mail.parse import patterns
from pbem.mail.parse.quotes import letters_of

_MAX_WRAPPED_LINES = 5
_MAX_HEADER_LINES = 14
_MAX_ADDRESSES = 5
_SUBJECT_LETTERS = 20
"""How much of a subject is compared, since the rest may have wrapped."""
_REPLY_PREFIXES = re.compile(rf"(?:{patterns.REPLY_PREFIX} ?)*+", re.IGNORECASE)
_PLUS_PART = re.compile(r"\+[^\s@+]*+@")
_ATTRIBUTION_PARTS = (
    (patterns.DATE, patterns.DATE),
    (patterns.CLOCK, patterns.CLOCK),
    (patterns.BRACKETED_ADDRESS, patterns.ADDRESS),
)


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
    """Finds quote headers among a body's stripped lines."""

    def __init__(self, lines: Sequence[str], quoted: Sequence[bool], answered: Answered) -> None:
        self._lines = [line[: patterns.LONGEST_LINE] for line in lines]
        self._quoted = quoted
        self._answered = answered

    def at(self, index: int, floor: int) -> tuple[int, int, bool] | None:
        """A header's first line (not above `floor`), its end, and whether it is a block."""
        ruled = index > 0 and bool(patterns.RULE.fullmatch(self._lines[index - 1]))
        if end := self._labelled_block(index, ruled=ruled):
            return index, end, True
        if (start := self._attribution(index, floor)) is not None:
            return start, index + 1, False
        if end := self._block_of_our_mail(index):
            has_title = index > floor and patterns.TITLED_RULE.fullmatch(self._lines[index - 1])
            return index - 1 if has_title else index, end, True
        return self._under_title(index)

    def next_text(self, index: int) -> int | None:
        """The first line with text after this one, if it is near."""
        near = range(index + 1, min(index + 6, len(self._lines)))
        return next((i for i in near if self._lines[i]), None)

    def _block_of_our_mail(self, start: int) -> int | None:
        """The line after a block, in any language and layout, from our address to our subject."""
        if not self._answered.has_address(self._lines[start]):
            return None
        for index in range(start, min(start + 2 * _MAX_HEADER_LINES, len(self._lines))):
            line = self._lines[index]
            if self._quoted[index] or (index > start and self._answered.has_address(line)):
                break
            if index > start and self._answered.has_subject(line):
                return index + 1
            if _is_typed(line) or patterns.PRONOUN.search(line):
                break
        return None

    def _attribution(self, end: int, floor: int) -> int | None:
        """The first line, not above `floor`, of an "On …, … wrote:" that ends at this line."""
        line = self._lines[end]
        if len(line) == patterns.LONGEST_LINE:
            return None
        following = self.next_text(end)
        before_quote = following is not None and (
            self._quoted[following] or self._lines[following].startswith("|")
        )
        if patterns.TIMESTAMP_FIRST.match(line) and not line.endswith("<"):
            return end
        has_colon = patterns.ENDS_IN_COLON.search(line)
        if not has_colon and not self._may_end_without_colon(end):
            return None
        start = self._wrapped_from(end, floor)
        text = " ".join(self._lines[start : end + 1])
        if not has_colon:
            dated = patterns.DATE.search(text) if before_quote else _is_timestamped(text)
            if not dated or patterns.COMMAND.match(text):
                return None
        return start if _is_attribution(text, before_quote=before_quote) else None

    def _may_end_without_colon(self, index: int) -> bool:
        line = self._lines[index]
        if "@" not in line or not (
            line.endswith((">", "]", ")")) or patterns.WROTE.search(line[-12:])
        ):
            return False
        # If a colon follows soon, the attribution has only wrapped.
        below = takewhile(bool, self._lines[index + 1 : index + 3])
        return self._quoted[index + 1 : index + 2] == [True] or not any(
            text.endswith(":") for text in below
        )

    def _wrapped_from(self, end: int, floor: int) -> int:
        """Take in the lines above for as long as they supply what an attribution still lacks."""
        start = end
        for index in range(end - 1, max(floor, end - _MAX_WRAPPED_LINES) - 1, -1):
            above, first = self._lines[index], self._lines[start]
            if not above and first.startswith("<"):
                continue
            if not above or _is_typed(above) or above.endswith(":") or ": " in above:
                break
            text = " ".join(self._lines[start : end + 1])
            if _is_complete_attribution(text):
                break
            supplies = any(
                piece.search(above) and not present.search(text)
                for piece, present in _ATTRIBUTION_PARTS
            )
            if supplies or (index == start - 1 and above.endswith("<")):
                start = index
        return start

    def _under_title(self, index: int) -> tuple[int, int, bool] | None:
        """The header that begins with a title such as "-----Original Message-----"."""
        line = self._lines[index]
        rule = patterns.TITLED_RULE.fullmatch(line)
        if rule and _is_attribution(rule[1], before_quote=False):
            return index, index + 1, False
        if not rule and not (line.endswith(":") and len(line) < 50 and not _is_typed(line)):
            return None
        is_about_mail = patterns.MESSAGE.search(line) or _is_timestamped(line)
        names_mail = is_about_mail and patterns.OTHER_MAIL.search(line)
        below = self.next_text(index)
        if below is not None and not self._quoted[below] and (rule or names_mail):
            if end := self._labelled_block(below, ruled=True) or self._block_of_our_mail(below):
                return index, end, True
            for last in range(below, min(below + 3, len(self._lines))):
                if names_mail and self._attribution(last, below) == below:
                    return index, last + 1, False
        introduces = rule or (below is not None and self._quoted[below])
        return (index, index + 1, False) if names_mail and introduces else None

    def _labelled_block(self, start: int, *, ruled: bool) -> int | None:
        """The line after a block of "From: …", "Sent: …" in any language and order."""
        line = self._lines[start]
        first = patterns.FIELD.match(line)
        if not first or _is_typed(first[1]):
            return None
        fields, end = 0, start
        for index in range(start, min(start + _MAX_HEADER_LINES, len(self._lines))):
            text = self._lines[index]
            is_cut = self._quoted[index] or patterns.TEXT_COMMAND.match(text)
            if is_cut or index - end > 2 or (not text and fields > 2):
                break
            if patterns.FIELD.match(text):
                fields, end = fields + 1, index + 1
        text = " ".join(self._lines[start:end])
        is_known = bool(patterns.HEADER_LABEL.fullmatch(first[1]))
        if fields < (2 if ruled else 3) and not (is_known and line.count(": ") > 2):
            return None
        # People write "From:" and "To:" too. A header has an address, or a name and then a time.
        if not patterns.ADDRESS.search(text):
            is_header = _is_timestamped(text) and not patterns.DATE.search(line)
            is_time_second = fields > 3 and _is_timestamped(self._lines[start + 1])
            return end if is_header and (is_known or ruled or is_time_second) else None
        # A typed "Note: …" that touches a header block is not its first field.
        may_be_first = is_known or ruled or patterns.ADDRESS.search(line) or _is_timestamped(line)
        is_dated = patterns.DATE.search(text) or patterns.CLOCK.search(text)
        return end if may_be_first and (is_dated or is_known) else None


def _is_typed(line: str) -> bool:
    """Whether the line is a command or holds a sentence, as no line of a header does."""
    signs = (patterns.TEXT_COMMAND.match, patterns.COMMAND.match, patterns.SENTENCE.search)
    return any(sign(line) for sign in signs)


def _is_timestamped(text: str) -> bool:
    return bool(patterns.DATE.search(text) and patterns.CLOCK.search(text))


def _is_complete_attribution(text: str) -> bool:
    """Whether it already reads as an attribution from its first word."""
    if not text[:1].isalpha() or text[0].islower() or text.startswith(("AM", "PM")):
        return False
    names_writer = patterns.ADDRESS.search(text) or patterns.WROTE.search(text)
    return bool(names_writer and patterns.DATE.search(text)) and len(text.split()) > 4


def _is_attribution(text: str, *, before_quote: bool) -> bool:
    if patterns.TEXT_COMMAND.match(text):
        return False
    wrote = bool(patterns.WROTE.search(text))
    dated = bool(patterns.DATE.search(text))
    timed = bool(patterns.CLOCK.search(text))
    addressed = bool(patterns.ADDRESS.search(text))
    if before_quote:
        names_writer = wrote and len(text.split()) <= 8 and not patterns.PRONOUN.search(text)
        return addressed or (dated and timed) or (wrote and (dated or timed)) or names_writer
    # With no marked quote below, a mistake would drop all the text that follows.
    if addressed:
        return wrote or (dated and (timed or bool(patterns.BRACKETED_ADDRESS.search(text))))
    return wrote and dated and (timed or not patterns.PRONOUN.search(text))
