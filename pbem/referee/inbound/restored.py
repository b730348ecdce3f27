"""Mail that arrived before a restore, and is read again after it.

Its writer may have taken it back in a later mail, and the games have gone back since. So none of it
is played. Only a wish to leave or to come back, and a ban, still hold.
"""

from contextlib import suppress
from dataclasses import replace
from itertools import product

from sqlalchemy import Text, cast
from sqlmodel import select

from pbem.durations import DAY
from pbem.kit import Refusal
from pbem.mail.message import Proof
from pbem.reading.plan import Plan
from pbem.referee.actor import Actor, Trust
from pbem.referee.commands.catalogue import spec_of
from pbem.referee.inbound.requests import MailReader, Request
from pbem.referee.inbound.sender import Sender
from pbem.referee.tables.transaction import Transaction
from pbem.referee.tokens import PURPOSES, is_genuine, issued_tokens
from pbem.store.counters import increment
from pbem.store.models import Person
from pbem.store.site_values import RESTORED, read_site_value

WENT_BACK = (
    "The server has gone back to a backup, so what you sent since that backup has not been carried "
    "out. Please see how things stand, and send again whatever you still want."
)


def review(tx: Transaction, sender: Sender) -> Sender:
    """Mark such a mail. The backup may lack its token, which then has to vouch for itself."""
    mail = sender.mail
    if not mail.arrived or mail.arrived >= (read_site_value(tx.session, RESTORED) or 0):
        return sender
    sender = replace(sender, predates_restore=True)
    if sender.ticket or not mail.sender or sender.proof.verdict == "forged":
        return sender
    by_alias = cast(Person.aliases, Text).contains(f'"{mail.sender}"', autoescape=True)
    people = filter(None, [sender.address_owner, *tx.session.exec(select(Person).where(by_alias))])
    for person, token, purpose in product(people, issued_tokens(mail, tx.site), ("", *PURPOSES)):
        if is_genuine(token, tx.token_key, f"{person.id} {purpose}"):
            proof = sender.proof if person is sender.address_owner else Proof()
            return replace(sender, proof=proof, address_owner=person, vouched_for=purpose)
    return sender


def what_still_holds(reader: MailReader, sender: Sender, actor: Actor) -> Request | None:
    if sender.vouched_for and reader.confirmation():
        confirmed = reader.situation.grammar.parse(sender.vouched_for)
        return Request(replace(actor, trust=Trust.SURE), Plan((confirmed,)))
    with suppress(Refusal):
        if isinstance(request := reader.request(), Request):
            moves = [m for m in request.plan.moves if (s := spec_of(m)) and s.outlives_a_restore]
            return replace(request, plan=Plan(tuple(moves))) if moves else None
    return None


def is_first_telling(tx: Transaction, actor: Actor) -> bool:
    """Each writer is told once for each table, however many mails they had sent."""
    restored = read_site_value(tx.session, RESTORED)
    key = f"restored {restored} {actor.person.id} {actor.context.table_id}"
    return increment(tx.session, key, tx.now, DAY) == 1
