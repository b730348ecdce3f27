"""A composed mail as plain text and as HTML, through the templates."""

import re
from binascii import b2a_qp
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from html import unescape
from itertools import groupby
from operator import itemgetter
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from pbem.kit import Choice
from pbem.kit.page import Block, Buttons, Grid, Heading, Text
from pbem.kit.words import amount
from pbem.mail.message import Attachment, OutgoingMail
from pbem.referee.outbound.bidi import isolate_names
from pbem.referee.outbound.draft import ComposedMail
from pbem.referee.tables.notice import Example, Headline, LongSection, ReplyOptions
from pbem.resources import TEMPLATES

CLIPPED_AT = 96_000
"""The most bytes of both encoded bodies. Gmail clips at about 100 KB, headers included."""
LONGEST_LINK = 2_000
"""On Windows, a longer `mailto:` link opens nothing."""
_MOST_GROWTH = 4  # of a byte in quoted-printable, with its share of a line end
_LONGEST_OPENING = 5_000
_CONTENTS = ("rows", "items", "hints")
_TAG = re.compile(r"(?:<[^>]*>\s*)+")


@dataclass(frozen=True)
class Links:
    """Makes the one-tap links of one mail."""

    address: str
    subject: str

    def __call__(self, choice: Choice) -> str:
        """If the words make it too long, the link holds only the command that they follow."""
        link = self._with_body(choice.command if choice.draft is None else choice.draft)
        if len(link) > LONGEST_LINK:
            link = self._with_body(choice.command.partition("<")[0])
        return link if len(link) <= LONGEST_LINK else self._start

    def _with_body(self, body: str) -> str:
        quoted = quote(body.replace("\n", "\r\n"), safe="", errors="replace")
        return f"{self._start}&body={quoted}"

    @cached_property
    def _start(self) -> str:
        subject = self.subject
        if len(quote(subject)) > LONGEST_LINK // 2:
            subject = f"Re: …{subject[-80:]}"  # its end may hold the token
        # Some mail programs read a plus in a link as a space.
        return mailto(self.address, subject).replace("+", "%2B")


def mailto(address: str, subject: str) -> str:
    return f"mailto:{quote(address, safe='@+')}?subject={quote(subject, safe='')}"


def render(mail: ComposedMail, links: Links, *, html: bool) -> tuple[str, str | None]:
    """To stay unclipped it attaches long sections, longest first, and then drops the HTML."""
    sections = [block for block in mail.blocks if isinstance(block, LongSection)]
    page = [f"Open the table: {mail.page}"] if mail.page else []
    while True:
        text = as_text(mail.blocks, [*page, *mail.footer, *mail.small_print])
        drawn = _as_html(mail, links) if html else None
        if _fits(text + (drawn or "")):
            return text, drawn
        if not sections:
            return text, None
        sections.sort(key=lambda section: len(as_text(section.blocks)))
        _detach(mail, sections.pop(), links, html=html)


def as_text(blocks: Sequence[Block], footer: Sequence[str] = ()) -> str:
    text = _template("mail.txt").render(blocks=list(_flat(blocks)), footer=footer)
    return text.strip("\n") + "\n"


def offered_in(mail: ComposedMail) -> list[str]:
    """What a player may copy from the mail and mean."""
    offered = [each.draft or each.command for block in mail.blocks for each in block.choices]
    offered += [form for b in mail.blocks if isinstance(b, ReplyOptions) for _, form in b.hints]
    return [*offered, *(block.words for block in mail.blocks if isinstance(block, Example))]


def words_in(mail: OutgoingMail) -> str:
    """All that either part says, since a reply may quote either.

    The HTML is kept as bare words in one line, so that no button's label is a line of ours. Its
    hidden preview is left out, or "ACCEPT" above a quote would pass for the end of "Do you accept?"
    """
    body = "".join((mail.html or "").partition("<table")[1:])
    return f"{mail.text}\n{unescape(_TAG.sub(' ', body)).replace(':', '')}"


def _fits(bodies: str) -> bool:
    content = bodies.encode(errors="replace")
    if len(content) * _MOST_GROWTH <= CLIPPED_AT:
        return True
    encoded = b2a_qp(content)
    return len(encoded) + encoded.count(b"\n") <= CLIPPED_AT


def _as_html(mail: ComposedMail, links: Links) -> str:
    lead = next((block for block in mail.blocks if isinstance(block, Headline)), None)
    # An inbox previews the first words. They should be the headline, unless something went wrong.
    preheader = lead.text if lead and mail.kind != "error" else None
    return _template("mail.html").render(mail=mail, link=links, preheader=preheader)


def _detach(mail: ComposedMail, section: LongSection, links: Links, *, html: bool) -> None:
    if html:
        content = _as_html(ComposedMail(mail.kind, mail.subject, [section]), links)
        name, media_type = f"{section.name}.html", "text/html"
    else:
        content = as_text(section.blocks)
        name, media_type = f"{section.name}.txt", "text/plain"
    opening = _opening(section.blocks)
    pointer = f"{'The rest' if opening else 'This part'} is long, so it is attached as {name}."
    stub = LongSection(section.name, [*opening, Text(pointer, "strong")])
    mail.blocks[mail.blocks.index(section)] = stub
    mail.attachments.append(Attachment(name, media_type, content.encode(errors="replace")))


def _opening(blocks: Sequence[Block]) -> Sequence[Block]:
    """The first of several sections, if it is short enough to stay in the mail."""
    headings = [index for index, block in enumerate(blocks) if isinstance(block, Heading)]
    first = blocks[: headings[1]] if headings[1:] else []
    return first if len(as_text(first)) <= _LONGEST_OPENING else []


def _flat(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, LongSection):
            yield from block.blocks
        elif not isinstance(block, Buttons) and all(getattr(block, n, True) for n in _CONTENTS):
            yield block


def _columns(grid: Grid) -> list[str]:
    rows = [grid.header, *grid.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _groups(choices: Sequence[Choice]) -> list[tuple[str, list[Choice]]]:
    """A button that spells a command has a title, or it would be that command when quoted."""
    rows: dict[str, list[Choice]] = {}
    for choice in choices:
        rows.setdefault(choice.group or ("" if choice.label else "Your choice"), []).append(choice)
    return [*rows.items()]


def _by_purpose(hints: Sequence[tuple[str, str]]) -> list[tuple[str, list[str]]]:
    return [(purpose, [form for _, form in row]) for purpose, row in groupby(hints, itemgetter(0))]


def _linked(button: Markup, links: Links, choice: Choice) -> Markup:
    """A button is drawn once with an empty link, since the link differs in every mail."""
    return Markup(str(button).replace('href=""', f'href="{escape(links(choice))}"', 1))


@cache
def _template(name: str) -> Template:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=name.endswith(".html"),
        finalize=isolate_names if name.endswith(".html") else None,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"columns": _columns, "groups": _groups, "amount": amount}
    environment.filters["by_purpose"] = _by_purpose
    environment.filters |= {"cached": lru_cache(maxsize=1024), "linked": _linked, "tuple": tuple}
    environment.filters["kind"] = lambda b: "Text" if isinstance(b, Text) else type(b).__name__
    return environment.get_template(f"{name}.j2")
