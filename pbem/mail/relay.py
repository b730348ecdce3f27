"""Sends mail through an SMTP relay, and says whose fault it is when that fails."""

import re
import smtplib
import socket
import time
from base64 import b64encode
from contextlib import suppress

from pbem.errors import OperatorError
from pbem.mail.endpoint import Account, LoginRefusedError
from pbem.mail.writer import ascii_address

TIMEOUT_SECONDS = 60
CONNECT_SECONDS = 20
STALE_SECONDS = 120  # a firewall may forget an idle connection, and then we would wait in vain

_STATUS = re.compile(r"\b[45]\.(\d{1,3}\.\d{1,3})\b")
_NO_MAILBOX_STATUSES = {"1.1", "1.2", "1.3", "1.6", "1.10", "2.1"}
_NO_MAILBOX_WORDS = re.compile(
    r"(no such|unknown|invalid|bad) (user|mailbox|recipient|address)|unrouteable address"
    r"|(user|mailbox|recipient|account) (is )?(unknown|not found|unavailable|disabled)"
    r"|does(n't| not) exist",
    re.I,
)
_POLICY_WORDS = re.compile(r"relay(ing| access| not)|quota|spam|policy|block|too many|\brate", re.I)
# Relays often hold back what they have against us until a recipient or a mail is named.
_ABOUT_US_STATUSES = {"1.7", "1.8", "4.5", "7.60", "2.252"}
_ABOUT_US_WORDS = re.compile(
    r"sender (address )?(rejected|refused|verify)|client host rejected|authentication required"
    r"|SendAsDenied|SubmissionQuotaExceeded|sending (quota|limit)",
    re.I,
)

Reply = tuple[int, bytes]


class RelayDown(Exception):
    """No mail can be sent now, and this one is not to blame."""

    def __init__(self, message: str, slow: bool = False) -> None:
        super().__init__(message)
        self.slow = slow
        """The login was refused, so trying again soon could lock the account."""


class Deferred(Exception):
    """The relay may take this mail later."""


class Rejected(Exception):
    """The relay will never take this mail."""

    def __init__(self, message: str, bad_address: bool = False) -> None:
        super().__init__(message)
        self.bad_address = bad_address
        """The mailbox itself was refused."""


class Relay:
    """One connection, kept open between mails. For one thread at a time."""

    def __init__(self, account: Account, hostname: str) -> None:
        self._account = account
        self._hostname = hostname
        self._smtp: smtplib.SMTP | None = None
        self._last_used = time.monotonic()

    def send(self, sender: str, recipient: str, raw: bytes) -> None:
        """`raw` has CRLF line ends."""
        if time.monotonic() - self._last_used > STALE_SECONDS:
            self.close()
        self._last_used = time.monotonic()
        kept_open = self._smtp is not None
        try:
            smtp = self._begin(sender, recipient)
        except RelayDown:
            if not kept_open:
                raise
            smtp = self._begin(sender, recipient)  # relays drop connections that lie idle
        stuffed = (b"\n" + raw).replace(b"\n.", b"\n..")[1:].removesuffix(b"\r\n")
        try:
            smtp.send(stuffed + b"\r\n.\r\n")
            reply = smtp.getreply()
        except OSError as error:
            raise self._down(error) from None
        if reply[0] != 250:
            raise self._refusal("mail", reply)

    def check(self) -> None:
        """Connect anew and log in."""
        self.close()
        self._connect()

    def close(self) -> None:
        if self._smtp:
            with suppress(OSError):
                self._smtp.putcmd("QUIT")
        self._drop()

    def _begin(self, sender: str, recipient: str) -> smtplib.SMTP:
        """Give the envelope, and return the connection once it waits for the mail itself."""
        smtp = self._smtp or self._connect()
        address, option = ascii_address(recipient), ""
        if address is None:
            if not recipient.isprintable() or not re.fullmatch(r"[^\s<>@]+@[^\s<>@]+", recipient):
                raise Rejected("The recipient is not an address.", bad_address=True)
            if not recipient.isascii() and not smtp.has_extn("smtputf8"):
                raise Rejected(self._account.explain("it takes only addresses in ASCII"))
            address, option = recipient, "" if recipient.isascii() else " SMTPUTF8"
        steps = {
            "sender": f"MAIL FROM:<{ascii_address(sender) or ''}>{option}\r\n".encode(),
            "recipient": f"RCPT TO:<{address}>\r\n".encode(),
            "mail": b"DATA\r\n",
        }
        pipelined = smtp.has_extn("pipelining")
        try:
            if pipelined:
                smtp.send(b"".join(steps.values()))
            for what, command in steps.items():
                if not pipelined:
                    smtp.send(command)
                reply = smtp.getreply()
                if reply[0] not in ((354,) if what == "mail" else (250, 251)):
                    raise self._refusal(what, reply)
        except OSError as error:
            raise self._down(error) from None
        return smtp

    def _refusal(self, what: str, reply: Reply) -> Exception:
        self._drop()  # simpler than finding out what state the relay is in
        code, text = reply[0], reply[1].decode(errors="replace")
        status = found[1] if (found := _STATUS.search(text)) else "0.0"
        line = self._account.explain(f"it refused the {what}: {code} {text}")
        if (
            what == "sender"
            or code in (421, 530)
            or not 400 <= code < 600
            or status in _ABOUT_US_STATUSES
            or _ABOUT_US_WORDS.search(text)
        ):
            return RelayDown(line)
        if code < 500:
            return Deferred(line)
        vague = what == "recipient" and status in ("0.0", "1.0", "5.0")
        no_mailbox = status in _NO_MAILBOX_STATUSES or (vague and _NO_MAILBOX_WORDS.search(text))
        return Rejected(line, bad_address=bool(no_mailbox) and not _POLICY_WORDS.search(text))

    def _drop(self) -> None:
        if self._smtp:
            self._smtp.close()
            self._smtp = None

    def _down(self, error: BaseException, slow: bool = False) -> RelayDown:
        self._drop()
        if isinstance(error, smtplib.SMTPServerDisconnected):
            error = error.__context__ or error
        elif isinstance(error, smtplib.SMTPResponseException):
            error = OperatorError(f"it answered {_said((error.smtp_code, error.smtp_error))}")
        return RelayDown(self._account.explain(error), slow)

    def _connect(self) -> smtplib.SMTP:
        account, endpoint = self._account, self._account.endpoint
        where = (endpoint.host, endpoint.port, self._hostname)
        try:
            token = account.access_token() if account.access_token else None
            self._smtp = smtp = (
                smtplib.SMTP_SSL(*where, timeout=CONNECT_SECONDS, context=account.tls_context())
                if endpoint.implicit_tls
                else smtplib.SMTP(*where, timeout=CONNECT_SECONDS)
            )
            assert smtp.sock
            smtp.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            smtp.sock.settimeout(TIMEOUT_SECONDS)
            smtp.ehlo_or_helo_if_needed()
            if not endpoint.implicit_tls and account.wants_starttls(smtp.has_extn("starttls")):
                smtp.starttls(context=account.tls_context())
                smtp.ehlo_or_helo_if_needed()
            if token or account.password:
                _log_in(smtp, endpoint.user or "", account.password or "", token)
        except LoginRefusedError as error:
            renewed = account.renew_token is not None and account.renew_token()
            raise self._down(error, slow=not renewed) from None
        except (OSError, OperatorError, UnicodeError) as error:
            raise self._down(error) from None
        return smtp


def _log_in(smtp: smtplib.SMTP, user: str, password: str, token: str | None) -> None:
    """One attempt. smtplib would try a wrong password once per mechanism, and only in ASCII."""
    offered = smtp.esmtp_features.get("auth", "").upper().split()
    ways = (
        {"XOAUTH2": [f"user={user}\1auth=Bearer {token}\1\1"]}
        if token
        else {"PLAIN": [f"\0{user}\0{password}"], "LOGIN": [user, password]}
    )
    mechanism = next((way for way in ways if way in offered), None)
    if mechanism is None:
        raise OperatorError(f"it offers no login by {' or '.join(ways)}. Check smtp_url's port.")
    reply = smtp.docmd("AUTH", mechanism)
    for answer in [*ways[mechanism], ""]:  # XOAUTH2 wants an empty line before it says no
        if reply[0] == 334:
            reply = smtp.docmd(b64encode(answer.encode()).decode())
    if reply[0] >= 500:
        advice = "Run pbem login." if token else "Check smtp_password and the user in smtp_url."
        raise LoginRefusedError(f"it refused the login. {advice} It said: {_said(reply)}")
    if reply[0] != 235:
        raise smtplib.SMTPResponseException(*reply)


def _said(reply: tuple[int, bytes | str]) -> str:
    code, text = reply
    return f"{code} {text if isinstance(text, str) else text.decode(errors='replace')}"
