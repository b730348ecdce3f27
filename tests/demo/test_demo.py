"""`pbem demo`, as a user starts it. tests/real/test_browser.py plays through its page."""

import json
import socket
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from tests.support.demo import demo, demo_mailbox
from tests.support.servers import HOST, wait_until

FOX = "fox@players.test"


@pytest.mark.slow
def test_with_no_terminal_it_plays_both_games_and_leaves_nothing(tmp_path):
    (tmp_path / "pbem.toml").write_text("this is not read")
    with demo(tmp_path) as process:
        output, _ = process.communicate(timeout=120)
    assert process.returncode == 0, output
    assert "make hub-models" in output
    assert "languages=none" in output
    assert output.count("The game is over") == 2
    assert len(output.splitlines()) < 600
    assert not list((tmp_path / "tmp").iterdir())


@pytest.mark.slow
def test_it_shows_a_tournament(tmp_path):
    with demo(tmp_path, "--tournament") as process:
        output, _ = process.communicate(timeout=600)
    assert process.returncode == 0, output
    assert output.count("The game at forest-cup") >= 8
    assert "The champion of forest-cup is" in output


@pytest.mark.slow
def test_a_busy_port_is_one_line(tmp_path):
    with socket.create_server((HOST, 0)) as busy:
        port = busy.getsockname()[1]
        with demo(tmp_path, "--mailbox", "--port", port) as process:
            output, _ = process.communicate(timeout=60)
    assert process.returncode == 1
    said = f"pbem: --port: http://{HOST}:{port} cannot be opened: Address already in use."
    assert output.splitlines()[-1].startswith(said) and "Traceback" not in output


@pytest.fixture(scope="module")
def mailbox(tmp_path_factory):
    """When the tests are done, SIGTERM has to end it tidily."""
    folder = tmp_path_factory.mktemp("demo")
    with demo_mailbox(folder) as (process, url):
        yield url
        assert list((folder / "tmp").iterdir())
        process.terminate()
        assert process.stdout.read().count("\n") == 2
        assert process.wait(60) == 0
        assert not list((folder / "tmp").iterdir())


def ask(url, draft=None, **headers):
    request = Request(url, draft and json.dumps(draft).encode(), headers)
    try:
        response = build_opener(ProxyHandler({})).open(request, timeout=30)
    except HTTPError as refusal:
        response = refusal
    with response:
        return response.status, response.headers, response.read().decode()


def send(mailbox, **draft):
    return ask(f"{mailbox}mails", {"sender": FOX} | draft, Origin=mailbox.rstrip("/"))


def test_a_game_starts_without_confirming_and_its_mail_is_sandboxed(mailbox):
    assert send(mailbox, text="NEW plots bots=1")[0] == 204
    first, *_ = wait_until(lambda: json.loads(ask(f"{mailbox}mails/since/0")[2]))
    assert first["to"] == FOX
    assert ": Plots at " in first["subject"]
    _, headers, html = ask(f"{mailbox}mails/0/html")
    assert headers["Content-Security-Policy"].startswith("sandbox ")
    assert "allow-scripts" not in headers["Content-Security-Policy"]
    assert 'href="/#mail=0&amp;tap=mailto' in html


def test_a_links_subject_cannot_add_a_header(mailbox):
    def subjects():
        return [mail["subject"] for mail in json.loads(ask(f"{mailbox}mails/since/0")[2])]

    before = len(subjects())
    link = "mailto:games@pbem.test?subject=a%0APrecedence:%20list"  # list mail gets no answer
    assert send(mailbox, sender="owl@players.test", text="HELP", link=link)[0] == 204
    wait_until(lambda: subjects()[before:])


def test_only_its_own_page_is_served(mailbox):
    draft = {"sender": FOX, "text": "HELP"}
    assert ask(f"{mailbox}mails", draft)[0] == 403
    assert ask(f"{mailbox}mails", draft, Origin="http://elsewhere.test")[0] == 403
    assert ask(f"{mailbox}mails", draft, Origin="null")[0] == 403
    assert ask(f"{mailbox}mails/since/0", Origin="http://elsewhere.test")[0] == 403
    assert ask(f"{mailbox}mails/since/0", Host="elsewhere.test")[0] == 400


@pytest.mark.parametrize(
    ("draft", "status", "words"),
    [
        ({}, 400, "not a mail"),
        ({"text": "HELP", "sender": "nobody@players.test"}, 404, "no such mailbox"),
        ({"text": "HELP", "answers": -1}, 404, "no such mail"),
        ({"text": "HELP", "link": "mailto:owl@players.test"}, 400, "only to games@pbem.test"),
        ({"text": "HELP", "link": "mailto:games@"}, 400, "only to games@pbem.test"),
    ],
)
def test_a_bad_draft_is_refused(mailbox, draft, status, words):
    code, _, answer = send(mailbox, **draft)
    assert code == status
    assert words in answer
