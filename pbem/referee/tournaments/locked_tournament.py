"""One tournament with its entrants, loaded and locked for the length of a transaction."""

import hmac
from collections.abc import Sequence

from sqlmodel import col, select

from pbem.kit import Refusal
from pbem.kit.match import AnyGame
from pbem.referee.notice import Bulletin, Notice
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.transaction import Transaction
from pbem.store.models import LIVE, Entrant, Person, Role, Status, Table, Tournament


def live_tournaments(tx: Transaction, person: Person) -> Sequence[Tournament]:
    """Lists those that they organise, play in or are invited to, without locking them."""
    entered = select(Entrant.tournament_id).where(
        Entrant.person_id == person.id, Entrant.role != Role.GONE
    )
    theirs = col(Tournament.id).in_(entered) | (col(Tournament.organiser_id) == person.id)
    live = select(Tournament).where(theirs, col(Tournament.status).in_(LIVE))
    return tx.session.exec(live.order_by(col(Tournament.id))).all()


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

    @property
    def installed_game(self) -> AnyGame | None:
        return self.tx.site.rules(self.row.game, self.row.rules_version)

    @property
    def game(self) -> AnyGame:
        if game := self.installed_game:
            return game
        raise Refusal("That tournament's game is not installed here at present.")

    @property
    def title(self) -> str:
        """Gives the title of its game."""
        return game.title if (game := self.installed_game) else self.row.game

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
    def places_taken(self) -> int:
        """Counts those who are in, or have yet to answer."""
        return sum(entrant.role != Role.GONE for entrant in self.entrants)

    def entrant_for(self, person_id: int | None) -> Entrant | None:
        """A person has one at most, even after they have left."""
        return next((each for each in self.entrants if each.person_id == person_id), None)

    def is_still_in(self, entrant: Entrant) -> bool:
        """Somebody who unsubscribes is out only until they come back."""
        person = self.people[entrant.id]
        has_left = person.unsubscribed or person.banned or not person.address
        return entrant.role == Role.SEATED and not has_left

    def add_entrant(self, person: Person) -> Entrant:
        entrant = Entrant(tournament_id=self.row.id, person_id=person.id, role=Role.INVITED)
        self.tx.session.add(entrant)
        self.tx.session.flush()
        self.entrants.append(entrant)
        self.people[entrant.id] = person
        return entrant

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

    def notice(self, person: Person, bulletin: Bulletin, title: str) -> Notice:
        return Notice(person, title, tournament_id=self.row.id, bulletin=bulletin)

    def tell(self, entrant: Entrant, text: str) -> Notice:
        notice = self.notice(self.people[entrant.id], "news", "News")
        notice.say(text)
        return notice

    def tell_organiser(self, text: str) -> Notice:
        notice = self.notice(self.organiser, "news", "News")
        notice.say(text, "strong")
        return notice

    def readers(self) -> list[Person]:
        """The organiser and all who were drawn to play, or before the start all who are in."""
        started = any(entrant.was_drawn for entrant in self.entrants)
        readers = [e for e in self.entrants if (e.was_drawn if started else e.role != Role.GONE)]
        people = {self.organiser.id: self.organiser}
        people |= {entrant.person_id: self.people[entrant.id] for entrant in readers}
        return list(people.values())
