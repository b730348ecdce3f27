"""Copies mail from the IMAP inbox, and replies from the junk folder, to the inbox table."""

from dataclasses import asdict
from functools import partial

from pbem.config import Settings
from pbem.daemon.receive.inbox_writer import store_delivery
from pbem.daemon.receive.intake import Intake
from pbem.daemon.receive.mailbox_cleaner import MailboxCleaner
from pbem.daemon.receive.processor import headers_if_readable
from pbem.health.parts import INBOX
from pbem.mail.message import Delivery
from pbem.mail.transport.endpoint import Account
from pbem.mail.transport.imap import InboxWatcher
from pbem.mail.transport.imap_cursor import Cursor
from pbem.mail.transport.imap_folder import Folder
from pbem.mail.transport.imap_reader import JUNK, FolderReader
from pbem.referee.tickets import find_ticket
from pbem.referee.tokens import issued_tokens, tokens_of
from pbem.store.site_values import (
    READING_AGAIN,
    clear_site_value,
    read_site_value,
    write_site_value,
)


def inbox_watcher(account: Account, settings: Settings, intake: Intake) -> InboxWatcher:
    database, site, clock = intake.database, intake.referee.site, intake.referee.site.clock

    def store(cursor_key: str, delivery: Delivery | None, cursor: Cursor) -> None:
        with database.transaction() as session:
            if delivery:
                store_delivery(session, delivery, clock())
            write_site_value(session, cursor_key, asdict(cursor))
        intake.wake()

    def has_our_token(headers: bytes) -> bool:
        mail = headers_if_readable(Delivery(headers, len(headers)))
        with database.reading() as session:
            may_be_lost = issued_tokens(mail, site) and read_site_value(session, READING_AGAIN)
            return bool(may_be_lost or find_ticket(session, tokens_of(mail)))

    def when_all_is_stored(folder: Folder) -> bool:
        if not watcher.drained_at:
            with database.transaction() as session:
                clear_site_value(session, READING_AGAIN)
        return cleaner.clean(folder)

    def reader(folder: str, cursor_key: str) -> FolderReader:
        with database.reading() as session:
            stored = read_site_value(session, cursor_key)
        cursor = Cursor(**stored) if stored else None
        return FolderReader(account, folder, cursor, partial(store, cursor_key))

    inbox, junk = (
        reader(account.endpoint.path or "INBOX", "inbox place"),
        reader(JUNK, "junk place"),
    )
    inbox.delete, junk.wanted = settings.imap_delete, has_our_token
    cleaner = MailboxCleaner(intake.referee, settings, inbox)
    inbox.is_all_handled, inbox.must_stay = cleaner.is_all_handled, cleaner.is_request
    on_health = partial(intake.health.report, INBOX)
    read_junk = junk if settings.imap_junk else None
    poll = settings.imap_poll
    watcher = InboxWatcher(inbox, read_junk, on_health, poll, clock, when_all_is_stored)
    return watcher
