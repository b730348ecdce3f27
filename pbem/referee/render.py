"""A page as plain text and as HTML, through the templates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from pbem.kit import Choice
from pbem.kit.page import Block, Grid, Text
from pbem.mail.message import Attachment
from pbem.referee.compose import Annex, Page
from pbem.referee.letter import Replies
from pbem.resources import TEMPLATES

CLIPPED_AT = 70_000
"""Gmail clips at about 100 KB, and counts the bytes after they are encoded for mail."""


@dataclass(frozen=True)
class Links:
    """Makes the one-tap links of one mail."""

    address: str
    subject: str

    def __call__(self, choice: Choice) -> str:
        body = (choice.command if choice.draft is None else choice.draft).replace("\n", "\r\n")
        return f"{mailto(self.address, self.subject)}&body={quote(body, safe='')}"


@dataclass(frozen=True)
class Rendering:
    text: str
    html: str | None
    attachments: Sequence[Attachment]


def mailto(address: str, subject: str) -> str:
    return f"mailto:{quote(address, safe='@+')}?subject={quote(subject, safe='')}"


def render(page: Page, links: Links, *, html: bool) -> Rendering:
    while True:
        rendering = Rendering(
            as_text(page.blocks, page.footer),
            _as_html(page, links) if html else None,
            page.attachments,
        )
        annexes = [block for block in page.blocks if isinstance(block, Annex)]
        if len((rendering.html or rendering.text).encode()) <= CLIPPED_AT or not annexes:
            return rendering
        page = _detach(page, annexes[-1], links, html=html)


def as_text(blocks: Sequence[Block], footer: Sequence[str] = ()) -> str:
    text = _template("mail.txt").render(blocks=list(_flat(blocks)), footer=footer)
    return text.strip("\n") + "\n"


def choices_in(page: Page) -> list[Choice]:
    return [choice for b in page.blocks if isinstance(b, Replies) for choice in b.choices]


def _as_html(page: Page, links: Links) -> str:
    blocks = list(_flat(page.blocks))
    return _template("mail.html").render(page=page, blocks=blocks, link=links)


def _detach(page: Page, annex: Annex, links: Links, *, html: bool) -> Page:
    if html:
        content = _as_html(Page(page.kind, page.subject, list(annex.blocks)), links)
        attached = Attachment(f"{annex.name}.html", "text/html", content.encode())
    else:
        attached = Attachment(f"{annex.name}.txt", "text/plain", as_text(annex.blocks).encode())
    pointer = Text(f"This part is long, so it is attached as {attached.name}.")
    blocks = [pointer if block is annex else block for block in page.blocks]
    return replace(page, blocks=blocks, attachments=[*page.attachments, attached])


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
    return [(title, list(row)) for title, row in groupby(choices, key=lambda choice: choice.group)]


@cache
def _template(name: str) -> Template:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=name.endswith(".html"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"columns": _columns, "groups": _groups}
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment.get_template(f"{name}.j2")
