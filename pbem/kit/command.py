"""One declaration of a command, from which its parser, help and suggestions all come."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from pbem.kit.slots import Slot
from pbem.kit.wordings import Wordings

LONGEST_TEXT = 2000
MOST_COMMANDS = 20
"""No more are carried out together."""
TURN = "turn"
"""The kind of decision that is a player's own turn, and not an answer to somebody."""


@dataclass(frozen=True)
class Part:
    """A keyword, or with a `slot` a named blank. `repeats` allows a list, as in `blue,red`."""

    name: str
    slot: Slot | None = None
    repeats: bool = False


@dataclass(frozen=True, eq=False)
class Command:
    """A command such as `OFFER <price> [RED <red>]`.

    Capitals are keywords, `<name>` is read by `slots[name]`, `<name...>` is a list of them, and
    square brackets mark what may be left out. The optional groups come last, in any order.
    """

    pattern: str
    summary: str
    slots: Mapping[str, Slot] = field(default_factory=dict)
    text: str | None = None
    """What to call the free text that follows it, if it takes any."""
    longest_text: int = LONGEST_TEXT
    aliases: tuple[str, ...] = ()
    """Other spellings of its leading keywords."""
    answers: tuple[str, ...] = (TURN,)
    """The kinds of decision that it answers. Empty means that it may be sent at any time."""
    in_footers: bool = False
    """Mail footers have this word too, so below other lines it counts only in capitals."""
    talk: bool = False
    """It only carries words. Talk goes to `Game.route`, and stays out of the log."""
    wordings: Wordings | None = field(default=None, kw_only=True)
    """How it is said in plain words. Without them, only its name and aliases ask for it."""
    goes_first: bool = field(default=False, kw_only=True)
    """It is played before the moves above it in a mail, since they may end the game."""
    must_be_last: bool = field(default=False, kw_only=True)
    """It uncovers a secret on which a later command could succeed or fail."""

    @cached_property
    def name(self) -> str:
        """The leading keywords, such as `OFFER` or `SET NAME`."""
        return re.split(r" [<\[]", self.pattern)[0]

    @cached_property
    def required(self) -> tuple[Part, ...]:
        return self._parts(self.pattern.removeprefix(self.name).partition("[")[0])

    @cached_property
    def optional(self) -> tuple[tuple[Part, ...], ...]:
        return tuple(self._parts(group) for group in re.findall(r"\[(.*?)]", self.pattern))

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        return self.required + tuple(part for group in self.optional for part in group)

    @property
    def form(self) -> str:
        """The command as help shows it."""
        shown = self.pattern.replace("...>", ">")
        return f"{shown} <{self.text}>" if self.text else shown

    @property
    def example(self) -> str:
        filled = (part.slot.example if part.slot else part.name for part in self.required)
        return " ".join([self.name, *filled, *([f"<{self.text}>"] if self.text else [])])

    def _parts(self, pattern: str) -> tuple[Part, ...]:
        parts = []
        for word in pattern.split():
            name = word.strip("<>.")
            slot = self.slots[name] if word.startswith("<") else None
            parts.append(Part(name, slot, repeats=word.endswith("...>")))
        return tuple(parts)


@dataclass(frozen=True)
class Move:
    """A command with its blanks filled in. A list is kept as `blue,red`.

    An optional group with no blank appears in `args` under its first keyword.
    """

    command: Command
    args: Mapping[str, str] = field(default_factory=dict)
    text: str = ""
    typed: str = field(default="", compare=False)
    """The line as it was typed, for quoting in an error."""

    @property
    def name(self) -> str:
        return self.command.name

    def __getitem__(self, blank: str) -> str:
        return self.args[blank]

    def get(self, blank: str) -> str | None:
        return self.args.get(blank)

    def fits(self, other: "Move") -> bool:
        """Whether they are the same, but for optional parts that only one of them has."""
        shared = self.args.keys() & other.args.keys()
        return self.command is other.command and all(self[name] == other[name] for name in shared)

    def heading(self, *, free: bool = True) -> str:
        """The standard spelling without its text; with `free=False`, without any of the sender's
        own words."""
        parts = list(self.command.required)
        for group in self.command.optional:
            if any(part.name in self.args for part in group):
                parts += group
        words = [self.name]
        for part in parts:
            if part.slot is None:
                words.append(part.name)
            else:
                words.append("…" if part.slot.free and not free else self.args[part.name])
        return " ".join(words)

    def __str__(self) -> str:
        """The standard spelling, which `Grammar.parse` reads back as the same move."""
        return f"{self.heading()}\n{self.text}" if self.text else self.heading()
