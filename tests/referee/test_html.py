"""The HTML part: what it may hold, how large it gets, and that a quote of it does nothing."""

import random
import re
import shutil
from contextlib import suppress
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from selectolax.lexbor import LexborHTMLParser

from pbem.kit import Choice, Refusal
from pbem.kit import page as blocks
from pbem.kit.script import read_script
from pbem.mail.memory import drop_remembered
from pbem.mail.message import Delivery
from pbem.mail.reader import read_mail
from pbem.mail.reading.html import html_to_text
from pbem.referee.commands.catalogue import catalogue
from pbem.referee.compose import Annex, Page
from pbem.referee.letter import Replies
from pbem.referee.memory import recall
from pbem.referee.render import Links, render
from pbem.store.models import Ticket
from tests.support import replies
from tests.support.gallery import GMAIL_CLIPS_AT, eager, gallery, size_as_sent
from tests.support.office import Office
from tests.support.players import compose

LINKS = Links("games+token@games.test", "Re: Plots")
TAGS = {
    *("html", "head", "meta", "title", "style", "body", "table", "tbody", "tr", "td", "th"),
    *("div", "span", "p", "h2", "ul", "li", "a", "b", "s", "u", "code", "br"),
}
STYLES_OF_OUR_HTML = ["gmail-html-only", "outlook-html-only", "bare-html", "bare-converted"]


@pytest.fixture(scope="module")
def site(empty_database, tmp_path_factory):
    path = shutil.copy(empty_database, tmp_path_factory.mktemp("gallery"))
    office = Office(f"sqlite:///{path}")
    yield office
    office.database.close()


@pytest.fixture(scope="module")
def mails(site):
    return gallery(site)


def drawn(*parts, kind="turn"):
    return render(Page(kind, "Plots", list(parts)), LINKS, html=True)


def taps(html):
    """Each link's address, subject and body."""
    for link in LexborHTMLParser(html).css("a"):
        url = urlsplit(link.attributes["href"])
        fields = parse_qs(url.query)
        assert url.scheme == "mailto"
        yield unquote(url.path), fields["subject"][0], fields["body"][0]


def words(text):
    return re.findall(r"\w+", text)


def test_it_uses_only_what_mail_programs_draw_and_loads_nothing(mails):
    kinds = "confirm invitation turn reminder update result info error"
    assert {mail.kind for mail in mails.values()} == set(kinds.split())
    for mail in mails.values():
        page = LexborHTMLParser(mail.html)
        assert {node.tag for node in page.css("*")} <= TAGS
        assert not re.search(r"https?:|url\(|src=|@import|:flex|:grid|position:|var\(", mail.html)
        (style,) = page.css("style")
        assert re.fullmatch(r"@media \(prefers-color-scheme:dark\)\{(\s*.+\})+\s*\}", style.text())


def test_it_has_the_words_of_the_text_in_their_order(mails):
    for name, mail in mails.items():
        page = LexborHTMLParser(mail.html)
        rows = {link.parent.mem_id: link.parent for link in page.css("a")}
        text = mail.text
        for row in rows.values():
            text = text.replace(" ".join(row.text().split()) + "\n", "")
            row.decompose()
        assert words(html_to_text(page.html)) == words(text), name


def test_no_line_of_it_is_a_command(site, mails):
    spoken = drawn(
        blocks.Quote("From red", "PASS\nRESIGN"),
        blocks.Changes("Changed", [("added", "ACCEPT")]),
        blocks.Facts([("Your card", "REJECT")]),
        Replies([], [Choice("PASS")]),
    )
    grammars = [
        catalogue(site.site, game, started=True).grammar for game in site.site.games.values()
    ]
    for html in [spoken.html, *(mail.html for mail in mails.values())]:
        # At its worst, a mail program gives each cell a line.
        lines = html_to_text(html.replace("</td>", "<br></td>")).splitlines()
        for line in filter(words, set(lines)):
            for grammar in grammars:
                with suppress(Refusal):  # Such as our own "Did you mean DEAL blue DISSENT?"
                    assert not read_script([line], grammar).moves, line


@pytest.mark.parametrize("style", STYLES_OF_OUR_HTML)
def test_a_quote_of_it_leaves_only_what_was_typed(site, mails, style):
    for name, mail in mails.items():
        with site.database.reading() as session:
            memory = session.get_one(Ticket, re.search(r"\+(\w+)@", mail.reply_to)[1]).memory
        for typed in ("Pass", "SAY I would not trust red"):
            raw = replies.STYLES[style](mail.message, typed, "fox@players.test")
            passages = read_mail(Delivery(raw, len(raw))).passages
            assert drop_remembered(passages, *recall(memory)) == [typed], name


def test_everything_is_escaped_and_colours_are_never_written_out():
    evil = '"><script>alert(1)</script>'
    stack = blocks.Stack(evil, 2, evil, [blocks.Stack(evil, 1, evil)])
    parts = [
        blocks.Text(evil),
        *(blocks.Text(evil, tone) for tone in ("strong", "strong", "warning", "small")),
        blocks.Heading(evil),
        blocks.Items([evil]),
        blocks.Facts([(evil, evil), (evil, f"NEW {evil}")]),
        blocks.Grid([evil], [[evil], [f"red {evil}"]]),
        blocks.Quote(evil, evil),
        blocks.Changes(evil, [("kept", evil), ("removed", evil), ("added", evil)]),
        blocks.Card(evil, [evil, f"<i>: {evil}"], evil),
        blocks.Dice([blocks.Die(evil, 9, evil)]),
        blocks.Stacks(evil, [stack]),
        Replies([(evil, f"{evil}!")], [Choice(evil, evil, evil)]),
    ]
    page = Page("result", evil, [*parts, Annex("dossier", parts)], [evil])
    parsed = LexborHTMLParser(render(page, Links(evil, evil), html=True).html)
    assert {node.tag for node in parsed.css("*")} <= TAGS
    for node in parsed.css("*"):
        assert not any("script" in v for k, v in node.attributes.items() if k != "href")
    assert set(taps(parsed.html)) == {(evil, evil, evil)}


@pytest.mark.parametrize("pips", range(1, 7))
def test_a_die_shows_its_pips(pips):
    assert drawn(blocks.Dice([blocks.Die("red", pips, "bribe")])).html.count("&#9679;") == pips


def test_a_translators_changes_are_marked(mails):
    page = LexborHTMLParser(mails["messenger-result"].html)
    assert page.css_first("s").text() == "lumber"
    assert page.css_first("u").text() == "goats"


def test_an_inbox_previews_the_question(mails):
    previews = {
        name: LexborHTMLParser(mail.html).body.text().strip() for name, mail in mails.items()
    }
    assert previews["plots-whisper"].startswith("It is your turn.")
    assert previews["plots-result"].startswith("The game is over")
    assert previews["error"].startswith("Nothing in your mail was carried out.")
    after_a_note = drawn(blocks.Text("You played."), blocks.Text("Your turn.", "strong"))
    assert words(LexborHTMLParser(after_a_note.html).body.text())[:2] == ["Your", "turn"]


def test_moves_that_take_text_open_ready_to_complete(mails):
    translator = mails["messenger-translator"]
    draft = translator.state["view"]["draft"]
    assert {"FORWARD", f"EDIT {draft}"} <= {body for *_, body in taps(translator.html)}
    assert "OFFER " in {body for *_, body in taps(mails["messenger-opening"].html)}


@pytest.mark.parametrize("plus_addressing", [True, False])
def test_plots_is_played_by_its_links_alone_in_one_thread(open_office, plus_addressing):
    office = open_office(plus_addressing=plus_addressing)

    def tap(player, command):
        (address, subject), *_ = (
            (a, s) for a, s, body in taps(player.last.html) if body == command
        )
        assert ("+" in address) == plus_addressing
        answer = player.send(compose(player.address, command, None, subject, {"To": address}))
        assert answer.kind != "error", answer

    fox, owl = players = [office.player("Fox"), office.player("Owl")]
    fox.write(f"SET JSON on\nNEW plots WITH {owl.address} cards=3")
    tap(fox, "CONFIRM")
    tap(owl, "JOIN")
    choose = eager(random.Random(2))
    while mover := next((player for player in players if player.last.kind == "turn"), None):
        moves = [body for *_, body in taps(mover.last.html) if not body.endswith(" ")]
        assert mover is owl or moves == mover.state["choices"]
        tap(mover, choose({"choices": moves}))

    assert [player.last.kind for player in players] == ["result", "result"]
    of_the_table = [mail.headers for player in players for mail in player.mails if mail.table]
    assert len({(h["Subject"], h["References"].split()[0]) for h in of_the_table}) == 1


def test_many_long_messages_are_attached(office):
    party = office.party("plots", 2)
    speaker = party.others(party.mover)[0]
    for number in range(8):
        assert speaker.reply(f"SAY {number} {'木材很好 ' * 190}").kind != "error"
    mail = party.mover.reply("HISTORY")
    assert size_as_sent(mail) < GMAIL_CLIPS_AT
    assert "attached as history.html" in mail.html
    assert mail.part(name="history.html").count("木材很好") == 8 * 190
    assert "PASS" in {body for *_, body in taps(mail.html)}


def test_long_offers_fit_in_any_script(office):
    party = office.party("messenger", 3, "languages=mild")
    moves = iter([*[f"OFFER 3 {'木材很好 ' * 80}", "FORWARD"] * 6, "ACCEPT"])
    party.play_out(lambda _: next(moves))
    for mail in (mail for player in party for mail in player.mails):
        assert mail.html
        assert size_as_sent(mail) < GMAIL_CLIPS_AT
    assert party[0].last.part(name="dossier.html")


def test_the_fullest_table_fits():
    riders = [blocks.Stack("red", 50, "red rides blue, 50 high")] * 6
    deal = blocks.Stacks("#1", [blocks.Stack("blue", 50, "blue, 50 high", riders)] * 2)
    choices = [Choice("RAISE 1 COOPERATE", "Raise", "#1 with purple")] * 60
    assert drawn(*[deal] * 6, Replies([], choices)).html


def test_a_long_dossier_keeps_its_opening_in_the_mail():
    cards = [blocks.Grid(["#1", "red", "blue"], [["1", "DISSENT", "cooperate"]] * 5)] * 100
    dossier = [blocks.Heading("Honours"), blocks.Text("The snake"), blocks.Heading("Cards"), *cards]
    mail = drawn(Annex("history", [blocks.Text("Red passed.")]), Annex("dossier", dossier))
    assert "Red passed." in mail.html
    assert "The snake" in mail.html
    assert "DISSENT" not in mail.html + mail.text
    (attached,) = mail.attachments
    assert (attached.name, attached.content.count(b"DISSENT")) == ("dossier.html", 500)


def test_what_cannot_be_shortened_goes_as_text_alone():
    mail = drawn(*[blocks.Quote("From red", "Hello")] * 400)
    assert mail.html is None
    assert mail.text.count("Hello") == 400
