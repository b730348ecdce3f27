"""FORGET ME: a person's addresses and names go, and their games stay whole."""

import json
import re
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

from sqlalchemy import ColumnElement, Text, cast, func, or_
from sqlmodel import Session, col, delete, select, update

from pbem.mail.parse.quotes import ERASED
from pbem.mail.rewording import reworded
from pbem.mailboxes import mailbox_of, spellings_pattern
from pbem.referee.tables.departures import leave_everywhere
from pbem.referee.tables.transaction import Transaction
from pbem.referee.tickets import pack_sent_text, unpack_sent_text
from pbem.referee.upkeep.sign_in import sign_out_everywhere
from pbem.store import forgotten
from pbem.store.database import contains_bytes
from pbem.store.models import (
    Entrant,
    InboxItem,
    Member,
    OutboxItem,
    Person,
    Stage,
    Standing,
    StoredEvent,
    Table,
    Ticket,
    Tournament,
    TranslationJob,
)
from pbem.store.outbox import WAITING


def forget(tx: Transaction, person: Person) -> None:
    session = tx.session
    leave_everywhere(tx, person)
    memberships = session.exec(select(Member).where(Member.person_id == person.id)).all()
    entries = session.exec(select(Entrant).where(Entrant.person_id == person.id)).all()
    places: list[Member | Entrant] = [*memberships, *entries]
    people = [person, *_people_at_other_addresses(tx, person)]
    ids = [each.id for each in people]
    addresses = {address for address in (person.address, *person.aliases) if address}
    names = {person.known_as, *(person.earlier_names or ()), *(each.name for each in places)}
    pattern = _pattern_for(addresses, names - {""}, first_names=bool(person.name))

    at_their_tables = col(Member.table_id).in_([member.table_id for member in memberships])
    their_tournaments = select(Tournament.id).where(
        col(Tournament.id).in_([entry.tournament_id for entry in entries])
        | (col(Tournament.organiser_id) == person.id)
    )
    entrants = select(Entrant.person_id).where(col(Entrant.tournament_id).in_(their_tournaments))
    organisers = select(Tournament.organiser_id).where(col(Tournament.id).in_(their_tournaments))
    naming = or_(*(contains_bytes(session, col(InboxItem.raw), a.encode()) for a in addresses))
    typed_it = select(InboxItem.sender).where(naming)
    others = {
        *session.exec(entrants),
        *session.exec(organisers),
        *session.exec(select(Member.person_id).where(at_their_tables)),
        *(known.id for each in tx.site.moderators if (known := tx.find_person(each))),
        *session.exec(select(Ticket.person_id).where(_mentions(col(Ticket.held), addresses))),
        *session.exec(select(Person.id).where(col(Person.mailbox).in_(typed_it))),
        *_drop_as_second_address(session, person),
    } - {None, *ids}
    _erase_mail(session, people, naming, others)
    not_anothers = [each for each in addresses if tx.find_person(each) in (None, *people)]
    forgotten.note(session, not_anothers, tx.now)
    session.exec(delete(Ticket).where(col(Ticket.person_id).in_(ids)))
    were_listed = session.exec(delete(Standing).where(col(Standing.person_id) == person.id))
    tickets: ColumnElement[bool] = col(Ticket.person_id).in_(others)
    mails: ColumnElement[bool] = col(OutboxItem.person_id).in_(others)
    if were_listed.rowcount or entries:  # anybody may have asked for the standings
        tickets |= col(Ticket.member_id).is_(None)
        mails |= col(OutboxItem.member_id).is_(None)
    _erase_from_tickets(session, tickets, pattern)
    # People will read these, so a Will must not take every "will" with him.
    blank = partial(re.compile(pattern.pattern).sub, "…")
    _erase_from_talk(session, [member.table_id for member in memberships], blank)
    for mail in session.exec(select(OutboxItem).where(WAITING, mails)):
        mail.raw = mail.raw and reworded(mail.raw, blank)

    for member in memberships:
        member.replay_key = None
    for each in people:
        sign_out_everywhere(session, each)
        each.address = each.mailbox = each.name = each.earlier_names = None
        each.away_until = each.endings = each.seats_held_until = None
        each.aliases, each.timezone, each.chose_timezone = [], "UTC", False
    for place in places:
        place.name = person.known_as


def _people_at_other_addresses(tx: Transaction, person: Person) -> list[Person]:
    """Finds the rows that were made when the person's other addresses first wrote.

    Anybody can claim an address, so one that has played here or must not be mailed is left alone.
    """
    found = filter(None, map(tx.find_person, person.aliases))
    return [each for each in found if not (tx.is_known(each) or each.banned or each.unsubscribed)]


def _drop_as_second_address(session: Session, person: Person) -> Sequence[int]:
    """Gives the ids of those who had confirmed it as theirs."""
    claimed = _mentions(col(Person.aliases), [person.address or ""])
    owners = session.exec(select(Person).where(claimed)).all()
    for owner in owners:
        owner.aliases = [alias for alias in owner.aliases if mailbox_of(alias) != person.mailbox]
    return [owner.id for owner in owners]


def _mentions(column: Any, addresses: Collection[str]) -> ColumnElement[bool]:
    """Matches the rows whose column may hold one of the addresses, and a few rows too many."""
    text = func.replace(func.replace(cast(column, Text), "googlemail", "gmail"), ".", "")
    bare = (mailbox_of(address).replace(".", "") for address in addresses)
    return or_(*(text.contains(address, autoescape=True) for address in bare))


def _erase_mail(
    session: Session, people: Sequence[Person], naming: ColumnElement[bool], others: Collection[Any]
) -> None:
    # The mail of those who know them quotes their name, in encodings that cannot be searched.
    known = select(Person.address, Person.mailbox).where(col(Person.id).in_(others))
    writers = {spelling for row in session.exec(known) for spelling in row}
    kept = update(InboxItem).where(col(InboxItem.stage) != Stage.WAITING)
    quoting = kept.where(col(InboxItem.sender).in_(writers) | naming)
    session.exec(quoting.values(raw=None, envelope_from=None, envelope_to=[], stage=Stage.DONE))
    own = {spelling for each in people for spelling in (each.address, each.mailbox)}
    session.exec(delete(InboxItem).where(col(InboxItem.sender).in_(own)))
    theirs = col(OutboxItem.person_id).in_([each.id for each in people])
    session.exec(delete(OutboxItem).where(theirs | col(OutboxItem.recipient).in_(own)))


def _pattern_for(
    addresses: Collection[str], names: Collection[str], *, first_names: bool
) -> re.Pattern[str]:
    """Matches the addresses and names, longest first, so that no part of a name is left."""
    firsts = {name.split()[0] for name in names if first_names and len(name.split()[0]) > 2}
    longest_first = sorted({*names, *firsts}, key=len, reverse=True)
    wrapped = (r"\s+".join(map(re.escape, name.split())) for name in longest_first)
    spellings = (f"(?i:{spellings_pattern(address)})" for address in addresses)
    return re.compile(rf"(?<!\w)(?:{'|'.join([*spellings, *wrapped])})(?!\w)", re.IGNORECASE)


def _erase_from_talk(session: Session, table_ids: list[int], blank: Callable[[str], str]) -> None:
    """Talk and reports are no part of a game's sealed log, so they can change."""
    talk = col(StoredEvent.table_id).in_(table_ids), col(StoredEvent.speaker_id).is_not(None)
    for event in session.exec(select(StoredEvent).where(*talk)):
        event.quotes = [[caption, blank(words)] for caption, words in event.quotes]
    jobs = select(TranslationJob).where(col(TranslationJob.table_id).in_(table_ids))
    for job in session.exec(jobs.where(col(TranslationJob.number).is_(None))):
        job.text = blank(job.text)
    for table in session.exec(select(Table).where(col(Table.id).in_(table_ids))):
        if held := table.held_for_moderators:
            table.held_for_moderators = [each | {"text": blank(each["text"])} for each in held]


def _erase_from_tickets(
    session: Session, these: ColumnElement[bool], pattern: re.Pattern[str]
) -> None:
    for ticket in session.exec(select(Ticket).where(these)):
        sent, reusable = unpack_sent_text(ticket.memory)
        if any(map(pattern.search, (sent, *reusable))):
            reusable = [pattern.sub("", each) for each in reusable]
            ticket.memory = pack_sent_text(pattern.sub(ERASED, sent), reusable)
        if ticket.held and pattern.search(json.dumps(ticket.held, ensure_ascii=False)):
            ticket.held = None
