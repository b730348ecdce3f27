"""Who sent a mail, by its `From`, its reply token and its signature."""

from dataclasses import dataclass, replace
from functools import cached_property

from pbem.mail.message import IncomingMail, Proof
from pbem.mailboxes import mailbox_of
from pbem.referee import questions
from pbem.referee.actor import Trust
from pbem.referee.tables.transaction import Transaction
from pbem.referee.tickets import IssuedTicket, find_ticket
from pbem.referee.tokens import issued_tokens, subject_without_token, tokens_of
from pbem.store.models import Person


@dataclass
class Sender:
    mail: IncomingMail
    proof: Proof
    ticket: IssuedTicket | None
    ticket_owner: Person | None
    address_owner: Person | None
    """Whose the `From` address is, if we know them."""
    by_button: bool = False
    """From an Unsubscribe button that marks its mail as automatic."""
    released_by: IncomingMail | None = None
    """For a reply that was held until its address was confirmed: the mail that did so."""
    is_a_fellow_player: bool = False
    """Its `From` has sat at a table with the ticket's owner, and so is not the owner's too."""
    predates_restore: bool = False
    vouched_for: str | None = None
    """It has a token of its writer's that a restore has lost. See `tokens.PURPOSES`."""

    @cached_property
    def question(self) -> questions.Question | None:
        """What we asked in the mail that this one answers."""
        return questions.load(self.ticket.held) if self.ticket else None

    @property
    def owns_ticket(self) -> bool:
        owner = self.ticket_owner
        if not (owner and owner.address and self.mail.mailbox) or self.is_a_fellow_player:
            return False
        return self.mail.mailbox in map(mailbox_of, (owner.address, *owner.aliases))

    @property
    def person(self) -> Person | None:
        return self.ticket_owner if self.owns_ticket else self.address_owner

    @property
    def trust(self) -> Trust:
        # A signature from an alias proves the alias, and not the person.
        if self.proof.verdict == "proved" and self.person is self.address_owner:
            return Trust.SURE
        was_asked_for_proof = self.question and not self.question.trust
        if self.proof.verdict == "forged" and not was_asked_for_proof:
            return Trust.NONE  # the token may be from a mail that its owner has forwarded
        return Trust.TOKEN if self.owns_ticket or self.vouched_for is not None else Trust.NONE


def identify(tx: Transaction, mail: IncomingMail, proof: Proof) -> Sender:
    ticket = _find_ticket(tx, mail)
    is_marked = mail.kind in ("auto-reply", "report")
    unsubscribes = is_marked and subject_without_token(mail).lower() == "unsubscribe"
    by_button = unsubscribes and bool(ticket or issued_tokens(mail, tx.site))
    if by_button:  # its body is the mail program's
        mail = replace(mail, kind="human", lines=(), is_reply=False)
    if ticket and ticket.table_id:
        tx.lock(ticket.table_id)  # its owner is read with it
    owner = tx.session.get(Person, ticket.person_id) if ticket else None
    known = owner if owner and owner.address == mail.sender else None
    if mail.sender and not known:
        known = tx.find_person(mail.sender)
    sender = Sender(mail, proof, ticket, owner, known, by_button)
    if owner and known and known.mailbox != owner.mailbox:
        sender.is_a_fellow_player = tx.have_played_together(owner, known)
    return sender


def _find_ticket(tx: Transaction, mail: IncomingMail) -> IssuedTicket | None:
    """The most telling token decides. If it is unknown, an older one does not stand in for it."""
    for token in tokens_of(mail):
        ticket = find_ticket(tx.session, [token])
        if ticket or token in issued_tokens(mail, tx.site):
            return ticket
    return None
