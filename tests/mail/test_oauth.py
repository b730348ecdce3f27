import json
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest
from typer.testing import CliRunner

from pbem.cli import build
from pbem.config import check_settings, load_settings
from pbem.errors import OperatorError
from pbem.mail.transport.endpoint import Account, Endpoint
from pbem.wiring.oauth import Tokens
from tests.support.certificates import make_certificate
from tests.support.servers import HOST
from tests.support.token_server import TokenServer


@pytest.fixture
def provider(tmp_path, monkeypatch):
    with TokenServer(make_certificate(tmp_path)) as server:
        monkeypatch.setenv("SSL_CERT_FILE", "/dev/null")  # the system's CAs take 30 ms to load
        yield server


@pytest.fixture
def new_tokens(provider, tmp_path):
    return lambda **more: Tokens(check_settings(provider.settings(tmp_path / "data") | more))


def sign_in(provider, tokens):
    tokens.finish_sign_in(provider.consent(tokens.begin_sign_in(provider.user)))
    return tokens


def expire(tokens):
    tokens.file.write_text(json.dumps(json.loads(tokens.file.read_text()) | {"refresh_at": 0}))


def test_pbem_login_prints_a_url_and_takes_the_redirect(provider, new_tokens, monkeypatch, capsys):
    from pbem.cli.login import login

    for key, value in provider.settings(new_tokens().file.parent).items():
        monkeypatch.setenv(f"PBEM_{key.upper()}", value)

    def paste(_):
        (url,) = [word for word in capsys.readouterr().out.split() if word.startswith("https:")]
        return f' "{provider.consent(url)}"\r'

    monkeypatch.setattr("builtins.input", paste)
    login(load_settings())
    assert "Signed in" in capsys.readouterr().out
    assert new_tokens().access_token() in provider.access_tokens
    assert new_tokens().file.stat().st_mode & 0o777 == 0o600
    assert len(provider.requests) == 1


def test_pbem_login_without_a_client_names_the_key(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "oauth_client_id is not set" in str(
        CliRunner().invoke(build(["login"]), "login").exception
    )


@pytest.mark.parametrize(
    ("pasted", "complaint"),
    [
        ("4/abcdef", "Paste the whole address"),
        ("http://localhost/?code=abc&state=other", "another sign-in"),
        ("http://localhost/?error=access_denied", "access_denied"),
    ],
)
def test_a_wrong_paste_is_explained_and_can_be_put_right(provider, new_tokens, pasted, complaint):
    tokens = new_tokens()
    link = tokens.begin_sign_in(provider.user)
    with pytest.raises(OperatorError, match=complaint):
        tokens.finish_sign_in(pasted)
    assert provider.requests == []
    tokens.finish_sign_in(provider.consent(link))


@pytest.mark.parametrize("rotates", [True, False])
def test_tokens_refresh_again_and_again_across_restarts(provider, new_tokens, rotates):
    provider.rotates = rotates
    seen = {sign_in(provider, new_tokens()).access_token()}
    for _ in range(2):
        expire(new_tokens())
        seen.add(new_tokens().access_token())
    assert len(seen) == 3
    assert seen == provider.access_tokens


def test_many_users_of_the_file_cause_one_refresh(provider, new_tokens):
    expire(sign_in(provider, new_tokens()))
    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(lambda _: new_tokens().access_token(), range(6)))) == 1
    assert len(provider.requests) == 2


def test_a_revoked_grant_is_asked_about_once_and_a_new_sign_in_is_picked_up(provider, new_tokens):
    daemon = new_tokens()
    with pytest.raises(OperatorError, match="Run pbem login"):
        daemon.access_token()
    expire(sign_in(provider, new_tokens()))
    provider.refresh_tokens.clear()
    for _ in range(3):
        with pytest.raises(OperatorError, match=r"invalid_grant.*Run pbem login"):
            daemon.access_token()
    assert len(provider.requests) == 2
    sign_in(provider, new_tokens())
    assert daemon.access_token() in provider.access_tokens


def test_a_refused_token_is_renewed_but_not_endlessly(provider, new_tokens):
    tokens = sign_in(provider, new_tokens())
    first = tokens.access_token()
    assert tokens.renew()
    assert tokens.access_token() != first
    assert not tokens.renew()


@pytest.mark.parametrize(
    "outage", [(503, "<html>"), (200, "[]"), (200, "null"), (200, {}), (429, {"error": "slow"})]
)
def test_an_outage_keeps_the_sign_in(provider, new_tokens, outage):
    tokens = sign_in(provider, new_tokens())
    expire(tokens)
    provider.outage = outage
    with pytest.raises(OperatorError, match="gave no token"):
        tokens.access_token()
    provider.outage = None
    assert tokens.access_token() in provider.access_tokens


TRACE = "\r\nTrace ID: 0f3\r\nCorrelation ID: 9c1\r\nTimestamp: 2026-01-01 00:00:00Z"


@pytest.mark.parametrize(
    ("code", "description", "advice"),
    [
        ("interaction_required", "AADSTS50076: You must use multi-factor sign-in.", "login again"),
        ("consent_required", "AADSTS65001: Nobody has consented.", "login again"),
        ("invalid_grant", "Token has been expired or revoked.", "Testing, a sign-in lasts 7 days"),
        ("invalid_request", "AADSTS50194: It is not multi-tenant. " + "More. " * 60, "tenant's ID"),
        ("invalid_client", "AADSTS7000222: The secret keys are expired.", "oauth_client_secret"),
        ("deleted_client", "The OAuth client was deleted.", "oauth_client_id"),
        ("something_new", "Nobody foresaw this.", "login again"),
    ],
)
def test_a_refusal_gives_its_cause_and_the_remedy(provider, new_tokens, code, description, advice):
    tokens = sign_in(provider, new_tokens())
    expire(tokens)
    refusal = {"error": code, "error_description": description + TRACE}
    provider.outage = (400, refusal)
    with pytest.raises(OperatorError) as at_refresh:
        tokens.access_token()
    with pytest.raises(OperatorError) as at_sign_in:
        tokens.finish_sign_in(f"http://localhost/?{urlencode(refusal)}")
    for error in at_refresh, at_sign_in:
        line = Account(Endpoint("imaps", "mail.test", 993)).explain(error.value)
        assert f"{code}: {description[:40]}" in line and "Trace" not in line
        assert advice in line and "pbem login" in line


def test_a_passing_failure_gives_its_cause_and_asks_for_no_sign_in(provider, new_tokens):
    tokens = sign_in(provider, new_tokens())
    expire(tokens)
    [refresh_token] = provider.refresh_tokens
    words = f"Busy with {refresh_token}\x1b for the-secret"
    provider.outage = (400, {"error": "temporarily_unavailable", "error_description": words})
    with pytest.raises(OperatorError, match=r"temporarily_unavailable: Busy with … for …$"):
        tokens.access_token()
    provider.outage = None
    assert tokens.access_token() in provider.access_tokens


def test_a_redirect_is_not_followed(provider, new_tokens):
    expire(sign_in(provider, new_tokens()))
    provider.outage = (307, {"access_token": "moved"})
    with pytest.raises(OperatorError, match=r"gave no token \(HTTP 307\)"):
        new_tokens().access_token()
    assert len(provider.requests) == 2


def test_a_public_client_sends_no_secret(provider, new_tokens):
    with pytest.raises(OperatorError, match=r"invalid_client.*Check oauth_client_id"):
        sign_in(provider, new_tokens(oauth_client_secret=""))
    [form] = provider.requests
    assert set(form) == {"grant_type", "code", "code_verifier", "redirect_uri", "client_id"}


def test_tls_ca_file_adds_to_the_systems_authorities(provider, new_tokens, tmp_path, monkeypatch):
    (tmp_path / "other").mkdir()
    other = make_certificate(tmp_path / "other", "elsewhere.test")
    monkeypatch.setenv("SSL_CERT_FILE", str(provider.certificate.file))
    tokens = sign_in(provider, new_tokens(tls_ca_file=str(other.file)))
    assert tokens.access_token() in provider.access_tokens


def test_a_token_server_that_is_down_gets_one_short_line(provider, new_tokens):
    with socket.socket() as closed:
        closed.bind((HOST, 0))
        url = f"https://{HOST}:{closed.getsockname()[1]}/token"
        with pytest.raises(OperatorError, match=r"cannot be reached: Connection refused$"):
            sign_in(provider, new_tokens(oauth_token_url=url))


def test_the_token_server_must_be_trusted(provider, new_tokens):
    with pytest.raises(OperatorError, match="certificate is not trusted"):
        sign_in(provider, new_tokens(tls_ca_file=""))
    assert provider.requests == []


def test_a_damaged_file_says_what_to_do(provider, new_tokens):
    sign_in(provider, new_tokens()).file.write_text("{")
    with pytest.raises(OperatorError, match=r"damaged\. Run pbem login"):
        new_tokens().access_token()


def test_secrets_never_travel_in_the_clear(new_tokens):
    with pytest.raises(OperatorError, match="oauth_token_url must begin with https"):
        new_tokens(oauth_token_url="http://provider.test/token")
