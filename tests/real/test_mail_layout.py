"""Where things are in the HTML mail, as Chromium draws it on a small phone."""

import random

import pytest

from pbem.durations import HOUR
from tests.support.browser import chromium
from tests.support.gallery import eager, haggler

pytestmark = pytest.mark.real

WIDTH, HEIGHT = 360, 640
LONG_NAMES = [f"{initial}olfeschlegelsteinhausenberger"[:12] for initial in "WMHGDB"]
_LINKS = """[...document.links].map(link => [
    new URL(link.href).searchParams.get("body"), link.getBoundingClientRect().toJSON()])"""
_LEFT_OF = """([line, words]) => {
    const holders = [...document.querySelectorAll("p, li, div")].reverse();
    const texts = document.createTreeWalker(
        holders.find(node => node.textContent.includes(line)), NodeFilter.SHOW_TEXT);
    const nodes = [];
    while (texts.nextNode()) nodes.push(texts.currentNode);
    return words.map(word => {
        const node = nodes.find(each => each.data.includes(word)), range = new Range();
        range.setStart(node, node.data.indexOf(word));
        range.setEnd(node, node.data.indexOf(word) + word.length);
        return range.getBoundingClientRect().left;
    });
}"""


@pytest.fixture(scope="module")
def phone():
    with chromium() as browser:
        yield browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})


def decisions(office, party, choose):
    """Of a whole game, in which each move comes only after a reminder."""
    party.play_out(lambda state: office.advance(60 * HOUR) or choose(state))
    mails = [m for player in party for m in player.mails if m.kind in ("turn", "reminder")]
    assert {mail.kind for mail in mails} == {"turn", "reminder"}
    return mails


def assert_on_first_screen(phone, mails):
    """The headline and the first button are in sight, and every choice has one big enough."""
    for mail in mails:
        phone.set_content(mail.html)
        buttons = phone.evaluate(_LINKS)
        verbs = {body.split()[0] for body, _ in buttons}
        assert {choice.split()[0] for choice in mail.state["choices"]} <= verbs, mail
        assert all(box["right"] <= WIDTH and box["height"] >= 44 for _, box in buttons), mail
        moves = [box for body, box in buttons if not body.startswith("AWAY")]
        assert phone.locator("h1").bounding_box()["y"] < moves[0]["top"], mail
        assert moves[0]["bottom"] <= HEIGHT or mail.kind == "reminder", (moves[0], mail)


@pytest.mark.parametrize("count", [2, 4, 6])
def test_every_decision_of_plots_is_on_the_first_screen(phone, office, count):
    party = office.party("plots", count, "cards=6", names=LONG_NAMES)
    mails = decisions(office, party, eager(random.Random(count)))
    assert any(mail.answers and mail.played for mail in mails)
    assert_on_first_screen(phone, mails)


@pytest.mark.parametrize("own_deals", [0, 3, 5])
def test_the_most_crowded_turn_of_plots_is_on_the_first_screen(phone, office, own_deals):
    """With one place left for a deal, every kind of move is open. The deals have long numbers."""
    party = office.party("plots", 6, names=LONG_NAMES)
    reader, *others = seats = party[0].state["view"]["order"]
    for number in range(1, 10):
        partner = seats[(2 * number - 1) % 6]
        for move in (f"DEAL {partner} DISSENT", "ACCEPT DISSENT", f"REDEEM {number}", "ACCEPT"):
            party.mover.reply(move)
    partners = [reader if at < own_deals else others[at - 1] for at in range(5)]
    party.at(reader).reply("PASS")
    for seat, partner in zip(seats[1:], partners, strict=True):
        party.at(seat).reply(f"DEAL {partner} DISSENT")
        party.at(partner).reply("ACCEPT DISSENT")
    turn = party.at(reader).last
    assert len(turn.state["choices"]) > 20
    assert f"RIDE 14 {others[-1]}" in turn.state["choices"]
    office.advance(60 * HOUR)
    reminder = party.at(reader).last
    assert (turn.kind, reminder.kind) == ("turn", "reminder")
    assert_on_first_screen(phone, [turn, reminder])


@pytest.mark.parametrize("count", [2, 3, 4])
@pytest.mark.parametrize("options", ["rounds=2", "style=intrigue"])
def test_every_decision_of_messenger_is_on_the_first_screen(phone, office, count, options):
    """The buttons follow the message, so a long one pushes them down."""
    party = office.party("messenger", count, f"languages=mild {options}")
    haggle = haggler(2, "We would like a fair price for the wood.")
    assert_on_first_screen(phone, decisions(office, party, haggle))


def from_left(phone, line, *words):
    """The words of a line, in the order in which they are drawn."""
    edges = phone.evaluate(_LEFT_OF, [line, words])
    return [word for _, word in sorted(zip(edges, words, strict=True))]


def test_each_line_of_a_message_runs_in_its_own_direction(phone, office):
    speaker, listener = office.party()
    speaker.reply(f"TELL {listener.seat} שלום, OK?\nTrust me.")
    phone.set_content(listener.last.html)
    assert from_left(phone, "שלום", "שלום", "OK", "?") == ["?", "OK", "שלום"]
    assert from_left(phone, "Trust me.", "Trust", ".") == ["Trust", "."]


def test_right_to_left_names_keep_their_places_in_an_english_line(phone, office):
    host = office.player("Ann")
    table = host.command("NEW plots players=5").table
    for guest, name in (("Bo", "דנה"), ("Cy", "ليلى")):
        office.player(guest).command(f"SET NAME {name}\nJOIN {table}")
    phone.set_content(office.player("Di").command(f"JOIN {table}").html)
    assert from_left(phone, "Seated so far", "דנה", "ليلى") == ["דנה", "ليلى"]
