"""Each line's fate, told from the structure of the text alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from pbem.mail import limits
from pbem.mail.limits import OverLimit
from pbem.mail.reading import shapes
from pbem.mail.reading.openers import Openers

_WIDEST_GAP = 3
"""The spaces between two words, as in a table."""

Fate = Literal["fresh", "quote", "attribution", "signature"]


@dataclass(frozen=True)
class Body:
    lines: Sequence[str] = ()
    fates: Sequence[Fate] = ()
    unmarked_from: int | None = None
    """Where a quote without marks begins. Nothing shows where it ends."""
    is_mangled: bool = False
    """Whether its mail program lost line ends or quote marks that the HTML may still have."""

    @property
    def passages(self) -> list[str]:
        runs = groupby(zip(self.fates, self.lines, strict=True), lambda pair: pair[0] == "fresh")
        texts = ("\n".join(line for _, line in run).strip() for fresh, run in runs if fresh)
        return [text for text in texts if text]

    @property
    def unmarked(self) -> str:
        if self.unmarked_from is None:
            return ""
        return "\n".join(self.lines[self.unmarked_from :]).strip()


def read_structure(text: str) -> Body:
    if text.count("\n") > limits.MAX_TEXT_LINES:
        raise OverLimit(limits.MAX_TEXT_LINES, "lines")
    parted = _part_glued(text)
    lines = [line.rstrip() for line in parted.split("\n")]
    judge = _Judge(lines)
    judge.run()
    return Body(lines, judge.fates, judge.unmarked_from, judge.lost_marks or parted != text)


def _part_glued(text: str) -> str:
    """Give a line of its own to an opener or footer that shares one with other text."""
    for clue, glued in (
        ("-----", shapes.GLUED_RULE),
        ("@", shapes.GLUED_ATTRIBUTION),
        ("Sent from my", shapes.GLUED_FOOTER),
    ):
        if (position := text.find(clue)) < 0:
            continue
        # Only the first can matter: after it comes the quote.
        for match in glued.finditer(text, max(position - 300, 0), position + 5_000):
            before, after = text[: match.start()], text[match.end() :]
            head, tail = before.rpartition("\n")[2], after.partition("\n")[0]
            is_said = (
                glued is shapes.GLUED_FOOTER and head[-1:] == " " and shapes.SPEECH.match(head)
            )
            if not is_said and not shapes.QUOTE_MARK.match(head) and (head + tail).strip(" -*"):
                text = f"{before}\n{match[0]}\n{after}"
            break
    return text


class _Judge:
    """One pass from the top, which stops where an unmarked quote begins."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._as_written = lines
        self._lines = [line.lstrip() for line in lines]
        self._quoted = [bool(shapes.QUOTE_MARK.match(line)) for line in self._lines]
        self._unquote_closing_brackets()
        self._quote_spills()
        self._openers = Openers(self._lines, self._quoted)
        self.fates: list[Fate] = ["quote" if quoted else "fresh" for quoted in self._quoted]
        self.unmarked_from: int | None = None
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

    def _quote_spills(self) -> None:
        """Wrapping a quote after it was marked pushes the ends of its lines onto unmarked ones."""
        lines, quoted = self._as_written, self._quoted
        below_quote = [i for i in range(1, len(lines)) if quoted[i - 1] > quoted[i] and lines[i]]
        if not below_quote:
            return
        width = max(len(line) for line, marked in zip(lines, quoted, strict=True) if marked)

        def spilled(index: int) -> bool:
            above, line = lines[index - 1], self._lines[index]
            if not line or quoted[index] or len(line) > width + 10 or above.endswith(f": {line}"):
                return False
            return len(above) + _WIDEST_GAP + len(line.split(None, 1)[0]) > width

        starts = [index for index in below_quote if spilled(index)]
        for start in starts:
            end = start + 1
            while end < len(lines) and spilled(end):
                end += 1
            enclosed = end < len(lines) and quoted[end]
            mid_sentence = 65 <= width <= 100 and not lines[start - 1].endswith((".", "?", "!"))
            if len(starts) >= 3 or (enclosed and mid_sentence):
                quoted[start:end] = [True] * (end - start)

    def run(self) -> None:
        index = floor = 0
        in_signature = False
        while index < len(self._lines):
            line = self._lines[index]
            if self._quoted[index]:
                floor, in_signature = index + 1, False
            elif line and (opener := self._opener_at(index, floor)):
                index = floor = self._open_quote(*opener)
                in_signature = False
                continue
            elif in_signature or shapes.SIGNATURE_MARK.fullmatch(line):
                self.fates[index], in_signature = "signature", True
            elif line and (end := self._footer_end(index)):
                self._mark(index, end, "signature")
            index += 1
        self._drop_closings()

    def _opener_at(self, index: int, floor: int) -> tuple[int, int, bool] | None:
        """Its first line, the line after its last, and whether it is a header block."""
        line, openers = self._lines[index], self._openers
        ruled = index > 0 and bool(shapes.RULE.fullmatch(self._lines[index - 1]))
        if ":" in line or "：" in line:
            end = openers.header_block(index, ruled=ruled)
            if end is not None:
                return index, end, True
        if len(line) > shapes.LONGEST_LINE:
            return None
        if (start := openers.attribution(index, floor)) is not None:
            return start, index + 1, False
        if not openers.titled_rule(index):
            return None
        following = openers.next_text(index)
        if following is not None and not self._quoted[following]:
            if end := openers.header_block(following, ruled=True):
                return index, end, True
            for last in range(following, min(following + 3, len(self._lines))):
                short = len(self._lines[last]) <= shapes.LONGEST_LINE
                if short and openers.attribution(last, following) == following:
                    return index, last + 1, False
        return index, index + 1, False

    def _open_quote(self, start: int, end: int, is_header_block: bool) -> int:
        """Mark an opener and what it introduces, and say where to read on."""
        self._mark(start, end, "attribution")
        first = self._openers.next_text(end - 1)
        if first is not None and self._quoted[first]:
            return first
        if first is not None and not is_header_block and (after := self._other_marks(start, first)):
            self._mark(first, after, "quote")
            return after
        self._mark(end, len(self._lines), "quote")
        self.unmarked_from = end
        self.lost_marks = not is_header_block
        return len(self._lines)

    def _other_marks(self, opener: int, first: int) -> int | None:
        """The end of a quote marked by "|", or by indentation when the answer must be below."""
        lines = self._as_written
        if lines[first].startswith("|"):
            mark = "|"
        elif (
            lines[first].startswith("    ") and not any(lines[:opener]) and lines[opener][0] != " "
        ):
            mark = "    "
        else:
            return None
        others = (i for i in range(first, len(lines)) if lines[i] and not lines[i].startswith(mark))
        return next(others, len(lines))

    def _footer_end(self, index: int) -> int | None:
        line = self._lines[index]
        if self.fates[index] != "fresh" or shapes.SPEECH.match(line):
            return None
        if len(line) <= shapes.LONGEST_LINE and (
            shapes.is_program_footer(line) or (line.startswith("_____") and not line.strip("_"))
        ):
            return index + 1
        if not shapes.opens_legal_notice(line):
            return None
        end = index + 1
        while (
            end < min(index + 12, len(self._lines)) and self._lines[end] and not self._quoted[end]
        ):
            end += 1
        paragraph = " ".join(line[:600] for line in self._lines[index:end])[:600]
        return end if shapes.is_legal_notice(paragraph) else None

    def _drop_closings(self) -> None:
        """Rules, and footers in any language, that end a passage."""
        closing = True
        for index in reversed(range(len(self._lines))):
            if self.fates[index] != "fresh":
                closing = True
            elif closing and (line := self._lines[index]):
                apart = index > 1 and not self._lines[index - 1]
                closing = bool(shapes.RULE.fullmatch(line)) or (apart and shapes.is_advert(line))
                if closing:
                    self.fates[index] = "signature"

    def _mark(self, start: int, end: int, fate: Fate) -> None:
        self.fates[start:end] = [fate] * (end - start)
