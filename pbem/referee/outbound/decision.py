"""The question that a table has open for a player, and how to answer it."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from pbem.kit import SheetPart
from pbem.kit.page import Block, Heading, Text
from pbem.referee.dates import format_time
from pbem.referee.notice import Example, ReplyOptions
from pbem.referee.tables import sheets
from pbem.referee.tables.in_words import deed, default_deeds
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.names import SeatNamer
from pbem.store.models import Member


def open_parts(table: LockedTable, member: Member) -> list[SheetPart]:
    """What they have yet to decide: the open parts of their sheet, or their one decision."""
    decision = table.match.decision(member.seat) if table.waits_for(member) else None
    if decision is None:
        return []
    game, view = table.game, table.view(member)
    parts = [part for part in sheets.sheet_of(table, member) if not part.sealed]
    if parts:
        return [replace(parts[0], prompt=decision.prompt), *parts[1:]]
    return [SheetPart("", decision.prompt, game.choices(view), game.hints(view), decision.default)]


def answers_to(
    part: SheetPart, namer: SeatNamer, on_the_board: Collection[str] = ()
) -> ReplyOptions:
    """Its typed forms, and a button for each choice that the board does not carry."""
    hints = [(namer.text(purpose), namer.typed(form)) for purpose, form in part.hints]
    choices = [namer.choice(each) for each in part.choices if each.command not in on_the_board]
    return ReplyOptions(hints, choices=choices)


def title_of(parts: Sequence[SheetPart], index: int, namer: SeatNamer) -> list[Block]:
    """The page's headline has the prompt of the first part, so only later answers need theirs."""
    part = parts[index]
    title = namer.text(part.prompt if index and part.source else part.title)
    return [Heading(f"{index + 1}. {title}")] if parts[1:] else []


def still_open(
    table: LockedTable, member: Member, *, most_buttons: int | None = None
) -> list[Block]:
    """The open question without the board, for a mail that is about something else."""
    if not (parts := open_parts(table, member)):
        return []
    namer = SeatNamer(table, member)
    answers = answers_to(parts[0], namer)
    prompt = Text(f"Still open: {namer.text(parts[0].prompt)}", "strong")
    if most_buttons and answers.choices[most_buttons:]:
        return [prompt]
    return [prompt, answers]


def sheet_so_far(table: LockedTable, member: Member) -> list[Block]:
    """In a sealed round, the parts that they have filled in."""
    sealed = [part.sealed for part in sheets.sheet_of(table, member) if part.sealed]
    if not (sealed and table.listens_to(member)):
        return []
    deeds = "; ".join(deed(table, member, table.game.grammar.parse(each)) for each in sealed)
    lead = "Sealed so far" if table.waits_for(member) else "Your sheet is in"
    text = f"{lead}: {deeds}. You can change it until the round closes."
    return [Text(SeatNamer(table, member).text(text), secret=True)]


def example(table: LockedTable, member: Member, namer: SeatNamer) -> list[Block]:
    words = table.game.example(table.view(member)) if table.waits_for(member) else None
    typed = namer.typed(words or "")
    return [Example(f"Or just reply: “{typed}”", words=typed)] if typed else []


def deadline(table: LockedTable, member: Member, namer: SeatNamer) -> list[Block]:
    decision = table.match.decision(member.seat) if table.waits_for(member) else None
    if decision is None or member.due is None:
        return []
    due = format_time(member.due, table.people[member.id].timezone)
    otherwise = namer.text(default_deeds(table, decision))
    return [Text(f"Reply by {due}, or you will {otherwise}.", "small")]
