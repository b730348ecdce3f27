"""The steps for one mail of the inbox: parse it, check its sender, and give it to the referee."""

import logging
from contextlib import suppress
from dataclasses import dataclass, field, replace

from pbem.daemon.receive.inbox_writer import read_headers
from pbem.daemon.worker import retry_on_conflict
from pbem.faults import describe, is_transient
from pbem.mail.auth.verification import SenderVerifier
from pbem.mail.message import Delivery, IncomingMail, Proof
from pbem.mail.parse.reader import read_mail
from pbem.referee import tokens
from pbem.referee.referee import Referee
from pbem.store import inbox

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ParsedMail:
    mail: IncomingMail
    proof: Proof = field(default_factory=Proof)
    needs_dns: bool = False
    """Only its DKIM signature can prove its sender."""
    failure: str | None = None
    """Why it must be set aside. `mail` then has only what could be read."""


class MailProcessor:
    """Raises only the database's transient errors. Any other sets the mail aside."""

    def __init__(self, referee: Referee, verifier: SenderVerifier) -> None:
        self._referee = referee
        self._verifier = verifier

    def load(self, item_id: int) -> Delivery | None:
        """Load a mail from the inbox table, if it still waits there."""
        with self._referee.database.reading() as session:
            item = inbox.load(session, item_id)
        if item is None:
            return None
        raw = item.raw or b""
        return Delivery(raw, item.size, item.envelope_from, item.envelope_to, item.arrived)

    def parse(self, delivery: Delivery) -> ParsedMail:
        mail = None
        try:
            mail = read_mail(delivery)
            proof = self._verifier.by_receiver(delivery.raw, mail, self._referee.site.clock())
            needs_dns = (
                mail.kind == "human"
                and proof.verdict == "unproved"
                and not tokens.issued_tokens(mail, self._referee.site)
                and self._verifier.is_signed(delivery.raw, mail)
            )
        except Exception as error:
            return ParsedMail(mail or headers_if_readable(delivery), failure=describe(error))
        return ParsedMail(mail, proof, needs_dns)

    def load_and_parse(self, item_id: int) -> ParsedMail | None:
        delivery = self.load(item_id)
        return self.verify(delivery, self.parse(delivery)) if delivery else None

    def verify(self, delivery: Delivery, parsed: ParsedMail) -> ParsedMail:
        """Check its signature if need be. This may wait for DNS, and does not use the database."""
        if not parsed.needs_dns:
            return parsed
        try:
            now = self._referee.site.clock()
            proof = self._verifier.by_signature(delivery.raw, parsed.mail, now)
        except Exception as error:
            return ParsedMail(IncomingMail(), failure=describe(error))
        return replace(parsed, proof=proof, needs_dns=False)

    def handle(self, item_id: int, parsed: ParsedMail) -> bool:
        """Give a mail to the referee. Returns False if another process has it."""
        mail, proof = parsed.mail, parsed.proof
        if parsed.failure:
            self.set_aside(item_id, mail, parsed.failure)
            return True
        try:
            outcome = retry_on_conflict(lambda: self._referee.handle_mail(item_id, mail, proof))
        except (Exception, SystemExit) as error:
            if is_transient(error):
                raise
            self.set_aside(item_id, mail, describe(error))
            return True
        if outcome:
            log.info("mail %d: %s", item_id, outcome)
        return outcome is not None

    def set_aside(self, item_id: int, mail: IncomingMail, why: str) -> None:
        """Keep a mail for the moderators, and tell its sender unless that fails too."""
        try:
            retry_on_conflict(lambda: self._referee.set_aside(item_id, mail, why))
        except Exception as error:
            if is_transient(error):
                raise
            self._referee.set_aside(item_id, IncomingMail(), why)
        log.error("mail %d is set aside: %s", item_id, why)


def headers_if_readable(delivery: Delivery) -> IncomingMail:
    with suppress(Exception):
        return read_headers(delivery)
    return IncomingMail()
