import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from pbem.cli import build
from pbem.config import load_settings
from pbem.errors import OperatorError
from pbem.operate.setup import providers, server_url
from pbem.wiring.accounts import imap_account, signer, smtp_account

ADDRESS = "--address games@games.test"
PASSWORD = 'p"a\\ss #wörd'
app = build(["init"])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("given").write_text(f"{PASSWORD}\r\n")
    return tmp_path


def init(flags="", answers=""):
    return CliRunner().invoke(app, f"init {flags}", input=answers, catch_exceptions=False).output


@pytest.mark.parametrize(
    ("answer", "web", "web_url"),
    [
        ("", "None", None),
        ("no", "None", None),
        ("Games.test/", "http://127.0.0.1:8080", "https://games.test"),
        ("http://localhost:9000", "http://localhost:9000", "http://localhost:9000"),
    ],
)
def test_it_asks_whether_to_serve_pages(answer, web, web_url):
    init(f"--provider postfix --no-dkim {ADDRESS}", answers=f"\nnone\n{answer}\n")
    settings = load_settings(environ={})
    assert (str(settings.web), settings.web_url) == (web, web_url)


def test_the_questions_lead_to_a_configuration_with_no_secret_in_it():
    output = init(answers=f"Gmail\n Games@Games.test \n{PASSWORD}\nmod@games.test\nnone\n")
    settings = load_settings(environ={})
    assert (settings.address, settings.moderators) == ("games@games.test", ("mod@games.test",))
    assert (settings.trusted_receiver, settings.send_per_day) == ("mx.google.com", 450)
    assert [
        (str(account.endpoint), account.endpoint.user, account.password)
        for account in (imap_account(settings), smtp_account(settings))
    ] == [
        ("imaps://imap.gmail.com:993", "games@games.test", PASSWORD),
        ("smtp://smtp.gmail.com:587", "games@games.test", PASSWORD),
    ]
    assert "wörd" not in Path("pbem.toml").read_text()
    assert Path("pbem.password").stat().st_mode & 0o777 == 0o600
    assert output.endswith("Next:\n  pbem doctor\n  pbem serve\n")


@pytest.mark.parametrize("name", providers())
def test_every_key_of_every_preset_is_written(name):
    more = {
        "microsoft": "--oauth-client-id id",
        "imap": "--password-file given --imap-url mail.test --smtp-url mail.test",
        "postfix": "--no-dkim",
    }
    init(f"--provider {name} {ADDRESS} {more.get(name, '--password-file given')}")
    assert set(providers()[name].settings) <= load_settings(environ={}).model_fields_set
    assert len(Path("pbem.toml").read_text().splitlines()) < 36


@pytest.mark.parametrize("name", ["gmail", "microsoft"])
def test_oauth_replaces_the_password(name):
    output = init(
        f"-y --provider {name} {ADDRESS} --oauth-client-id id --oauth-client-secret-file given"
    )
    settings = load_settings(environ={})
    assert settings.oauth_client_secret.get_secret_value() == PASSWORD
    assert imap_account(settings).access_token
    assert smtp_account(settings).access_token
    assert Path("pbem.oauth-secret").stat().st_mode & 0o777 == 0o600
    assert "Next:\n  pbem login\n" in output


@pytest.mark.parametrize(
    ("name", "cap"), [("gmail", 500), ("microsoft", 300), ("fastmail", 120), ("imap", 500)]
)
def test_a_mailboxs_budget_is_below_the_cap_of_the_smallest_plan(name, cap):
    assert 0 < providers()[name].settings["send_per_day"] < cap


@pytest.mark.parametrize(
    ("domain", "tenant"),
    [
        ("outlook.com", "common"),
        ("hotmail.co.uk", "common"),
        ("club.test", "club.test"),
        ("live.club.test", "live.club.test"),
    ],
)
def test_microsoft_is_asked_at_the_addresss_own_tenant(domain, tenant):
    output = init(f"-y --provider microsoft --address games@{domain} --oauth-client-id id")
    settings = load_settings(environ={})
    for url in settings.oauth_authorize_url, settings.oauth_token_url:
        assert url.startswith(f"https://login.microsoftonline.com/{tenant}/oauth2/")
    assert "at most 250 mails a day" in output


def test_a_domain_gets_a_key_and_its_records_and_keeps_the_key():
    flags = f"-y --provider postfix {ADDRESS} --config etc/site.toml"
    output = init(flags)
    settings = load_settings(Path("etc/site.toml"), {})
    assert "games.test. IN MX 10 mail.games.test.\n" in output
    assert 'games.test. IN TXT "v=spf1 mx ~all"\n' in output
    assert '_dmarc.games.test. IN TXT "v=DMARC1; p=quarantine"\n' in output
    pieces = re.findall(
        '"(.*?)"', re.search(r"pbem\._domainkey\.games\.test\. IN TXT .*", output)[0]
    )
    assert "".join(pieces) == signer(settings).record_value
    assert max(map(len, pieces)) == 255
    assert settings.dkim_key_file.stat().st_mode & 0o777 == 0o600
    assert (settings.data_dir, smtp_account(settings).endpoint.user) == (
        Path("etc/pbem-data"),
        None,
    )
    assert "pbem serve --config etc/site.toml" in output
    assert pieces[1] in init(f"{flags} --force")


@pytest.mark.parametrize("name", ["pbem.toml", "pbem.password"])
def test_nothing_is_overwritten_without_force(name):
    Path(name).write_text("mine")
    flags = f"--provider fastmail {ADDRESS} --password-file given"
    with pytest.raises(OperatorError, match=f"{name} is already there.*--force"):
        init(flags)
    assert {path.name: path.read_text() for path in Path().glob("pbem*")} == {name: "mine"}
    init(f"{flags} --force")
    assert Path(name).read_text() != "mine"


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("", "--provider is needed"),
        ("--provider gmial", "Did you mean gmail?"),
        ("--provider gmail --address games", "address must be a plain address"),
        (f"--provider gmail {ADDRESS}", "--password-file is needed"),
        (f"--provider gmail {ADDRESS} --password-file lost", "lost cannot be read"),
        (f"--provider microsoft {ADDRESS}", "--oauth-client-id is needed"),
        (f"--provider fastmail {ADDRESS} --oauth-client-id id", "goes with gmail or microsoft"),
        (f"--provider imap {ADDRESS}", "--imap-url is needed"),
        (f"--provider imap {ADDRESS} --imap-url imaps://me:pw@mail.test", "not hold the password"),
        (f"--provider imap {ADDRESS} --imap-url 'mail test'", "--imap-url has a host"),
        (f"--provider postfix --no-dkim {ADDRESS} --listen 2424", "listen must begin with"),
        (f"--provider postfix --no-dkim {ADDRESS} --moderators me", "must list addresses"),
        (f"--provider postfix --no-dkim {ADDRESS} --web-url http://games.test", "https://"),
        (f"--provider postfix --no-dkim {ADDRESS} --web-url yes", "must be an address"),
        (f"--provider postfix --no-dkim {ADDRESS} --models mlid", "Did you mean mild?"),
        (f"--provider postfix --no-dkim {ADDRESS} --config given/pbem.toml", "cannot write"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(flags, complaint):
    with pytest.raises(OperatorError, match=re.escape(complaint)):
        init(flags)
    assert [path.name for path in Path().iterdir()] == ["given"]


@pytest.mark.parametrize(
    ("protocol", "typed", "url"),
    [
        ("imap", "mail.test", "imaps://me%40x.test@mail.test:993/INBOX"),
        ("imap", " Mail.test:143 ", "imap://me%40x.test@mail.test:143/INBOX"),
        ("imap", "imaps://ann@mail.test/My games", "imaps://ann@mail.test:993/My%20games"),
        ("smtp", "mail.test", "smtp://me%40x.test@mail.test:587"),
        ("smtp", "mail.test:465", "smtps://me%40x.test@mail.test:465"),
        ("smtp", "[::1]:25", "smtp://me%40x.test@[::1]:25"),
    ],
)
def test_a_host_becomes_a_url(protocol, typed, url):
    assert server_url(protocol, typed, "me@x.test") == url


def test_models_that_cannot_be_fetched_leave_the_configuration_and_a_next_step(monkeypatch, folder):
    def offline(settings, pairs):
        raise OperatorError(f"no index for {len(pairs)} pairs at {settings.address}")

    monkeypatch.setattr("pbem.cli.models.install_pairs", offline)
    output = init(f"--provider postfix --no-dkim {ADDRESS} --models mild")
    assert "not installed: no index for 4 pairs at games@games.test" in output
    assert "Next:\n  pbem models install mild\n" in output
