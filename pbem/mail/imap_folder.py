"""One IMAP folder over one connection, with imapclient's traps dealt with."""

import hashlib
import logging
import selectors
import socket
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from email.parser import BytesHeaderParser
from email.utils import parsedate_to_datetime
from typing import Any

from imapclient import IMAPClient, SocketTimeout
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from pbem.errors import OperatorError
from pbem.mail.endpoint import Account, LoginRefusedError
from pbem.mail.limits import MAX_HEADER_BYTES, MAX_MAIL_BYTES
from pbem.mail.message import Delivery

CONNECT_SECONDS = 20
TIMEOUT_SECONDS = 60
BATCH = 200
WINDOW = 50_000  # a search's answer is one line, and imaplib takes a million bytes
_NAMING_HEADERS = "BODY.PEEK[HEADER.FIELDS (MESSAGE-ID DATE FROM SUBJECT)]"

# imapclient logs the whole conversation.
logging.getLogger("imapclient").setLevel(logging.CRITICAL + 1)


class WithheldError(OperatorError):
    """The server lists a mail, and refuses to send it."""


@dataclass(frozen=True)
class Listed:
    """A mail whose body has not been fetched."""

    uid: int
    size: int
    arrived: float | None
    headers: bytes

    @property
    def mark(self) -> str:
        """Knows the mail again under another UID."""
        return hashlib.sha256(b"".join(sorted(self.headers.lower().split()))).hexdigest()[:12]

    @property
    def written(self) -> float | None:
        try:
            date = BytesHeaderParser().parsebytes(self.headers)["Date"]
            return parsedate_to_datetime(str(date)).timestamp()
        except (ValueError, OverflowError):
            return None


class Folder:
    def __init__(self, account: Account, *, writable: bool = False) -> None:
        """Connects and logs in."""
        endpoint = account.endpoint
        token = account.access_token() if account.access_token else None
        self._flagged: set[int] = set()
        self._client = client = IMAPClient(
            endpoint.host,
            endpoint.port,
            ssl=endpoint.implicit_tls,
            ssl_context=account.tls_context() if endpoint.implicit_tls else None,
            timeout=SocketTimeout(CONNECT_SECONDS, TIMEOUT_SECONDS),
        )
        try:
            self._imaplib = client._imap
            self._imaplib.debug = 0  # or each mail is formatted for the log
            client.normalise_times = False
            client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            offered = client.has_capability("STARTTLS")
            if not endpoint.implicit_tls and account.wants_starttls(offered):
                client.starttls(account.tls_context())
            self._log_in(endpoint.user or "", account.password or "", token)
            self._select(endpoint.path or "INBOX", writable)
        except BaseException:
            self.close()
            raise

    def _log_in(self, user: str, password: str, token: str | None) -> None:
        try:
            if token:
                answers = iter([f"user={user}\1auth=Bearer {token}\1\1"])
                # The second challenge is the reason for a refusal, and wants an empty answer.
                self._client.sasl_login("XOAUTH2", lambda _: next(answers, ""))
            elif (user + password).isascii():
                self._client.login(user, password)
            else:
                self._client.plain_login(user, password)
        except IMAPClientError as error:
            cause = error.__context__ or error
            said = str(cause).removeprefix("b'").removesuffix("'")
            passing = any(code in said for code in ("[UNAVAILABLE]", "[LIMIT]", "[INUSE]"))
            if passing or isinstance(cause, IMAPClientAbortError):
                raise OperatorError(f"it cannot take a login now: {said}") from None
            advice = "Run pbem login." if token else "Check imap_password and the user in imap_url."
            raise LoginRefusedError(f"it refused the login. {advice} It said: {said}") from None

    def _select(self, name: str, writable: bool) -> None:
        try:
            status = self._client.select_folder(name, readonly=not writable)
        except IMAPClientAbortError:
            raise
        except IMAPClientError as error:
            raise OperatorError(
                f"the folder {name} in imap_url cannot be opened: {error}"
            ) from None
        self.uidvalidity = int(status[b"UIDVALIDITY"])
        self.uidnext: int | None = status.get(b"UIDNEXT")
        self._total = int(status.get(b"EXISTS", 0))
        self.can_idle = bool(self._client.has_capability("IDLE"))

    def uids_after(self, uid: int) -> list[int]:
        """The next ones, if there are any. In a huge folder, not all of them."""
        self._client.noop()  # a search sees only the mail that the server has announced
        self._imaplib.untagged_responses.clear()  # imaplib would keep them for ever
        while self._total > WINDOW and uid + WINDOW < (self.uidnext or 0):
            if found := self._client.search(["UID", f"{uid + 1}:{uid + WINDOW}"]):
                return sorted(found)
            uid += WINDOW
        # "n:*" matches the last mail even when its UID is below n.
        found = self._client.search(["UID", f"{uid + 1}:*"])
        return sorted(each for each in found if each > uid)

    def newest_uids(self, count: int) -> list[int]:
        total = self._total
        return sorted(self._client.search([f"{max(total - count + 1, 1)}:*"])) if total else []

    def listing(self, uids: Sequence[int]) -> Iterator[Listed]:
        """In order, without those that have been removed meanwhile."""
        for start in range(0, len(uids), BATCH):
            batch = uids[start : start + BATCH]
            found = self._client.fetch(batch, ["RFC822.SIZE", "INTERNALDATE", _NAMING_HEADERS])
            for uid in batch:
                if item := found.get(uid):
                    date = item.get(b"INTERNALDATE")
                    size = item.get(b"RFC822.SIZE") or 0
                    yield Listed(uid, size, date and date.timestamp(), _body(item) or b"")

    def fetch(self, mail: Listed) -> Delivery | None:
        """None if it has been removed meanwhile."""
        whole = mail.size <= MAX_MAIL_BYTES
        part = "BODY.PEEK[]" if whole else f"BODY.PEEK[HEADER]<0.{MAX_HEADER_BYTES}>"
        try:
            raw = _body(self._client.fetch([mail.uid], [part]).get(mail.uid, {}))
        except IMAPClientAbortError:
            raise
        except IMAPClientError as error:
            raise WithheldError(
                f"it will not give up the mail with UID {mail.uid}: {error}"
            ) from None
        if raw is None:
            return None
        return Delivery(raw, len(raw) if whole else mail.size, arrived=mail.arrived)

    def delete(self, uid: int) -> None:
        self._client.delete_messages([uid], silent=True)
        if self._client.has_capability("UIDPLUS"):
            self._client.uid_expunge([uid])
            return
        # A plain EXPUNGE takes all that is flagged, so ours stay while anyone else's is.
        self._flagged.add(uid)
        if self._flagged.issuperset(self._client.search("DELETED")):
            self._client.expunge()
            self._flagged.clear()

    def idle(self, seconds: float, wake: socket.socket) -> None:
        """Wait until the server has news, `wake` can be read or the time is up.

        imapclient's own `idle` raises if news comes before the go-ahead, and its `idle_check`
        hides a dropped connection, so this speaks through imaplib.
        """
        imaplib = self._imaplib
        tag = imaplib._command("IDLE")
        while imaplib._get_response() is not None:
            if imaplib.tagged_commands[tag]:  # refused, for all that it was offered
                self.can_idle = False
                return
        if "EXISTS" not in imaplib.untagged_responses:
            wait_to_read([self._client.socket(), wake], seconds)
        imaplib.send(b"DONE\r\n")
        imaplib._command_complete("IDLE", tag)

    def interrupt(self) -> None:
        """From another thread: make the call in progress fail."""
        with suppress(OSError):
            # SSLSocket's own method would pull its state from under the reader.
            socket.socket.shutdown(self._client.socket(), socket.SHUT_RDWR)

    def close(self) -> None:
        """Just hangs up. CLOSE would expunge, and LOGOUT would wait for an answer."""
        with suppress(OSError):
            self._client.shutdown()


def wait_to_read(sockets: list[socket.socket], seconds: float) -> bool:
    with selectors.DefaultSelector() as selector:
        for each in sockets:
            selector.register(each, selectors.EVENT_READ)
        return bool(selector.select(seconds))


def _body(item: dict[bytes, Any]) -> bytes | None:
    return next((value for key, value in item.items() if key.startswith(b"BODY[")), None)
