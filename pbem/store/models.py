"""The database's tables.

Times are seconds since the epoch. A JSON value is replaced, never changed in place.
"""

from enum import StrEnum
from functools import cache
from typing import Any

import sqlalchemy
from sqlalchemy import JSON, BigInteger, Double, Index, Integer, LargeBinary, String, text
from sqlmodel import Field, Session, SQLModel

_Id: Any = BigInteger().with_variant(Integer(), "sqlite")
# Without this SQLite gives a deleted row's id to the next one.
_NEVER_REUSED = {"sqlite_autoincrement": True}
_insert = cache(sqlalchemy.insert)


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


def _flag(*, default: bool = False) -> Any:
    """For a column that was added to rows that already existed."""
    existing = sqlalchemy.true() if default else sqlalchemy.false()
    return Field(default=default, sa_column_kwargs={"server_default": existing})


def _optional_json() -> Any:
    return Field(default=None, sa_type=JSON(none_as_null=True))


def _partial_index(name: str, condition: str, *columns: str) -> Index:
    """An index of the few rows that are waiting, however many are done.

    The migrations give PostgreSQL the same condition. Naming it here would load its dialect.
    """
    return Index(name, *columns, sqlite_where=text(condition))


def table_of(model: type[SQLModel]) -> sqlalchemy.Table:
    """For statements that bypass the ORM."""
    return model.metadata.tables[str(model.__tablename__)]


def add_row(session: Session, model: type[SQLModel], **values: object) -> None:
    """For a row that this transaction will not change, and so needs no ORM object."""
    session.connection().execute(_insert(table_of(model)), values)


class Status(StrEnum):
    FORMING = "forming"
    PLAYING = "playing"
    PAUSED = "paused"
    OVER = "over"
    CLOSED = "closed"
    """It never started."""


IN_PLAY = (Status.PLAYING, Status.PAUSED)
LIVE = (Status.FORMING, *IN_PLAY)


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


class Purpose(StrEnum):
    """What would be lost with an outgoing mail."""

    NEWS = "news"
    """Nothing, as a later mail about its table can say the same."""
    ANSWER = "answer"
    NOTICE = "notice"
    """Words that its reader has not asked for, and cannot ask for again."""


class _Row(SQLModel):
    # Rows are never validated, and building the validators would slow the start of each command.
    model_config = SQLModel.model_config | {"defer_build": True}


class SiteValue(_Row, table=True):
    """A named value of the site, such as how far the inbox has been read."""

    __tablename__ = "marks"
    name: str = Field(primary_key=True)
    value: Any = Field(default=None, sa_type=JSON)


class Person(_Row, table=True):
    __tablename__ = "people"
    __table_args__ = _NEVER_REUSED
    id: int = _key()
    address: str | None = Field(default=None, unique=True)
    """None once they have asked to be forgotten."""
    mailbox: str | None = Field(default=None, index=True)
    """What `mailbox_of` gives for it. Release 1 may have made several people of one."""
    aliases: list[str] = _json(list)
    """Other addresses from which their tokens may be sent."""
    name: str | None = None
    earlier_names: list[str] | None = _optional_json()
    """Kept so that FORGET ME can find them in the text of other people's tickets."""
    html: bool = True
    all_updates: bool = False
    wants_json: bool = False
    receipts: bool = _flag(default=True)
    timezone: str = "UTC"
    """The one they chose, or until then the offset of their last mail, such as `UTC+01:00`."""
    chose_timezone: bool = _flag()
    away_until: float | None = _time()
    away_bot: bool = _flag()
    """During this absence a bot is to play for them."""
    created: float = _time(index=True)
    proved: bool = False
    unsubscribed: bool = False
    seats_held_until: float | None = _time()
    """The latest `Member.held_until` of theirs, which spares most mail a look-up."""
    banned: bool = False
    bouncing: bool = False
    endings: list[list[str]] | None = _optional_json()
    """Release 2 kept hashes of their mails' last lines here. FORGET ME still clears them."""

    @property
    def gets_mail(self) -> bool:
        """Other than answers to their own."""
        return bool(self.address) and not (self.unsubscribed or self.bouncing or self.banned)

    @property
    def known_as(self) -> str:
        return self.name or self.placeholder_name

    @property
    def placeholder_name(self) -> str:
        return f"Player {self.id}" if self.address else "A former player"


class Table(_Row, table=True):
    __tablename__ = "tables"
    __table_args__ = (
        _partial_index("tables_expiring", "expires IS NOT NULL", "expires"),
        _partial_index("tables_of_tournaments", "tournament_id IS NOT NULL", "tournament_id"),
        _NEVER_REUSED,
    )
    id: int = _key()
    name: str = Field(unique=True)
    game: str
    rules_version: int
    status: Status = Field(default=Status.FORMING, sa_type=String, index=True)
    host_id: int = _link("people.id", index=True)
    host_plays: bool = _flag(default=True)
    tournament_id: int | None = Field(default=None, sa_type=_Id)
    """If set, the table has no host, and `host_id` is the organiser."""
    heat: int | None = None
    """None for a tournament's final."""
    options: dict[str, str] = _json(dict)
    """As the host typed them, for a change or a rematch."""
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
    paused_for_return: bool = _flag()
    """The last person at it has unsubscribed, and may come back."""
    host_delay: float = Field(default=0, sa_type=Double)
    """How much time the host's pauses and extensions have taken."""
    ended: float | None = _time(index=True)
    rematch: str | None = None
    rated: bool = True
    """False if a bot moved here under release 1, which did not record for whom."""
    held_for_moderators: list[dict[str, Any]] | None = _optional_json()
    """Reports and messages that they may read only after the game, as they play in it."""
    public_seal: str | None = None
    """Set while the log ends in entries of which others must not learn: the seal before them."""
    suspended: dict[str, Any] | None = _optional_json()
    """While its game is not installed: since when, and how long it had left to `expires`."""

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
    revision: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    """It rises whenever an open page may have changed. No page shows it."""


class Member(_Row, table=True):
    """Somebody's place at a table. A bot has no person."""

    __tablename__ = "members"
    __table_args__ = (
        _partial_index("members_alarms", "alarm IS NOT NULL", "alarm"),
        _partial_index("members_mail_due", "mail_due IS NOT NULL", "mail_due"),
        _partial_index("members_replays", "replay_key IS NOT NULL", "replay_key"),
        _NEVER_REUSED,
    )
    id: int = _key()
    table_id: int = _link("tables.id", index=True)
    person_id: int | None = _link("people.id", index=True)
    role: Role = Field(sa_type=String)
    seat: str | None = None
    """The seat claimed, and from the start the seat held."""
    name: str = ""
    """In a game with `fixed_names`, as it was at the start."""
    invited: bool = False
    supplied: bool = False
    """The host typed their address, and so may be shown it."""
    contribution: str = ""
    seen: int = 0
    """How many of the table's events had happened at their last mail."""
    owed: list[int] | None = _optional_json()
    """The events that count as unseen all the same, as the mail that told them did not arrive."""
    conversations: dict[str, dict[str, Any]] | None = _optional_json()
    """Their `Progress` in each."""
    mail_due: float | None = _time()
    """When the talk that has gathered goes out to them, or a mail is sent again."""
    resend_at: float | None = _time()
    """Set while they are owed what a bounced mail said."""
    waiting_talk: list[int] | None = _optional_json()
    """The events of talk that is for them, and that they may not be given yet."""
    on_page: float | None = _time()
    """When they last used the table's page."""
    put_off: float | None = _time()
    """When the mail goes that has waited because they were on the page."""
    replay_key: str | None = None
    """Set while they share the finished game."""
    muted: list[int] = _json(list)
    calls_off_until: float | None = _time()
    """When their vote to call the game off lapses."""
    last_tap: str | None = None
    """A hash of their last commands here, with what those replied to."""
    orders: list[dict[str, Any]] = _json(list)

    decision: int | None = None
    """The game's number for the decision that waits for them."""
    sealed_round: int | None = None
    """The one in which they have a sheet. They keep its deadline while the sheet is in."""
    asked: int = 0
    """How many decisions they have been given, a whole sheet being one. A ticket is fresh while it
    has the same count."""
    clock_for: str | None = None
    """The decision or round that their seat's clock runs for, even while a bot plays the seat."""
    due: float | None = _time()
    alarm: float | None = _time()
    """When the clock next has something to do for them."""
    out_of_reach: float = Field(default=0, sa_type=Double, sa_column_kwargs={"server_default": "0"})
    """How much has been added to this deadline because our mail did not reach them."""
    reminded: bool = False
    warned: bool = False
    missed_in_a_row: int = 0
    missed: int = 0
    excused_until: float | None = _time()
    """Up to when an absence has been added to their deadline."""
    away_used: float = Field(default=0, sa_type=Double)
    stand_in: bool = False
    """A bot holds the seat until they write, or with `on_holiday` until their absence ends."""
    on_holiday: bool = _flag()
    bot_moves: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    first_entry: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    """The length of the log when they came. Their seat's moves before that were another's."""
    absence_told: float | None = _time()
    """The end of the absence for which the table last heard that it waits."""
    held_until: float | None = _time()
    """They left by unsubscribing, and may take the seat back until then."""
    before_move: dict[str, Any] | None = _optional_json()
    """Their clock, and the numbers of entries and events, as they were before their last move."""
    given_back: float | None = _time()
    """By how many seconds the table's clocks have been moved since then."""

    @property
    def may_answer(self) -> bool:
        """A decision waits for them, or they can still change their sheet."""
        return self.decision is not None or self.sealed_round is not None


class Tournament(_Row, table=True):
    __tablename__ = "tournaments"
    __table_args__ = _NEVER_REUSED
    id: int = _key()
    name: str = Field(unique=True)
    game: str
    rules_version: int
    status: Status = Field(default=Status.FORMING, sa_type=String)
    organiser_id: int = _link("people.id", index=True)
    options: dict[str, str] = _json(dict)
    """As the organiser typed them."""
    heats: int
    size: int
    table_columns: dict[str, Any] = _json(dict)
    """What the options come to for each table, settled so that opening one cannot be refused."""
    seed: str
    tables_left: int = 0
    """Those that have been opened, and whose results are not in."""
    champion_id: int | None = Field(default=None, sa_type=_Id)
    """An entrant."""
    created: float = _time()
    expires: float | None = _time(index=True)
    """When it stops waiting for answers."""
    ended: float | None = _time(index=True)


class Entrant(_Row, table=True):
    """Somebody's place in a tournament."""

    __tablename__ = "entrants"
    __table_args__ = _NEVER_REUSED
    id: int = _key()
    tournament_id: int = _link("tournaments.id", index=True)
    person_id: int = _link("people.id", index=True)
    role: Role = Field(sa_type=String)
    name: str = ""
    """As it was at the start, so that the standings cannot carry a message."""
    contribution: str = ""
    """To the luck of their tables. Set once they have joined."""
    may_return: bool = True
    """False once the organiser has taken back the invitation."""
    was_drawn: bool = False
    """They were given seats, and so are in the standings."""
    is_finalist: bool = False
    replaces_id: int | None = Field(default=None, sa_type=_Id)
    """For a substitute: the entrant whose seats they are offered."""
    results: list[dict[str, Any]] = _json(list)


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
    conversation: str | None = None
    """For talk: `*`, or the ids of the members who are in it."""


PLACES = (Member.person_id, Entrant.person_id, Tournament.organiser_id)
"""The columns that show that a person has had a part in a game."""


class Ticket(_Row, table=True):
    """What the token of one of our mails stands for."""

    __tablename__ = "tickets"
    __table_args__ = (
        _partial_index("tickets_of_tournaments", "tournament_id IS NOT NULL", "tournament_id"),
    )
    token: str = Field(primary_key=True)
    person_id: int = _link("people.id", index=True)
    member_id: int | None = _link("members.id", index=True)
    tournament_id: int | None = Field(default=None, sa_type=_Id)
    """Only for a mail that is about no table."""
    asked: int | None = None
    """`Member.asked`, if a decision was waiting when the mail was sent."""
    memory: bytes = Field(default=b"", sa_type=LargeBinary)
    """What the mail said, compressed, so that quotes of it can be recognised."""
    held: dict[str, Any] | None = _optional_json()
    """The question that the mail asked, with what its answer carries out."""
    shown: dict[str, Any] | None = _optional_json()
    """What else a reply is read against. See `ReplyContext`."""
    created: float = _time(index=True)


class Browser(_Row, table=True):
    """One that has asked for a code, or is signed in. Its cookie and its code are kept hashed."""

    __tablename__ = "browsers"
    key: str = Field(primary_key=True)
    person_id: int = _link("people.id", index=True)
    signed_in: bool = False
    code: str | None = None
    tries: int = 0
    expires: float = _time(index=True)


class InboxItem(_Row, table=True):
    __tablename__ = "inbox"
    __table_args__ = (
        _partial_index("inbox_waiting", "stage = 'waiting'", "id"),
        _partial_index("inbox_set_aside", "stage = 'aside'", "id"),
        _NEVER_REUSED,
    )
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
    """The process that has claimed it. See `AdvisoryLocks`."""
    sender: str | None = Field(default=None, index=True)
    outcome: str = ""


class OutboxItem(_Row, table=True):
    __tablename__ = "outbox"
    __table_args__ = (
        _partial_index("outbox_waiting", "stage = 'waiting'", "priority", "id"),
        _partial_index("outbox_lanes", "stage = 'waiting'", "lane", "id"),
        _partial_index("outbox_refused", "refused IS NOT NULL", "refused"),
        _NEVER_REUSED,
    )
    id: int = _key()
    lane: str
    """Mail in one lane, a person at a table, goes out in order."""
    recipient: str = Field(index=True)
    kind: str
    priority: int
    """See `Priority`."""
    held: bool = _flag()
    """It is rationed: it goes only if the day's budget has room for its class."""
    token: str | None = None
    member_id: int | None = Field(default=None, sa_type=_Id)
    asked: int | None = None
    """`Member.asked`, if it shows their open decision."""
    purpose: Purpose = Field(
        default=Purpose.NEWS, sa_type=String, sa_column_kwargs={"server_default": "news"}
    )
    tells: list[int] | None = _optional_json()
    """The numbers of the events in it, in case they have to be told again. See `Member.owed`."""
    refused: float | None = _time()
    """When the relay last refused it, or it bounced, unless there is no such mailbox."""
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


class Counter(_Row, table=True):
    """An expiring counter, for rate limits and duplicate detection."""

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
