"""Removes our own sent copies, and the game mail of forgotten people, from the IMAP mailbox."""

import re
import time
from collections.abc import Callable
from email.parser import BytesHeaderParser
from email.utils import parseaddr

from imapclient.imapclient import JUNK, SENT

from pbem.config import Settings
from pbem.daemon.receive.processor import headers_if_readable
from pbem.mail.message import Delivery, IncomingMail
from pbem.mail.transport.imap_folder import Folder, MailSummary
from pbem.mail.transport.imap_reader import FolderReader
from pbem.mailboxes import mailbox_of
from pbem.referee.referee import Referee
from pbem.referee.tokens import issued_tokens
from pbem.store import forgotten, inbox
from pbem.store.site_values import read_site_value, write_site_value

CLEAN_SECONDS = 300
_CLEANED = "erasure cleaned"


class MailboxCleaner:
    def __init__(self, referee: Referee, settings: Settings, reader: FolderReader) -> None:
        self._database, self._site = referee.database, referee.site
        self._settings = settings
        self._reader = reader
        self._due = 0.0
        self._looked_to: dict[tuple[str, int], int] = {}

    def is_all_handled(self) -> bool:
        with self._database.reading() as session:
            return not inbox.waiting(session, 1)

    def is_request(self, summary: MailSummary) -> bool:
        with self._database.reading() as session:
            return forgotten.is_request(session, _read(summary).message_id)

    def clean(self, folder: Folder) -> bool:
        """Do what is due, and return whether another folder was opened for it."""
        if not self._settings.imap_clean or time.monotonic() < self._due:
            return False
        if not self.is_all_handled():
            return False
        self._due = time.monotonic() + CLEAN_SECONDS  # first, so that a failure holds up no mail
        with self._database.reading() as session:
            erasure = read_site_value(session, forgotten.LAST_ERASURE)
            is_owed = erasure != read_site_value(session, _CLEANED)
        if is_owed:
            junk = folder.special_folder(JUNK) if self._settings.imap_junk else None
            _remove(folder, [folder.name, junk], self._is_of_the_forgotten, {})
            with self._database.transaction() as session:
                write_site_value(session, _CLEANED, erasure)
        if (sent := folder.special_folder(SENT)) and folder.has_changed(sent):
            _remove(folder, [sent], self._is_our_copy, self._looked_to)
            return True
        return bool(is_owed)

    def _is_of_the_forgotten(self, summary: MailSummary) -> bool:
        """Without a token, only what came to our address since the first start is game mail."""
        assert self._reader.cursor
        mail, arrived = _read(summary), summary.arrived or 0
        with self._database.reading() as session:
            if not forgotten.was_forgotten_after(session, mail.mailbox, arrived):
                return False
        is_for_us = self._site.address in mail.recipients and arrived > self._reader.cursor.began
        return bool(is_for_us or issued_tokens(mail, self._site)) and not self.is_request(summary)

    def _is_our_copy(self, summary: MailSummary) -> bool:
        """At Gmail, a mail to the mailbox's owner and its sent copy are one, so those stay."""
        headers = BytesHeaderParser().parsebytes(summary.headers)
        reply_to, to = (parseaddr(str(headers[name]))[1].lower() for name in ("Reply-To", "To"))
        owner = mailbox_of((self._reader.account.endpoint.user or "").lower())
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
