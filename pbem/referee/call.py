"""What a command is carried out with: who asks, at which table, and where the answer goes."""

from dataclasses import dataclass

from pbem.kit import Move, Refusal
from pbem.kit.words import listing
from pbem.referee.letter import Letter
from pbem.referee.room import Room
from pbem.referee.work import Work
from pbem.store.models import Member, Person, Role, Status


@dataclass(frozen=True)
class Context:
    """The table that a mail speaks of when it names none."""

    table_id: int | None = None
    member_id: int | None = None
    asked: int | None = None
    """Which of that member's decisions the mail answers."""
    by_token: bool = False


@dataclass
class Call:
    work: Work
    letter: Letter
    context: Context
    message_id: str = ""
    fruitful: bool = False
    """It played a part in a game, which a robot's mail never does."""
    has_prose: bool = False
    """Some of its lines were ignored."""
    used: Room | None = None

    @property
    def person(self) -> Person:
        return self.letter.person

    def say(self, text: str) -> None:
        self.letter.say(text)

    def answers_what_is_asked(self, member: Member) -> bool:
        """Whether the mail that it answers was sent while the member's decision was open."""
        return (self.context.member_id, self.context.asked) == (member.id, member.asked)

    def require_text_on_its_line(self, nested: Move) -> None:
        """A move inside another command cannot take the lines below as its text."""
        if nested.command.text and not nested.text and self.has_prose:
            raise Refusal(f"Here the text of {nested.name} has to be on the same line.")

    def attend(self, room: Room, member: Member) -> None:
        """Make this the table that the mail and its answer are about."""
        if self.used not in (None, room):
            raise Refusal("A mail can be about one table only. Send one mail for each.")
        self.used = room
        self.letter.place = (room, member)

    def room(self, name: str | None = None) -> Room:
        if name:
            return self.work.room_named(name)
        if self.used:
            return self.used
        if self.context.table_id:
            return self.work.room(self.context.table_id)
        names = [table.name for table in self.work.live_tables(self.person)]
        raise Refusal(
            f"Which table is that for: {listing(names, 'or')}? Reply to one of its mails, or "
            f"send STATUS {names[0]} to get one."
            if names
            else "You are not at any table. LIST shows the open ones, and NEW opens your own."
        )

    def place(self, name: str | None = None) -> tuple[Room, Member]:
        room = self.room(name)
        member = room.member_for(self.person.id)
        dead_token = not name and not self.used and member and member.id != self.context.member_id
        if member is None or dead_token:
            raise Refusal(f"That mail or address has no place at {room.table.name} now.")
        self.attend(room, member)
        return room, member

    def seat(self, *, while_paused: bool = True) -> tuple[Room, Member]:
        """The caller's seat in a game under way."""
        room, member = self.place()
        if room.live and member.role == Role.INVITED:
            raise Refusal("To accept the invitation, reply JOIN.")
        if room.live and not room.started and member is room.host:
            raise Refusal("This game has not started yet. To call it off, reply CLOSE.")
        require_under_way(room)
        if member.role != Role.SEATED:
            raise Refusal("You are only watching this game.")
        if room.table.status == Status.PAUSED and not while_paused:
            raise Refusal("The game is paused. You will get a mail when it goes on.")
        return room, member

    def hosted(self) -> Room:
        room, member = self.place()
        if member is not room.host:
            raise Refusal("Only the table's host can do that.")
        return room


def require_live(room: Room) -> None:
    if not room.live:
        raise Refusal("This game is over." if room.started else "This table is closed.")


def require_forming(room: Room) -> None:
    require_live(room)
    if room.started:
        raise Refusal("This game has already started.")


def require_under_way(room: Room) -> None:
    require_live(room)
    if not room.started:
        raise Refusal("This game has not started yet.")
