"""Where each line of a body came from, by its structure and by the mail that it answers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from pbem.mail.message import IncomingMail, Line, Origin, Shape
from pbem.mail.parse import patterns
from pbem.mail.parse.additions import added_lines, without_leading_tag
from pbem.mail.parse.button_text import with_button_text_first
from pbem.mail.parse.quote_headers import Answered, QuoteHeaders
from pbem.mail.parse.quotes import QuoteMatcher, Verdict, with_erased_words
from pbem.mail.parse.signatures import is_only_a_closing, mark_signatures
from pbem.mail.parse.structure import read_structure

_MAX_MARKED_LINES = 8
"""A longer run of `>` lines was pasted, not typed."""
_MAX_HEADER_LINES = 8
_SKIPPED = Line("", "skipped")
_WRITERS: tuple[Origin, ...] = ("typed", "marked")
_QUOTE_MARKS = re.compile(r"^(?:[\s>＞]|[A-Z][A-Za-z]{0,15}>)++")
_TOKEN = re.compile(r"(?<![a-z0-9])[a-z2-7]{24}(?![a-z0-9])")


def fresh_lines(mail: IncomingMail, sent: str = "", reusable: Sequence[str] = ()) -> list[Line]:
    """The body's lines in order. `sent` is the text of the mail that it answers.

    `reusable` is what a player may copy out of `sent` and mean: offered commands and a draft.
    """
    sent = with_erased_words(sent, "\n".join(text for text, _ in mail.lines))
    return _Reader(mail, sent, reusable).read()


@dataclass
class _Block:
    """Neighbouring lines of one shape. A quote's block has its attribution as `header`."""

    shape: Shape
    lines: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=list)


def _blocks(lines: Iterable[tuple[str, Shape]]) -> list[_Block]:
    blocks = [_Block("fresh", [""])]
    for text, shape in lines:
        last = blocks[-1]
        shape = "fresh" if shape == "separated" else shape
        # The writer's own `>` lines touch their words, and may stand a blank line above a quote.
        spans_gaps = last.header or (last.shape == "quote" and not any(blocks[-2].lines[-1:]))
        if shape == "attribution":
            if last.shape != "attribution":
                blocks.append(_Block(shape))
            blocks[-1].header.append(text)
        elif last.shape == "attribution" and shape in ("quote", "unmarked"):
            last.shape, last.lines = shape, [text]
        elif shape == last.shape or (spans_gaps and not text):
            last.lines.append(text)
        else:
            blocks.append(_Block(shape, [text]))
    return blocks


class _Reader:
    def __init__(self, mail: IncomingMail, sent: str, reusable: Sequence[str]) -> None:
        self._mail = mail
        self._sent = sent
        self._reusable = reusable
        self._answered = Answered(mail.subject, mail.recipients)
        self._matcher = QuoteMatcher(sent, reusable, self._answered.subject)
        self._open_quote: Origin | None = None
        """What became of the last attributed quote, which may go on below an answer."""

    def read(self) -> list[Line]:
        blocks = _blocks(self._with_wrapped_quotes())
        below_quote = self._take_typing_below(blocks[-1])
        lines, below = self._lines_of(blocks), self._lines_of(below_quote)
        is_all_below = all(is_only_a_closing(t, self._mail) for t, o in lines if o in _WRITERS)
        if below and not (is_all_below and self._is_direct_reply()):
            below = [Line(t, "withheld" if origin in _WRITERS else origin) for t, origin in below]
        tapped = not self._mail.references
        lines = with_button_text_first(lines + below, self._reusable, tapped=tapped)
        extras = [Line(text, "withheld") for text in self._mail.extras if text not in self._sent]
        return _tidy(lines) + extras

    def _with_wrapped_quotes(self) -> Iterator[tuple[str, Shape]]:
        """In a short mail, only the text that we sent tells the end of a quoted line."""
        above = ""
        for text, shape in self._mail.lines:
            if shape == "fresh" and self._matcher.continues(above, text):
                shape = "quote"
            above = text if shape == "quote" and not text.endswith(":") else ""
            yield text, shape

    def _take_typing_below(self, quote: _Block) -> list[_Block]:
        """Where a quote has no marks, only the text that we sent can tell where it ends."""
        if quote.shape != "unmarked" or self._is_forward(quote.header):
            return []
        *above, (last, is_quoted) = self._matcher.split(quote.lines)
        if is_quoted or not above:
            return []
        quote.lines = [line for part, _ in above for line in part]
        return _blocks(read_structure("\n".join(last), self._answered).lines)

    def _lines_of(self, blocks: Sequence[_Block]) -> list[Line]:
        lines = (line for block in blocks for line in self._origins(block))
        result: list[Line] = []
        for is_writers, group in groupby(lines, lambda line: line.origin in _WRITERS):
            run = list(group)
            if is_writers:
                run = mark_signatures(_stripped(run), self._mail, self._reusable)
            result += run
        return result

    def _origins(self, block: _Block) -> Iterator[Line]:
        if block.shape == "fresh":
            yield from self._fresh(block.lines)
        elif block.shape == "notice":
            yield from (Line(text, "withheld") for text in block.lines)
        elif block.shape == "signature":
            yield _SKIPPED
        else:
            yield from self._quote(block.header, block.lines)

    def _fresh(self, lines: Sequence[str]) -> Iterator[Line]:
        for part, is_quoted in self._matcher.split(lines):
            if is_quoted:
                quote = _unmarked(part)
                yield from _sifted(quote, self._matcher.judge(quote))
                continue
            for text in part:
                yield Line(text.rstrip(), "marked" if text.lstrip().startswith("|") else "typed")

    def _quote(self, header: list[str], lines: list[str]) -> list[Line]:
        written, header, lines = [*header, *lines], _unmarked(header), _unmarked(lines)
        if not header:
            length = self._header_length(lines[:_MAX_HEADER_LINES])
            header, lines = lines[:length], lines[length:]
        verdicts = self._matcher.judge(lines) if self._sent else []
        origin = self._origin(header, sum(map(bool, lines)), {*verdicts} - {"blank"})
        if header:
            self._open_quote = origin
        if origin != "skipped" or not self._sent:
            return [Line(text, origin) for text in written]
        return [_SKIPPED, *self._typed_into(header), *_sifted(lines, verdicts)]

    def _header_length(self, quote: Sequence[str]) -> int:
        """How many lines are the attribution, which Apple Mail and HTML quote boxes mark too."""
        first = next((i for i, line in enumerate(quote) if any(map(str.isalnum, line))), None)
        return 0 if first is None else QuoteHeaders(quote, self._answered).end_of(first) or 0

    def _origin(self, header: Sequence[str], length: int, verdicts: set[Verdict]) -> Origin:
        """What becomes of a quote as a whole. It is skipped if it is of our mail."""
        if header:
            is_ours = verdicts & {"ours", "mixed"} or (
                not verdicts and self._mail.is_reply and self._may_be_ours(header)
            )
            return "skipped" if is_ours and not self._is_forward(header) else "withheld"
        if "ours" in verdicts or not length or (self._sent and not verdicts):
            return "skipped"
        if self._open_quote == "withheld" or (self._open_quote and not self._sent):
            return self._open_quote
        # Without the text that a reply answers, nothing shows that these lines are not from it.
        may_be_ours = "mixed" in verdicts or (not self._sent and self._mail.is_reply)
        return "withheld" if may_be_ours or length > _MAX_MARKED_LINES else "marked"

    def _is_forward(self, header: Sequence[str]) -> bool:
        """The title comes first. Further down, the word may be in a quoted subject."""
        title = next(filter(None, header), "")
        is_titled = patterns.FORWARD.search(title) and not patterns.ADDRESS.search(title)
        return bool(is_titled or patterns.FORWARD_SUBJECT.match(self._mail.subject))

    def _may_be_ours(self, header: Sequence[str]) -> bool:
        """Whether a header names our mail, or is an attribution that gives no address at all."""
        text = "".join(header)
        is_bare = "@" not in text and sum(bool(patterns.FIELD.match(t)) for t in header) < 2
        return is_bare or self._answered.is_named_in(text)

    def _typed_into(self, header: Sequence[str]) -> Iterator[Line]:
        """The lines that were taken for the header of our mail, and may be the writer's."""
        is_ours = self._may_be_ours(header)
        if not is_ours or any(map(patterns.SENTENCE.search, header)):
            for text, verdict in zip(header, self._matcher.judge(header), strict=True):
                is_subject = self._answered.has_subject(text) or verdict in ("ours", "blank")
                if not is_subject and (not is_ours or patterns.SENTENCE.search(text)):
                    yield Line(text, "withheld")

    def _is_direct_reply(self) -> bool:
        """Whether it answers the very mail whose token it carries."""
        mail = self._mail
        token = _TOKEN.search(" ".join([*mail.recipients, mail.subject, *mail.references]).lower())
        return bool(mail.references) and (not token or token[0] in mail.references[0].lower())


def _sifted(quote: Sequence[str], verdicts: Sequence[Verdict]) -> list[Line]:
    """A quote of our mail: skipped, but for the lines that somebody typed into it."""
    typed = {number for number, verdict in enumerate(verdicts) if verdict in ("mixed", "other")}
    if typed:  # A gateway's banner was added to our mail on its way, and is quoted with it.
        typed -= {number for number, shape in added_lines(quote) if shape == "signature"}
    return [Line(text, "withheld") if i in typed else _SKIPPED for i, text in enumerate(quote)]


def _unmarked(lines: Sequence[str]) -> list[str]:
    return [without_leading_tag(_QUOTE_MARKS.sub("", line)) for line in lines]


def _stripped(lines: Sequence[Line]) -> Sequence[Line]:
    with_text = [index for index, line in enumerate(lines) if line.text]
    return lines[with_text[0] : with_text[-1] + 1] if with_text else []


def _tidy(lines: Sequence[Line]) -> list[Line]:
    """One line for each skipped run, and no blank line at either end of any other."""
    result: list[Line] = []
    for kind, run in groupby(lines, lambda line: line.origin in _WRITERS or line.origin):
        if kind != "skipped":
            result += _stripped(list(run))
        elif result[-1:] != [_SKIPPED]:
            result.append(_SKIPPED)
    return result
