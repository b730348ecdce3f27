"""Who is shown what, and how a page learns of a change."""

import asyncio
import json
import random
import re
import sqlite3
from contextlib import closing
from unittest import mock

import pytest

from pbem.kit.page import Growth, Score
from pbem.kit.record import verify_record
from pbem.referee.tables.locked_table import GAME_MISSING
from pbem.web.visit import _TEMPLATES
from tests.support.direct import seats_of
from tests.support.players import any_choice
from tests.support.web import URL, Surfer, signed_in


def dump(office):
    with closing(sqlite3.connect(office.database.url.database)) as database:
        return list(database.iterdump())


def finished(office, *arguments):
    party = office.party(*arguments)
    party.play_out(any_choice(random.Random(2), 12))
    return party


def share(player, name):
    page = signed_in(player).get(f"/t/{name}").send("share", share="yes")
    return page, page.all("#share a")[0].attributes["href"]


def steps(surfer, path):
    last = int(surfer.get(path).all("progress")[0].attributes["max"])
    return [surfer.get(f"{path}?step={step}") for step in range(last + 1)]


@pytest.mark.sqlite
def test_a_forwarded_mail_and_a_scanner_learn_nothing_and_change_nothing(office):
    party = office.party("plots", 2, "name=friday")
    mails = [mail for player in party for mail in player.mails if mail.table]
    links = {link for m in mails for link in re.findall(r'https://[^\s"<]+', m.text + m.html)}
    assert links == {f"{URL}/t/friday"} and all(m.text.count(URL) == 1 for m in mails)
    scanner, before = Surfer(office), dump(office)
    token = party[0].last.reply_to.partition("+")[2].partition("@")[0]
    for method in ("GET", "HEAD"):
        pages = [scanner.request(method, f"/t/{name}?token={token}") for name in ("friday", "none")]
        assert pages[0].html.replace("friday", "none") == pages[1].html
    assert scanner.post("/t/friday", {"command": "PASS", "shown": token}).status == 403
    assert scanner.get("/t/friday/record.json").status == 404
    assert dump(office) == before and not scanner.cookies


@pytest.mark.sqlite
def test_looking_changes_nothing(office):
    party = office.party()
    party[0].reply("AWAY 3d BOT")
    surfer, before = signed_in(party[0]), dump(office)
    for path in ("/", f"/t/{party.name}?all", f"/rules/{party.name}", "/standings/plots"):
        assert surfer.get(path).status == 200
    assert dump(office) == before


def test_every_answer_has_the_headers(office):
    surfer = Surfer(office)
    paths = {
        "/": 200,
        "/static/page.js": 200,
        "/sign-in": 200,
        "/rules/plots": 200,
        "/sign-out": 405,
        "/t/a b": 404,
    }
    paths |= dict.fromkeys(["/healthz", "/metrics", "/replay/0", "/static/../base.html.j2"], 404)
    for path, status in paths.items():
        page = surfer.get(path)
        assert page.status == status and page.headers["cache-control"] == "no-store"
        assert ("x-robots-tag" in page.headers) == (path != "/")
        assert page.headers["content-security-policy"].startswith("default-src 'self';")


def test_the_front_page_lists_open_tables_without_names_and_mine_by_urgency(office):
    waiting = office.player("Ann").command("NEW plots players=3 name=waiting").table
    playing = office.player("Ann").command("NEW plots bots=1 name=playing").table
    public = Surfer(office).get("/")
    assert waiting in public and playing not in public and "Ann" not in public
    links = signed_in(office.player("Ann")).get("/").all(".entry")
    assert [link.attributes["href"] for link in links[:2]] == ["/t/playing", "/t/waiting"]


def test_a_table_whose_game_is_gone_says_so(office):
    party = office.party()
    surfer = signed_in(party[0])
    form = surfer.get(f"/t/{party.name}")
    office.reopen(games={"messenger": office.site.games["messenger"]})
    office.referee.review_games()
    assert GAME_MISSING in surfer.get(f"/t/{party.name}") and GAME_MISSING in surfer.get("/")
    assert form.write("SAY hello").status == 422


def test_an_outsider_sees_nothing_of_a_game_until_they_watch(office):
    party = office.party()
    party[0].reply(f"SAY in the open\nTELL {party[1].seat} between us")
    outside = signed_in(office.player("Zoe")).get(f"/t/{party.name}")
    assert "Ann" not in outside and "in the open" not in outside
    watching = outside.press(f"WATCH {party.name}")
    assert "in the open" in watching and "between us" not in watching
    assert not watching.all("#board [name^=command], #talk textarea")


def test_a_tournament_is_joined_and_followed_on_its_page(office):
    names = ("Bo", "Cy", "Di", "Ed")
    guests = " ".join(f"{name.lower()}@players.test" for name in names)
    office.player("Ann").command(f"NEW TOURNAMENT plots WITH {guests} name=cup")
    for name in names:
        assert "/t/cup" in office.player(name).last
        invitation = signed_in(office.player(name)).get("/t/cup")
        assert invitation.all(".luck code")[0].text() in office.player(name).last
        page = invitation.press("JOIN")
    tables = [link.attributes["href"] for link in page.all("main a[href^='/t/']")]
    assert tables and any(page.surfer.get(path).all("#board") for path in tables)
    outside = signed_in(office.player("Zoe")).get("/t/cup")
    assert outside.all("table") and "@players.test" not in outside


def test_markup_in_names_and_talk_stays_text(office):
    evil = "</textarea><img src=x onerror='a'>\"{{7*7}}"
    party = office.party()
    with office.referee.transaction() as tx:
        table = tx.table_named(party.name)
        table.seated[0].name = table.people[table.seated[0].id].name = evil
    ann, bo = map(signed_in, party)
    own = ann.get(f"/t/{party.name}")
    pages = [own.press("SAY <message>", message=evil), own.write(evil), ann.get("/")]
    pages += [bo.get(f"/t/{party.name}"), Surfer(office).ask_for_a_code(evil)]
    assert not any(page.all("img, [onerror]") for page in pages)
    assert pages[3].all(".heard blockquote")[0].text() == evil


def test_a_replay_exists_only_while_it_is_shared(office):
    party, stranger = finished(office, "plots", 2, "cards=4"), Surfer(office)
    page, path = share(party[0], party.name)
    assert stranger.get(f"{path}?step=nonsense").status == 200
    record = json.loads(stranger.get(f"{path}/record.json").html)
    assert verify_record(record, office.site.games).finished and party.name not in repr(record)
    page.send("share", share="no")
    assert stranger.get(path).status == 404
    assert share(party[0], party.name)[1] != path
    path = share(party[1], party.name)[1]
    party[1].command("FORGET ME")
    assert stranger.get(path).status == 404


def test_a_game_in_play_cannot_be_shared_and_has_no_record(office):
    party = office.party()
    surfer = signed_in(party[0])
    assert surfer.post(f"/t/{party.name}/share", {"share": "yes"}).status == 404
    assert surfer.get(f"/t/{party.name}/record.json").status == 404


def test_a_replay_has_every_card_face_up(office):
    party = office.party()
    first, second = seats_of(party).in_turn_order
    first.do(f"DEAL {second.seat} DISSENT")
    second.do("ACCEPT COOPERATE")
    office.admin(f"TERMINATE {party.name}")
    page = Surfer(office).get(f"{share(party[0], party.name)[1]}?step=2")
    faces = sorted(each.text(deep=False) for each in page.all(".face"))
    assert faces == ["cheating", "playing fair"]


@pytest.mark.slow
@pytest.mark.parametrize("languages", ["none", "mild"])
def test_a_replay_shows_strangers_no_talk_and_only_the_sharers_name_and_words(office, languages):
    party = office.party(
        "messenger", 4, f"languages={languages}", names=("Ann", "Bob", "Cyd", "Dia")
    )
    sharer, offers = party.mover, iter(["OFFER 3\nzebra zebra", "OFFER 4\nquokka wombat"])
    in_order = sorted(seats_of(party), key=lambda seat: seat.seat)
    for at, seat in enumerate(in_order):
        seat.do(f"TELL {in_order[at ^ 1].seat}\ngossip")  # their compatriot

    def choose(state):
        if "FORWARD" in state["choices"]:
            return f"EDIT\n{state['view']['draft'].rpartition(' ')[0]} numbat"
        return next(offers, "ACCEPT")

    party.play_out(choose)
    path = share(sharer, party.name)[1]
    public = " ".join(page.html for page in steps(Surfer(office), path))
    hidden = ["quokka", "rvpllb", "numbat", "gossip", party.name]
    hidden += [player.name for player in party.others(sharer)]
    assert [word for word in hidden if word in public] == []
    assert len(Surfer(office).get(path).all(".role")) == 4  # each secret card
    assert "zebra zebra" in public and sharer.name in public
    assert Surfer(office).get(f"{path}/record.json").status == 404
    player = signed_in(party.others(sharer)[0])
    whole = " ".join(page.text for page in steps(player, path))
    assert all(word in whole for word in ["quokka", "numbat", *(each.name for each in party)])
    assert player.get(f"{path}/record.json").status == 200


def test_a_waiting_page_is_answered_when_it_changes_and_not_when_two_others_talk(office):
    party = office.party("plots", 3)
    _, bo, cy = seats_of(party)
    surfer, path = signed_in(party[2]), f"/t/{party.name}"
    known = {"If-None-Match": surfer.get(path).headers["etag"], "Prefer": "wait=50"}

    async def wait_through_talk():
        waiting = asyncio.create_task(surfer.ask("GET", path, headers=known))
        await asyncio.sleep(0.05)
        party[0].reply(f"TELL {bo.seat} between us")
        await asyncio.sleep(0.1)
        assert not waiting.done()
        party[0].reply(f"TELL {cy.seat} for you")
        return await asyncio.wait_for(waiting, 30)

    with mock.patch("pbem.web.pacing._LOOK_EVERY", 0.01):
        assert "for you" in asyncio.run(wait_through_talk())
        known["If-None-Match"] = surfer.get(path).headers["etag"]
        with mock.patch("pbem.web.app._LONGEST_WAIT", 0.02):
            assert surfer.get(path, **known).status == 304


def test_the_start_is_no_longer_news_in_the_second_round(office):
    party = office.party("plots", 2, "pace=together")
    surfer = signed_in(party[0])
    assert "The game has started" in surfer.get(f"/t/{party.name}").all("h1")[0].text()
    party[0].reply(f"DEAL {party[1].seat} COOPERATE")
    party[1].reply("PASS")
    page = surfer.get(f"/t/{party.name}")
    assert "round 2" in page.text.lower() and "has started" not in page.all("#board")[0].text()


def test_lines_of_equal_scores_run_side_by_side():
    rows = [[0, 0, 0], [4, 4, 0], [4, 8, 0]]
    scores = [[*map(Score, ("red", "blue", "green"), row)] for row in rows]
    chart = _TEMPLATES.get_template("blocks.html.j2").module.growth(Growth("123", scores))
    lines = [points.split() for points in re.findall(r'points="([^"]*)"', chart)]
    heights = [[float(point.split(",")[1]) for point in step] for step in zip(*lines, strict=True)]
    assert heights == [[127.5, 130, 132.5], [68.75, 71.25, 130], [70, 10, 130]]


def test_the_result_leads_to_the_rematch(office):
    ann, bo = party = office.party("plots", 2)
    office.admin(f"TERMINATE {party.name}")
    rematch = ann.reply("REMATCH").table
    assert signed_in(bo).get(f"/t/{party.name}").all(f'#board a[href="/t/{rematch}"]')
