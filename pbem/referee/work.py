"""One transaction's worth of refereeing: the tables it touches and the letters it owes."""

from collections.abc import Sequence

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from pbem.kit import Refusal
from pbem.referee.letter import Letter
from pbem.referee.room import Company, Room
from pbem.referee.site import Site
from pbem.store.database import upsert
from pbem.store.journal import Journal
from pbem.store.models import LIVE, Member, Person, Role, Table
from pbem.store.statements import run

_THE_TABLE = col(Table.id) == bindparam("table_id")
_LOCK = select(Table.id).where(_THE_TABLE).with_for_update(key_share=True)
_COMPANY = (
    select(Table, Member, Person)
    .outerjoin(Member, col(Member.table_id) == Table.id)
    .outerjoin(Person, col(Person.id) == Member.person_id)
    .where(_THE_TABLE)
    .order_by(col(Member.id))
    .execution_options(populate_existing=True)
)


class Work:
    def __init__(self, session: Session, site: Site) -> None:
        self.session = session
        self.journal = Journal(session)
        self.site = site
        self.now = site.clock()
        self.rooms: dict[int, Room] = {}
        self._locked: dict[int, Company] = {}
        self.letters: dict[int, Letter] = {}
        """By person, for one incoming mail causes at most one mail to each."""

    def lock(self, table_id: int) -> Company:
        """Lock a table, and read it and its people afresh. This needs nothing of its game."""
        if table_id not in self._locked:
            run(self.session, _LOCK, table_id=table_id)
            rows = self.session.exec(_COMPANY, params={"table_id": table_id}).all()
            members = [member for _, member, _ in rows if member]
            people = {member.id: person for _, member, person in rows if person}
            self._locked[table_id] = Company(rows[0][0], members, people)
        return self._locked[table_id]

    def room(self, table_id: int) -> Room:
        if table_id not in self.rooms:
            company = self.lock(table_id)
            game = self.site.games[company.table.game].at_version(company.table.rules_version)
            self.rooms[table_id] = Room(self.session, self.journal, company, game, self.now)
        return self.rooms[table_id]

    def table_id(self, name: str) -> int | None:
        return self.session.exec(select(Table.id).where(Table.name == name)).first()

    def room_named(self, name: str) -> Room:
        table_id = self.table_id(name)
        if table_id is None:
            raise Refusal(
                f"There is no table called {name}. A table's name, such as amber-fox, is in the "
                "subject of its mail. LIST shows the open tables, and GAMES shows yours."
            )
        return self.room(table_id)

    def find_person(self, address: str) -> Person | None:
        return self.session.exec(select(Person).where(Person.address == address)).first()

    def person(self, address: str) -> Person:
        if found := self.find_person(address):
            return found
        row = Person(address=address, created=self.now).model_dump(exclude={"id"})
        self.session.exec(upsert(self.session, Person).values(row).on_conflict_do_nothing())
        return self.session.exec(select(Person).where(Person.address == address)).one()

    def live_tables(self, person: Person) -> Sequence[Table]:
        """Where they play, watch or are invited."""
        return self.session.exec(
            select(Table)
            .join(Member)
            .where(Member.person_id == person.id, Member.role != Role.GONE)
            .where(col(Table.status).in_(LIVE))
            .order_by(col(Table.id))
        ).all()

    def places(self, person: Person) -> list[tuple[Room, Member]]:
        rooms = [self.room(table.id) for table in self.live_tables(person)]
        return [(room, member) for room in rooms if (member := room.member_for(person.id))]

    def letter(self, person: Person) -> Letter:
        return self.letters.setdefault(person.id, Letter(person))
