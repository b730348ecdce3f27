"""One table with everyone at it, loaded and locked for the length of a transaction."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

from sqlmodel import Session

from pbem.kit import EVERYONE, Event, Refusal
from pbem.kit.match import AnyGame, Entry, Match, Opening
from pbem.kit.page import Block, Quote
from pbem.kit.record import make_record
from pbem.referee.actor import ReplyContext
from pbem.referee.tables import conversations
from pbem.referee.tables.mentions import END_OF_HEADLINE, mention, stored_text, with_mentions
from pbem.store import history
from pbem.store.history import EventRow
from pbem.store.models import (
    LIVE,
    LogEntry,
    Member,
    Person,
    Role,
    Status,
    StoredEvent,
    Table,
    add_row,
)

GAME_MISSING = (
    "That table's game is not installed here at present. Its clocks are stopped, and it goes on "
    "where it was when the game is back."
)

_AS_IT_IS = {
    Status.FORMING: "This game has not started yet.",
    Status.PLAYING: "This game is not paused.",
    Status.PAUSED: "This game is paused.",
    Status.OVER: "This game is over.",
    Status.CLOSED: "This table is closed.",
}


def audience_of(member: Member) -> str:
    """An event's audience that is this member, and not whoever holds their seat later."""
    return f"@{member.id}"


def may_see(member: Member, event: EventRow) -> bool:
    if event.speaker_id in member.muted:
        return False
    seat = member.seat if member.role == Role.SEATED else None
    return any(name in ("*", seat, audience_of(member)) for name in event.audience)


class Logged(NamedTuple):
    """See `LogEntry`."""

    entry: Entry
    seal: str
    reveals: bool
    automatic: bool


class Membership(NamedTuple):
    table: "LockedTable"
    member: Member


@dataclass(eq=False)
class LockedTable:
    session: Session
    row: Table
    members: list[Member]
    people: dict[int, Person]
    """Each person is kept under the id of their member."""
    _game: AnyGame | None
    now: float

    def __post_init__(self) -> None:
        self._views: dict[tuple[str, str | None], object] = {}
        self._facts: dict[int, list[object]] = {}
        # What has happened in this transaction
        self.started_now = False
        self.end_is_news = False
        """Its game has ended, and `ON_GAME_END` has yet to run."""
        self.new_events: list[EventRow] = []
        self.echoes: dict[int, int] = {}
        """For each that only repeats what a member has just sent, by its number: their id."""
        self.to_notify: set[int] = set()
        """The ids of the members who must be told at once how the table stands."""
        self.must_reach: set[int] = set()
        """The ids of those whose mail is urgent: a new decision, a reminder or a second try."""
        self.writers: set[int] = set()
        """The ids of the members who have written to the table, and so wait for no talk."""
        self.on_page: set[int] = set()
        """The ids of those who have the table's page before them, as it will be at the end."""
        self.is_only_looked_at = False
        self.reminders: dict[int, str] = {}
        """The text of each reminder, under the id of the member who is to get it."""
        self.newly_asked: set[int] = set()
        """The ids of those whose decision has to be put to them, unless an order answers it."""

    # Who is here

    def with_role(self, role: Role) -> list[Member]:
        return [member for member in self.members if member.role == role]

    @property
    def seated(self) -> list[Member]:
        return self.with_role(Role.SEATED)

    @property
    def host(self) -> Member | None:
        member = None if self.row.tournament_id else self.member_for(self.row.host_id)
        return (
            member if member and (member.role == Role.SEATED or not self.row.host_plays) else None
        )

    def has_seated(self, person: Person) -> bool:
        """Says whether the person has a seat, or had one at any time in the game."""
        own = (member for member in self.members if person.id and member.person_id == person.id)
        return any(member.role == Role.SEATED or member.seat for member in own)

    def member(self, member_id: int | None) -> Member:
        return next(member for member in self.members if member.id == member_id)

    def member_for(self, person_id: int | None) -> Member | None:
        here = (member for member in self.members if member.role != Role.GONE)
        return next((m for m in here if person_id and m.person_id == person_id), None)

    def seat_holder(self, seat: str) -> Member:
        for member in self.seated if self.started else ():
            if member.seat == seat:
                return member
        seats = ", ".join(m.seat for m in self.seated if m.seat and self.started)
        raise Refusal(
            f"Nobody here has the seat {seat}. The seats are {seats}."
            if seats
            else "Seats are given out when the game starts."
        )

    def holders(self) -> dict[str, int]:
        """The id of the member in each seat, once the game has started."""
        return {member.seat: member.id for member in self.seated if member.seat and self.started}

    def holders_in_the_story(self, fact: int | None) -> dict[str, int]:
        """The same for the time of one of the game's facts. With none, it leaves out the seats
        that have changed hands, since no one name would be true of them."""
        holders = self.holders()
        for seat in [*holders]:
            earlier, *later = (member for member in self.members if member.seat == seat)
            if later and fact is None:
                del holders[seat]
            elif later:
                came = [m for m in later if len(self.facts(m.first_entry)) <= (fact or 0)]
                holders[seat] = [earlier, *came][-1].id
        return holders

    @property
    def company(self) -> list[Member]:
        """The people who share the talk before and after the game, or will once they join."""
        here = (Role.SEATED, Role.INVITED) if self.live else (Role.SEATED,)
        return [m for m in self.members if m.person_id and (m.role in here or m is self.host)]

    def handle(self, member: Member) -> str:
        """What a command calls them: their seat, or without one a number that stays theirs."""
        return (self.started and member.seat) or f"#{self.members.index(member) + 1}"

    def named(self, handle: str) -> Member:
        """A number also finds somebody who spoke and then left, so that they can be reported."""
        if not handle.startswith("#"):
            return self.seat_holder(handle)
        for member in self.members[int(handle[1:]) - 1 :][:1]:
            if member in self.company or any(e.speaker_id == member.id for e in self.events()):
                return member
        raise Refusal("There is nobody of that number at this table.")

    def add_member(self, person: Person | None, role: Role, *, seat: str | None = None) -> Member:
        """A new member, or with no person a bot."""
        member = Member(
            table_id=self.row.id,
            person_id=person.id if person else None,
            role=role,
            seat=seat,
            name=person.known_as if person else "",
            seen=self.row.events,
            owed=[conversations.COMMITMENT] if person else None,
            first_entry=self.row.entries,
        )
        self.session.add(member)
        self.session.flush()
        self.members.append(member)
        if person:
            self.people[member.id] = person
        return member

    # What happens

    def notify(self, members: Iterable[Member | None]) -> None:
        self.to_notify.update(member.id for member in members if member)

    def announce(self, text: str, *, to: Iterable[Member] | None = None, key: bool = True) -> None:
        """Tell everyone, or only these. Without `key`, the news waits for their next mail."""
        self.add_event(Event(EVERYONE if to is None else [*map(audience_of, to)], text, key=key))

    def announce_deed(self, member: Member, deed: str, *, is_a_headline: bool = False) -> None:
        """The news waits for everyone's next mail, and the member's own receipt leaves it out."""
        self.echoes[self.row.events] = member.id
        text = f"{mention(member)} {deed}."
        self.announce(f"{text}{END_OF_HEADLINE}{text}" if is_a_headline else text, key=False)

    def announce_to(self, member: Member | None, text: str, *quotes: Quote) -> None:
        if member:
            self.add_event(Event([audience_of(member)], text, quotes))
            self.to_notify.add(member.id)

    def tell(self, events: Iterable[Event], mover: str | None = None) -> None:
        """Adds a game's events, with each seat in them tied to whoever has it now."""
        tied = partial(with_mentions, game=self.game, holders=self.holders())
        for event in events:
            if event.echoes and mover:
                self.echoes[self.row.events] = self.seat_holder(mover).id
            quotes = [replace(quote, label=tied(quote.label)) for quote in event.quotes]
            self.add_event(replace(event, text=tied(stored_text(event)), quotes=quotes))

    def add_event(
        self, event: Event, speaker_id: int | None = None, conversation: str | None = None
    ) -> None:
        if not event.text and not event.quotes:
            return  # it only carries a fact for the dossier
        quotes = [[quote.label, quote.text] for quote in event.quotes]
        audience = list(event.audience)
        stored = EventRow(self.row.events, audience, event.text, quotes, speaker_id, conversation)
        self.row.events += 1
        add_row(self.session, StoredEvent, table_id=self.row.id, **stored._asdict())
        self.new_events.append(stored)
        if speaker_id and speaker_id not in self.people:
            return  # a bot's words cause no mail
        for member in self.members:
            person = self.people.get(member.id)
            present = member.role in (Role.SEATED, Role.WATCHING)
            if not (person and present and may_see(member, stored)) or member.id == speaker_id:
                continue
            if conversation:
                conversations.update(member, conversation, spoken=self.row.events)
            elif event.key or person.all_updates:
                self.to_notify.add(member.id)

    def events(self, since: int = 0, talk: Collection[str] = ()) -> list[EventRow]:
        if not talk and since >= self.row.events - len(self.new_events):
            return [event for event in self.new_events if event.number >= since]
        return history.events(self.session, self.row.id, since, talk)

    def events_for(self, member: Member, since: int) -> list[EventRow]:
        return [event for event in self.events(since) if may_see(member, event)]

    def context_for(self, member: Member) -> ReplyContext:
        """What an answer is bound to, if the member is shown the table as it is now."""
        return ReplyContext(
            self.row.id,
            member.id,
            member.asked if member.may_answer else None,
            by_token=True,
            decisions=member.asked,
            stage=self.stage,
            decision=member.decision,
            orders=member.orders,
            holders=[each.id for each in self.seated] if self.started else [],
        )

    def unseen_by(self, member: Member, talk: Collection[str] = ()) -> list[EventRow]:
        """Lists all their news, or only that of these conversations, if any are named.

        Their own talk is news to them only in the answer to the mail that said it.
        """
        owed = {*(member.owed or ())} - {conversations.COMMITMENT}
        seen = partial(conversations.seen, member)
        since = min([*map(seen, talk or [""]), *owed])
        return [
            event
            for event in self.events(since, talk)
            if may_see(member, event)
            if event.number in owed or event.number >= seen(event.conversation)
            if event.speaker_id != member.id or event in self.new_events
        ]

    # The game

    @property
    def has_game(self) -> bool:
        """Says whether the game is installed. If not, the table can only be left or ended."""
        return self._game is not None

    @property
    def game(self) -> AnyGame:
        if self._game is None:
            raise Refusal(GAME_MISSING)
        return self._game

    @property
    def live(self) -> bool:
        return self.row.status in LIVE

    @property
    def started(self) -> bool:
        return self.row.state is not None

    @property
    def in_play(self) -> bool:
        return self.live and self.started

    @property
    def played_out(self) -> bool:
        """False for a game that was ended early."""
        return self.has_game and self.match.over

    def require(self, *allowed: Status) -> None:
        """Raises `Refusal`, which says how the table stands, unless it has one of these."""
        if self.row.status not in allowed:
            is_too_late = self.in_play and allowed == (Status.FORMING,)
            raise Refusal(
                "This game has already started." if is_too_late else _AS_IT_IS[self.row.status]
            )

    @property
    def opening(self) -> Opening:
        row = self.row
        return Opening(row.setup, row.claims, row.seed, row.contributions)

    @cached_property
    def match(self) -> Match:
        assert self.row.state is not None
        state = self.game.codec.validate_json(self.row.state)
        return Match(self.game, self.opening.key, state, self.row.step, self.row.chain)

    @property
    def stage(self) -> int:
        return self.game.stage(self.match.state) if self.started else 0

    def view(self, member: Member) -> object:
        """Made once for each position, as a mail asks for it many times."""
        seat = member.seat if member.role == Role.SEATED else None
        if (self.match.chain, seat) not in self._views:
            self._views[self.match.chain, seat] = self.match.view(seat)
        return self._views[self.match.chain, seat]

    def waits_for(self, member: Member) -> bool:
        return self.row.status == Status.PLAYING and member.decision is not None

    def listens_to(self, member: Member) -> bool:
        """Says whether the table waits for them, or would take a change to their sheet."""
        return self.row.status == Status.PLAYING and member.may_answer

    def log(self) -> list[Logged]:
        rows = history.log(self.session, self.row.id)
        return [Logged(Entry(**row[0]), *row[1:]) for row in rows]

    def entries(self) -> list[Entry]:
        return [logged.entry for logged in self.log()]

    def facts(self, entries: int | None = None) -> list[object]:
        """Gives the events' facts. They are not stored, so this replays the log or its start."""
        key = self.row.entries if entries is None else entries
        if key not in self._facts:
            _, events = Match.replay(self.game, self.opening, self.entries()[:key])
            self._facts[key] = [event.fact for event in events if event.fact is not None]
        return self._facts[key]

    @cached_property
    def dossier(self) -> list[Block]:
        """What a game that has ended reveals. It takes a replay, so all readers share it."""
        game, match = self.game, self.match
        return list((game.dossier if match.over else game.early_dossier)(match.state, self.facts()))

    @cached_property
    def record(self) -> dict[str, Any]:
        """The `record.json` of a game that has ended. It too takes a replay."""
        seals = [Match.begin(self.game, self.opening)[0].seal, *(row.seal for row in self.log())]
        return make_record(self.game, self.row.name, self.opening, self.entries(), seals)

    @property
    def public_seal(self) -> str:
        """Gives the seal after the last public input. A later one would betray a sealed answer."""
        return (self.live and self.row.public_seal) or self.match.seal

    def is_private(self, entry: Entry, *, reveals: bool) -> bool:
        """Says whether this is an any-time move that shows nothing, such as a sealed guess."""
        if entry.kind != "move" or reveals:
            return False
        return not self.game.grammar.parse(entry.command or "").command.answers

    def log_entry(self, entry: Entry, *, reveals: bool = False, automatic: bool = False) -> None:
        """Log an input that the match has just taken."""
        self.row.entries += 1
        add_row(
            self.session,
            LogEntry,
            table_id=self.row.id,
            number=self.row.entries,
            entry=vars(entry),
            seal=self.match.seal,
            at=self.now,
            reveals=reveals,
            automatic=automatic,
        )
        self.save_match()

    def save_match(self) -> None:
        self.row.state = self.game.codec.dump_json(self.match.state).decode()
        self.row.step, self.row.chain = self.match.step, self.match.chain
