"""What a command's handler is given: who asks, at which table, and where its answer goes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pbem.kit import Move, Refusal
from pbem.kit.errors import Ambiguous
from pbem.kit.words import listing
from pbem.referee.actor import Actor
from pbem.referee.tables.locked_table import GAME_MISSING, LockedTable, Membership
from pbem.referee.tables.names import SeatNamer
from pbem.referee.tables.notice import Notice
from pbem.referee.tables.orders import Order
from pbem.referee.tables.transaction import Transaction
from pbem.store.models import IN_PLAY, Member, Person, Role, Status

PAUSED = "The game is paused. You will get a mail when it goes on."
WHY_UNPLACED = {
    "lapsed": "The mail that you replied to can no longer be answered: its table is over, or the "
    "server no longer knows it. Send GAMES, and then STATUS with a table's name, for a new one.",
    "no game": GAME_MISSING,
}


@dataclass
class SheetInHand:
    """What these commands have put on the actor's sheet, in a sealed round."""

    table: LockedTable
    member: Member
    is_current: bool
    """What they replied to showed the sheet as it stood."""
    filled: dict[tuple[str, str | None], Move] = field(default_factory=dict)
    closing: Move | None = None
    """The one that will close the round, and so has yet to be played."""


@dataclass
class CommandContext:
    tx: Transaction
    actor: Actor
    reply: Notice
    sheet: SheetInHand | None = None
    has_moved: bool = False
    numbered: Sequence[Order] = ()
    """Their standing orders, by the numbers that they had before the first CANCEL."""
    reopened: int | None = None
    """The decision that an UNDO among these commands has opened again. A later move is for it."""

    @property
    def person(self) -> Person:
        return self.actor.person

    def say(self, text: str) -> None:
        self.reply.say(text)

    def name_of(self, other: Member) -> str:
        """What the actor calls somebody at the table of their commands."""
        assert self.reply.about
        return SeatNamer(*self.reply.about).of(other)

    def answers_open_decision(self, member: Member) -> bool:
        """Whether what the actor replied to was sent while the member's decision was open."""
        context = self.actor.context
        return context.member_id == member.id and member.asked in (context.asked, self.reopened)

    def set_table(self, table: LockedTable, member: Member) -> None:
        """Make this the table that the remaining commands and the reply are about."""
        if self.reply.tournament_id or (self.reply.about and self.reply.about.table is not table):
            raise Refusal("A mail can be about one table only. Send one mail for each.")
        self.reply.about = Membership(table, member)

    def table(self, name: str | None = None) -> LockedTable:
        if name:
            return self.tx.table_named(name)
        if self.reply.about:
            return self.reply.about.table
        if table_id := self.actor.context.table_id:
            return self.tx.table(table_id)
        if why := self.actor.context.unplaced:
            raise Refusal(WHY_UNPLACED[why])
        names = [row.name for row in self.tx.live_tables(self.person)]
        if not names and self.actor.context.tournament_id:
            raise Refusal("That is for a table, and you are at none now.")
        if not names:
            raise Refusal(
                "You are not at any table. LIST shows the open ones, and NEW opens your own."
            )
        raise Ambiguous(
            f"Which table is that for: {listing(names, 'or')}? Reply to one of its mails, or "
            f"send STATUS {names[0]} to get one.",
            [f"STATUS {name}" for name in names],
        )

    def membership(self, name: str | None = None) -> Membership:
        table = self.table(name)
        member = table.member_for(self.person.id)
        by_context = not name and not self.reply.about
        if member is None or (by_context and member.id != self.actor.context.member_id):
            raise Refusal(f"That mail or address has no place at {table.row.name} now.")
        self.set_table(table, member)
        return Membership(table, member)

    def seat(self, *, while_paused: bool = True) -> Membership:
        """The actor's seat in a game under way."""
        table, member = membership = self.membership()
        if table.live and member.role == Role.INVITED:
            raise Refusal("To accept the invitation, reply JOIN.")
        if table.live and not table.started and member is table.host:
            raise Refusal("This game has not started yet. To call it off, reply CLOSE.")
        table.require(*IN_PLAY)
        if member.role != Role.SEATED:
            raise Refusal("You are only watching this game.")
        if table.row.status == Status.PAUSED and not while_paused:
            raise Refusal(PAUSED)
        return membership

    def hosted_table(self, *allowed: Status, name: str | None = None) -> LockedTable:
        table = self.table(name)
        if table.row.tournament_id:
            raise Refusal(
                "A tournament's table has no host, and an organiser cannot rule where they play. "
                "The organiser's commands go in a reply to one of the tournament's own mails."
            )
        if self.membership(name).member is not table.host:
            raise Refusal("Only the table's host can do that.")
        table.require(*allowed)
        return table
