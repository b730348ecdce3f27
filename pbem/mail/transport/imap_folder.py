"""One IMAP connection and the folder that it has open, with workarounds for imapclient."""

import hashlib
import logging
import re
import selectors
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.parser import BytesHeaderParser
from email.utils import parsedate_to_datetime
from typing import Any

from imapclient import IMAPClient, SocketTimeout
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError
from imapclient.imapclient import JUNK, TRASH

from pbem.errors import OperatorError
from pbem.mail.limits import MAX_HEADER_BYTES, MAX_MAIL_BYTES
from pbem.mail.message import Delivery
from pbem.mail.transport.endpoint import Account, LoginRefusedError

CONNECT_SECONDS = 20
TIMEOUT_SECONDS = 60
FETCH_BATCH = 200
SEARCH_WINDOW = 50_000  # a search's answer is one line, and imaplib takes a million bytes
_IDENTIFYING_HEADERS = "MESSAGE-ID DATE FROM SUBJECT"
_ADDRESSING_HEADERS = (
    "TO CC DELIVERED-TO X-ORIGINAL-TO ENVELOPE-TO X-ENVELOPE-TO IN-REPLY-TO REFERENCES"
)
_JUNK_NAME = re.compile(r"(INBOX.)?(junk( ?e?-?mail)?|spam|bulk( mail)?)", re.IGNORECASE)
# Exchange's words, Gmail's, and those of RFC 5530.
_THROTTLING = re.compile(
    r"throttled|bandwidth limits|too many (simultaneous )?(connections|requests|commands|logins)"
    r"|\[(LIMIT|OVERQUOTA)\]",
    re.IGNORECASE,
)

# imapclient logs the whole conversation.
logging.getLogger("imapclient").setLevel(logging.CRITICAL + 1)


class FetchRefusedError(OperatorError):
    """The server lists a mail, and refuses to send it."""


@dataclass(frozen=True)
class MailSummary:
    """A mail whose body has not been fetched."""

    uid: int
    size: int
    arrived: float | None
    headers: bytes

    @property
    def fingerprint(self) -> str:
        """Identifies the mail after its UID has changed."""
        return hashlib.sha256(b"".join(sorted(self.headers.lower().split()))).hexdigest()[:12]

    @property
    def date(self) -> float | None:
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
        self._writable = writable
        self._visiting = False
        self._special: dict[bytes, str] = {}
        self._statuses: dict[str, object] = {}
        self._client = client = IMAPClient(
            endpoint.host,
            endpoint.port,
            ssl=endpoint.implicit_tls,
            ssl_context=account.tls_context() if endpoint.implicit_tls else None,
            timeout=SocketTimeout(CONNECT_SECONDS, TIMEOUT_SECONDS),
        )
        try:
            self._imaplib = client._imap  # noqa: SLF001 - for `wait`
            self._imaplib.debug = 0  # or each mail is formatted for the log
            client.normalise_times = False
            client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            offered = client.has_capability("STARTTLS")
            if not endpoint.implicit_tls and account.wants_starttls(offered):
                client.starttls(account.tls_context())
            self._log_in(endpoint.user or "", account.password or "", token)
            self._select(endpoint.path or "INBOX", writable=writable)
            self._can_idle = bool(client.has_capability("IDLE"))
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "Folder":
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.close()
        # After some commands imapclient reports only that the server hung up, and not why.
        why = self._imaplib.untagged_responses.get("BYE")
        if why and isinstance(error, Exception) and not is_throttling(error):
            raise IMAPClientAbortError(why[-1].decode(errors="replace")) from error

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
            transient = any(code in said for code in ("[UNAVAILABLE]", "[INUSE]"))
            if transient or is_throttling(cause) or isinstance(cause, IMAPClientAbortError):
                raise OperatorError(f"it cannot take a login now: {said}") from None
            advice = "Run pbem login." if token else "Check imap_password and the user in imap_url."
            raise LoginRefusedError(f"it refused the login. {advice} It said: {said}") from None

    def _select(self, name: str, *, writable: bool) -> None:
        what = self._about(name) if self._visiting else f"the folder {name} in imap_url"
        with _explaining(f"{what} cannot be opened"):
            status = self._client.select_folder(name, readonly=not writable)
        self.name = name
        self.uidvalidity = int(status[b"UIDVALIDITY"])
        self.uidnext = int(status.get(b"UIDNEXT") or 0)
        self._total = int(status.get(b"EXISTS", 0))

    def special_folder(self, use: bytes) -> str | None:
        """Find the folder with this flag, or for junk one with a usual name. It may come later."""
        if use not in self._special:
            with _explaining("the folders cannot be listed, as imap_junk and imap_clean need"):
                listed = self._client.list_folders()
            folders = {str(name): b" ".join(flags).lower().split() for flags, _, name in listed}
            names = [name for name, flags in folders.items() if b"\\noselect" not in flags]
            found = [name for name in names if use.lower() in folders[name]]
            if use == JUNK:
                found += filter(_JUNK_NAME.fullmatch, names)
            if not found:
                return None
            self._special[use] = found[0]
        return None if self._special[use] == self.name else self._special[use]

    def gmail_trash(self) -> str | None:
        """Gmail deletes only from there. An expunge anywhere else just archives the mail."""
        return self.special_folder(TRASH) if self._client.has_capability("X-GM-EXT-1") else None

    def has_changed(self, name: str) -> bool:
        """Whether another folder may have had mail since this connection last asked."""
        with _explaining(f"{self._about(name)} cannot be opened"):
            status = self._client.folder_status(name, ["UIDVALIDITY", "UIDNEXT", "MESSAGES"])
        before, self._statuses[name] = self._statuses.get(name), status
        return bool(status != before)

    @contextmanager
    def visiting(self, name: str, *, writable: bool = False) -> Iterator[None]:
        """Have another folder open. After an error the connection must be closed."""
        home, self._visiting = self.name, True
        self._select(name, writable=writable)
        yield
        self._visiting = False
        self._select(home, writable=self._writable)

    def _about(self, name: str) -> str:
        if name == self._special.get(JUNK):
            return f"the junk folder {name}, which is read unless imap_junk is off,"
        return f"the folder {name}, which is cleaned unless imap_clean is off,"

    def uids_after(self, uid: int) -> list[int]:
        """The UIDs above this one. In a huge folder, only the next `SEARCH_WINDOW` or so."""
        self._client.noop()  # a search sees only the mail that the server has announced
        self._imaplib.untagged_responses.clear()  # imaplib would keep them for ever
        while self._total > SEARCH_WINDOW and uid + SEARCH_WINDOW < self.uidnext:
            if found := self._client.search(["UID", f"{uid + 1}:{uid + SEARCH_WINDOW}"]):
                return sorted(found)
            uid += SEARCH_WINDOW
        # "n:*" matches the last mail even when its UID is below n.
        found = self._client.search(["UID", f"{uid + 1}:*"])
        return sorted(each for each in found if each > uid)

    def newest_uids(self, count: int) -> list[int]:
        total = self._total
        return sorted(self._client.search([f"{max(total - count + 1, 1)}:*"])) if total else []

    def listing(self, uids: Sequence[int], *more_headers: str) -> Iterator[MailSummary]:
        """Summarise these mails in order, leaving out those that have been removed meanwhile."""
        # Fingerprints are stored, so the inbox's headers must stay these.
        names = _IDENTIFYING_HEADERS + (f" {_ADDRESSING_HEADERS}" if self._visiting else "")
        names = " ".join([names, *more_headers])
        items = ["RFC822.SIZE", "INTERNALDATE", f"BODY.PEEK[HEADER.FIELDS ({names})]"]
        for start in range(0, len(uids), FETCH_BATCH):
            batch = uids[start : start + FETCH_BATCH]
            found = self._client.fetch(batch, items)
            for uid in batch:
                if item := found.get(uid):
                    date = item.get(b"INTERNALDATE")
                    size = item.get(b"RFC822.SIZE") or 0
                    yield MailSummary(uid, size, date and date.timestamp(), _body(item) or b"")

    def fetch(self, mail: MailSummary) -> Delivery | None:
        """Download a mail, or return None if it has been removed meanwhile."""
        whole = mail.size <= MAX_MAIL_BYTES
        part = "BODY.PEEK[]" if whole else f"BODY.PEEK[HEADER]<0.{MAX_HEADER_BYTES}>"
        try:
            raw = _body(self._client.fetch([mail.uid], [part]).get(mail.uid, {}))
        except IMAPClientError as error:
            if isinstance(error, IMAPClientAbortError) or is_throttling(error):
                raise
            raise FetchRefusedError(
                f"it will not give up the mail with UID {mail.uid}: {error}"
            ) from None
        if raw is None:
            return None
        return Delivery(raw, len(raw) if whole else mail.size, arrived=mail.arrived)

    def delete(self, uids: Sequence[int]) -> None:
        """At Gmail they go to the Trash, unless that is the folder that is open."""
        for start in range(0, len(uids), FETCH_BATCH):
            batch = uids[start : start + FETCH_BATCH]
            if trash := self.gmail_trash():
                self._client.move(batch, trash)
                continue
            self._client.delete_messages(batch, silent=True)
            if self._client.has_capability("UIDPLUS"):
                self._client.uid_expunge(batch)
            elif not self._visiting:
                # A plain EXPUNGE takes all that is flagged, so ours stay while anyone else's is.
                self._flagged.update(batch)
                if self._flagged.issuperset(self._client.search("DELETED")):
                    self._client.expunge()
                    self._flagged.clear()

    def wait(self, seconds: float, wake: socket.socket) -> None:
        """Wait until the server reports a change, `wake` can be read or the time is up.

        imapclient's own `idle` raises if a change comes before the continuation, and `idle_check`
        hides a dropped connection, so this speaks through imaplib.
        """
        if not self._can_idle:
            wait_to_read([wake], seconds)
            return
        imaplib = self._imaplib
        tag = imaplib._command("IDLE")  # noqa: SLF001
        while imaplib._get_response() is not None:  # noqa: SLF001
            if refusal := imaplib.tagged_commands[tag]:  # although it was advertised
                said = IMAPClientError(b" ".join(refusal[1]).decode(errors="replace"))
                if is_throttling(said):
                    raise said
                self._can_idle = False
                return
        if "EXISTS" not in imaplib.untagged_responses:
            wait_to_read([self._client.socket(), wake], seconds)
        imaplib.send(b"DONE\r\n")
        verdict, words = imaplib._command_complete("IDLE", tag)  # noqa: SLF001
        if verdict != "OK":
            raise IMAPClientError(b" ".join(words).decode(errors="replace"))

    def interrupt(self) -> None:
        """From another thread: make the call in progress fail."""
        with suppress(OSError):
            # SSLSocket's own method would discard the TLS state that the reader is using.
            socket.socket.shutdown(self._client.socket(), socket.SHUT_RDWR)

    def close(self) -> None:
        """Only closes the socket. CLOSE would expunge, and LOGOUT would wait for an answer."""
        with suppress(OSError):
            self._client.shutdown()


def is_throttling(error: BaseException) -> bool:
    """Whether the server refused because it has been asked too much. Any command may get that."""
    return bool(_THROTTLING.search(str(error)))


@contextmanager
def _explaining(problem: str) -> Iterator[None]:
    try:
        yield
    except IMAPClientAbortError:
        raise
    except IMAPClientError as error:
        raise OperatorError(f"{problem}: {error}") from None


def wait_to_read(sockets: list[socket.socket], seconds: float) -> bool:
    with selectors.DefaultSelector() as selector:
        for each in sockets:
            selector.register(each, selectors.EVENT_READ)
        return bool(selector.select(seconds))


def _body(item: dict[bytes, Any]) -> bytes | None:
    return next((value for key, value in item.items() if key.startswith(b"BODY[")), None)
