import re
from pathlib import Path

import pytest

from pbem.config import load_settings
from pbem.errors import OperatorError
from pbem.mail.transport.endpoint import Endpoint

SAMPLE = """\
# A comment
address = "Games@Example.org"
site_name = "Zoë's club"
moderators = "mod@example.org, Two@example.org"
imap_url = "imaps://games%40example.org@mail.example.org/INBOX"
min_deadline = "1s"
rate_limits = "off"
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(content="", **environ):
    Path("pbem.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_settings(environ=environ)


def complaint(content="", **environ):
    with pytest.raises(OperatorError) as raised:
        load(content, **environ)
    assert "\n" not in str(raised.value)
    return str(raised.value)


def test_a_file_is_read():
    settings = load(SAMPLE)
    assert (settings.address, settings.site_name) == ("games@example.org", "Zoë's club")
    assert settings.moderators == ("mod@example.org", "two@example.org")
    assert settings.imap_url == Endpoint(
        "imaps", "mail.example.org", 993, settings.address, "INBOX"
    )
    assert (settings.min_deadline, settings.rate_limits) == (1, False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_file_saved_on_another_system_reads_the_same(encoding, line_end):
    assert load(SAMPLE.replace("\n", line_end).encode(encoding)) == load(SAMPLE)


def test_no_file_is_needed_unless_one_is_named():
    assert load_settings(environ={"PBEM_ADDRESS": "a@b.test"}).address == "a@b.test"
    with pytest.raises(OperatorError, match=r"lost\.toml cannot be read"):
        load_settings(environ={"PBEM_CONFIG": "lost.toml"})


def test_the_environment_wins_and_can_unset():
    settings = load(SAMPLE, PBEM_RATE_LIMITS="on\r", PBEM_IMAP_URL="", PBEM_MODERATORS="a@b.test")
    assert (settings.rate_limits, settings.imap_url) == (True, None)
    assert settings.moderators == ("a@b.test",)


@pytest.mark.parametrize(
    ("content", "environ", "guess"),
    [
        ('adress = "a@b.test"', {}, "address"),
        ('Address = "a@b.test"', {}, "address"),
        ('imap-url = "imaps://x.test"', {}, "imap_url"),
        ("", {"PBEM_SMTP_PASWORD": "hunter2"}, "PBEM_SMTP_PASSWORD"),
    ],
)
def test_a_misspelt_key_gets_a_suggestion(content, environ, guess):
    assert complaint(content, **environ).endswith(f"Did you mean {guess}?")


def test_other_variables_with_our_prefix_are_left_alone():
    assert load(PBEM_SERVICE_HOST="10.0.0.1", PBEM_PORT="tcp://10.0.0.1:25") == load()


@pytest.mark.parametrize("saved", ["pä ss", "pä ss\n", "\ufeffpä ss\r\n", "pä ss \n  \n"])
def test_a_secret_is_read_from_a_file_beside_the_configuration(saved):
    Path("etc").mkdir()
    Path("etc/secret").write_bytes(saved.encode())
    Path("etc/site.toml").write_text('imap_password_file = "secret"\ndata_dir = "data"')
    settings = load_settings(Path("etc/site.toml"), {})
    assert settings.imap_password.get_secret_value() == "pä ss"
    assert settings.data_dir == Path("etc/data")
    assert "pä ss" not in repr(settings)


def test_a_secret_from_the_environment_wins_in_either_form():
    Path("secret").write_text("from a file")
    settings = load(
        'imap_password_file = "lost"\nsmtp_password = "old"',
        PBEM_IMAP_PASSWORD="direct",
        PBEM_SMTP_PASSWORD_FILE="secret",
    )
    assert settings.imap_password.get_secret_value() == "direct"
    assert settings.smtp_password.get_secret_value() == "from a file"


@pytest.mark.parametrize(
    ("value", "expected"),
    [('"off"', None), ("false", None), ("8025", Endpoint("http", "127.0.0.1", 8025))],
)
def test_http_takes_off_or_a_bare_port(value, expected):
    assert load(f"http = {value}").http == expected


def test_pages_need_a_public_address_that_is_a_safe_origin():
    with pytest.raises(OperatorError, match="web_url is not set"):
        load(SAMPLE, PBEM_WEB="8080").require_for_serving()
    for url in ("http://games.test", "https://games.test/pbem", "https://me@games.test", "ftp://a"):
        assert complaint(PBEM_WEB_URL=url).startswith("web_url")
    assert load(PBEM_WEB_URL="https://games.test:443").web_url == "https://games.test"


@pytest.mark.parametrize(
    "line",
    [
        'address = "games"',
        'address = "games+x@example.org"',
        "address = games@example.org",
        'address: "games@example.org"',
        "address = 5",
        'imap_url = "mail.example.org"',
        'imap_url = "imaps://me:hunter2@mail.example.org:port"',
        'smtp_url = "smtp://me:12#hunter2@mail.example.org"',
        'listen = "smtp://127.0.0.1:99999"',
        'http = "on"',
        'moderators = ["mod"]',
        'min_deadline = "soon"',
        'rate_limits = "maybe"',
        "send_per_day = -1",
        'database_url = "mysql://me:hunter2@db"',
        "smtp_password = hunter2",
        'smtp_password = ["hunter2"]',
        'imap_password_file = "lost"',
        'imap_password_file = "~no-such-user/lost"',
        'imap_password_file = "/dev/null"',
        'imap_password = "hunter2"\nimap_password_file = "pbem.toml"',
        "data_dir = 5",
    ],
)
def test_a_bad_value_names_its_key_and_no_secret(line):
    said = complaint(f"{line}\n")
    assert re.match(r"\w+", line)[0] in said
    assert "hunter2" not in said


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("address = “games@example.org”", "curly quote"),
        ('address =\u00a0"games@example.org"', "no-break space"),
        ('[pbem]\naddress = "games@example.org"', "Take out [pbem]"),
        ('site_name = "Zoë"'.encode("cp1252"), "Save it as UTF-8"),
    ],
)
def test_a_file_that_cannot_be_read_gets_the_cause(content, cause):
    assert cause in complaint(content)
