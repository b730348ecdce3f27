"""The pages behind Caddy, under many slow clients, and from two processes."""

import os
import re
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest import mock

import pytest
import requests

from pbem.web import listening
from tests.support.certificates import make_certificate
from tests.support.live import ThreadedSite
from tests.support.servers import HOST, free_port
from tests.support.tabs import site_with_pages, with_pages
from tests.support.web import code_in

pytestmark = pytest.mark.real

RECIPE = Path(__file__).parents[2] / "deploy" / "Caddyfile"
ON_LOOPBACK = "{\n\tadmin off\n\tauto_https off\n\tservers {\n\t\tprotocols h1 h2\n\t}\n}\n"


@contextmanager
def caddy(folder, url, pages, certificate):
    """The recipe, with a certificate of our own in the place of one from the internet."""
    site = f"{url} {{\n\tbind {HOST}\n\ttls {certificate.file} {certificate.key_file}"
    recipe = RECIPE.read_text().replace("games.example.org {", site)
    (file := folder / "Caddyfile").write_text(ON_LOOPBACK + recipe.replace("127.0.0.1:8080", pages))
    homes = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(folder))
    command = ["caddy", "run", "--config", file]
    with subprocess.Popen(command, env=os.environ | homes, stderr=subprocess.PIPE) as process:
        try:
            assert any(b"serving initial configuration" in line for line in process.stderr)
            yield
        finally:
            process.kill()


def signed_in(player, url, certificate=True):
    session, before = requests.Session(), len(player.mails)
    session.trust_env, session.verify = False, certificate
    session.post(f"{url}/sign-in", {"address": player.address}, headers={"Origin": url})
    code = code_in(player.site.wait(lambda: player.mails[before:])[0])
    assert player.address in session.post(f"{url}/sign-in/code", {"code": code}).text
    return session


def verdict_on_pages(site):
    return re.search(r"(?m)^(\w+) +pages", site.pbem("doctor", "--wait", 1).stdout)[1]


def test_the_caddy_recipe_gives_https_and_the_doctor_checks_it(tmp_path):
    certificate, url = make_certificate(tmp_path), f"https://{HOST}:{free_port()}"
    with site_with_pages(tmp_path, web_url=url, tls_ca_file=certificate.file) as site:
        assert verdict_on_pages(site) == "FAILED"
        with caddy(tmp_path, url, site.settings["web"], certificate):
            session = signed_in(site.player("Ann"), url, str(certificate.file))
            assert [(each.name, each.secure) for each in session.cookies] == [("__Host-pbem", True)]
            assert "max-age" in session.get(url).headers["Strict-Transport-Security"]
            assert verdict_on_pages(site) == "ok"
            site.settings["tls_ca_file"] = None
            assert verdict_on_pages(site) == "FAILED"


def test_a_client_is_known_by_what_the_proxy_reports(tmp_path):
    with ThreadedSite(tmp_path, rate_limits="on", **with_pages()) as site:

        def ask(forwarded):
            url, headers = f"{site.settings['web_url']}/sign-in", {"X-Forwarded-For": forwarded}
            return requests.post(url, {"address": "a@players.test"}, headers=headers).status_code

        claims = [ask(f"203.0.113.{number}, 198.51.100.1") for number in range(31)]
        assert claims[-2:] == [200, 429] and ask("198.51.100.2") == 200


def test_slow_and_very_many_clients_hold_up_neither_mail_nor_deadlines(tmp_path):
    starts = (b"", b"GET / HT", b"POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\na")
    with (
        mock.patch.multiple(listening, MOST_CONNECTIONS=60, LONGEST_CONNECTION=6),
        ThreadedSite(tmp_path, **with_pages()) as site,
        ExitStack() as stack,
    ):
        address = HOST, site.loaded_settings.web.port
        clients = [stack.enter_context(socket.create_connection(address, 30)) for _ in range(90)]
        for number, client in enumerate(clients[:60]):
            client.sendall(starts[number % 3])
        assert clients[-1].recv(1) == b""
        party = site.party("plots", 2, "deadline=1s")
        site.wait(lambda: any("missed" in mail for player in party for mail in player.mails))
        assert {client.recv(1) for client in clients} == {b""}
        assert requests.get(site.settings["web_url"]).ok


def test_a_page_of_one_process_follows_what_another_does(tmp_path, postgres):
    with (
        site_with_pages(tmp_path, database_url=postgres.new_database()) as site,
        site.twin("other", web=f"{HOST}:{free_port()}") as other,
        ThreadPoolExecutor() as pool,
    ):
        ann, bo = party = site.party()
        session = signed_in(ann, site.settings["web_url"])
        url = f"http://{other.settings['web']}/t/{party.name}"
        known = {"If-None-Match": session.get(url).headers["ETag"], "Prefer": "wait=50"}
        waiting = pool.submit(session.get, url, headers=known)
        bo.reply("SAY Across two processes")
        page = waiting.result(30).text
        assert "Across two processes" in page
        form = {"shown": re.search(r'name="shown" value="(.*?)"', page)[1], "words": "SAY Once"}
        both = url, f"{site.settings['web_url']}/t/{party.name}"
        answers = pool.map(lambda at: session.post(at, form).status_code, both)
        assert sorted(answers) == [200, 409]
