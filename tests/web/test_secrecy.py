"""Redraw all that a reader may not know, or let two others talk, and every page is the same."""

import random
import re

import pytest

from tests.referee.test_secrecy import Twin
from tests.support.direct import seats_of
from tests.support.players import any_choice
from tests.support.sizes import size
from tests.support.web import URL, Surfer, signed_in

pytestmark = [pytest.mark.sqlite, pytest.mark.slow]  # a twin is a copy of the file


def everything(office, reader, name, game):
    """All that this browser can be sent, with each version, apart from a form's random number."""
    surfer = Surfer(office)
    surfer.cookies = reader.cookies
    paths = ["/", f"/t/{name}", f"/t/{name}?all", f"/t/{name}/record.json", f"/rules/{name}"]
    pages = [surfer.get(path) for path in (*paths, f"/standings/{game}")]
    if pages[1].all("#box"):
        pages += [pages[1].write(words) for words in ("HISTORY", "CHECK ACCEPT", "I accuse")]
    pages.append(surfer.post(f"/t/{name}/preview", {"command": "EDIT <text>", "message": "Five"}))
    once = re.compile(r'(name="(once|luck)" value=")\w+')
    return [(p.status, p.headers["etag"], once.sub("", p.html)) for p in pages]


def readers_of(office, party):
    """By the seat whose secrets they may know."""
    watcher = office.player("Wes")
    watcher.command(f"WATCH {party.name}")
    outside = [signed_in(watcher), signed_in(office.player("Zoe")), Surfer(office)]
    return [*((p.seat, signed_in(p)) for p in party), *((None, each) for each in outside)]


@pytest.mark.parametrize(
    ("game", "count", "options"),
    [("plots", 2, "cards=3"), ("plots", 3, "pace=together"), ("messenger", 3, "style=intrigue")],
)
def test_no_page_depends_on_the_secrets_of_others(open_office, game, count, options):
    office = open_office(web_url=URL)
    party = office.party(game, count, options)
    readers, seats = readers_of(office, party), seats_of(party)
    twin, rng = Twin(office, open_office(web_url=URL)), random.Random(count)
    choose, redrawn = any_choice(rng), 0
    for step in range(size(4, 12) if game == "plots" else size(2, 6)):
        mover = seats.mover
        lasting = [c for c in mover.state["choices"] if c not in ("PASS", "ACCEPT", "REJECT")]
        if not lasting:
            break
        mover.do(choose({"choices": lasting}))
        office.run()
        if seats.over:
            break
        for seat, reader in readers if step % 2 else readers[:count]:
            redrawn += twin.redraw(seat, rng)
            ours, theirs = (everything(o, reader, party.name, game) for o in (office, twin.office))
            assert ours == theirs
    assert redrawn


@pytest.mark.parametrize("game", ["plots", "messenger"])
def test_no_page_shows_that_two_others_talk(office, game):
    party = office.party(game, 4)
    ann, bo, *_ = sorted(party, key=lambda player: player.seat)  # compatriots
    others = [each for seat, each in readers_of(office, party) if seat not in (ann.seat, bo.seat)]
    before = [everything(office, reader, party.name, game) for reader in others]
    ann.reply(f"TELL {bo.seat} a plot")
    page = signed_in(bo).get(f"/t/{party.name}")
    assert "a plot" in page
    page.surfer.stir(party.name)
    page.send(page.all(".thread:has(.heard) form")[0].id, command=f"TELL {ann.seat}", message="Yes")
    assert [everything(office, reader, party.name, game) for reader in others] == before
