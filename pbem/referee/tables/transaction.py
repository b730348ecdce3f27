"""One database transaction of the referee, and the tables that it has locked."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from pbem.kit import Refusal
from pbem.kit.page import Block
from pbem.mailboxes import mailbox_of
from pbem.referee.site import Site
from pbem.referee.tables.locked_table import GAME_MISSING, LockedTable, Membership
from pbem.referee.tables.notice import Notice
from pbem.store import site_values
from pbem.store.database import upsert
from pbem.store.models import (
    IN_PLAY,
    LIVE,
    PLACES,
    Entrant,
    Member,
    Person,
    Role,
    Table,
    Tournament,
)

_THE_TABLE = col(Table.id) == bindparam("table_id")
_LOCK = select(Table.id).where(_THE_TABLE).with_for_update(key_share=True)
_LOAD = (
    select(Table, Member, Person)
    .outerjoin(Member, col(Member.table_id) == Table.id)
    .outerjoin(Person, col(Person.id) == Member.person_id)
    .where(_THE_TABLE)
    .order_by(col(Member.id))
    .execution_options(populate_existing=True)
)
_SPELLED_SO = col(Person.address) == bindparam("address")
_FIND_PERSON = (
    select(Person)
    .where(_SPELLED_SO | (col(Person.mailbox) == bindparam("mailbox")))
    .order_by(_SPELLED_SO.desc(), col(Person.banned).desc(), col(Person.proved).desc())
    .order_by(col(Person.id))
)


class Transaction:
    def __init__(self, session: Session, site: Site, *, takes_locks: bool = True) -> None:
        self.session = session
        self.site = site
        self.takes_locks = takes_locks
        """False if it only draws a page, and on SQLite, where it has the whole database."""
        self.now = site.clock()
        self.in_use: dict[int, LockedTable] = {}
        self.people_lost: dict[int, bool] = {}
        """The ids of those whom we have just stopped writing to, and whether a bounce is why."""
        self.notices: list[Notice] = []
        self._locked: dict[int, LockedTable] = {}

    @property
    def tables(self) -> dict[int, LockedTable]:
        """Those in use whose game is installed. The others can neither run on nor be mailed."""
        return {id_: table for id_, table in self.in_use.items() if table.has_game}

    @cached_property
    def token_key(self) -> bytes:
        return site_values.token_key(self.session)

    def lock(self, table_id: int) -> LockedTable:
        """Lock a table and read it afresh. Unlike `table`, this does not make its game run on."""
        if table_id not in self._locked:
            # Locked first and read afterwards, so that the rows are those its last holder left.
            if self.takes_locks:
                self.session.connection().execute(_LOCK, {"table_id": table_id})
            rows = self.session.exec(_LOAD, params={"table_id": table_id}).all()
            members = [member for _, member, _ in rows if member]
            people = {member.id: person for _, member, person in rows if person}
            row = rows[0][0]
            game = self.site.rules(row.game, row.rules_version)
            self._locked[table_id] = LockedTable(self.session, row, members, people, game, self.now)
        return self._locked[table_id]

    def table(self, table_id: int) -> LockedTable:
        return self.in_use.setdefault(table_id, self.lock(table_id))

    def tell(self, people: Iterable[Person], title: str, *blocks: Block, **fields: Any) -> None:
        """Each gets a notice at the end of the transaction. `fields` are those of `Notice`."""
        self.notices += [Notice(person, title, list(blocks), **fields) for person in people]

    def savepoint(self) -> Callable[[], None]:
        """Gives a function that undoes all that is done from now on.

        The session's own savepoints would lose their connection when the disk is full, as SQLite
        has then rolled back by itself.
        """
        session = self.session
        session.flush()
        session.connection().exec_driver_sql("SAVEPOINT attempt")
        known, told = {id(row): row for row in session}, len(self.notices)

        def roll_back() -> None:
            for row in [row for row in session if id(row) not in known]:
                session.expunge(row)
            session.expire_all()
            session.connection().exec_driver_sql("ROLLBACK TO SAVEPOINT attempt")
            del self.notices[told:]
            for each in (self.in_use, self.people_lost, self._locked):
                each.clear()

        return roll_back

    def table_id(self, name: str) -> int | None:
        return self.session.exec(select(Table.id).where(Table.name == name)).first()

    def tournament_id(self, name: str) -> int | None:
        return self.session.exec(select(Tournament.id).where(Tournament.name == name)).first()

    def name_is_taken(self, name: str) -> bool:
        """Commands take a tournament's name where they take a table's, so none may be shared."""
        return bool(self.table_id(name) or self.tournament_id(name))

    def table_named(self, name: str, *, needs_game: bool = True) -> LockedTable:
        table_id = self.table_id(name)
        if table_id is None and self.tournament_id(name):
            raise Refusal(f"{name} is a tournament, and no table. STANDINGS {name} shows it.")
        if table_id is None:
            raise Refusal(
                f"There is no table called {name}. A table's name, such as amber-fox, is in the "
                "subject of its mail. LIST shows the open tables, and GAMES shows yours."
            )
        table = self.table(table_id)
        if needs_game and not table.has_game:
            raise Refusal(GAME_MISSING)
        return table

    def find_person(self, address: str) -> Person | None:
        """Finds a person under any spelling of their address, and prefers the exact one."""
        spellings = {"address": address, "mailbox": mailbox_of(address)}
        return self.session.exec(_FIND_PERSON, params=spellings).first()

    def person(self, address: str) -> Person:
        """Finds the person with this address, or creates them."""
        if found := self.find_person(address):
            return found
        new = Person(address=address, mailbox=mailbox_of(address), created=self.now)
        row = new.model_dump(exclude={"id"})
        self.session.exec(upsert(self.session, Person).values(row).on_conflict_do_nothing())
        return self.session.exec(select(Person).where(Person.address == address)).one()

    def is_known(self, person: Person) -> bool:
        """A moderator, or somebody who has had a place at a table or in a tournament."""
        places = (
            self.session.exec(select(link).where(link == person.id).limit(1)) for link in PLACES
        )
        return self.site.is_moderator(person.address) or any(found.first() for found in places)

    def have_played_together(self, one: Person, other: Person) -> bool:
        has_a_place = (col(Member.role) != Role.GONE) | col(Member.seat).is_not(None)
        tables = select(Member.table_id).where(has_a_place)
        first, second = (tables.where(Member.person_id == each.id) for each in (one, other))
        return self.session.connection().execute(first.intersect(second)).first() is not None

    def behind_a_border(self, person: Person) -> dict[int | None, Table]:
        """By their ids: those with whom the person has a game in play that limits their words."""
        has_played = col(Member.seat).is_not(None)
        own = select(Member.table_id).where(Member.person_id == person.id, has_played)
        shared = (
            select(Member.person_id, Table)
            .select_from(Member)
            .join(Table)
            .where(col(Table.id).in_(own))
        )
        shared = shared.where(col(Table.status).in_(IN_PLAY), has_played)
        return {
            other: row
            for other, row in self.session.exec(shared.where(Member.person_id != person.id))
            if row.game not in self.site.games or self.site.games[row.game].fixed_names
        }

    def live_tables(self, person: Person) -> Sequence[Table]:
        """Lists the tables where they play, watch or are invited, without locking them."""
        return self.session.exec(
            select(Table)
            .join(Member)
            .where(Member.person_id == person.id, Member.role != Role.GONE)
            .where(col(Table.status).in_(LIVE))
            .order_by(col(Table.id))
        ).all()

    def live_tournaments(self, person: Person) -> Sequence[Tournament]:
        """Lists those that they organise, play in or are invited to, without locking them."""
        is_in = Entrant.person_id == person.id, Entrant.role != Role.GONE
        entered = col(Tournament.id).in_(select(Entrant.tournament_id).where(*is_in))
        theirs = select(Tournament).where(entered | (col(Tournament.organiser_id) == person.id))
        live = theirs.where(col(Tournament.status).in_(LIVE))
        return self.session.exec(live.order_by(col(Tournament.id))).all()

    def memberships(self, person: Person) -> list[Membership]:
        """Locks the tables where they play, watch or are invited, and gives their place at each."""
        tables = [self.table(row.id) for row in self.live_tables(person)]
        return [Membership(t, member) for t in tables if (member := t.member_for(person.id))]
