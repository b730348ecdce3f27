"""Sends mail through an SMTP relay, and says whose fault it is when that fails."""

import re
import smtplib
import socket
import time
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from email.utils import parseaddr

from pbem.errors import OperatorError
from pbem.mail.refusals import is_no_such_mailbox
from pbem.mail.transport.endpoint import Account, LoginRefusedError

TIMEOUT_SECONDS = 60
CONNECT_SECONDS = 20
STALE_SECONDS = 120  # a firewall may forget an idle connection, and a send would time out
_SMTP_IS_OFF = (
    'SMTP is turned off for this mailbox. On Microsoft 365, turn on "Authenticated SMTP" for it. '
    "Outlook.com has no such switch, so put another relay in smtp_url, or use another mailbox."
)

Reply = tuple[int, bytes | str]


class RelayDown(Exception):
    """No mail can be sent now, and the fault is not in this one."""

    def __init__(self, message: str, login_refused: bool = False) -> None:
        super().__init__(message)
        self.login_refused = login_refused
        """If so, trying again soon could lock the account."""


class Refused(Exception):
    """The relay did not take this mail. The cause may be with us, and may pass."""


class NoSuchMailbox(Refused):
    """The one refusal that counts against the recipient."""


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
            smtp = self._send_envelope(sender, recipient)
        except RelayDown:
            if not kept_open:
                raise
            smtp = self._send_envelope(sender, recipient)  # relays drop idle connections
        self._step("mail", lambda: smtp.data(raw))

    def check(self) -> None:
        """Connect anew and log in."""
        self.close()
        self._connect()

    def close(self) -> None:
        if self._smtp:
            with suppress(OSError):
                self._smtp.putcmd("QUIT")
        self._drop()

    def _send_envelope(self, sender: str, recipient: str) -> smtplib.SMTP:
        """Send MAIL and RCPT. Unlike `sendmail`, this is safe to repeat after a lost connection."""
        smtp = self._smtp or self._connect()
        if not _is_address(recipient):
            raise NoSuchMailbox("The recipient is not an address.")
        if not recipient.isascii() and not smtp.has_extn("smtputf8"):
            raise Refused(self._account.explain("it takes only addresses in ASCII"))
        options = [] if recipient.isascii() else ["SMTPUTF8"]
        self._step("sender", lambda: smtp.mail(sender, options))
        self._step("recipient", lambda: smtp.rcpt(recipient))
        return smtp

    def _step(self, what: str, command: Callable[[], Reply]) -> None:
        """Once a recipient is named, the relay may fail on that one alone. The next will show."""
        failure: type[Exception] = RelayDown if what == "sender" else Refused
        try:
            reply = command()
        except smtplib.SMTPDataError as error:
            reply = error.smtp_code, error.smtp_error
        except OSError as error:
            raise failure(self._lost(error)) from None
        if reply[0] in (250, 251):
            return
        text = _format_reply(reply)
        if (
            what != "sender"
            and reply[0] >= 500
            and is_no_such_mailbox(text, by_words=what != "mail")
        ):
            failure = NoSuchMailbox
        raise failure(self._lost(f"it refused the {what}: {text}"))

    def _drop(self) -> None:
        if self._smtp:
            self._smtp.close()
            self._smtp = None

    def _lost(self, why: BaseException | str) -> str:
        """Drop the connection, which is simpler than finding out its state, and explain."""
        self._drop()
        if isinstance(why, smtplib.SMTPServerDisconnected):
            why = why.__context__ or why
        elif isinstance(why, smtplib.SMTPResponseException):
            why = f"it answered {_format_reply((why.smtp_code, why.smtp_error))}"
        return self._account.explain(why)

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
        except (OSError, OperatorError, ValueError) as error:
            login_refused = isinstance(error, LoginRefusedError) and not account.renew_token()
            raise RelayDown(self._lost(error), login_refused) from None
        return smtp


def _is_address(address: str) -> bool:
    """smtplib sends what `parseaddr` makes of an address, which must not be somebody else's."""
    plain = address.isprintable() and re.fullmatch(r"[^\s<>@]+@[^\s<>@]+", address)
    return bool(plain) and parseaddr(address)[1] == address


def _log_in(smtp: smtplib.SMTP, user: str, password: str, token: str | None) -> None:
    """One attempt. `SMTP.login` tries a wrong password once per mechanism, and sends only ASCII."""
    answers = (
        # A second XOAUTH2 challenge is the reason for a refusal, and wants an empty answer.
        {"XOAUTH2": [f"user={user}\1auth=Bearer {token}\1\1", ""]}
        if token
        else {"PLAIN": [f"\0{user}\0{password}"], "LOGIN": [user, password]}
    )
    offered = smtp.esmtp_features.get("auth", "").upper().split()
    mechanism = next((each for each in answers if each in offered), None)
    if mechanism is None:
        raise OperatorError(f"it offers no login by {' or '.join(answers)}. Check smtp_url's port.")
    reply = smtp.docmd("AUTH", mechanism)
    for answer in answers[mechanism]:
        if reply[0] == 334:
            reply = smtp.docmd(b64encode(answer.encode()).decode())
    if reply[0] >= 500:
        advice = "Run pbem login." if token else "Check smtp_password and the user in smtp_url."
        if "smtpclientauthentication is disabled" in _format_reply(reply).lower():
            advice = _SMTP_IS_OFF
        raise LoginRefusedError(f"it refused the login. {advice} It said: {_format_reply(reply)}")
    if reply[0] != 235:
        raise smtplib.SMTPResponseException(*reply)


def _format_reply(reply: Reply) -> str:
    code, text = reply
    return f"{code} {text if isinstance(text, str) else text.decode(errors='replace')}"
