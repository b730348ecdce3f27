"""Classifying each line as fresh, quote, attribution or signature, from the text alone."""

from collections.abc import Sequence
from itertools import compress, takewhile
from typing import NamedTuple

from pbem.mail import limits
from pbem.mail.message import Shape
from pbem.mail.parse import patterns
from pbem.mail.parse.additions import added_lines, without_leading_tag
from pbem.mail.parse.quote_headers import Answered, QuoteHeaders

_MAX_WORD_GAP = 3
"""The most spaces expected between two words, as in a table."""
_OWN = ("fresh", "separated")


class Body(NamedTuple):
    lines: Sequence[tuple[str, Shape]] = ()
    extras: Sequence[str] = ()
    """The pictures and hidden links outside quotes and marked signatures."""
    is_mangled: bool = False
    """Whether its mail program lost line ends or quote marks that the HTML may still have."""


def read_structure(text: str, answered: Answered) -> Body:
    limits.check(text.count("\n"), limits.MAX_TEXT_LINES, "lines")
    written = without_leading_tag(text).split("\n")
    lines: list[str] = []
    extras: dict[int, list[str]] = {}
    for number, line in enumerate(written):
        line, *in_line = line.split(patterns.EXTRA)
        for piece in _split_at_header(line, written[number + 1 : number + 3]):
            # Only its space tells the mark of a signature from two dashes.
            lines.append(piece if patterns.SIGNATURE_MARK.fullmatch(piece) else piece.rstrip())
        extras[len(lines) - 1] = in_line
    shapes = _shapes(lines, answered)
    _mark_footers(lines, shapes)
    lost_marks = "unmarked" in shapes and lines[shapes.index("unmarked") - 1].endswith(":")
    shown = (line.removeprefix(patterns.SIGNATURE_END) for line in lines)
    return Body(
        tuple(zip(shown, shapes, strict=True)),
        [extra for index in extras if shapes[index] in _OWN for extra in extras[index]],
        is_mangled=lost_marks or len(lines) > len(written),
    )


def _split_at_header(line: str, below: Sequence[str]) -> list[str]:
    """Give a line of its own to a quote's header that shares one with other text."""
    may_have_one = ":" in line and not patterns.QUOTE_MARK.match(line)
    header = may_have_one and patterns.GLUED_HEADER.search(line)
    if not header or not (header["rule"] or patterns.WROTE.search(header[0])):
        return [line]
    before, after = line[: header.start()], line[header.end() :]
    # After a space it may be the writer's own sentence, unless it has an address or a quote below.
    is_glued = header["rule"] or before[-1:].strip() or "@" in header[0]
    is_above_quote = not after.strip() and any(map(patterns.QUOTE_MARK.match, below))
    if (is_glued or is_above_quote) and (before + after).strip(" -*_"):
        return [piece for piece in (before, header[0], after) if piece]
    return [line]


def _shapes(lines: Sequence[str], answered: Answered) -> list[Shape]:
    """One pass from the top, which stops where an unmarked quote begins."""
    headers, quoted = QuoteHeaders(lines, answered), _quoted(lines)
    shapes: list[Shape] = []
    shape: Shape = "fresh"
    while (index := len(shapes)) < len(lines):
        line = lines[index].lstrip()
        if quoted[index] or line == patterns.SIGNATURE_END:
            shapes.append("quote" if quoted[index] else "signature")
            shape = "fresh"
        elif line and (end := headers.end_of(index)):
            shapes += ["attribution"] * (end - index)
            # Under an attribution that opens the mail, indentation may mark the quote.
            indented = list(takewhile(lambda text: not text[:4].strip(), lines[end:]))
            if any(indented) and not any(lines[:index]) and lines[index] == line:
                shapes += ["quote"] * len(indented)
            elif not patterns.QUOTE_MARK.match(headers.next_text(end)):
                shapes += ["unmarked"] * (len(lines) - end)
        elif shape == "signature" or patterns.SIGNATURE_MARK.fullmatch(line):
            shapes.append(shape := "signature")
        elif patterns.BARE_DASHES.fullmatch(line):
            shapes.append(shape := "separated")
        else:
            shapes.append(shape)
    return shapes


def _quoted(lines: Sequence[str]) -> list[bool]:
    """Wrapping a quote after it was marked pushes the ends of its lines onto unmarked ones."""
    quoted = [bool(patterns.QUOTE_MARK.match(line)) for line in lines]
    width = max(map(len, compress(lines, quoted)), default=0)

    def is_wrapped(index: int) -> bool:
        above, line = lines[index - 1], lines[index].lstrip()
        if not line or quoted[index] or len(line) > width + 10 or above.endswith(f": {line}"):
            return False
        return len(above) + _MAX_WORD_GAP + len(line.split(None, 1)[0]) > width

    starts = [index for index in range(1, len(lines)) if quoted[index - 1] and is_wrapped(index)]
    for start in starts:
        end = next((i for i in range(start, len(lines)) if not is_wrapped(i)), len(lines))
        is_mid_sentence = 65 <= width <= 100 and not lines[start - 1].endswith((".", "?", "!"))
        if len(starts) >= 3 or (is_mid_sentence and any(quoted[end : end + 1])):
            quoted[start:end] = [True] * (end - start)
    return quoted


def _mark_footers(lines: Sequence[str], shapes: list[Shape]) -> None:
    """Mark footers and notices, and the rules that end a passage."""
    own = [lines[index].lstrip() if shape in _OWN else "" for index, shape in enumerate(shapes)]
    for index, shape in added_lines(own):
        shapes[index] = shape
    is_closing = True
    for index in reversed(range(len(lines))):
        if shapes[index] != "fresh":
            is_closing = True
        elif is_closing and patterns.RULE.fullmatch(own[index]):
            shapes[index] = "separated"
        elif own[index]:
            is_closing = False
