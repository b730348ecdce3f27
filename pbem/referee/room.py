"""One table with everyone at it, loaded and locked for the length of a transaction."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from sqlmodel import Session

from pbem.kit import EVERYONE, Event, Refusal
from pbem.kit.match import AnyGame, Entry, Match, Opening
from pbem.kit.page import Quote
from pbem.store.journal import Happening, Journal, Logged
from pbem.store.models import LIVE, LogEntry, Member, Person, Role, Status, StoredEvent, Table


def private(member: Member) -> str:
    """The audience that is this member, and not whoever holds their seat later."""
    return f"@{member.id}"


def mention(member: Member) -> str:
    """Stands for a member in an event. Each reader is shown what they may know of them."""
    return f"<@{member.id}>"


def may_see(member: Member, event: Happening) -> bool:
    if event.speaker_id in member.muted:
        return False
    seat = member.seat if member.role == Role.SEATED else None
    return any(name in ("*", seat, private(member)) for name in event.audience)


class Company(NamedTuple):
    table: Table
    members: list[Member]
    people: dict[int, Person]
    """By the id of their member."""


class Room:
    def __init__(
        self, session: Session, journal: Journal, company: Company, game: AnyGame, now: float
    ) -> None:
        self.session = session
        self.journal = journal
        self.table, self.members, self.people = company
        self.game = game
        self.now = now
        self.fresh_events: list[Happening] = []
        self._fresh_entries: list[Logged] = []
        self.woken: set[int] = set()
        """The members who are owed a mail when this transaction ends."""
        self.asked_now: set[int] = set()
        """The members whose decision has to be put to them, unless an order answers it."""

    # Who is here

    def having(self, role: Role) -> list[Member]:
        return [member for member in self.members if member.role == role]

    @property
    def seated(self) -> list[Member]:
        return self.having(Role.SEATED)

    @property
    def host(self) -> Member | None:
        return next((m for m in self.seated if m.person_id == self.table.host_id), None)

    def member_for(self, person_id: int | None) -> Member | None:
        here = (member for member in self.members if member.role != Role.GONE)
        return next((m for m in here if person_id and m.person_id == person_id), None)

    def holder(self, seat: str) -> Member:
        for member in self.seated if self.started else ():
            if member.seat == seat:
                return member
        seats = ", ".join(m.seat for m in self.seated if m.seat and self.started)
        raise Refusal(
            f"Nobody here has the seat {seat}. The seats are {seats}."
            if seats
            else "Seats are given out when the game starts."
        )

    def admit(self, person: Person | None, role: Role, *, seat: str | None = None) -> Member:
        """A new member, or with no person a bot."""
        member = Member(
            table_id=self.table.id,
            person_id=person.id if person else None,
            role=role,
            seat=seat,
            name=person.known_as if person else "",
            seen=self.table.events,
        )
        self.session.add(member)
        self.session.flush()
        self.members.append(member)
        if person:
            self.people[member.id] = person
        return member

    # What happens

    def wake(self, members: Iterable[Member | None]) -> None:
        self.woken.update(member.id for member in members if member)

    def announce(self, text: str, *, key: bool = True) -> None:
        self.record(Event(EVERYONE, text, key=key))

    def confide(self, member: Member | None, text: str, *quotes: Quote) -> None:
        if member:
            self.record(Event([private(member)], text, quotes))
            self.woken.add(member.id)

    def record(self, event: Event, speaker_id: int | None = None) -> None:
        if not event.text and not event.quotes:
            return  # it only carries a fact for the dossier
        quotes = [[quote.label, quote.text] for quote in event.quotes]
        stored = Happening(self.table.events, list(event.audience), event.text, quotes, speaker_id)
        self.table.events += 1
        self.journal.add(StoredEvent, table_id=self.table.id, **stored._asdict())
        self.fresh_events.append(stored)
        for member in self.members:
            person = self.people.get(member.id)
            present = member.role in (Role.SEATED, Role.WATCHING)
            if person and present and (event.key or person.all_updates) and may_see(member, stored):
                self.woken.add(member.id)

    def events_for(self, member: Member, since: int) -> list[Happening]:
        first_fresh = self.table.events - len(self.fresh_events)
        older = self.journal.events(self.table.id, since) if since < first_fresh else []
        events = [*older, *self.fresh_events]
        return [event for event in events if event.number >= since and may_see(member, event)]

    # The game

    @property
    def live(self) -> bool:
        return self.table.status in LIVE

    @property
    def started(self) -> bool:
        return self.table.state is not None

    @property
    def opening(self) -> Opening:
        table = self.table
        return Opening(table.setup, table.claims, table.seed, table.contributions)

    @cached_property
    def match(self) -> Match:
        assert self.table.state is not None
        state = self.game.codec.validate_json(self.table.state)
        return Match(self.game, self.opening.key, state, self.table.step, self.table.chain)

    def view(self, member: Member) -> object:
        return self.match.view(member.seat if member.role == Role.SEATED else None)

    def awaits(self, member: Member) -> bool:
        return self.table.status == Status.PLAYING and member.decision is not None

    def log(self) -> list[Logged]:
        return [*self.journal.log(self.table.id), *self._fresh_entries]

    def append(self, entry: Entry, *, reveals: bool = False, automatic: bool = False) -> None:
        """Log an input that the match has just taken."""
        table = self.table
        table.entries += 1
        row = Logged(table.entries, vars(entry), self.match.seal, self.now, reveals, automatic)
        self.journal.add(LogEntry, table_id=table.id, **row._asdict())
        self._fresh_entries.append(row)
        self.save_match()

    def save_match(self) -> None:
        self.table.state = self.game.codec.dump_json(self.match.state).decode()
        self.table.step, self.table.chain = self.match.step, self.match.chain
