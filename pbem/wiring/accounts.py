"""From the settings to what the mail code needs. `pbem serve` and `pbem doctor` share this."""

from dataclasses import replace
from typing import TYPE_CHECKING

from pydantic import SecretStr

from pbem.config import Settings
from pbem.errors import OperatorError
from pbem.mail.transport.endpoint import Account, Endpoint, verifying_context

if TYPE_CHECKING:  # loaded late, as its libraries take memory and most sites do not sign
    from pbem.mail.auth.signing import Signer


def imap_account(settings: Settings) -> Account:
    settings.require("imap_url")
    assert settings.imap_url
    endpoint = replace(settings.imap_url, user=settings.imap_url.user or settings.address)
    return _account(settings, "imap", endpoint, settings.imap_password)


def smtp_account(settings: Settings) -> Account:
    """With neither a user nor a password, the relay is used without a login."""
    settings.require("smtp_url")
    assert settings.smtp_url
    endpoint = settings.smtp_url
    if settings.smtp_password and not endpoint.user:
        endpoint = replace(endpoint, user=settings.address)
    return _account(settings, "smtp", endpoint, settings.smtp_password)


def signer(settings: Settings) -> "Signer | None":
    if not settings.dkim_key_file:
        return None
    from pbem.mail.auth.signing import Signer

    return Signer(settings.domain, settings.dkim_selector, settings.dkim_key_file)


def _account(
    settings: Settings, protocol: str, endpoint: Endpoint, secret: SecretStr | None
) -> Account:
    """A password wins over OAuth2, so that the inbox can use one and the relay the other."""
    if settings.tls_ca_file:
        verifying_context(settings.tls_ca_file)  # a bad file should stop the start
    password = secret.get_secret_value() if secret else endpoint.password
    account = Account(endpoint, password, ca_file=settings.tls_ca_file)
    if password or not endpoint.user:
        return account
    if settings.oauth_client_id:
        from pbem.wiring.oauth import Tokens  # its libraries take memory, and few sites use it

        tokens = Tokens(settings)
        return replace(account, access_token=tokens.access_token, renew_token=tokens.renew)
    if protocol == "smtp" and endpoint.loopback:
        return account
    raise OperatorError(
        f"{protocol}_password is not set. Set it or {protocol}_password_file, "
        "or set oauth_client_id and run pbem login."
    )
