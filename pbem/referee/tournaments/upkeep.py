"""A tournament's share of the upkeep: invitations that lapse, erasure and pruning."""

from collections.abc import Iterator, Sequence

from sqlalchemy import exists
from sqlmodel import Session, col, select, update

from pbem.durations import HOUR
from pbem.referee.notice import Notice
from pbem.referee.tables.transaction import Transaction
from pbem.referee.tournaments import entry, stages
from pbem.referee.tournaments.locked_tournament import LockedTournament
from pbem.referee.upkeep.prune import ROWS, TABLES, Condition, delete_tickets, scan_once
from pbem.store.database import Database
from pbem.store.models import Entrant, Person, Ticket, Tournament


def due(session: Session, until: float) -> Sequence[int]:
    return session.exec(select(Tournament.id).where(col(Tournament.expires) <= until)).all()


def put_off(session: Session, tournament_id: int, until: float) -> None:
    """Make it due again in an hour, so that a failure to start it holds up nothing else."""
    its = update(Tournament).where(col(Tournament.id) == tournament_id)
    session.exec(its.where(col(Tournament.expires) <= until).values(expires=until + HOUR))


def stop_waiting(tx: Transaction, tournament_id: int) -> list[Notice]:
    """Start the tournament or call it off, now that the invitations have lapsed."""
    if not (tournament := LockedTournament(tx, tournament_id)).forming:
        return []
    if entry.can_start(tournament):
        return stages.start_heats(tournament)
    return stages.call_off(tournament, "too few people joined it in time.")


def traces_of(session: Session, person: Person) -> tuple[Sequence[Entrant], set[int]]:
    """Gives the person's entries, and the ids of all who shared a tournament with them."""
    entries = session.exec(select(Entrant).where(Entrant.person_id == person.id)).all()
    theirs = select(Tournament.id).where(
        col(Tournament.id).in_([each.tournament_id for each in entries])
        | (col(Tournament.organiser_id) == person.id)
    )
    return entries, {
        *session.exec(select(Entrant.person_id).where(col(Entrant.tournament_id).in_(theirs))),
        *session.exec(select(Tournament.organiser_id).where(col(Tournament.id).in_(theirs))),
    }


def prune_tickets(database: Database, old: float) -> Iterator[None]:
    """Delete the tickets of tournaments that ended long ago, and those issued since the end."""
    yield from scan_once(database, "tournaments", Tournament.ended, old, TABLES, _clear_ended)
    yield from scan_once(database, "tournament tickets", Ticket.created, old, ROWS, _clear_late)


def _clear_ended(session: Session, these: Condition, old: float) -> None:
    delete_tickets(session, col(Ticket.tournament_id).in_(select(Tournament.id).where(these)), old)


def _clear_late(session: Session, these: Condition, old: float) -> None:
    over = exists().where(col(Tournament.id) == Ticket.tournament_id, col(Tournament.ended) < old)
    delete_tickets(session, these & over, old)
