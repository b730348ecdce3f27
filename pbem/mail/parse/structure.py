"""Classifying each line as fresh, quote, attribution or signature, from the text alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from pbem.mail import limits
from pbem.mail.limits import OverLimit
from pbem.mail.message import Shape
from pbem.mail.parse import patterns
from pbem.mail.parse.footers import added_lines
from pbem.mail.parse.gateway_tags import without_leading_tag
from pbem.mail.parse.quote_headers import Answered, QuoteHeaders

_MAX_WORD_GAP = 3
"""The most spaces expected between two words, as in a table."""


@dataclass(frozen=True)
class Body:
    lines: Sequence[tuple[str, Shape]] = ()
    sources: Sequence[int] = ()
    """The number that each line had in the text, before a glued header was split off."""
    is_mangled: bool = False
    """Whether its mail program lost line ends or quote marks that the HTML may still have."""

    @property
    def is_blank(self) -> bool:
        return not any(text for text, _ in self.lines)


def read_structure(text: str, answered: Answered) -> Body:
    if text.count("\n") > limits.MAX_TEXT_LINES:
        raise OverLimit(limits.MAX_TEXT_LINES, "lines")
    written = without_leading_tag(text).split("\n")
    sources, lines = [], []
    for number, line in enumerate(written):
        for piece in _split_at_header(line, written[number + 1 : number + 3]):
            sources.append(number)
            # Only its space tells the mark of a signature from two dashes.
            lines.append(piece if patterns.SIGNATURE_MARK.fullmatch(piece) else piece.rstrip())
    classifier = _LineClassifier(lines, answered)
    classifier.run()
    lines = [line.removeprefix(patterns.SIGNATURE_END) for line in lines]
    is_mangled = classifier.lost_marks or len(lines) > len(written)
    return Body(tuple(zip(lines, classifier.shapes, strict=True)), sources, is_mangled)


def _split_at_header(line: str, below: Sequence[str]) -> list[str]:
    """Give a line of its own to a quote's header that shares one with other text."""
    if ":" not in line or patterns.QUOTE_MARK.match(line):
        return [line]
    header = patterns.GLUED_HEADER.search(line)
    if not header or not (header["rule"] or patterns.WROTE.search(header[0])):
        return [line]
    before, after = line[: header.start()], line[header.end() :]
    # After a space it may be the writer's own sentence, unless it has an address or a quote below.
    is_glued = header["rule"] or before[-1:].strip() or "@" in header[0]
    if not (is_glued or (not after.strip() and any(map(patterns.QUOTE_MARK.match, below)))):
        return [line]
    if not (before + after).strip(" -*_"):
        return [line]
    return [piece for piece in (before, header[0], after) if piece]


class _LineClassifier:
    """One pass from the top, which stops where an unmarked quote begins."""

    def __init__(self, lines: Sequence[str], answered: Answered) -> None:
        self._as_written = lines
        self._lines = [line.lstrip() for line in lines]
        self._quoted = [bool(patterns.QUOTE_MARK.match(line)) for line in self._lines]
        self._unquote_closing_brackets()
        self._mark_wrapped_quotes()
        self._headers = QuoteHeaders(self._lines, self._quoted, answered)
        self.shapes: list[Shape] = ["quote" if quoted else "fresh" for quoted in self._quoted]
        self.lost_marks = False

    def _unquote_closing_brackets(self) -> None:
        """An attribution can wrap just before the ">" that closes its address."""
        for index in range(1, len(self._lines)):
            line = self._lines[index]
            if line.endswith(":") and self._quoted[index] and not self._quoted[index - 1]:
                above = self._lines[index - 1]
                opened = above.rfind("<") > above.rfind(">") or above.startswith("mailto:")
                if len(line) < 40 and "@" in above and opened:
                    self._quoted[index] = False

    def _mark_wrapped_quotes(self) -> None:
        """Wrapping a quote after it was marked pushes the ends of its lines onto unmarked ones."""
        lines, quoted = self._as_written, self._quoted
        below_quote = [i for i in range(1, len(lines)) if quoted[i - 1] > quoted[i] and lines[i]]
        if not below_quote:
            return
        width = max(len(line) for line, marked in zip(lines, quoted, strict=True) if marked)

        def is_wrapped(index: int) -> bool:
            above, line = lines[index - 1], self._lines[index]
            if not line or quoted[index] or len(line) > width + 10 or above.endswith(f": {line}"):
                return False
            return len(above) + _MAX_WORD_GAP + len(line.split(None, 1)[0]) > width

        starts = [index for index in below_quote if is_wrapped(index)]
        for start in starts:
            end = start + 1
            while end < len(lines) and is_wrapped(end):
                end += 1
            enclosed = end < len(lines) and quoted[end]
            mid_sentence = 65 <= width <= 100 and not lines[start - 1].endswith((".", "?", "!"))
            if len(starts) >= 3 or (enclosed and mid_sentence):
                quoted[start:end] = [True] * (end - start)

    def run(self) -> None:
        index = floor = 0
        shape: Shape = "fresh"
        while index < len(self._lines):
            line = self._lines[index]
            if self._quoted[index]:
                floor, shape = index + 1, "fresh"
            elif line and (header := self._headers.at(index, floor)):
                index = floor = self._mark_quote(*header)
                shape = "fresh"
                continue
            elif line == patterns.SIGNATURE_END:
                self.shapes[index], shape = "signature", "fresh"
            elif shape == "signature" or patterns.SIGNATURE_MARK.fullmatch(line):
                self.shapes[index] = shape = "signature"
            elif patterns.BARE_DASHES.fullmatch(line):
                self.shapes[index] = shape = "separated"
            else:
                is_rule = line.startswith("_____") and not line.strip("_")
                self.shapes[index] = "separated" if is_rule else shape
            index += 1
        self._mark_footers()

    def _mark_quote(self, start: int, end: int, is_header_block: bool) -> int:
        """Mark a quote header and its quote, and return the line to continue from."""
        self._mark(start, end, "attribution")
        first = self._headers.next_text(end - 1)
        if first is not None and self._quoted[first]:
            return first
        if first is not None and not is_header_block and self._is_indented(start, first):
            rest = range(first, len(self._lines))
            after = next((i for i in rest if self._as_written[i][:4].strip()), len(self._lines))
            self._mark(first, after, "quote")
            return after
        self._mark(end, len(self._lines), "unmarked")
        self.lost_marks = not is_header_block
        return len(self._lines)

    def _is_indented(self, header: int, first: int) -> bool:
        """Whether the quote is marked by indentation alone, with the answer below it."""
        lines = self._as_written
        return lines[first][:4].isspace() and lines[header][0] != " " and not any(lines[:header])

    def _mark_footers(self) -> None:
        """Mark footers and notices, and the rules that end a passage."""
        shapes = zip(self._lines, self.shapes, strict=True)
        own = [line if shape in ("fresh", "separated") else "" for line, shape in shapes]
        for index, shape in added_lines(own):
            self.shapes[index] = shape
        is_closing = True
        for index in reversed(range(len(self._lines))):
            if self.shapes[index] != "fresh":
                is_closing = True
            elif is_closing and patterns.RULE.fullmatch(self._lines[index]):
                self.shapes[index] = "separated"
            elif self._lines[index]:
                is_closing = False

    def _mark(self, start: int, end: int, shape: Shape) -> None:
        self.shapes[start:end] = [shape] * (end - start)
