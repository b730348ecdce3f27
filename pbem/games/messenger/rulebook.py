"""The rules as they are mailed to players, from data/messenger/rules.txt."""

from collections.abc import Iterator
from functools import cache

from jinja2 import Environment, StrictUndefined, Template

from pbem.games.messenger.options import Rules
from pbem.kit.page import Block, Heading, Items, Text
from pbem.kit.words import amount
from pbem.resources import DATA

*PITCH, REVEALED = (DATA / "messenger" / "pitch.txt").read_text("utf-8").splitlines()


def rulebook(rules: Rules, *, with_options: bool = False) -> Iterator[Block]:
    text = _template().render(vars(rules), amount=amount, with_options=with_options)
    for paragraph in filter(None, (" ".join(each.split()) for each in text.split("\n\n"))):
        if paragraph.startswith("= "):
            yield Heading(paragraph[2:])
        elif paragraph.startswith("* "):
            yield Items(paragraph[2:].split(" * "))
        else:
            yield Text(paragraph)


@cache
def _template() -> Template:
    source = (DATA / "messenger" / "rules.txt").read_text("utf-8")
    return Environment(undefined=StrictUndefined, trim_blocks=True).from_string(source)
