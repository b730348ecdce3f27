"""Where a mail server is, and how to log in to it."""

import ipaddress
import os
import re
import ssl
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pbem.errors import OperatorError

_PORTS = {
    "imap": 143,
    "imaps": 993,
    "smtp": 25,
    "smtps": 465,
    "lmtp": 24,
    "http": 8025,
    "https": 443,
}
# Addresses, message ids, plus parts, and long runs that could be a token or a login in base64.
_PRIVATE = re.compile(r"^\S*@\S*|\+\w{8,}|(?=[\w+=-]*\d)[\w+=-]{32,}")


@dataclass(frozen=True)
class Endpoint:
    scheme: str
    host: str
    port: int
    user: str | None = None
    path: str = ""
    password: str | None = field(default=None, repr=False)

    @classmethod
    def parse(cls, url: str, *schemes: str) -> "Endpoint":
        """Raises `ValueError` with a message that leaves out the URL, which may hold a password."""
        try:
            parts = urlsplit(url.strip())
            port = parts.port
        except ValueError:
            raise ValueError("has a host or port that cannot be read") from None
        if parts.scheme not in schemes or not parts.hostname:
            raise ValueError("must begin with " + " or ".join(f"{s}://host" for s in schemes))
        if not re.fullmatch(r"[\w.:%-]+", parts.hostname):
            raise ValueError("has a host or port that cannot be read")
        if parts.query or parts.fragment:
            raise ValueError("has a ? or a #. Write them as %3F and %23")
        return cls(
            parts.scheme,
            parts.hostname,
            _PORTS[parts.scheme] if port is None else port,
            unquote(parts.username) if parts.username else None,
            unquote(parts.path).strip("/"),
            unquote(parts.password) if parts.password else None,
        )

    @property
    def implicit_tls(self) -> bool:
        return self.scheme in ("imaps", "smtps")

    @property
    def loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}:{self.port}"


@dataclass(frozen=True)
class Account:
    """An endpoint with its credentials: a password, or a source of OAuth2 access tokens."""

    endpoint: Endpoint
    password: str | None = field(default=None, repr=False)
    access_token: Callable[[], str] | None = None
    ca_file: Path | None = None
    renew_token: Callable[[], bool] = lambda: False
    """Called when a token was refused. Returns whether there is now another one to try."""

    def tls_context(self) -> ssl.SSLContext:
        """Verifies the server, except for STARTTLS on loopback, where plain text is allowed too."""
        if self.endpoint.loopback and not self.endpoint.implicit_tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.check_hostname = False
            context.verify_mode = ssl.CERT_NONE
            return context
        return verifying_context(self.ca_file)

    def wants_starttls(self, offered: bool) -> bool:
        if not offered and not self.endpoint.loopback:
            raise OperatorError(
                "it does not offer STARTTLS, and nothing is sent unencrypted. "
                f"Try {self.endpoint.scheme}s:// or another port."
            )
        return offered

    def explain(self, problem: BaseException | str) -> str:
        """One line for the operator. Servers repeat what they were sent, which may be secret."""
        text = describe(problem)
        if self.password:
            text = re.sub(rf"(?<!\w){re.escape(self.password)}(?!\w)", "…", text)
        words = "".join(c if c.isprintable() else " " for c in text[:2000]).split()
        return f"{self.endpoint}: " + " ".join(_PRIVATE.sub("…", word) for word in words)[:500]


class LoginRefusedError(OperatorError):
    """The server said no to the password or the token."""


def verifying_context(ca_file: Path | None) -> ssl.SSLContext:
    context = ssl.create_default_context()
    if ca_file:
        try:
            context.load_verify_locations(ca_file)
        except OSError as error:
            reason = "it is not PEM" if isinstance(error, ssl.SSLError) else error.strerror
            raise OperatorError(f"tls_ca_file {ca_file} cannot be read: {reason}") from None
    return context


def describe(problem: BaseException | str) -> str:
    """A failure of the network in plain words."""
    match problem:
        case ssl.SSLCertVerificationError():
            return (
                f"its certificate is not trusted ({problem.verify_message}). "
                "Check the host name, or set tls_ca_file."
            )
        case ssl.SSLError():
            return f"TLS failed ({problem.reason or problem}). Check the scheme and the port."
        case TimeoutError():
            return "it did not answer in time"
        case OSError(errno=int(code)) if code > 0:
            return os.strerror(code)  # asyncio and `socket` wrap it in a longer message
        case OSError(strerror=str(reason)):
            return reason
    return str(problem) or type(problem).__name__
