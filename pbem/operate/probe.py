"""The doctor's probe: a mail from the server to its own plus address, seen to arrive."""

import logging
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress

from sqlmodel import func, select

from pbem.config import Settings
from pbem.errors import OperatorError
from pbem.mail.imap_folder import Folder
from pbem.mail.listener import Listener
from pbem.mail.message import Delivery, Outgoing
from pbem.mail.relay import Deferred, Rejected, Relay, RelayDown
from pbem.mail.writer import write_mail
from pbem.operate.accounts import imap_account, signer, smtp_account
from pbem.operate.beacon import running
from pbem.operate.finding import Finding, failed, ok
from pbem.operate.opening import existing_database
from pbem.store.models import InboxItem

Ear = Callable[[], Sequence[bytes]]
"""Gives the mail that has come since it was opened, or since it was last asked."""

_LOOK_EVERY = 0.25
_NO_PLUS = "If the mailbox has no plus addressing, set plus_addressing = false."


def probe(settings: Settings, patience: float) -> Finding:
    mark = f"probe{secrets.token_hex(8)}"
    address = settings.address
    recipient = address.replace("@", f"+{mark}@") if settings.plus_addressing else address
    advice = _advice(settings)
    with ExitStack() as stack:
        ears = _open_ears(settings, mark.encode(), stack)
        began = time.monotonic()
        try:
            _send(settings, recipient, mark)
        except (RelayDown, Deferred, Rejected) as error:
            fix = f"The relay must take mail from and to {address}. {advice}"
            return failed(f"the mail to {recipient} was not sent: {error}", fix)
        while True:
            for place, ear in ears.items():
                for raw in ear():
                    if f"x-pbem-probe: {mark}".encode() in _head(raw).lower():
                        took = time.monotonic() - began
                        return ok(f"a mail to {recipient} reached {place} in {took:.1f} s")
                    if mark.encode() in raw:
                        return failed(f"the mail to {recipient} bounced", advice)
            if time.monotonic() - began >= patience:
                return failed(
                    f"the mail to {recipient} did not reach {' or '.join(ears)} in {patience:g} s",
                    f"{advice} If mail is just slow, give a longer --wait.",
                )
            time.sleep(_LOOK_EVERY)


def _advice(settings: Settings) -> str:
    if settings.imap_url:
        where = "See that no spam filter or rule moves it out of the folder in imap_url."
        return f"{_NO_PLUS} {where}" if settings.plus_addressing else where
    return (
        f"Your mail server must hand mail for {settings.address}, plus parts included, to "
        f"{settings.listen}: see deploy/postfix.cf, and the mail server's log."
    )


def _send(settings: Settings, recipient: str, mark: str) -> None:
    domain = settings.address.rpartition("@")[2]
    raw = write_mail(
        Outgoing(
            sender=settings.address,
            sender_name=settings.site_name,
            recipient=recipient,
            subject="pbem doctor",
            message_id=f"<{mark}@{domain}>",
            date=time.time(),
            text="pbem doctor sent this to see that mail arrives. You may delete it.",
            headers={"Auto-Submitted": "auto-generated", "X-PBEM-Probe": mark},
        )
    )
    key = signer(settings)
    with closing(Relay(smtp_account(settings), domain)) as relay:
        relay.send(settings.address, recipient, key.sign(raw) if key else raw)


def _open_ears(settings: Settings, mark: bytes, stack: ExitStack) -> dict[str, Ear]:
    """A running server must get the probe itself. Without one, we wait where it would."""
    if any("mail" in process.duties for process in running(settings.data_dir)):
        return {"the running server": _at_database(settings, stack)}
    ears = {}
    if settings.imap_url:
        ears["the inbox"] = _at_inbox(settings, stack)
    if settings.listen:
        ears[str(settings.listen)] = _at_listener(settings, mark, stack)
    if settings.database_url:
        with suppress(OperatorError):  # there is no site yet
            ears["a server on another machine"] = _at_database(settings, stack)
    return ears


def _at_database(settings: Settings, stack: ExitStack) -> Ear:
    database = stack.enter_context(existing_database(settings))
    with database.reading() as session:
        last = session.exec(select(func.max(InboxItem.id))).one() or 0
    seen: set[int] = set()  # PostgreSQL may commit ids out of order

    def listen() -> Sequence[bytes]:
        with database.reading() as session:
            new = set(session.exec(select(InboxItem.id).where(InboxItem.id > last))) - seen
            seen.update(new)
            items = [session.get(InboxItem, item_id) for item_id in new]
        return [item.raw for item in items if item and item.raw]

    return listen


def _at_inbox(settings: Settings, stack: ExitStack) -> Ear:
    folder = stack.enter_context(closing(Folder(imap_account(settings))))
    last = max(folder.newest_uids(1), default=0)

    def listen() -> Sequence[bytes]:
        nonlocal last
        uids = folder.uids_after(last)
        last = max(uids, default=last)
        return [mail.raw for mail in map(folder.fetch, list(folder.listing(uids))) if mail]

    return listen


def _at_listener(settings: Settings, mark: bytes, stack: ExitStack) -> Ear:
    assert settings.listen
    heard: list[bytes] = []

    def accept(delivery: Delivery) -> None:
        if mark not in delivery.raw:
            raise OperatorError("not the probe")  # so its sender keeps it, and tries again
        heard.append(delivery.raw)

    logging.getLogger(Listener.__module__).setLevel(logging.ERROR)
    listener = Listener(settings.listen, settings.address, accept)
    listener.start()
    stack.callback(listener.stop)
    return heard.copy


def _head(raw: bytes) -> bytes:
    return raw.replace(b"\r\n", b"\n").partition(b"\n\n")[0]
