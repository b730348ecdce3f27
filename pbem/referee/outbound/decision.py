"""The question that a table has open for a player, and how to answer it."""

from collections.abc import Sequence

from pbem.durations import format_duration
from pbem.kit import Decision
from pbem.kit.page import Block, Dice, Heading, Stacks, Text
from pbem.kit.words import listing
from pbem.referee.dates import format_time
from pbem.referee.notice import ReplyOptions
from pbem.referee.outbound.render import as_text
from pbem.referee.tables import play, sheets
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.names import SeatNamer
from pbem.store.models import Member

_MOST_LINES_ABOVE_BUTTONS = 22
"""More would push the buttons off a phone's first screen."""
_LINE_ON_A_PHONE = 36  # in bytes of UTF-8, which allows for wide scripts


def decision_blocks(table: LockedTable, member: Member, above: Sequence[Block] = ()) -> list[Block]:
    """The open question, its answers and its deadline. Nothing, if the table does not wait.

    Words that bear on it come before the buttons, if the blocks `above` leave room for them.
    """
    decision = table.match.decision(member.seat) if table.waits_for(member) else None
    if decision is None:
        return []
    game, view, namer = table.game, table.view(member), SeatNamer(table, member)
    hints = [(namer.text(purpose), form) for purpose, form in game.hints(view)]
    answers = ReplyOptions(hints, choices=[namer.choice(choice) for choice in game.choices(view)])
    needed = namer.blocks(block for block in game.show(view) if block.with_question)
    question = Text(namer.text(decision.prompt), "strong")
    before = [block for block in needed if not isinstance(block, Stacks | Dice)]
    if _lines_on_a_phone([*above, question, *before]) > _MOST_LINES_ABOVE_BUTTONS:
        before = []
    return [
        question,
        *before,
        answers,
        *_more_to_decide(table, member),
        *(block for block in needed if block not in before),
        Text(f"You are {member.seat}.{_deadline(table, member, decision)}"),
    ]


def _more_to_decide(table: LockedTable, member: Member) -> list[Block]:
    later = [part.title for part in sheets.sheet_of(table, member) if not part.sealed][1:]
    if not later:
        return []
    parts = listing([title[0].lower() + title[1:] for title in later])
    return [Text(SeatNamer(table, member).text(f"Also to decide: {parts}."), "small")]


def sheet_blocks(table: LockedTable, member: Member) -> list[Block]:
    """In a sealed round: the parts that follow the open question, and those that are filled in."""
    if not table.listens_to(member):
        return []
    namer, blocks = SeatNamer(table, member), list[Block]()
    if later := [part for part in sheets.sheet_of(table, member) if not part.sealed][1:]:
        how = "Answer everything in one mail, or tap one answer at a time."
        blocks += [Heading("Also in this round"), Text(how, "small")]
    for part in later:
        hints = [(namer.text(purpose), form) for purpose, form in part.hints]
        choices = [namer.choice(choice) for choice in part.choices]
        blocks += [Text(namer.text(part.prompt), "strong"), ReplyOptions(hints, choices=choices)]
    if sealed := sheets.summary(table, member):
        title = "On your sheet so far" if table.waits_for(member) else "Your sheet is in"
        how = "Nobody sees it yet. Until the round closes, a new answer replaces the old one."
        blocks += [Heading(title), *namer.blocks(sealed), Text(how, "small")]
    return blocks


def _lines_on_a_phone(blocks: list[Block]) -> int:
    lines = as_text(blocks).encode(errors="replace").splitlines()
    return sum(1 + len(line) // _LINE_ON_A_PHONE for line in lines)


def _deadline(table: LockedTable, member: Member, decision: Decision) -> str:
    if member.due is None:
        return ""
    left = member.due - table.now
    within = f" (in {format_duration(left)})" if left >= 1 else ""
    due = format_time(member.due, table.people[member.id].timezone)
    return f" Reply by {due}{within}, or {play.defaults_of(table, decision, 'is', 'are')} played."
