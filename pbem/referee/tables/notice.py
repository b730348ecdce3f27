"""What one person is to be told, whether by mail or at the shell."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pbem.kit import Choice
from pbem.kit.page import Block, Text
from pbem.referee.tables.locked_table import Membership
from pbem.store.models import Person

Bulletin = Literal["invitation", "standings", "closing", "news"]


@dataclass(frozen=True)
class Headline(Block):
    """The one thing that matters most on a page, and what is asked."""

    text: str
    where: str = ""
    """A small line above it, with the game and the table."""


@dataclass(frozen=True)
class Played(Text):
    """The receipt for one move."""

    command: str = ""
    is_on_a_sheet: bool = False


@dataclass(frozen=True)
class Example(Text):
    """A reply in everyday words. Somebody who copies its `words` means them."""

    words: str = ""


@dataclass(frozen=True)
class LongSection(Block):
    """A part that may be long. If the mail would be clipped, it goes into an attached page."""

    name: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class ReplyOptions(Block):
    """What the reader can send: `hints` in the plain text, and in HTML `choices` to tap."""

    hints: Sequence[tuple[str, str]]
    main: bool = True


@dataclass(eq=False)
class Notice:
    person: Person
    title: str | None = None
    """What the subject says, if the mail is a question or only informs."""
    blocks: list[Block] = field(default_factory=list)
    about: Membership | None = None
    """The table whose state is shown below the blocks."""
    whole_history: bool = False
    """Show all of that table's events, and not only the new ones."""
    show_result: bool = False
    """Show that table's whole position, or its result if the game is over."""
    unplaced: bool = False
    """It concerns a table that is out of their reach, so a reply to it is for no other."""
    tournament_id: int | None = None
    """In the place of `about`."""
    bulletin: Bulletin | None = None
    """Set if it is that tournament's own mail, which is not to be folded into a table's."""
    reply_with: str | None = None
    """The command that a plain reply is, if the mail is about no table."""
    not_before: float = 0
    """Its mail waits in the outbox until then."""
    erased_address: str | None = None
    """Where the last mail to somebody who has just been forgotten goes."""

    def say(
        self, text: str, tone: Literal["plain", "strong", "warning", "small"] = "plain"
    ) -> None:
        self.blocks.append(Text(text, tone))

    def suggest(self, purpose: str, command: str) -> None:
        self.blocks.append(reply_options((purpose, command)))


def reply_options(*hints: tuple[str, str], main: bool = True) -> ReplyOptions:
    """Commands with their purposes. One with a `<blank>` opens ready to complete."""
    return ReplyOptions(hints, main, choices=[_button(*hint) for hint in hints])


def _button(purpose: str, command: str) -> Choice:
    draft = command.partition("<")[0] if "<" in command else None
    if purpose.startswith("To "):
        return Choice(command, label=purpose[3].upper() + purpose[4:], draft=draft)
    return Choice(command, purpose, draft=draft)


def first_of_each_group(choices: Sequence[Choice], typed: Callable[[str], str]) -> ReplyOptions:
    """Quiet buttons for them all. Plain text shows one command of each group, as its example."""
    examples: dict[str, str] = {}
    for choice in choices:
        examples.setdefault(choice.group or "Also", typed(choice.command))
    return ReplyOptions(list(examples.items()), choices=choices, main=False)
