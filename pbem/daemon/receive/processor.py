"""The steps for one mail of the inbox: parse it, check its sender, and give it to the referee."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace

from pbem.child import Child, ChildFailed, ChildUnavailable
from pbem.config import Settings
from pbem.faults import describe, is_transient
from pbem.mail.auth.verification import Dns, Evidence
from pbem.mail.message import Delivery, IncomingMail, Proof
from pbem.mail.parse.mime import split_mail
from pbem.mail.parse.reader import read_mail
from pbem.referee import tokens
from pbem.referee.referee import Referee
from pbem.store import inbox
from pbem.store.database import retry_on_conflict
from pbem.wiring.opening import open_referee

_ISOLATED_RETRY_DELAY = 5.0

log = logging.getLogger(__name__)


class WouldWait(Exception):
    """Only its DKIM signature can prove a mail's sender, and DNS may be slow to give the key."""


@dataclass
class MailProcessor:
    """A transient error of the database is raised. Any other error sets the mail aside."""

    referee: Referee
    trusted_receiver: str | None
    dns: Dns | None = None

    def load(self, item_id: int) -> Delivery | None:
        """Load a mail from the inbox table, if it still waits there."""
        with self.referee.database.reading() as session:
            item = inbox.load(session, item_id)
        if item is None:
            return None
        raw = item.raw or b""
        return Delivery(raw, item.size, item.envelope_from, item.envelope_to, item.arrived)

    def process(self, item_id: int, *, may_wait: bool = True) -> bool:
        """Returns False if another process has the mail. Unless it may wait, raises `WouldWait`."""
        if not (delivery := self.load(item_id)):
            return False
        mail = None
        try:
            mail = read_mail(delivery)
            proof = self._prove(delivery.raw, mail, may_wait)
            outcome = retry_on_conflict(lambda: self.referee.handle_mail(item_id, mail, proof))
        except (Exception, SystemExit) as error:
            if isinstance(error, WouldWait) or is_transient(error):
                raise
            self.set_aside(item_id, mail or headers_if_readable(delivery), describe(error))
            return True
        if outcome:
            log.info("mail %d: %s", item_id, outcome)
        return outcome is not None

    def process_isolated(self, item_id: int, child: Child, settings: Settings) -> None:
        """For a mail that a process had claimed when it died.

        Only if the child dies too, and its parent survives, is the mail known to be the cause. A
        power cut or `kill -9` ends both, so no number of those sets a mail aside.
        """
        suspect = None
        try:
            for reported in child.call(f"{__name__}:process_in_child", settings, item_id):
                suspect = reported
        except ChildUnavailable:
            suspect = None
        except ChildFailed:
            if suspect:
                self.set_aside(item_id, suspect, "the server stopped each time it was read")
        child.stop()
        if not suspect:
            child.closed.wait(_ISOLATED_RETRY_DELAY)

    def _prove(self, raw: bytes, mail: IncomingMail, may_wait: bool) -> Proof:
        site = self.referee.site
        evidence = Evidence(raw, mail, site.address, site.clock())
        proof = evidence.by_receiver(self.trusted_receiver)
        is_settled = mail.kind != "human" or proof.verdict != "unproved"
        if is_settled or tokens.issued_tokens(mail, site) or not evidence.candidates:
            return proof
        if not may_wait:
            raise WouldWait
        return evidence.by_signature(self.dns)

    def set_aside(self, item_id: int, mail: IncomingMail, why: str) -> None:
        """Keep a mail for the moderators, and tell its sender unless that fails too."""
        try:
            retry_on_conflict(lambda: self.referee.set_aside(item_id, mail, why))
        except Exception as error:
            if is_transient(error):
                raise
            self.referee.set_aside(item_id, IncomingMail(), why)
        log.error("mail %d is set aside: %s", item_id, why)


def process_in_child(blame: Callable[[object], None], settings: Settings, item_id: int) -> None:
    """Before each step, it reports as much of the mail as it has survived reading."""
    processor = MailProcessor(open_referee(settings), settings.trusted_receiver)
    if delivery := processor.load(item_id):
        blame(IncomingMail())
        blame(headers_if_readable(delivery))
        del delivery  # it may be large, and is loaded again
        try:
            processor.process(item_id)
        except Exception:  # a transient error of the database, which is no fault of the mail
            blame(None)


def headers_if_readable(delivery: Delivery) -> IncomingMail:
    head = split_mail(delivery.raw)[0]
    try:
        return read_mail(replace(delivery, raw=head, size=len(head)))
    except Exception:
        return IncomingMail()
