"""FORGET ME: a person's address and name go, and their games stay whole."""

import json
import re

from sqlmodel import col, delete, select, update

from pbem.referee.departures import leave_everywhere
from pbem.referee.memory import recall, remember
from pbem.referee.work import Work
from pbem.store.models import InboxItem, Member, OutboxItem, Person, Stage, Standing, Ticket


def forget(work: Work, person: Person) -> None:
    session = work.session
    leave_everywhere(work, person)
    places = session.exec(select(Member).where(Member.person_id == person.id)).all()
    addresses = [address for address in (person.address, *person.aliases) if address]
    traces = {*addresses, person.known_as, *(member.name for member in places if member.name)}
    company = select(Member).where(col(Member.table_id).in_([m.table_id for m in places]))
    companions = company.with_only_columns(col(Member.person_id))

    # Their companions' mail quotes their name, in encodings that cannot be searched.
    writers = select(Person.address).where(col(Person.id).in_(companions))
    handled = update(InboxItem).where(col(InboxItem.stage) == Stage.DONE)
    session.exec(handled.where(col(InboxItem.sender).in_(writers)).values(raw=None))
    session.exec(delete(InboxItem).where(col(InboxItem.sender).in_(addresses)))
    session.exec(delete(OutboxItem).where(col(OutboxItem.recipient).in_(addresses)))
    session.exec(delete(Ticket).where(col(Ticket.person_id) == person.id))
    session.exec(delete(Standing).where(col(Standing.person_id) == person.id))

    trace = re.compile("|".join(rf"(?<!\w){re.escape(t)}(?!\w)" for t in traces), re.IGNORECASE)
    for ticket in session.exec(select(Ticket).where(col(Ticket.person_id).in_(companions))):
        sent, reusable = recall(ticket.memory)
        if trace.search(sent):
            ticket.memory = remember(trace.sub("", sent), reusable)
        if ticket.held and any(address in json.dumps(ticket.held).lower() for address in addresses):
            ticket.held = None

    person.address = person.name = person.away_until = None
    person.aliases, person.timezone = [], "UTC"
    for member in places:
        member.name = person.known_as
