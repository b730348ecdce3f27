"""The database's tables.

Times are seconds since the epoch. A JSON value is replaced, never changed in place.
"""

from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, BigInteger, Double, Index, Integer, LargeBinary, String, text
from sqlmodel import Field, SQLModel

_Id: Any = BigInteger().with_variant(Integer(), "sqlite")
# Without this SQLite gives a deleted row's id to the next one.
_NEVER_REUSED = {"sqlite_autoincrement": True}


def _key() -> Any:
    return Field(default=None, primary_key=True, sa_type=_Id)


def _link(target: str, *, index: bool = False, primary_key: bool = False) -> Any:
    return Field(
        default=None, foreign_key=target, sa_type=_Id, index=index, primary_key=primary_key
    )


def _time(*, index: bool = False) -> Any:
    return Field(default=None, sa_type=Double, index=index)


def _json(empty: type) -> Any:
    return Field(default_factory=empty, sa_type=JSON)


def _only(name: str, condition: str, *columns: str) -> Index:
    """An index of the few rows that are waiting, however many are done."""
    return Index(name, *columns, sqlite_where=text(condition), postgresql_where=text(condition))


class Status(StrEnum):
    FORMING = "forming"
    PLAYING = "playing"
    PAUSED = "paused"
    OVER = "over"
    CLOSED = "closed"
    """It never started."""


LIVE = (Status.FORMING, Status.PLAYING, Status.PAUSED)


class Role(StrEnum):
    INVITED = "invited"
    SEATED = "seated"
    WATCHING = "watching"
    GONE = "gone"


class Stage(StrEnum):
    """Where a piece of mail is in its queue."""

    WAITING = "waiting"
    DONE = "done"
    SET_ASIDE = "aside"


class _Row(SQLModel):
    # SQLModel would also tell pydantic of each change, which checks nothing and takes far longer.
    __setattr__ = object.__setattr__  # type: ignore[assignment]


class Mark(_Row, table=True):
    """A named fact about the site, such as how far the inbox has been read."""

    __tablename__ = "marks"
    name: str = Field(primary_key=True)
    value: Any = Field(default=None, sa_type=JSON)


class Person(_Row, table=True):
    __tablename__ = "people"
    __table_args__ = _NEVER_REUSED
    id: int = _key()
    address: str | None = Field(default=None, unique=True)
    """None once they have asked to be forgotten."""
    aliases: list[str] = _json(list)
    """Other addresses from which their tokens may be sent."""
    name: str | None = None
    html: bool = True
    all_updates: bool = False
    wants_json: bool = False
    timezone: str = "UTC"
    away_until: float | None = _time()
    created: float = _time(index=True)
    proved: bool = False
    unsubscribed: bool = False
    banned: bool = False
    bouncing: bool = False

    @property
    def known_as(self) -> str:
        return self.name or (f"Player {self.id}" if self.address else "A former player")


class Table(_Row, table=True):
    __tablename__ = "tables"
    __table_args__ = (_only("tables_expiring", "expires IS NOT NULL", "expires"), _NEVER_REUSED)
    id: int = _key()
    name: str = Field(unique=True)
    game: str
    rules_version: int
    status: Status = Field(default=Status.FORMING, sa_type=String, index=True)
    host_id: int = _link("people.id", index=True)
    options: dict[str, str] = _json(dict)
    """As typed at NEW, for a rematch."""
    setup: dict[str, Any] = _json(dict)
    players: int
    open_seats: int = 0
    deadline: float | None = _time()
    grace: float = _time()
    weekend_zone: str | None = None
    """If set, the clock stops on that zone's weekends."""
    created: float = _time()
    expires: float | None = _time()
    """When an unfilled table closes, or a pause runs out."""
    paused: float | None = _time()
    paused_by_host: bool = False
    host_delay: float = Field(default=0, sa_type=Double)
    """How much time the host's pauses and extensions have taken."""
    ended: float | None = _time(index=True)
    rematch: str | None = None
    rated: bool = True

    seed: str
    claims: list[str | None] = _json(list)
    contributions: list[str] = _json(list)
    state: str | None = None
    """A cache of what the log leads to."""
    step: int = 0
    chain: str = ""
    entries: int = 0
    events: int = 0
    translating: int | None = None
    """The number of the game's translation that has been queued."""


class Member(_Row, table=True):
    """Somebody's place at a table. A bot has no person."""

    __tablename__ = "members"
    __table_args__ = (_only("members_alarms", "alarm IS NOT NULL", "alarm"), _NEVER_REUSED)
    id: int = _key()
    table_id: int = _link("tables.id", index=True)
    person_id: int | None = _link("people.id", index=True)
    role: Role = Field(sa_type=String)
    seat: str | None = None
    """The seat claimed, and from the start the seat held."""
    name: str = ""
    """As it was at the start, so that a name cannot carry a message."""
    invited: bool = False
    supplied: bool = False
    """The host typed their address, and so may be shown it."""
    contribution: str = ""
    seen: int = 0
    """How many of the table's events had happened at their last mail."""
    muted: list[int] = _json(list)
    orders: list[dict[str, Any]] = _json(list)

    decision: int | None = None
    """The game's number for the decision that waits for them."""
    asked: int = 0
    """How many decisions they have been given. A ticket is fresh while it has the same count."""
    due: float | None = _time()
    alarm: float | None = _time()
    """When the clock next has something to do for them."""
    reminded: bool = False
    warned: bool = False
    missed_in_a_row: int = 0
    missed: int = 0
    excused_until: float | None = _time()
    """Up to when an absence has been added to their deadline."""
    away_used: float = Field(default=0, sa_type=Double)
    stand_in: bool = False
    """A bot holds the seat until they write."""


class LogEntry(_Row, table=True):
    __tablename__ = "log"
    table_id: int = _link("tables.id", primary_key=True)
    number: int = Field(primary_key=True)
    entry: dict[str, Any] = _json(dict)
    seal: str
    at: float = _time()
    reveals: bool = False
    automatic: bool = False
    """A bot, a standing order or a translation made it, as a consequence of an earlier entry."""


class StoredEvent(_Row, table=True):
    __tablename__ = "events"
    table_id: int = _link("tables.id", primary_key=True)
    number: int = Field(primary_key=True)
    audience: list[str] = _json(list)
    """Seats, or `*`, or `@id` for what is private to one member."""
    text: str
    """`<@id>` in it stands for a member, so that no name or address is stored here."""
    quotes: list[list[str]] = _json(list)
    speaker_id: int | None = Field(default=None, sa_type=_Id)
    """For talk: the member who spoke."""


class Ticket(_Row, table=True):
    """What the token of one of our mails stands for."""

    __tablename__ = "tickets"
    token: str = Field(primary_key=True)
    person_id: int = _link("people.id", index=True)
    member_id: int | None = _link("members.id", index=True)
    asked: int | None = None
    """`Member.asked`, if a decision was waiting when the mail was sent."""
    memory: bytes = Field(default=b"", sa_type=LargeBinary)
    """What the mail said, compressed, so that quotes of it can be recognised."""
    held: dict[str, Any] | None = Field(default=None, sa_type=JSON(none_as_null=True))
    """What a reply of CONFIRM carries out."""
    created: float = _time(index=True)


class InboxItem(_Row, table=True):
    __tablename__ = "inbox"
    __table_args__ = (_only("inbox_waiting", "stage = 'waiting'", "id"), _NEVER_REUSED)
    id: int = _key()
    lane: str
    """Mail in one lane is handled in the order of arrival."""
    raw: bytes | None = Field(default=None, sa_type=LargeBinary)
    size: int
    envelope_from: str | None = None
    envelope_to: list[str] = _json(list)
    arrived: float = _time(index=True)
    stage: Stage = Field(default=Stage.WAITING, sa_type=String)
    attempts: int = 0
    """How many processes have claimed it. More than one means that one of them died."""
    holder: int | None = None
    """The process that has claimed it. See `Presence`."""
    sender: str | None = Field(default=None, index=True)
    outcome: str = ""


class OutboxItem(_Row, table=True):
    __tablename__ = "outbox"
    __table_args__ = (
        _only("outbox_waiting", "stage = 'waiting'", "priority", "id"),
        _only("outbox_lanes", "stage = 'waiting'", "lane", "id"),
        _NEVER_REUSED,
    )
    id: int = _key()
    lane: str
    """Mail in one lane, a person at a table, goes out in order."""
    recipient: str = Field(index=True)
    kind: str
    priority: int
    """Lower goes first."""
    person_id: int | None = Field(default=None, sa_type=_Id)
    """None for a last mail to somebody forgotten. The row goes when the mail has."""
    raw: bytes | None = Field(default=None, sa_type=LargeBinary)
    created: float = _time(index=True)
    not_before: float = _time()
    stage: Stage = Field(default=Stage.WAITING, sa_type=String)
    attempts: int = 0
    holder: int | None = None
    sent: float | None = _time(index=True)
    outcome: str = ""


class TranslationJob(_Row, table=True):
    __tablename__ = "translations"
    __table_args__ = _NEVER_REUSED
    id: int = _key()
    table_id: int = _link("tables.id", index=True)
    text: str
    path: list[str] = _json(list)
    number: int | None = None
    """The game's number for it; None for talk."""
    talk: dict[str, Any] = _json(dict)
    created: float = _time()
    not_before: float = _time()
    attempts: int = 0
    holder: int | None = None
    outcome: str = ""


class Tally(_Row, table=True):
    """A count that lapses: a rate limit, or with a limit of one, a mail already seen."""

    __tablename__ = "tallies"
    key: str = Field(primary_key=True)
    count: int = 0
    expires: float = _time(index=True)


class Standing(_Row, table=True):
    __tablename__ = "standings"
    game: str = Field(primary_key=True)
    person_id: int = _link("people.id", index=True, primary_key=True)
    games: int = 0
    wins: int = 0
    missed: int = 0
    points: float = Field(default=0, sa_type=Double)
    mu: float | None = Field(default=None, sa_type=Double)
    sigma: float | None = Field(default=None, sa_type=Double)


class Ruling(_Row, table=True):
    """The log of what moderators have done."""

    __tablename__ = "rulings"
    id: int = _key()
    at: float = _time()
    moderator_id: int | None = _link("people.id")
    """None for the operator's shell."""
    table_id: int | None = _link("tables.id", index=True)
    person_id: int | None = _link("people.id")
    """Whom it was about."""
    command: str
