"""OAuth2 for IMAP and SMTP: the sign-in, and access tokens that refresh themselves."""

import fcntl
import json
import os
import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import parse_qsl

from authlib.integrations.requests_client import OAuth2Session
from requests import RequestException, Response
from requests.adapters import HTTPAdapter

from pbem.config import TOKEN_FILE, Settings
from pbem.errors import OperatorError, explain_os_error
from pbem.files import descriptor, hand_to_owner, write_private
from pbem.mail.transport.endpoint import describe, verifying_context

REDIRECT = "http://localhost"
EXPIRY_MARGIN_SECONDS = 120  # a token this close to expiry is not used
RENEW_SECONDS = 300  # the least time between refreshes that refusals cause
TIMEOUT_SECONDS = 20

_FIELDS = {"access_token": str, "refresh_token": str, "obtained": float, "refresh_at": float}
_SIGN_IN_AGAIN = "Run pbem login again."
_CHECK_CLIENT = "Check oauth_client_id and oauth_client_secret, then run pbem login."
# The first of these that is found in an error's code or its description gives the advice.
_ADVICE = {
    "AADSTS50194": (
        "Put your tenant's ID in place of common in oauth_authorize_url and oauth_token_url, "
        "then run pbem login."
    ),
    "expired or revoked": (
        f"{_SIGN_IN_AGAIN} At Google, publish the application first: "
        "in Testing, a sign-in lasts 7 days."
    ),
    "invalid_scope": "Check oauth_scope, then run pbem login.",
    "invalid_request": _CHECK_CLIENT,
    "_client": _CHECK_CLIENT,
}
_TEMPORARY_ERRORS = ("temporarily_unavailable", "server_error", "slow_down")
_SECRET_FIELDS = ("client_secret", "code", "code_verifier", "refresh_token")
_MAX_CAUSE = 200


class GrantRefusedError(OperatorError):
    """Asking again with the same grant will not help."""


class Tokens:
    """The file is read at each use, so threads, daemons and `pbem login` all see the same."""

    def __init__(self, settings: Settings) -> None:
        settings.require("oauth_client_id")
        settings.require("oauth_token_url")
        self.settings = settings
        self.file = settings.data_dir / TOKEN_FILE
        self._last_token: str | None = None
        self._next_renewal = 0.0
        self._refused: tuple[str, float, str] = ("", 0, "")  # refresh token, until, why
        self._state, self._verifier = secrets.token_urlsafe(24), secrets.token_urlsafe(48)

    def access_token(self) -> str:
        with self._locked():
            saved = self._read()
            if not saved["obtained"] <= time.time() < saved["refresh_at"]:
                saved = self._refresh(saved)
        self._last_token = token = str(saved["access_token"])
        return token

    def renew(self) -> bool:
        """Call this when the last token was refused. Returns whether there is now another."""
        try:
            with self._locked():
                saved = self._read()
                if (
                    saved["access_token"] == self._last_token
                    and time.monotonic() >= self._next_renewal
                ):
                    self._next_renewal = time.monotonic() + RENEW_SECONDS
                    saved = self._refresh(saved)
        except OperatorError:
            return False
        return bool(saved["access_token"] != self._last_token)

    def begin_sign_in(self, address: str) -> str:
        """The link for the code flow with PKCE. The browser may be on any machine."""
        link, _ = self._session().create_authorization_url(
            str(self.settings.oauth_authorize_url),
            state=self._state,
            code_verifier=self._verifier,
            scope=self.settings.oauth_scope,
            login_hint=address or None,
        )
        return str(link)

    def finish_sign_in(self, pasted: str) -> None:
        """Takes the address at which the browser ended up."""
        query = "".join(pasted.split()).strip("<>\"'").partition("?")[2].partition("#")[0]
        answer = dict(parse_qsl(query))
        if "error" in answer:
            raise _refusal(_cause(answer))
        if "code" not in answer:
            raise OperatorError(
                f"Paste the whole address. It begins {REDIRECT} and has code= in it."
            )
        if answer.get("state") != self._state:
            raise OperatorError("That address is cut short, or is from another sign-in.")
        with self._locked():
            self._fetch("authorization_code", code=answer["code"], code_verifier=self._verifier)

    def _refresh(self, saved: dict[str, Any]) -> dict[str, Any]:
        refused, until, why = self._refused
        if refused == saved["refresh_token"] and time.monotonic() < until:
            raise GrantRefusedError(why)
        try:
            return self._fetch("refresh_token", refresh_token=saved["refresh_token"])
        except GrantRefusedError as error:
            self._refused = (saved["refresh_token"], time.monotonic() + RENEW_SECONDS, str(error))
            raise

    def _fetch(self, kind: str, **grant: Any) -> dict[str, Any]:
        """Ask the provider for tokens, and save them."""
        try:
            with self._session() as session:
                token = session.fetch_token(self.settings.oauth_token_url, grant_type=kind, **grant)
        except (OSError, ValueError) as error:
            reason = describe(_root_cause(error))
            raise OperatorError(f"oauth_token_url cannot be reached: {reason}") from None
        # Some providers replace the refresh token each time, and some never repeat it.
        if not (refresh_token := token.get("refresh_token") or grant.get("refresh_token")):
            raise OperatorError(
                "The provider gave no refresh token. Ask for offline access in oauth_scope "
                "or oauth_authorize_url."
            )
        now, lifetime = time.time(), float(token.get("expires_in") or 3600)
        saved = {
            "format": 1,
            "access_token": token["access_token"],
            "refresh_token": refresh_token,
            "obtained": now,
            "refresh_at": now + max(lifetime - EXPIRY_MARGIN_SECONDS, lifetime / 2),
        }
        write_private(self.file, json.dumps(saved, indent=2) + "\n")
        return saved

    def _session(self) -> OAuth2Session:
        secret = self.settings.oauth_client_secret
        session = OAuth2Session(
            self.settings.oauth_client_id,
            secret and secret.get_secret_value(),
            token_endpoint_auth_method="client_secret_post" if secret else "none",
            redirect_uri=REDIRECT,
            code_challenge_method="S256",
            default_timeout=TIMEOUT_SECONDS,
            trust_env=False,  # no proxy, as for IMAP and SMTP
        )
        # This trusts the system's CAs and tls_ca_file together. `verify=` takes only one bundle.
        session.mount("https://", adapter := HTTPAdapter())
        adapter.init_poolmanager(1, 1, ssl_context=verifying_context(self.settings.tls_ca_file))
        session.hooks["response"].append(_require_token)
        return session

    def _read(self) -> dict[str, Any]:
        try:
            saved = json.loads(self.file.read_bytes())
            return {key: kind(saved[key]) for key, kind in _FIELDS.items()}
        except FileNotFoundError:
            raise OperatorError("nobody has signed in yet. Run pbem login.") from None
        except (ValueError, KeyError, TypeError):
            raise OperatorError(f"{self.file} is damaged. Run pbem login.") from None

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Two refreshes at once would spend a rotating token twice."""
        flags = os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW
        with explain_os_error(f"{self.file} cannot be used"):
            self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with descriptor(self.file.with_suffix(".lock"), flags) as lock:
                hand_to_owner(lock, self.file.parent)
                fcntl.flock(lock, fcntl.LOCK_EX)
                yield


def _require_token(response: Response, **_: object) -> None:
    """This runs before a redirect is followed, which would take the secrets to another address."""
    try:
        answer = dict(response.json())
    except (ValueError, TypeError):
        answer = {}
    status, cause = response.status_code, ""
    if "error" in answer:
        form = parse_qsl(str(response.request.body))
        cause = _cause(answer, [value for name, value in form if name in _SECRET_FIELDS])
        if status in (200, 400, 401, 403) and answer["error"] not in _TEMPORARY_ERRORS:
            raise _refusal(cause)
    if cause or status != 200 or not answer.get("access_token"):
        raise OperatorError(f"oauth_token_url gave no token (HTTP {status}) {cause}".strip())


def _cause(answer: dict[str, Any], private: Iterable[str] = ()) -> str:
    """The provider's words on one line, without Microsoft's numbers for its support desk."""
    said = f"{answer['error']}: {answer.get('error_description') or ''}".removesuffix(": ")
    for secret in private:
        said = said.replace(secret, "…")
    printable = "".join(c if c.isprintable() else " " for c in said.partition("Trace ID:")[0])
    return " ".join(printable.split())[:_MAX_CAUSE]


def _root_cause(error: BaseException) -> BaseException:
    """The socket's error, which requests and urllib3 each wrap in a long one of their own."""
    is_wrapper = isinstance(error, RequestException) or not isinstance(error, OSError)
    cause = error.__cause__ or error.__context__
    return _root_cause(cause) if is_wrapper and cause else error


def _refusal(cause: str) -> GrantRefusedError:
    advice = next((text for sign, text in _ADVICE.items() if sign in cause), _SIGN_IN_AGAIN)
    return GrantRefusedError(f"the provider refused the sign-in ({cause}). {advice}")
