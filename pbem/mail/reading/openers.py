"""Finding the lines that introduce another mail: attributions, titled rules and header blocks."""

from collections.abc import Sequence
from itertools import takewhile

from pbem.mail.reading import shapes

_MOST_WRAPPED_LINES = 5
_MOST_HEADER_LINES = 14
_PIECES = (
    (shapes.DATE, shapes.DATE),
    (shapes.CLOCK, shapes.CLOCK),
    (shapes.BRACKETED_ADDRESS, shapes.ADDRESS),
)


class Openers:
    """Each method says where an opener of its kind stands among one body's stripped lines."""

    def __init__(self, lines: Sequence[str], quoted: Sequence[bool]) -> None:
        self._lines = lines
        self._quoted = quoted

    def next_text(self, index: int) -> int | None:
        """The first line with text after this one, if it is near."""
        near = range(index + 1, min(index + 6, len(self._lines)))
        return next((i for i in near if self._lines[i]), None)

    def attribution(self, end: int, floor: int) -> int | None:
        """The first line, not above `floor`, of an "On …, … wrote:" that ends at this line."""
        line = self._lines[end]
        following = self.next_text(end)
        before_quote = following is not None and (
            self._quoted[following] or self._lines[following].startswith("|")
        )
        if shapes.TIMESTAMP_FIRST.match(line) and not line.endswith("<"):
            return end
        has_colon = shapes.ENDS_IN_COLON.search(line)
        if not has_colon and not self._may_end_without_colon(end):
            return None
        start = self._wrapped_from(end, floor)
        text = " ".join(self._lines[start : end + 1])
        if not has_colon:
            dated = shapes.DATE.search(text) if before_quote else _is_timestamped(text)
            if not dated or shapes.COMMAND.match(text):
                return None
        return start if _is_attribution(text, before_quote=before_quote) else None

    def _may_end_without_colon(self, index: int) -> bool:
        line = self._lines[index]
        if "@" not in line or not (
            line.endswith((">", "]", ")")) or shapes.WROTE.search(line[-12:])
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
        for index in range(end - 1, max(floor, end - _MOST_WRAPPED_LINES) - 1, -1):
            above, first = self._lines[index], self._lines[start]
            if not above and first.startswith("<"):
                continue
            if not above or len(above) > shapes.LONGEST_LINE or shapes.SPEECH.match(above):
                break
            if shapes.COMMAND.match(above) or above.endswith(":") or ": " in above:
                break
            text = " ".join(self._lines[start : end + 1])
            if _is_whole(text):
                break
            supplies = any(
                piece.search(above) and not present.search(text) for piece, present in _PIECES
            )
            runs_on = above.endswith("<") or _is_weekday_and_day(above, first)
            if supplies or (index == start - 1 and runs_on):
                start = index
        return start

    def titled_rule(self, index: int) -> bool:
        """Such as "-----Original Message-----", and not a heading that a player drew."""
        line = self._lines[index]
        if rule := shapes.TITLED_RULE.fullmatch(line):
            if _is_attribution(rule[1], before_quote=False):
                return True
            title = rule[1]
        elif line.endswith(":") and len(line) < 50 and not shapes.SPEECH.match(line):
            title = line
        else:
            return False
        names_mail = bool(shapes.OTHER_MAIL.search(title) and shapes.MESSAGE.search(title))
        following = self.next_text(index)
        if following is None or (not rule and not names_mail):
            return bool(rule) and names_mail
        introduces = self._quoted[following] or self.header_block(following, ruled=True)
        return (
            (names_mail or not self._quoted[following]) if introduces else bool(rule) & names_mail
        )

    def header_block(self, start: int, *, ruled: bool) -> int | None:
        """The line after a block of "From: …", "Sent: …" in any language and order."""
        first = shapes.FIELD.match(self._lines[start])
        if not first or shapes.SPEECH.match(first[1]):
            return None
        if not (ruled or self._may_lead(start, first[1])):
            return None
        labels: set[str] = set()
        end = start
        for index in range(start, min(start + _MOST_HEADER_LINES, len(self._lines))):
            line = self._lines[index][: shapes.LONGEST_LINE]
            if self._quoted[index] or index - end > 2 or (not line and len(labels) > 2):
                break
            if field := shapes.FIELD.match(line):
                labels.add(field[1])
                end = index + 1
        if len(labels) < 2:
            line = self._lines[start][: shapes.LONGEST_LINE]
            run_together = shapes.HEADER_LABEL.fullmatch(first[1]) and line.count(": ") > 2
            return end if run_together and _is_timestamped(line) else None
        text = " ".join(line[: shapes.LONGEST_LINE] for line in self._lines[start:end])
        known = sum(bool(shapes.HEADER_LABEL.fullmatch(label)) for label in labels)
        dated = bool(shapes.DATE.search(text))
        evidence = (
            min(known, 2)
            + ruled
            + dated
            + (dated and len(labels) >= 4 and bool(shapes.CLOCK.search(text)))
            + bool(shapes.ADDRESS.search(text))
            + (len(labels) >= 3)
        )
        return end if evidence >= 3 else None

    def _may_lead(self, index: int, label: str) -> bool:
        """A typed "Note: …" that touches a header block is not its first field."""
        line, *below = (text[: shapes.LONGEST_LINE] for text in self._lines[index : index + 4])
        if shapes.HEADER_LABEL.fullmatch(label):
            return True
        if shapes.COMMAND.match(line):
            return False
        if shapes.ADDRESS.search(line) or _is_timestamped(line):
            return True
        # In a language that we do not know, a bare name and then the date.
        fields = [field for text in below if (field := shapes.FIELD.match(text))]
        known = any(shapes.HEADER_LABEL.fullmatch(field[1]) for field in fields)
        return len(fields) == 3 and not known and _is_timestamped(fields[0][2])


def _is_timestamped(text: str) -> bool:
    return bool(shapes.DATE.search(text) and shapes.CLOCK.search(text))


def _is_whole(text: str) -> bool:
    """Whether it already reads as an attribution from its first word."""
    begins = text[:1].isalpha() and not text[0].islower()
    return (
        begins
        and bool(shapes.DATE.search(text))
        and len(text.split()) > 4
        and (
            bool(shapes.ADDRESS.search(text) or shapes.WROTE.search(text))
            and not shapes.CLOCK.match(text)
            and not text.startswith(("AM", "PM"))
        )
    )


def _is_weekday_and_day(above: str, below: str) -> bool:
    """As in "On Friday, December 25," above "2026 at 10:00"."""
    return bool(shapes.DATE.fullmatch(below[:5].rstrip(", "))) and "," in above[:15]


def _is_attribution(text: str, *, before_quote: bool) -> bool:
    if shapes.SPEECH.match(text):
        return False
    wrote = bool(shapes.WROTE.search(text))
    dated = bool(shapes.DATE.search(text))
    timed = bool(shapes.CLOCK.search(text))
    addressed = bool(shapes.ADDRESS.search(text))
    if before_quote:
        names_writer = wrote and len(text.split()) <= 8 and not shapes.PRONOUN.search(text)
        return addressed or (dated and timed) or (wrote and (dated or timed)) or names_writer
    # With no marked quote below, all the rest is at stake.
    if addressed:
        return wrote or (dated and (timed or bool(shapes.BRACKETED_ADDRESS.search(text))))
    return wrote and dated and (timed or not shapes.PRONOUN.search(text))
