"""Which mail is turned away without an answer, and with that loses its text."""

from pbem.durations import DAY
from pbem.mail.message import IncomingMail, Proof
from pbem.referee.inbound.sender import Sender
from pbem.referee.tables.transaction import Transaction
from pbem.referee.upkeep import rate_limits
from pbem.store.counters import increment, is_counted
from pbem.store.models import Person

OVER_A_LIMIT = "ignored: over a rate limit"
PROBE_SUBJECT = "pbem doctor"
PROBE_PREFIX = "probe"
"""Begins the message id of the doctor's probe."""
_DUPLICATE_WINDOW = 30 * DAY
_FOR_EVER = 36_500 * DAY


def screen(tx: Transaction, sender: Sender) -> str | None:
    """Gives the outcome for `ADMIN TRACE` if the mail is turned away, and otherwise counts it."""
    mail = sender.mail
    # A list that stands in front of our own address marks a player's reply as its own.
    is_a_reply = (
        mail.kind == "list" and sender.owns_ticket and tx.site.address in mail.list_addresses
    )
    if mail.kind != "human" and not is_a_reply:
        return f"ignored as automatic ({mail.kind})"
    if not mail.sender or tx.site.is_own(mail.sender):
        return "ignored: no usable sender"
    if sender.proof.verdict == "forged" and not sender.owns_ticket:
        return "ignored: the receiving server found it forged"
    if any(person and person.banned for person in (sender.address_owner, sender.person)):
        return "ignored: banned"
    if _is_second_copy(tx, mail):
        return "ignored: a second copy of an earlier mail"
    _use_up_signature(tx, sender)
    # Unproved mail never spends the real owner's allowance. See `may_answer` for its own.
    is_counted_now = sender.trust and not sender.predates_restore
    allowed = not is_counted_now or rate_limits.try_hit(tx, rate_limits.MAILS, mail.mailbox)
    return None if allowed else OVER_A_LIMIT


def may_answer(tx: Transaction, sender: Sender, person: Person, *, is_junk: bool = False) -> bool:
    """Count a mail that has no token. Junk spends no allowance of those who send commands, and
    strangers spend none of the players' and moderators'."""
    if sender.trust and not is_junk:
        return True
    own = rate_limits.JUNK if is_junk else rate_limits.UNPROVED
    shared = rate_limits.ALL_JUNK if is_junk else rate_limits.ALL_UNPROVED
    if not rate_limits.try_hit(tx, own, person.mailbox):
        return False
    return tx.is_known(person) or rate_limits.try_hit(tx, shared, None)


def keeps_its_text(mail: IncomingMail, outcome: str) -> bool:
    """The doctor looks in the inbox table for its probe, and for that one's bounce."""
    is_returned = any(each.startswith(f"<{PROBE_PREFIX}") for each in mail.returned)
    is_a_probe = is_returned or PROBE_SUBJECT in mail.subject
    return is_a_probe or outcome.startswith(("carried out", "answered"))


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
