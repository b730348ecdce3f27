"""A page as plain text and as HTML, through the templates."""

from binascii import b2a_qp
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import groupby
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from jinja2.runtime import Context

from pbem.kit import Choice
from pbem.kit.page import Block, Grid, Heading, Text
from pbem.mail.message import Attachment
from pbem.referee.compose import Annex, Page
from pbem.referee.letter import Replies
from pbem.resources import TEMPLATES

CLIPPED_AT = 96_000
"""For both bodies, as encoded for mail. Gmail clips at about 100 KB, and headers need room too."""
_MOST_GROWTH = 4  # of a byte in quoted-printable, with its share of a line end
_LONGEST_OPENING = 5_000


@dataclass(frozen=True)
class Links:
    """Makes the one-tap links of one mail."""

    address: str
    subject: str

    def __call__(self, choice: Choice) -> str:
        body = (choice.command if choice.draft is None else choice.draft).replace("\n", "\r\n")
        return f"{self._stem}&body={_quoted(body)}"

    @cached_property
    def _stem(self) -> str:
        return mailto(self.address, self.subject)


@dataclass(frozen=True)
class Rendering:
    text: str
    html: str | None
    attachments: Sequence[Attachment]


@lru_cache(maxsize=1024)
def _quoted(body: str) -> str:
    return quote(body, safe="", errors="replace")


def mailto(address: str, subject: str) -> str:
    return f"mailto:{quote(address, safe='@+')}?subject={quote(subject, safe='')}"


def render(page: Page, links: Links, *, html: bool) -> Rendering:
    """To stay unclipped it attaches the annexes, longest first, and then gives up the HTML."""
    annexes = [block for block in page.blocks if isinstance(block, Annex)]
    while True:
        text = as_text(page.blocks, page.footer)
        drawn = _as_html(page, links) if html else None
        if _fits(text + (drawn or "")):
            return Rendering(text, drawn, page.attachments)
        if not annexes:
            return Rendering(text, None, page.attachments)
        annexes.sort(key=lambda annex: len(as_text(annex.blocks)))
        page = _detach(page, annexes.pop(), links, html=html)


def as_text(blocks: Sequence[Block], footer: Sequence[str] = ()) -> str:
    text = _template("mail.txt").render(blocks=list(_flat(blocks)), footer=footer)
    return text.strip("\n") + "\n"


def choices_in(page: Page) -> list[Choice]:
    return [choice for b in page.blocks if isinstance(b, Replies) for choice in b.choices]


def button_words(page: Page) -> str:
    """What the HTML's rows of buttons say, which the plain text does not."""
    rows = (row for b in page.blocks if isinstance(b, Replies) for row in _groups(b.choices))
    return " ".join(
        f"{title}: {' '.join(choice.label or choice.command for choice in row)}"
        for title, row in rows
    )


def _fits(bodies: str) -> bool:
    content = bodies.encode(errors="replace")
    if len(content) * _MOST_GROWTH <= CLIPPED_AT:
        return True
    encoded = b2a_qp(content)
    return len(encoded) + encoded.count(b"\n") <= CLIPPED_AT


def _as_html(page: Page, links: Links) -> str:
    lead = next((b for b in page.blocks if isinstance(b, Text) and b.tone == "strong"), None)
    # An inbox previews the first words. They should be the question, unless something went wrong.
    buried = lead and lead is not page.blocks[0] and page.kind != "error"
    preheader = lead.text if lead and buried else None
    return _template("mail.html").render(page=page, link=links, lead=lead, preheader=preheader)


def _detach(page: Page, annex: Annex, links: Links, *, html: bool) -> Page:
    if html:
        content = _as_html(Page(page.kind, page.subject, [annex]), links)
        name, media_type = f"{annex.name}.html", "text/html"
    else:
        content = as_text(annex.blocks)
        name, media_type = f"{annex.name}.txt", "text/plain"
    opening = _opening(annex.blocks)
    pointer = f"{'The rest' if opening else 'This part'} is long, so it is attached as {name}."
    stub = Annex(annex.name, [*opening, Text(pointer, "strong")])
    attached = Attachment(name, media_type, content.encode(errors="replace"))
    blocks = [stub if block is annex else block for block in page.blocks]
    return replace(page, blocks=blocks, attachments=[*page.attachments, attached])


def _opening(blocks: Sequence[Block]) -> Sequence[Block]:
    """The first of several sections, if it is short enough to stay in the mail."""
    headings = [index for index, block in enumerate(blocks) if isinstance(block, Heading)]
    first = blocks[: headings[1]] if headings[1:] else []
    return first if len(as_text(first)) <= _LONGEST_OPENING else []


def _flat(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Annex):
            yield from block.blocks
        elif getattr(block, "rows", getattr(block, "items", True)):
            yield block


def _columns(grid: Grid) -> list[str]:
    rows = [grid.header, *grid.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _groups(choices: Sequence[Choice]) -> list[tuple[str, list[Choice]]]:
    """Every row has a title, since a button alone in its line would be a command when quoted."""
    rows = groupby(choices, key=lambda choice: choice.group or "Your choice")
    return [(title, list(row)) for title, row in rows]


def _unbuttoned(replies: Replies) -> list[tuple[str, str]]:
    """The hints that no button already spells out."""
    spelled = {(choice.group, choice.label or choice.command) for choice in replies.choices}
    return [hint for hint in replies.hints if hint not in spelled]


class _PlainCalls(Context):
    """Nothing that our templates call wants Jinja's context, and looking for that is slow."""

    def call(self, function: Any, /, *arguments: Any, **named: Any) -> Any:
        named.pop("_loop_vars", None)
        named.pop("_block_vars", None)
        return function(*arguments, **named)


@cache
def _template(name: str) -> Template:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=name.endswith(".html"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.context_class = _PlainCalls
    environment.filters |= {"columns": _columns, "groups": _groups, "unbuttoned": _unbuttoned}
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment.get_template(f"{name}.j2")
