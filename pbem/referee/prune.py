"""Keeping the database bounded. Finished games keep their logs for ever."""

from sqlalchemy import Delete, exists
from sqlmodel import col, delete, select

from pbem.referee.work import Work
from pbem.store.models import (
    InboxItem,
    Member,
    OutboxItem,
    Person,
    Ruling,
    Stage,
    StoredEvent,
    Table,
    Tally,
    Ticket,
)


def prunings(work: Work) -> list[Delete]:
    old = work.now - work.site.keep_mail
    long_over = select(Table.id).where(col(Table.ended) < old)
    their_members = select(Member.id).where(col(Member.table_id).in_(long_over))
    return [
        delete(InboxItem).where(
            col(InboxItem.arrived) < old, col(InboxItem.stage) != Stage.WAITING
        ),
        delete(OutboxItem).where(
            col(OutboxItem.created) < old, col(OutboxItem.stage) != Stage.WAITING
        ),
        delete(Tally).where(col(Tally.expires) < work.now),
        delete(Ticket).where(col(Ticket.member_id).is_(None), col(Ticket.created) < old),
        delete(Ticket).where(col(Ticket.member_id).in_(their_members)),
        delete(StoredEvent).where(
            col(StoredEvent.table_id).in_(long_over), col(StoredEvent.speaker_id).is_not(None)
        ),
        # Addresses that a stranger typed, and whose owners never wrote.
        delete(Person).where(
            col(Person.created) < old,
            ~(col(Person.proved) | col(Person.banned) | col(Person.unsubscribed)),
            *(
                ~exists().where(link == Person.id)
                for link in map(col, (Member.person_id, Ticket.person_id, Ruling.person_id))
            ),
        ),
    ]
