"""Showing people their own words again, above all those that were not carried out."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pbem.kit import Choice
from pbem.kit.page import Block, Quote
from pbem.referee.tables import play
from pbem.referee.tables.locked_table import Membership
from pbem.referee.tables.names import SeatNamer
from pbem.referee.tables.notice import ReplyOptions
from pbem.referee.tables.talk import why_not
from pbem.referee.tokens import TOKEN
from pbem.store.models import Role

_MAX_QUOTED_UNPROVED = 80
MAX_LEFT_OUT = 1000
_MAX_IN_A_BUTTON = 500
_TO_EVERYONE = Choice("SAY <message>", label="everyone", draft="SAY ")


def quote_back(line: str, label: str, *, proved: bool = True, most: int = 200) -> Quote:
    """An unproved line goes back to whoever `From` names, so it is short and has no link."""
    most = most if proved else _MAX_QUOTED_UNPROVED
    line = TOKEN.sub("…", line.strip() if proved else line.strip().partition("\n")[0])
    line = f"{line[:most]}…" if line[most:] else line
    shown = line if proved else re.sub(r"(?<=\w)\.(?=\w\w)|:(?=//)", r"[\g<0>]", line)
    return Quote(label, shown)


def unused_blocks(about: Membership | None, unused: Sequence[str]) -> list[Block]:
    """The words that a plan did not use, with a button to send them to each who could hear them."""
    if not (note := " ".join(unused)):
        return []
    label = "These words were not used, and went to nobody"
    blocks: list[Block] = [quote_back(note, label, most=MAX_LEFT_OUT)]
    if not about or note[_MAX_IN_A_BUTTON:] or TOKEN.search(note):
        return blocks
    table, member = about
    namer, purpose = SeatNamer(table, member), "To send them to"
    if not table.in_play:
        talk = [] if why_not(table, member) else [_TO_EVERYONE]
    else:
        is_seated = member.role == Role.SEATED
        talk = play.talk_among(play.open_extras(table, member), table) if is_seated else []
    buttons = [
        replace(namer.choice(each), group=purpose, draft=f"{each.draft}{note}") for each in talk
    ]
    hints = [("To send them", namer.typed(each.command)) for each in talk]
    return [*blocks, ReplyOptions(hints, choices=buttons, main=False)] if talk else blocks
