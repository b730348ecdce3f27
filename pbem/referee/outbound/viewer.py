"""One member before a table, and the parts that all of their pages and mails share."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property

from pbem.kit import SheetPart
from pbem.kit.page import Block, Text
from pbem.kit.words import listing
from pbem.referee.dates import format_time
from pbem.referee.tables import sheets
from pbem.referee.tables.describe import waiting_for
from pbem.referee.tables.in_words import deed, default_deeds
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.names import SeatNamer
from pbem.referee.tables.notice import Headline, ReplyOptions
from pbem.store.models import Member


class Viewer:
    """It remembers what it has worked out, so it serves only while the table does not change."""

    def __init__(self, table: LockedTable, member: Member) -> None:
        self.table, self.member = table, member
        self.namer = SeatNamer(table, member)
        self.decision = table.match.decision(member.seat) if table.waits_for(member) else None
        self.due = self.time(member.due) if self.decision and member.due else None

    def time(self, moment: float) -> str:
        return format_time(moment, self.table.people[self.member.id].timezone)

    @cached_property
    def sheet(self) -> Sequence[SheetPart]:
        return (
            sheets.sheet_of(self.table, self.member) if self.table.listens_to(self.member) else ()
        )

    @cached_property
    def open_parts(self) -> Sequence[SheetPart]:
        """What they have yet to decide: the open parts of their sheet, or their one decision."""
        if not (decision := self.decision):
            return []
        if parts := [part for part in self.sheet if not part.sealed]:
            return [replace(parts[0], prompt=decision.prompt), *parts[1:]]
        game, view = self.table.game, self.table.view(self.member)
        return [
            SheetPart("", decision.prompt, game.choices(view), game.hints(view), decision.default)
        ]

    def answers_to(self, part: SheetPart, on_the_board: Collection[str] = ()) -> ReplyOptions:
        """Its typed forms, and a button for each choice that the board does not carry."""
        namer = self.namer
        hints = [(namer.text(purpose), namer.typed(form)) for purpose, form in part.hints]
        choices = [namer.choice(each) for each in part.choices if each.command not in on_the_board]
        return ReplyOptions(hints, choices=choices)

    def still_open(self) -> list[Block]:
        """The open question without the board, or else how things stand."""
        if not (parts := self.open_parts):
            return [Text(self.standing())]
        prompt = Text(f"Still open: {self.namer.text(parts[0].prompt)}", "strong")
        return [prompt, self.answers_to(parts[0])]

    def sheet_so_far(self) -> list[Block]:
        """In a sealed round, the parts that they have filled in."""
        moves = [self.table.game.grammar.parse(part.sealed) for part in self.sheet if part.sealed]
        deeds = "; ".join(deed(self.table, self.member, move) for move in moves)
        lead = "Sealed so far" if self.decision else "Your sheet is in"
        text = f"{lead}: {deeds}. You can change it until the round closes."
        return [Text(self.namer.text(text), secret=True)] if moves else []

    def deadline(self) -> list[Block]:
        if not (self.decision and self.due):
            return []
        otherwise = self.namer.text(default_deeds(self.table, self.decision))
        return [Text(f"Reply by {self.due}, or you will {otherwise}.", "small")]

    def headline(self, text: str) -> Headline:
        table = self.table
        period = table.game.period(table.view(self.member)) if table.in_play else ""
        day = self.due and f"due {' '.join(self.due.split()[:3])}"
        where = filter(None, [f"{table.game.title} at {table.row.name}", period, day])
        return Headline(text, " · ".join(where))

    def standing(self) -> str:
        """How things stand for somebody who is not being asked anything."""
        if self.table.started and not self.table.live:
            return self._verdict()
        text = waiting_for(self.table, self.member)
        if self.member.stand_in:
            until = "are BACK" if self.member.on_holiday else "reply"
            text += f" A bot is standing in for you until you {until}."
        return text

    def _verdict(self) -> str:
        table = self.table
        if not table.match.over:
            return "The game was ended early, with no winner."
        winners = [table.seat_holder(seat) for seat in table.game.winners(table.match.state)]
        winners.sort(key=lambda winner: winner is not self.member)
        names = listing([self.namer.of(winner) for winner in winners]) or "nobody"
        if winners[1:]:
            return f"The game is over, and {names} share the win."
        return f"The game is over, and {'you win!' if names == 'you' else f'{names} wins.'}"
