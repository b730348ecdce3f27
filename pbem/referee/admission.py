"""Why a mail is not heard: a list of small rules, of which the first that applies decides.

Each gives the words for `ADMIN TRACE`, or None to let the mail on. Mail that is not heard gets no
answer.
"""

from collections.abc import Callable
from dataclasses import dataclass

from pbem.durations import DAY
from pbem.mail.message import Incoming, Proof
from pbem.referee import departures, limits
from pbem.referee.commands.catalogue import Trust
from pbem.referee.tokens import tokens_in, tokens_of
from pbem.referee.understanding import subject_without_token
from pbem.referee.work import Work
from pbem.store.journal import Issued
from pbem.store.models import Person
from pbem.store.tallies import tally

_SEEN_FOR = 30 * DAY
_FOR_GOOD = 36_500 * DAY


@dataclass
class Caller:
    """A mail, and what is known of who sent it."""

    mail: Incoming
    proof: Proof
    ticket: Issued | None
    owner: Person | None
    """Whom the ticket was issued to."""
    known: Person | None
    """Whose the `From` address is."""

    @property
    def holds_ticket(self) -> bool:
        owner = self.owner
        return bool(owner and self.mail.sender in (owner.address, *owner.aliases))

    @property
    def person(self) -> Person | None:
        return self.owner if self.holds_ticket else self.known

    @property
    def trust(self) -> Trust:
        if self.proof.verdict == "proved" and (not self.holds_ticket or self.owner is self.known):
            return Trust.SURE
        return Trust.TOKEN if self.holds_ticket else Trust.NONE


def identify(work: Work, mail: Incoming, proof: Proof) -> Caller:
    ticket = work.journal.ticket(tokens_of(mail))
    owner = _owner(work, ticket)
    known = owner if owner and owner.address == mail.sender else None
    if mail.sender and not known:
        known = work.find_person(mail.sender)
    return Caller(mail, proof, ticket, owner, known)


def _owner(work: Work, ticket: Issued | None) -> Person | None:
    if ticket and ticket.table_id and ticket.member_id:
        return work.lock(ticket.table_id).people[ticket.member_id]  # it is wanted next anyway
    return work.session.get(Person, ticket.person_id) if ticket else None


def _bounce(work: Work, caller: Caller) -> str | None:
    mail = caller.mail
    if mail.kind != "bounce":
        return None
    # Only its recipient and the mail system have seen a token, so it shows the bounce is real.
    owner = _owner(work, work.journal.ticket(tokens_in(*mail.returned, *mail.recipients)))
    if owner and owner.address in mail.failed:
        departures.suspend(work, owner)
        return "a bounce of our mail: the address is suspended"
    return "a bounce, not acted on"


def _unsubscribe_button(work: Work, caller: Caller) -> str | None:
    """Some mail programs mark what their Unsubscribe button sends as automatic."""
    pressed = subject_without_token(caller.mail).lower() == "unsubscribe"
    marked = caller.mail.kind in ("auto-reply", "report")
    if marked and pressed and caller.holds_ticket and caller.owner:
        departures.unsubscribe(work, caller.owner)
        return "unsubscribed"
    return None


def _automatic(work: Work, caller: Caller) -> str | None:
    return f"ignored as automatic ({caller.mail.kind})" if caller.mail.kind != "human" else None


def _nobody_to_answer(work: Work, caller: Caller) -> str | None:
    sender = caller.mail.sender
    return "ignored: no usable sender" if not sender or work.site.is_own(sender) else None


def _forged(work: Work, caller: Caller) -> str | None:
    forged = caller.proof.verdict == "forged" and not caller.holds_ticket
    return "ignored: the receiving server found it forged" if forged else None


def _banned(work: Work, caller: Caller) -> str | None:
    banned = any(person and person.banned for person in (caller.known, caller.person))
    return "ignored: banned" if banned else None


def _doubled(work: Work, caller: Caller) -> str | None:
    seen = tally(work.session, f"mail {caller.mail.fingerprint}", work.now, _SEEN_FOR)
    return "ignored: a second copy of an earlier mail" if seen > 1 else None


def _replayed(work: Work, caller: Caller) -> None:
    for name, period in ((caller.proof.signature, _SEEN_FOR), (caller.proof.timeless, _FOR_GOOD)):
        if name and tally(work.session, f"signature {name}", work.now, period) > 1:
            caller.proof = Proof()


def _too_many(work: Work, caller: Caller) -> str | None:
    if caller.trust == Trust.NONE:
        allowed = limits.within(work, limits.UNPROVED, caller.mail.sender)
        allowed = allowed and limits.within(work, limits.ALL_UNPROVED, None)
    else:
        allowed = limits.within(work, limits.MAILS, caller.mail.sender)
    return None if allowed else "ignored: over a rate limit"


RULES: tuple[Callable[[Work, Caller], str | None], ...] = (
    _bounce,
    _unsubscribe_button,
    _automatic,
    _nobody_to_answer,
    _forged,
    _banned,
    _doubled,
    _replayed,
    _too_many,
)


def objection(work: Work, caller: Caller) -> str | None:
    return next((reason for rule in RULES if (reason := rule(work, caller))), None)
