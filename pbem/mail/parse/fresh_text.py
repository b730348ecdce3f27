"""Where each line of a body came from, by its structure and by the mail that it answers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, takewhile

from pbem.mail.message import IncomingMail, Line, Origin, Shape
from pbem.mail.parse import patterns
from pbem.mail.parse.button_text import move_button_text
from pbem.mail.parse.footers import added_lines
from pbem.mail.parse.gateway_tags import without_leading_tag
from pbem.mail.parse.quote_headers import Answered
from pbem.mail.parse.quotes import QuoteMatcher, with_erased_words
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


def _blocks(lines: Sequence[tuple[str, Shape]]) -> list[_Block]:
    blocks = [_Block("fresh")]
    for text, shape in lines:
        last = blocks[-1]
        shape = "fresh" if shape == "separated" else shape
        in_quote = last.shape in ("attribution", "quote")
        if shape == "attribution":
            if last.shape != "attribution":
                blocks.append(_Block(shape))
            blocks[-1].header.append(text)
        elif last.shape == "attribution" and shape in ("quote", "unmarked"):
            last.shape, last.lines = shape, [text]
        elif shape == last.shape or (in_quote and not text):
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
        self._lines: list[Line] = []
        self._below_quote: list[Line] = []
        self._open_quote: Origin | None = None
        """What became of the last attributed quote, which may go on below an answer."""

    def read(self) -> list[Line]:
        for block in _blocks(list(self._with_wrapped_quotes())):
            if block.shape in ("attribution", "quote", "unmarked"):
                self._add_quote(block)
            else:
                self._lines += self._outside_quote(block)
        lines = self._without_signatures(self._lines)
        below = self._without_signatures(self._below_quote)
        typed_above = (line.text for line in lines if line.origin in _WRITERS)
        is_all_below = all(is_only_a_closing(text, self._mail) for text in typed_above)
        if below and not (is_all_below and _is_direct_reply(self._mail)):
            below = [Line(t, "withheld" if origin in _WRITERS else origin) for t, origin in below]
        extras = [Line(text, "withheld") for text in self._mail.extras if text not in self._sent]
        return _tidy(self._with_button_text_first(lines + below)) + extras

    def _with_wrapped_quotes(self) -> Iterator[tuple[str, Shape]]:
        """In a short mail, only the text that we sent tells the end of a quoted line."""
        above = ""
        for text, shape in self._mail.lines:
            if (
                shape == "fresh"
                and not above.endswith(":")
                and self._matcher.continues(above, text)
            ):
                shape = "quote"
            above = text if shape == "quote" else ""
            yield text, shape

    def _outside_quote(self, block: _Block) -> list[Line]:
        if block.shape == "fresh":
            return list(self._fresh(block.lines))
        if block.shape == "notice":
            return [Line(text, "withheld") for text in block.lines]
        return [_SKIPPED]

    def _fresh(self, lines: Sequence[str]) -> Iterator[Line]:
        text = "\n".join(lines)
        passage = text.strip()
        # Blank lines at either end may lie between typed text and a `>` line of the writer's.
        before, _, after = text.partition(passage) if passage else (text, "", "")
        yield from [Line("", "typed")] * before.count("\n")
        for part, is_quoted in self._matcher.split(passage) if passage else ():
            if is_quoted:
                yield from self._sifted(part.split("\n"))
                continue
            for line in part.split("\n"):
                yield Line(line.rstrip(), "marked" if line.lstrip().startswith("|") else "typed")
        yield from [Line("", "typed")] * after.count("\n")

    def _add_quote(self, block: _Block) -> None:
        header, lines = block.header, block.lines
        if not header and self._lines[-1:] and self._lines[-1].text and "" in lines:
            # The writer's own `>` lines may stand a blank line above a real quote.
            first, rest = lines[: lines.index("") + 1], lines[lines.index("") + 1 :]
            if any(rest) and not self._header_length(first) and self._origin([], first) == "marked":
                self._lines += [Line(text, "marked") for text in first]
                lines = rest
        if not header:
            length = self._header_length(lines)
            header, lines = lines[:length], lines[length:]
        origin = self._origin(header, lines)
        if header:
            self._open_quote = origin
        if origin != "skipped" or not self._sent:
            self._lines += [Line(text, origin) for text in [*header, *lines]]
            return
        if block.shape == "unmarked":
            lines = self._without_typing_below(lines)
        self._lines += self._sifted(lines, header)

    def _header_length(self, quote: Sequence[str]) -> int:
        """How many lines are the attribution, which Apple Mail and HTML quote boxes mark too."""
        top = _unmarked(quote[:_MAX_HEADER_LINES])
        body = read_structure("\n".join(top), self._answered)
        lines = zip(body.sources, body.lines, strict=True)
        text = [(source, shape) for source, (line, shape) in lines if any(map(str.isalnum, line))]
        header = list(takewhile(lambda line: line[1] == "attribution", text))
        return header[-1][0] + 1 if header else 0

    def _origin(self, header: Sequence[str], lines: Sequence[str]) -> Origin:
        """What becomes of a quote as a whole. It is skipped if it is of our mail."""
        text = [line for line in _unmarked(lines) if line]
        verdicts = set(self._matcher.judge(text)) if self._sent and text else set()
        if title := next(filter(None, _unmarked(header)), ""):
            # The title comes first. Further down, the word may be in a quoted subject.
            is_forward = patterns.FORWARD.search(title) and not patterns.ADDRESS.search(title)
            if is_forward or patterns.FORWARD_SUBJECT.match(self._mail.subject):
                return "withheld"
            if verdicts:
                return "skipped" if verdicts & {"ours", "mixed"} else "withheld"
            return "skipped" if self._mail.is_reply and self._may_be_ours(header) else "withheld"
        if "ours" in verdicts or verdicts == {"blank"} or not text:
            return "skipped"
        if self._open_quote == "withheld" or (self._open_quote and not self._sent):
            return self._open_quote
        # Without the text that a reply answers, nothing shows that these lines are not from it.
        may_be_ours = "mixed" in verdicts or (not self._sent and self._mail.is_reply)
        return "withheld" if may_be_ours or len(text) > _MAX_MARKED_LINES else "marked"

    def _may_be_ours(self, header: Sequence[str]) -> bool:
        """Whether a header names our mail, or is an attribution that gives no address at all."""
        text = "".join(_unmarked(header))
        is_bare = "@" not in text and sum(bool(patterns.FIELD.match(t)) for t in header) < 2
        return is_bare or self._answered.is_named_in(text)

    def _sifted(self, lines: Sequence[str], header: Sequence[str] = ()) -> list[Line]:
        """A quote of our mail: skipped, but for the lines that somebody typed into it."""
        texts = _unmarked([*header, *lines])
        verdicts = self._matcher.judge(texts)
        # A gateway's banner was added to our mail on its way, and is quoted with it.
        added = added_lines(texts) if {"mixed", "other"} & {*verdicts[len(header) :]} else ()
        known = {number for number, shape in added if shape == "signature"}
        is_our_header = self._may_be_ours(header)
        result = []
        for number, (text, verdict) in enumerate(zip(texts, verdicts, strict=True)):
            if number < len(header):
                is_subject = self._answered.has_subject(text) or verdict in ("ours", "blank")
                is_typed = not is_subject and (not is_our_header or patterns.SENTENCE.search(text))
            else:
                is_typed = verdict in ("mixed", "other") and number not in known
            result.append(Line(text, "withheld") if is_typed else _SKIPPED)
        return result

    def _without_typing_below(self, quote: list[str]) -> list[str]:
        """Where a quote has no marks, only the text that we sent can tell where it ends."""
        *above, (last, is_quoted) = self._matcher.split("\n".join(quote).strip())
        if is_quoted or not above:
            return quote
        for block in _blocks(read_structure(last, self._answered).lines):
            if block.shape in ("attribution", "quote", "unmarked"):
                self._below_quote += self._sifted([*block.header, *block.lines])
            else:
                self._below_quote += self._outside_quote(block)
        return "\n".join(part for part, _ in above).split("\n")

    def _without_signatures(self, lines: Sequence[Line]) -> list[Line]:
        result: list[Line] = []
        for is_writers, group in groupby(lines, lambda line: line.origin in _WRITERS):
            run = list(group)
            if is_writers:
                run = mark_signatures(_stripped(run), self._mail, self._reusable)
            result += run
        return result

    def _with_button_text_first(self, lines: list[Line]) -> list[Line]:
        typed = (i + 1 for i, line in enumerate(lines) if line.origin == "typed" and line.text)
        start = end = max(typed, default=0)
        while start and lines[start - 1].origin in _WRITERS:
            start -= 1
        run = move_button_text(lines[start:end], self._reusable, tapped=not self._mail.references)
        return [*lines[:start], *run, *lines[end:]]


def _unmarked(lines: Sequence[str]) -> list[str]:
    return [without_leading_tag(_QUOTE_MARKS.sub("", line)) for line in lines]


def _is_direct_reply(mail: IncomingMail) -> bool:
    """Whether it answers the very mail whose token it carries."""
    token = _TOKEN.search(" ".join([*mail.recipients, mail.subject, *mail.references]).lower())
    return bool(mail.references) and (not token or token[0] in mail.references[0].lower())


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
