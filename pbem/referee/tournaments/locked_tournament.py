"""One tournament with its entrants, loaded and locked for the length of a transaction."""

import hmac
from collections.abc import Sequence
from typing import Any

from sqlmodel import col, select

from pbem.kit import Refusal
from pbem.kit.match import AnyGame
from pbem.kit.page import Block, Text
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.notice import Bulletin
from pbem.referee.tables.transaction import Transaction
from pbem.referee.tables.transitions import change_role, invite_again
from pbem.store.models import LIVE, Entrant, Person, Role, Status, Table, Tournament

FEWEST_PLAYERS = 2
_MAX_PLAYERS = 64


def check_room(players: int) -> None:
    if players > _MAX_PLAYERS:
        raise Refusal(f"That makes {players} players. A tournament takes {_MAX_PLAYERS}.")


class LockedTournament:
    def __init__(self, tx: Transaction, tournament_id: int) -> None:
        self.tx, session = tx, tx.session
        row = select(Tournament).where(Tournament.id == tournament_id)
        row = row.with_for_update(key_share=True) if tx.takes_locks else row
        self.row = session.exec(row.execution_options(populate_existing=True)).one()
        entered = select(Entrant, Person).join(Person).where(Entrant.tournament_id == tournament_id)
        fresh = entered.order_by(col(Entrant.id)).execution_options(populate_existing=True)
        rows = session.exec(fresh).all()
        self.entrants = [entrant for entrant, _ in rows]
        self.people = {entrant.id: person for entrant, person in rows}
        """Each person is kept under the id of their entrant."""
        self.organiser = session.get_one(Person, self.row.organiser_id)
        self.only_table: LockedTable | None = None
        """The table that a command is for, unless it is for them all."""

    @property
    def installed_game(self) -> AnyGame | None:
        return self.tx.site.rules(self.row.game, self.row.rules_version)

    @property
    def game(self) -> AnyGame:
        if game := self.installed_game:
            return game
        raise Refusal("That tournament's game is not installed here at present.")

    @property
    def live(self) -> bool:
        return self.row.status in LIVE

    @property
    def forming(self) -> bool:
        return self.row.status == Status.FORMING

    def require_live(self) -> None:
        if not self.live:
            raise Refusal(f"The tournament {self.row.name} is over.")

    def require_forming(self) -> None:
        self.require_live()
        if not self.forming:
            raise Refusal(f"The tournament {self.row.name} has already started.")

    # Who is in it

    def with_role(self, role: Role) -> list[Entrant]:
        return [entrant for entrant in self.entrants if entrant.role == role]

    @property
    def can_start(self) -> bool:
        return len(self.with_role(Role.SEATED)) >= FEWEST_PLAYERS

    def entrant_for(self, person_id: int | None) -> Entrant | None:
        """A person has one at most, even after they have left."""
        return next((each for each in self.entrants if each.person_id == person_id), None)

    def is_still_in(self, entrant: Entrant) -> bool:
        """Somebody who unsubscribes is out only until they come back."""
        person = self.people[entrant.id]
        has_left = person.unsubscribed or person.banned or not person.address
        return entrant.role == Role.SEATED and not has_left

    def seated(self, person: Person) -> Entrant | None:
        return next((e for e in self.with_role(Role.SEATED) if e.person_id == person.id), None)

    def has(self, person: Person) -> bool:
        return person is self.organiser or self.entrant_for(person.id) is not None

    def enter(self, person: Person, role: Role) -> Entrant:
        """Invite or seat somebody who is new, or who has left without having played."""
        entrant = self.entrant_for(person.id)
        if not entrant:
            entrant = Entrant(tournament_id=self.row.id, person_id=person.id, role=Role.INVITED)
            self.tx.session.add(entrant)
            self.tx.session.flush()
            self.entrants.append(entrant)
            self.people[entrant.id] = person
        if entrant.role == Role.GONE:
            invite_again(entrant)
        if entrant.role != role:
            change_role(entrant, role)
            entrant.name = person.known_as
        if self.forming:
            check_room(len(self.entrants) - len(self.with_role(Role.GONE)))
        return entrant

    def called(self, entrant: Entrant) -> str:
        """Names an entrant to the organiser, who supplied the address and so may see it."""
        person = self.people[entrant.id]
        if person is self.organiser:
            return "you"
        both = entrant.name and person.address and f"{entrant.name} ({person.address})"
        return both or person.address or person.known_as

    # Its tables

    def table_rows(self) -> Sequence[Table]:
        """Lists its tables in the order of opening, without locking them."""
        own = select(Table).where(Table.tournament_id == self.row.id).order_by(col(Table.id))
        return self.tx.session.exec(own.execution_options(populate_existing=True)).all()

    def live_tables(self) -> list[LockedTable]:
        tables = [self.tx.table(row.id) for row in self.table_rows() if row.status in LIVE]
        return [table for table in tables if table.live]

    def luck(self, purpose: str) -> str:
        """All of it follows from the seed to which the invitation was bound."""
        return hmac.digest(self.row.seed.encode(), purpose.encode(), "sha256").hex()

    # Telling people

    def send(self, to: Person, kind: Bulletin, title: str, *blocks: Block, **fields: Any) -> None:
        self.tx.tell([to], title, *blocks, tournament_id=self.row.id, bulletin=kind, **fields)

    def tell(self, person: Person, text: str) -> None:
        self.send(person, "news", "News", Text(text, "strong"))

    def report(self, entrant: Entrant, deed: str) -> None:
        """Tell the organiser what has become of somebody else."""
        if entrant.person_id != self.organiser.id:
            self.tell(self.organiser, f"{self.called(entrant)} {deed}")

    def readers(self) -> list[Person]:
        """The organiser and all who were drawn to play, or before the start all who are in."""
        started = any(entrant.was_drawn for entrant in self.entrants)
        readers = [e for e in self.entrants if (e.was_drawn if started else e.role != Role.GONE)]
        people = (self.people[entrant.id] for entrant in readers)
        return [self.organiser, *(person for person in people if person is not self.organiser)]
