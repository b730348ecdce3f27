"""A game's answer to `RULES`, from a Jinja template of plain paragraphs.

`=` begins a heading, `*` an item, and `|` a cell. Rows of two cells are facts, and wider ones make
a grid, with the first as its header.
"""

from functools import cache
from pathlib import Path

from jinja2 import Environment, StrictUndefined, Template

from pbem.kit.page import Block, Facts, Grid, Heading, Items, Text
from pbem.kit.words import amount


def read_rulebook(path: Path, **values: object) -> list[Block]:
    text = _template(path).render(values, amount=amount)
    return [_block(paragraph.strip()) for paragraph in text.split("\n\n") if paragraph.strip()]


def _block(paragraph: str) -> Block:
    if paragraph.startswith("| "):
        rows = [line[2:].split(" | ") for line in paragraph.splitlines()]
        return Grid(rows[0], rows[1:]) if rows[0][2:] else Facts([(a, b) for a, b in rows])
    text = " ".join(paragraph.split())
    if text.startswith("= "):
        return Heading(text[2:])
    return Items(text[2:].split(" * ")) if text.startswith("* ") else Text(text)


@cache
def _template(path: Path) -> Template:
    environment = Environment(undefined=StrictUndefined, trim_blocks=True)
    return environment.from_string(path.read_text("utf-8"))
