"""Which mail is turned away without an answer."""

from collections.abc import Callable
from typing import NamedTuple

from pbem.durations import DAY
from pbem.mail.message import IncomingMail, Proof
from pbem.referee.inbound.sender import Sender
from pbem.referee.tables.transaction import Transaction
from pbem.referee.upkeep import rate_limits
from pbem.store.counters import increment, is_counted

OVER_A_LIMIT = "ignored: over a rate limit"
_DUPLICATE_WINDOW = 30 * DAY
_FOR_EVER = 36_500 * DAY


class Rule(NamedTuple):
    test: Callable[[Transaction, Sender], bool]
    outcome: str
    """For `ADMIN TRACE`."""


def _is_automatic(tx: Transaction, sender: Sender) -> bool:
    """A list that stands in front of our own address marks a player's reply as its own."""
    mail = sender.mail
    is_reply = mail.kind == "list" and sender.owns_ticket and tx.site.address in mail.list_addresses
    return mail.kind != "human" and not is_reply


def _has_no_return_address(tx: Transaction, sender: Sender) -> bool:
    return not sender.mail.sender or tx.site.is_own(sender.mail.sender)


def _is_forged(tx: Transaction, sender: Sender) -> bool:
    return sender.proof.verdict == "forged" and not sender.owns_ticket


def _is_banned(tx: Transaction, sender: Sender) -> bool:
    return any(person and person.banned for person in (sender.address_owner, sender.person))


RULES = (
    Rule(_is_automatic, "ignored as automatic ({kind})"),
    Rule(_has_no_return_address, "ignored: no usable sender"),
    Rule(_is_forged, "ignored: the receiving server found it forged"),
    Rule(_is_banned, "ignored: banned"),
)


def screen(tx: Transaction, sender: Sender) -> str | None:
    """Apply the first rule that fits, or else count the mail. Gives None if it is admitted."""
    for rule in RULES:
        if rule.test(tx, sender):
            return rule.outcome.format(kind=sender.mail.kind)
    if _is_second_copy(tx, sender.mail):
        return "ignored: a second copy of an earlier mail"
    _use_up_signature(tx, sender)
    # Unproved mail never spends the real owner's allowance. See `junk.may_answer` for its own.
    is_counted_now = sender.trust and not sender.predates_restore
    allowed = not is_counted_now or rate_limits.try_hit(tx, rate_limits.MAILS, sender.mail.mailbox)
    return None if allowed else OVER_A_LIMIT


def _is_second_copy(tx: Transaction, mail: IncomingMail) -> bool:
    """Counts the mail. Release 1 counted it by its fingerprint alone."""
    key = f"mail {mail.fingerprint}"
    if is_counted(tx.session, key, tx.now):
        return True
    return increment(tx.session, f"{key} {mail.content}", tx.now, _DUPLICATE_WINDOW) > 1


def _use_up_signature(tx: Transaction, sender: Sender) -> None:
    """A signature proves one mail. A replay of it is unproved."""
    proof = sender.proof
    for name, period in ((proof.signature, _DUPLICATE_WINDOW), (proof.timeless, _FOR_EVER)):
        if name and increment(tx.session, f"signature {name}", tx.now, period) > 1:
            sender.proof = Proof()
