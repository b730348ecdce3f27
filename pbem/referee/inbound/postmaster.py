"""Mail for `postmaster`, which every domain must take, goes to the moderators unanswered."""

from pbem.durations import DAY
from pbem.kit.page import Text
from pbem.mail.message import IncomingMail
from pbem.referee.tables.transaction import Transaction
from pbem.referee.upkeep.alerts import moderators
from pbem.referee.upkeep.rate_limits import Limit, try_hit

PASSED_ON = Limit("mails for the postmaster", 5, DAY)
_MOST_CHARACTERS = 2_000


def pass_on_if_for_postmaster(tx: Transaction, mail: IncomingMail) -> str | None:
    """Gives the outcome, or None for any other mail."""
    postmaster = f"postmaster@{tx.site.address.rpartition('@')[2]}"
    if postmaster not in mail.recipients or any(map(tx.site.is_own, mail.recipients)):
        return None
    if mail.kind != "human" or not tx.site.moderators or not try_hit(tx, PASSED_ON, None):
        return "ignored: for the postmaster"
    sender = Text(f"This says that it is from {mail.sender or 'nobody'}, which is not proved.")
    subject, text = Text(f"Subject: {mail.subject}", "strong"), Text(mail.text[:_MOST_CHARACTERS])
    tx.tell(moderators(tx), "Mail for the postmaster", sender, subject, text)
    return "passed on to the moderators"
