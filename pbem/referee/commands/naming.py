"""Who is meant by a name in quotes. A player can name only those whom they have met."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlmodel import col, select

from pbem.kit import Move, Refusal
from pbem.kit.errors import Ambiguous
from pbem.mailboxes import mailbox_of
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.names import given_name
from pbem.referee.tables.transaction import Transaction
from pbem.store.models import Entrant, Member, Person, Role, Status, Table


class Acquaintance(NamedTuple):
    person: Person
    name: str
    exactly: str
    """What tells them from a namesake, and is known to whoever names them."""

    @property
    def names(self) -> list[str]:
        words = self.name.casefold().split()
        return [" ".join(words), *words[:1], *words[-1:]]

    def answers_to(self, typed: str) -> bool:
        if "@" in typed:
            return "@" in self.exactly and mailbox_of(typed) == mailbox_of(self.exactly)
        return typed.strip('"').casefold() in (*self.names, self.exactly.casefold())


def friends_of(tx: Transaction, person: Person) -> list[Acquaintance]:
    """Those with whom they have finished a game, the latest first, but none who has muted them."""
    own_tables = select(Member.table_id).where(Member.person_id == person.id)
    met = select(Member, Person, Table.name, Table.status).select_from(Member).join(Table)
    met = met.join(Person, col(Person.id) == Member.person_id).where(Person.id != person.id)
    met = met.where(col(Table.id).in_(own_tables))
    rows = tx.session.exec(met.order_by(col(Table.id).desc(), col(Member.id))).all()
    places = set(tx.session.exec(select(Member.id).where(Member.person_id == person.id)))
    averse = {other.id for member, other, *_ in rows if places & {*member.muted}}
    sat_at = set(tx.session.exec(own_tables.where(Member.role == Role.SEATED)))
    return [
        Acquaintance(other, member.name, f"{member.name} as {member.seat} at {table}")
        for member, other, table, status in rows
        if status == Status.OVER and member.table_id in sat_at and member.role == Role.SEATED
        if other.address and other.id not in averse
    ]


def finished_games(tx: Transaction, person: Person, most: int) -> Sequence[Table]:
    own = select(Table).join(Member).where(Member.person_id == person.id)
    own = own.where(Member.role == Role.SEATED, Table.status == Status.OVER)
    return tx.session.exec(own.order_by(col(Table.ended).desc()).limit(most)).all()


def people_at(table: LockedTable) -> list[Acquaintance]:
    """As its host knows them. Until a guest has joined, that may be only by their address."""
    known = []
    for member in table.company:
        person = table.people[member.id]
        name, address = given_name(table, member) or "", person.address or ""
        if member.role != Role.INVITED or not member.supplied:
            known.append(Acquaintance(person, name, table.handle(member)))
        if member.supplied:
            known.append(Acquaintance(person, address.partition("@")[0], address))
    return known


def entrants_of(tx: Transaction, tournament_id: int | None) -> list[Acquaintance]:
    """As its organiser knows them."""
    entered = (
        select(Entrant.name, Person).join(Person).where(Entrant.tournament_id == tournament_id)
    )
    return [
        Acquaintance(person, name or person.address.partition("@")[0], person.address)
        for name, person in tx.session.exec(entered)
        if person.address
    ]


def member_meant(table: LockedTable, move: Move, typed: str) -> Member:
    person = person_meant(move, typed, people_at(table))
    if member := person and table.member_for(person.id):
        return member
    raise Refusal(f"I know of no {typed} at {table.row.name}.")


def person_meant(move: Move, typed: str, among: Iterable[Acquaintance]) -> Person | None:
    """Two matches bring a question."""
    matches: dict[int, Acquaintance] = {}
    for each in among:
        if each.answers_to(typed):
            matches.setdefault(each.person.id, each)
    if len(matches) > 1:
        exact = (e.exactly if "@" in e.exactly else f'"{e.exactly}"' for e in matches.values())
        readings = [str(move).replace(typed, each) for each in exact]
        raise Ambiguous(f"You know more than one {typed}.", readings)
    return next((each.person for each in matches.values()), None)
