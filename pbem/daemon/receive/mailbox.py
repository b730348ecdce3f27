"""The site's IMAP mailbox: its mail is copied to the inbox table, and what must go is removed."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from email.utils import parseaddr

from imapclient.imapclient import JUNK, SENT

from pbem.config import Settings
from pbem.daemon.receive.intake import Intake, store_delivery
from pbem.daemon.receive.processor import headers_if_readable
from pbem.health.parts import INBOX
from pbem.mail.message import Delivery, IncomingMail
from pbem.mail.parse.mime import parse_headers
from pbem.mail.transport.endpoint import Account
from pbem.mail.transport.imap import InboxWatcher
from pbem.mail.transport.imap_cursor import Cursor
from pbem.mail.transport.imap_folder import Folder, MailSummary
from pbem.mailboxes import mailbox_of
from pbem.referee.tickets import find_ticket
from pbem.referee.tokens import issued_tokens, tokens_of
from pbem.store import forgotten, inbox
from pbem.store.site_values import (
    READING_AGAIN,
    clear_site_value,
    read_site_value,
    write_site_value,
)

CLEAN_SECONDS = 300
_CLEANED = "erasure cleaned"


class Mailbox(InboxWatcher):
    def __init__(self, account: Account, settings: Settings, intake: Intake) -> None:
        self._intake, self._database, self._site = intake, intake.database, intake.referee.site
        self._cleans = settings.imap_clean
        self._cleaning_due = 0.0
        self._looked_to: dict[tuple[str, int], int] = {}
        with self._database.reading() as session:
            stored = {role: read_site_value(session, f"{role} place") for role in ("inbox", "junk")}
        super().__init__(
            account,
            {role: Cursor(**values) for role, values in stored.items() if values},
            junk=settings.imap_junk,
            delete=settings.imap_delete,
            poll_seconds=settings.imap_poll,
            clock=self._site.clock,
        )

    def report(self, problem: str | None) -> None:
        self._intake.health.report(INBOX, problem)

    def store(self, role: str, delivery: Delivery | None, cursor: Cursor) -> None:
        with self._database.transaction() as session:
            if delivery:
                store_delivery(session, delivery, self._site.clock())
            write_site_value(session, f"{role} place", asdict(cursor))
        self._intake.wake()

    def is_reply(self, junk: MailSummary) -> bool:
        mail = _read(junk)
        with self._database.reading() as session:
            may_be_lost = issued_tokens(mail, self._site) and read_site_value(
                session, READING_AGAIN
            )
            return bool(may_be_lost or find_ticket(session, tokens_of(mail)))

    def deletable(self, folder: Folder, uids: Sequence[int]) -> list[int] | None:
        """Only handling a mail shows whether it is a request to be forgotten, which must stay."""
        if not self._is_all_handled():
            return None
        return [mail.uid for mail in folder.listing(uids) if not self._is_request(mail)]

    def clean(self, folder: Folder) -> bool:
        """Remove our own sent copies, and the game mail of forgotten people."""
        if not self.drained_at:
            with self._database.transaction() as session:
                clear_site_value(session, READING_AGAIN)
        if not self._cleans or time.monotonic() < self._cleaning_due or not self._is_all_handled():
            return False
        # First, so that a failure holds up no mail.
        self._cleaning_due = time.monotonic() + CLEAN_SECONDS
        with self._database.reading() as session:
            erasure = read_site_value(session, forgotten.LAST_ERASURE)
            is_owed = erasure != read_site_value(session, _CLEANED)
        if is_owed:
            junk = folder.special_folder(JUNK) if self.reads_junk else None
            _remove(folder, [folder.name, junk], self._is_of_the_forgotten, {})
            with self._database.transaction() as session:
                write_site_value(session, _CLEANED, erasure)
        if (sent := folder.special_folder(SENT)) and folder.has_changed(sent):
            _remove(folder, [sent], self._is_our_copy, self._looked_to)
            return True
        return bool(is_owed)

    def _is_all_handled(self) -> bool:
        with self._database.reading() as session:
            return not inbox.waiting(session, 1)

    def _is_request(self, summary: MailSummary) -> bool:
        with self._database.reading() as session:
            return forgotten.is_request(session, _read(summary).message_id)

    def _is_of_the_forgotten(self, summary: MailSummary) -> bool:
        """Without a token, only what came to our address since the first start is game mail."""
        mail, arrived = _read(summary), summary.arrived or 0
        with self._database.reading() as session:
            if not forgotten.was_forgotten_after(session, mail.mailbox, arrived):
                return False
        is_for_us = self._site.address in mail.recipients and arrived > self.cursors["inbox"].began
        return bool(is_for_us or issued_tokens(mail, self._site)) and not self._is_request(summary)

    def _is_our_copy(self, summary: MailSummary) -> bool:
        """At Gmail, a mail to the mailbox's owner and its sent copy are one, so those stay."""
        headers = parse_headers(summary.headers)
        reply_to, to = (parseaddr(headers.get(name, ""))[1].lower() for name in ("Reply-To", "To"))
        owner = mailbox_of((self.account.endpoint.user or "").lower())
        is_to_owner = mailbox_of(re.sub(r"\+.*@", "@", to)) == owner
        return "X-PBEM-Kind" in headers and self._site.is_own(reply_to) and not is_to_owner


def _remove(
    folder: Folder,
    names: list[str | None],
    is_unwanted: Callable[[MailSummary], bool],
    looked_to: dict[tuple[str, int], int],
) -> None:
    """`looked_to` has the last UID that was seen in each folder, and is brought up to date."""
    for name in filter(None, [*names, folder.gmail_trash()]):
        with folder.visiting(name, writable=True):
            place = name, folder.uidvalidity
            while uids := folder.uids_after(looked_to.get(place, 0)):
                listed = folder.listing(uids, "REPLY-TO", "X-PBEM-KIND")
                folder.delete([mail.uid for mail in listed if is_unwanted(mail)])
                looked_to[place] = uids[-1]


def _read(summary: MailSummary) -> IncomingMail:
    return headers_if_readable(Delivery(summary.headers, len(summary.headers)))
