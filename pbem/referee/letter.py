"""A mail that is still being gathered."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pbem.kit import Choice
from pbem.kit.page import Block, Text
from pbem.referee.room import Room
from pbem.store.models import Member, Person

Kind = Literal["confirm", "invitation", "turn", "reminder", "update", "result", "info", "error"]


@dataclass(frozen=True)
class Replies(Block):
    """What the reader can send: `hints` to read, and in HTML `choices` to tap."""

    hints: Sequence[tuple[str, str]]
    choices: Sequence[Choice]
    main: bool = True


@dataclass
class Letter:
    person: Person
    notes: list[Block] = field(default_factory=list)
    """What comes first: what was done, or why not."""
    postscript: list[Block] = field(default_factory=list)
    kind: Kind | None = None
    """Unless it is set, the kind follows from the table."""
    subject: str = "Your mail"
    """For a letter about no table."""
    place: tuple[Room, Member] | None = None
    is_answer: bool = False
    in_reply_to: str | None = None
    whole_history: bool = False
    held: dict[str, Any] | None = None
    farewell_to: str | None = None
    """The address of somebody who has just been forgotten."""

    def say(
        self, text: str, tone: Literal["plain", "strong", "warning", "small"] = "plain"
    ) -> None:
        self.notes.append(Text(text, tone))

    def offer(self, purpose: str, command: str) -> None:
        self.notes.append(offering((purpose, command)))


def offering(*hints: tuple[str, str], main: bool = True) -> Replies:
    """Commands with their purposes. One with a blank opens ready to complete."""
    choices = [
        Choice(command, purpose, draft=command.partition("<")[0] if "<" in command else None)
        for purpose, command in hints
    ]
    return Replies(hints, choices, main)
