"""Who is acting, and how sure we are of that."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Literal

from pbem.store.models import Person


class Trust(IntEnum):
    NONE = 0
    TOKEN = 1
    """They hold a reply token that was issued to them."""
    SURE = 2
    """By a signature or a fresh CONFIRM. A token is less, since turn mails get forwarded."""


@dataclass(frozen=True)
class ReplyContext:
    """The table that commands are for when they name none. Its fields are stored by name."""

    table_id: int | None = None
    member_id: int | None = None
    asked: int | None = None
    """Which of that member's decisions is being answered. See `Member.asked`."""
    by_token: bool = False
    unplaced: Literal["lapsed", "no game"] | None = None
    """Why the table that they were meant for is out of reach. No other may stand in for it."""
    tournament_id: int | None = None
    """In the place of a table."""

    # What they were shown, as kept in `Ticket.shown`
    decisions: int = 0
    """How many had been put to them, whether or not one was open."""
    stage: int = 0
    """See `Game.stage`."""
    decision: int | None = None
    """See `Member.decision`. In a sealed round it tells how far their sheet had got."""
    orders: Sequence[dict[str, Any]] = ()
    """Their standing orders, as they were numbered."""
    spoken_to: bool = False
    """It only brought them another player's talk."""
    questioned: bool = False
    """It held a question of another player's."""
    voting: bool = False
    """A vote to call the game off was open, so a yes or a no may be for that."""
    conversations: Sequence[str] = ()
    """Those of which it showed new words, the latest first."""
    reply_with: str | None = None
    """For a mail between a moderator and a player: the command that a plain reply is."""
    holders: Sequence[int] = ()
    """The ids of the members who held the seats. Words never reach one who came later."""


@dataclass(frozen=True)
class Actor:
    person: Person
    trust: Trust
    context: ReplyContext = ReplyContext()
    nonce: str = ""
    """A value that the server did not choose. Taking a seat mixes it into the game's luck."""
    is_operator: bool = False
    replies_to: str = ""
    """A secret that names the mail or the form which they answer, to notice a tap sent twice."""

    @classmethod
    def operator(cls) -> "Actor":
        """Whoever has the server's shell. They are not in the database."""
        return cls(Person(), Trust.SURE, is_operator=True)
