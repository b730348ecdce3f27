"""OAuth2 for IMAP and SMTP: the sign-in, and access tokens that refresh themselves.

oauthlib speaks the protocol. It is imported only when a site uses it.
"""

import fcntl
import json
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from pbem.errors import OperatorError
from pbem.files import hand_to_owner, write_private
from pbem.mail.endpoint import Endpoint, describe, verifying_context

REDIRECT = "http://localhost"
TIMEOUT_SECONDS = 20
EARLY_SECONDS = 120  # a token this close to its end is not used
RENEW_SECONDS = 300  # the least time between refreshes that refusals cause
FORMAT = 1

_FIELDS = {"access_token": str, "refresh_token": str, "obtained": float, "refresh_at": float}
_HEADERS = {"Accept": "application/json", "Content-Type": "application/x-www-form-urlencoded"}
_CHECK_CLIENT = "Check oauth_client_id and oauth_client_secret, then run pbem login."
_ADVICE = {
    "invalid_grant": "Run pbem login again.",
    "invalid_scope": "Check oauth_scope, then run pbem login.",
    "invalid_client": _CHECK_CLIENT,
    "invalid_request": _CHECK_CLIENT,
    "unauthorized_client": _CHECK_CLIENT,
}


class GrantRefusedError(OperatorError):
    """Asking again with the same grant will not help."""


@dataclass(frozen=True)
class Client:
    """This site, as registered with the provider."""

    id: str
    authorize_url: str
    token_url: str
    scope: str | None = None
    secret: str | None = field(default=None, repr=False)
    ca_file: Path | None = None

    def __post_init__(self) -> None:
        for key, url in ("authorize", self.authorize_url), ("token", self.token_url):
            if url and not _is_private(url):
                raise OperatorError(f"oauth_{key}_url must begin with https://")

    def protocol(self) -> Any:
        from oauthlib.oauth2 import WebApplicationClient

        return WebApplicationClient(self.id)

    def request_token(self, form: str) -> dict[str, Any]:
        from oauthlib.oauth2 import OAuth2Error

        status, body = self._post(form)
        try:
            token = dict(self.protocol().parse_request_body_response(body))
        except OAuth2Error as error:
            if status < 500 and error.error in _ADVICE:
                raise GrantRefusedError(
                    f"the provider refused the sign-in ({error.error}). {_ADVICE[error.error]}"
                ) from None
            token = {}
        except (ValueError, TypeError, AttributeError):
            token = {}
        if status != 200 or not token.get("access_token"):
            raise OperatorError(f"oauth_token_url gave no token (HTTP {status})")
        return token

    def _post(self, form: str) -> tuple[int, str]:
        """Straight to the provider: no redirect is followed with a secret in hand."""
        from http.client import HTTPConnection, HTTPException, HTTPSConnection

        url = urlsplit(self.token_url)
        try:
            connection = (
                HTTPSConnection(url.netloc, context=verifying_context(self.ca_file))
                if url.scheme == "https"
                else HTTPConnection(url.netloc)
            )
            connection.timeout = TIMEOUT_SECONDS
            with closing(connection):
                connection.request("POST", f"{url.path}?{url.query}".rstrip("?"), form, _HEADERS)
                response = connection.getresponse()
                return response.status, response.read(1 << 20).decode(errors="replace")
        except (OSError, HTTPException, UnicodeError) as error:
            raise OperatorError(f"oauth_token_url cannot be reached: {describe(error)}") from None


class Tokens:
    """The file is read at each use, so threads, daemons and `pbem login` all see the same."""

    def __init__(self, client: Client, file: Path) -> None:
        self.client = client
        self.file = file
        self._given: str | None = None
        self._next_renewal = 0.0
        self._refused: tuple[str, float, str] = ("", 0, "")  # refresh token, until, why

    def access_token(self) -> str:
        with self._locked():
            saved = self._read()
            if not saved["obtained"] <= time.time() < saved["refresh_at"]:
                saved = self._refresh(saved)
        self._given = token = str(saved["access_token"])
        return token

    def renew(self) -> bool:
        """The last token was refused before its time. Says whether there is now another."""
        try:
            with self._locked():
                saved = self._read()
                if saved["access_token"] == self._given and time.monotonic() >= self._next_renewal:
                    self._next_renewal = time.monotonic() + RENEW_SECONDS
                    saved = self._refresh(saved)
        except OperatorError:
            return False
        return bool(saved["access_token"] != self._given)

    def save(self, token: dict[str, Any]) -> None:
        with self._locked():
            self._write(token)

    def _refresh(self, saved: dict[str, Any]) -> dict[str, Any]:
        refresh_token = saved["refresh_token"]
        refused, until, why = self._refused
        if refused == refresh_token and time.monotonic() < until:
            raise GrantRefusedError(why)
        form = self.client.protocol().prepare_refresh_body(
            refresh_token=refresh_token, client_id=self.client.id, client_secret=self.client.secret
        )
        try:
            token = self.client.request_token(form)
        except GrantRefusedError as error:
            self._refused = (refresh_token, time.monotonic() + RENEW_SECONDS, str(error))
            raise
        # Some providers replace the refresh token each time, and some never repeat it.
        return self._write(token | {"refresh_token": token.get("refresh_token") or refresh_token})

    def _read(self) -> dict[str, Any]:
        try:
            saved = json.loads(self.file.read_bytes())
            return {key: kind(saved[key]) for key, kind in _FIELDS.items()}
        except FileNotFoundError:
            raise OperatorError("nobody has signed in yet. Run pbem login.") from None
        except (ValueError, KeyError, TypeError):
            raise OperatorError(f"{self.file} is damaged. Run pbem login.") from None

    def _write(self, token: dict[str, Any]) -> dict[str, Any]:
        now = time.time()
        lasts = float(token.get("expires_in") or 3600)
        saved = {
            "format": FORMAT,
            "access_token": token["access_token"],
            "refresh_token": token["refresh_token"],
            "obtained": now,
            "refresh_at": now + max(lasts - EARLY_SECONDS, lasts / 2),
        }
        write_private(self.file, json.dumps(saved, indent=2) + "\n")
        return saved

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Two refreshes at once would spend a rotating token twice."""
        try:
            self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = os.open(
                self.file.with_suffix(".lock"), os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600
            )
            try:
                hand_to_owner(lock, self.file.parent)
                fcntl.flock(lock, fcntl.LOCK_EX)
                yield
            finally:
                os.close(lock)
        except OSError as error:
            raise OperatorError(f"{self.file} cannot be used: {error.strerror}") from None


class SignIn:
    """The authorisation code flow with PKCE. The browser may be on any machine."""

    def __init__(self, tokens: Tokens, address: str) -> None:
        from oauthlib.common import add_params_to_uri

        self._tokens = tokens
        self._state = secrets.token_urlsafe(16)
        self._verifier = secrets.token_urlsafe(48)
        client = tokens.client
        asked = {
            "response_type": "code",
            "client_id": client.id,
            "redirect_uri": REDIRECT,
            "scope": client.scope,
            "state": self._state,
            "code_challenge": client.protocol().create_code_challenge(self._verifier, "S256"),
            "code_challenge_method": "S256",
            "login_hint": address,
        }
        given = [(key, value) for key, value in asked.items() if value]
        self.url: str = add_params_to_uri(client.authorize_url, given)

    def finish(self, pasted: str) -> None:
        """Takes the address at which the browser ended up."""
        query = "".join(pasted.split()).strip("<>\"'").partition("?")[2].partition("#")[0]
        answer = {key: values[0] for key, values in parse_qs(query).items()}
        if "error" in answer:
            reason = " ".join(answer.get("error_description", answer["error"]).split())
            raise OperatorError(f"The provider refused the sign-in: {reason[:300]!r}")
        if "code" not in answer:
            raise OperatorError(
                f"Paste the whole address. It begins {REDIRECT} and has code= in it."
            )
        if answer.get("state") != self._state:
            raise OperatorError("That address is cut short, or is from another sign-in.")
        client = self._tokens.client
        token = client.request_token(
            client.protocol().prepare_request_body(
                code=answer["code"],
                redirect_uri=REDIRECT,
                code_verifier=self._verifier,
                client_secret=client.secret,
            )
        )
        if not token.get("refresh_token"):
            raise OperatorError(
                "The provider gave no refresh token. Ask for offline access in oauth_scope "
                "or oauth_authorize_url."
            )
        self._tokens.save(token)


def _is_private(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    local = parts.scheme == "http" and Endpoint("http", parts.hostname or "", 0).loopback
    return local or (parts.scheme == "https" and bool(parts.hostname))
