"""Where a mail server is, and how to log in to it."""

import ipaddress
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

_PORTS = {"imap": 143, "imaps": 993, "smtp": 25, "smtps": 465, "lmtp": 24, "http": 8025}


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
        """Raises `ValueError` with words that do not repeat the URL, which may hold a password."""
        try:
            parts = urlsplit(url)
            port = parts.port
        except ValueError:
            raise ValueError("has a host or port that cannot be read") from None
        if parts.scheme not in schemes or not parts.hostname:
            raise ValueError("must begin with " + " or ".join(f"{s}://host" for s in schemes))
        return cls(
            parts.scheme,
            parts.hostname,
            _PORTS[parts.scheme] if port is None else port,
            unquote(parts.username) if parts.username else None,
            unquote(parts.path).strip("/"),
            unquote(parts.password) if parts.password else None,
        )

    @property
    def loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    def __str__(self) -> str:
        return f"{self.scheme}://{self.host}:{self.port}"


@dataclass(frozen=True)
class Account:
    """An endpoint with what it takes to get in: a password, or a source of OAuth2 access tokens."""

    endpoint: Endpoint
    password: str | None = field(default=None, repr=False)
    access_token: Callable[[], str] | None = None
    ca_file: Path | None = None
