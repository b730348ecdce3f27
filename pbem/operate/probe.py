"""The doctor's probe: a mail from the server to its own plus address, seen to arrive."""

import logging
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress

from sqlmodel import func, select

from pbem.config import Settings
from pbem.errors import OperatorError
from pbem.health.status_file import running_processes
from pbem.mail.message import Delivery, OutgoingMail
from pbem.mail.parse.mime import split_mail
from pbem.mail.transport.imap_folder import Folder
from pbem.mail.transport.listener import Listener
from pbem.mail.transport.relay import Refused, Relay, RelayDown
from pbem.mail.writer import write_mail
from pbem.operate.finding import Finding, failed, ok
from pbem.referee.inbound.admission import PROBE_PREFIX, PROBE_SUBJECT
from pbem.store.database import contains_bytes
from pbem.store.models import InboxItem
from pbem.wiring.accounts import imap_account, signer, smtp_account
from pbem.wiring.database import existing_database

Receiver = Callable[[], Sequence[bytes | None]]
"""Returns the mail that has come since it was opened, or since it was last asked."""

_POLL_INTERVAL = 0.25
_NO_PLUS = "If the mailbox has no plus addressing, set plus_addressing = false."


def probe(settings: Settings, timeout: float) -> Iterator[Finding]:
    marker, address = f"{PROBE_PREFIX}{secrets.token_hex(8)}", settings.address
    recipient = address.replace("@", f"+{marker}@") if settings.plus_addressing else address
    mail, advice = f"mail to {recipient}", _advice(settings)
    with ExitStack() as stack:
        receivers = _open_receivers(settings, marker.encode(), stack)
        began = time.monotonic()
        try:
            _send(settings, recipient, marker)
        except (RelayDown, Refused) as error:
            fix = f"The relay must take mail from and to {address}. {advice}"
            yield failed(f"the {mail} was not sent: {error}", fix)
            return
        place, raw = _wait(receivers, marker.encode(), began + timeout)
    if not raw:
        fix = f"{advice} If mail is just slow, give a longer --wait."
        yield failed(f"the {mail} did not reach {place} in {timeout:g} s", fix)
    elif f"x-pbem-probe: {marker}".encode() in split_mail(raw)[0].lower():
        yield ok(f"a {mail} reached {place} in {time.monotonic() - began:.1f} s")
    else:
        yield failed(f"the {mail} bounced", advice)


def _wait(receivers: dict[str, Receiver], marker: bytes, until: float) -> tuple[str, bytes | None]:
    """Where a mail with the marker has come, and that mail. Without one, where we looked."""
    while True:
        for place, receive in receivers.items():
            if raw := next((each for each in receive() if each and marker in each), None):
                return place, raw
        if time.monotonic() >= until:
            return " or ".join(receivers), None
        time.sleep(_POLL_INTERVAL)


def _advice(settings: Settings) -> str:
    if settings.imap_url:
        where = "See that no spam filter or rule moves it out of the folder in imap_url."
        return f"{_NO_PLUS} {where}" if settings.plus_addressing else where
    return (
        f"Your mail server must hand mail for {settings.address}, plus parts included, to "
        f"{settings.listen}: see deploy/postfix.cf, and the mail server's log."
    )


def _send(settings: Settings, recipient: str, marker: str) -> None:
    raw = write_mail(
        OutgoingMail(
            sender=settings.address,
            sender_name=settings.site_name,
            recipient=recipient,
            subject=PROBE_SUBJECT,
            message_id=f"<{marker}@{settings.domain}>",
            date=time.time(),
            text="pbem doctor sent this to see that mail arrives. You may delete it.",
            headers={"Auto-Submitted": "auto-generated", "X-PBEM-Probe": marker},
        )
    )
    key = signer(settings)
    with closing(Relay(smtp_account(settings), settings.domain)) as relay:
        relay.send(settings.address, recipient, key.sign(raw) if key else raw)


def _open_receivers(settings: Settings, marker: bytes, stack: ExitStack) -> dict[str, Receiver]:
    """A running server must get the probe itself. Without one, we wait where it would."""
    if any("mail" in process.duties for process in running_processes(settings.data_dir)):
        return {"the running server": _at_database(settings, marker, stack)}
    receivers = {}
    if settings.imap_url:
        receivers["the inbox"] = _at_inbox(settings, stack)
    if settings.listen:
        receivers[str(settings.listen)] = _at_listener(settings, marker, stack)
    if settings.database_url:
        with suppress(OperatorError):  # there is no site yet
            receivers["a server on another machine"] = _at_database(settings, marker, stack)
    return receivers


def _at_database(settings: Settings, marker: bytes, stack: ExitStack) -> Receiver:
    database = stack.enter_context(existing_database(settings))
    with database.reading() as session:
        last = session.exec(select(func.max(InboxItem.id))).one() or 0

    def receive() -> Sequence[bytes | None]:
        with database.reading() as session:
            is_ours = contains_bytes(session, InboxItem.raw, marker)
            return session.exec(select(InboxItem.raw).where(InboxItem.id > last, is_ours)).all()

    return receive


def _at_inbox(settings: Settings, stack: ExitStack) -> Receiver:
    folder = stack.enter_context(Folder(imap_account(settings)))
    last = max(folder.newest_uids(1), default=0)

    def receive() -> Sequence[bytes]:
        nonlocal last
        uids = folder.uids_after(last)
        last = max(uids, default=last)
        return [mail.raw for mail in map(folder.fetch, list(folder.listing(uids))) if mail]

    return receive


def _at_listener(settings: Settings, marker: bytes, stack: ExitStack) -> Receiver:
    assert settings.listen
    received: list[bytes] = []

    def accept(delivery: Delivery) -> None:
        if marker not in delivery.raw:
            raise OperatorError("not the probe")  # so its sender keeps it, and tries again
        received.append(delivery.raw)

    logging.getLogger(Listener.__module__).setLevel(logging.ERROR)
    stack.enter_context(Listener(settings.listen, settings.address, accept))
    return received.copy
