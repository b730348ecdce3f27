"""The pieces that a mail or a web page is made of. The templates draw each one.

All strings are plain text. A player's own words go only in `Quote` and `Changes`, which set them
off from the server's. No line may begin with a command, so that a quote of it does nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

FACE_DOWN = "sealed"


@dataclass(frozen=True)
class Choice:
    """One legal answer: a whole command, or the form of one that takes text."""

    command: str
    group: str = ""
    """Choices of one group share a row of buttons, under this title."""
    label: str = ""
    """The button's words, if not the command."""
    draft: str | None = None
    """For a form: what a tap puts into the reply, ready to be completed."""
    about: Sequence[str] = field(default=(), kw_only=True)
    """Seats, numbers and nouns that it concerns but does not name, such as a deal's other party.
    Plain words may pick it out by them."""
    note: str = field(default="", kw_only=True)
    """What to know before sending it. It is shown for an extra, and for a choice on a block."""
    may_end_the_game: bool = field(default=False, kw_only=True)
    """A bare yes or no then brings a question, and does not play it."""
    question: str = field(default="", kw_only=True)
    """It leaves something out. So plain words for it bring this question, which offers every choice
    of its group, unless a `goes_first` command comes with them."""


@dataclass(frozen=True)
class Block:
    secret: bool = field(default=False, kw_only=True)
    """Only this reader may know it. A message that repeats a run of its words is withheld."""
    with_question: bool = field(default=False, kw_only=True)
    """The reader needs it to answer their decision, so mail moves it up to the question."""
    choices: Sequence[Choice] = field(default=(), kw_only=True)
    """Those of the game's choices or extras that act on this thing, and so are drawn on it. Their
    groups and labels may be shorter here. One that is not open to the reader is left out."""
    fact: int | None = field(default=None, kw_only=True)
    """In a dossier, the index of the fact that it tells. Its seats are then named after those who
    held them at that point."""


@dataclass(frozen=True)
class Buttons(Block):
    """Choices that act on nothing that is shown. Plain text has the game's hints instead."""

    title: str = ""


@dataclass(frozen=True)
class Heading(Block):
    text: str


@dataclass(frozen=True)
class Text(Block):
    text: str
    tone: Literal["plain", "strong", "warning", "small"] = "plain"


@dataclass(frozen=True)
class Items(Block):
    items: Sequence[str]


@dataclass(frozen=True)
class Facts(Block):
    """Pairs of a label and its value, one to a line."""

    rows: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Grid(Block):
    """A narrow table: it has to fit a phone."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Score:
    seat: str
    points: Fraction | int
    note: str = ""
    """A word or two, such as "8 cards"."""
    colour: str = ""
    aside: str = field(default="", kw_only=True)
    """The server moves the seat here, when it puts the player's name in its place."""


@dataclass(frozen=True)
class Scores(Block):
    """The players side by side. A page has it at the top."""

    scores: Sequence[Score]


@dataclass(frozen=True)
class Growth(Block):
    """A chart of the scores as they grew, with one list of them for each of the `steps`."""

    steps: Sequence[str]
    scores: Sequence[Sequence[Score]]


@dataclass(frozen=True)
class Quote(Block):
    label: str
    text: str


@dataclass(frozen=True)
class Changes(Block):
    """A text in pieces, with what somebody took out of it and put into it."""

    label: str
    pieces: Sequence[tuple[Literal["kept", "removed", "added"], str]]


@dataclass(frozen=True)
class Card(Block):
    title: str
    lines: Sequence[str]
    colour: str = "white"


@dataclass(frozen=True)
class Die:
    colour: str
    pips: int
    label: str


@dataclass(frozen=True)
class Dice(Block):
    dice: Sequence[Die]


@dataclass(frozen=True)
class Stack:
    """A pile of cards or chips. Its `label` says in words all that the picture shows."""

    colour: str
    height: int
    label: str
    beside: Sequence["Stack"] = ()
    face: str = field(default="", kw_only=True)
    """What the reader knows of its top card, such as "cheating", or `FACE_DOWN`."""


@dataclass(frozen=True)
class Stacks(Block):
    title: str
    stacks: Sequence[Stack]
