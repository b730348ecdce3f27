"""The HTML part: what it may hold, how large it gets, and that a quote of it does nothing."""

import random
import re
import shutil
from types import SimpleNamespace

import pytest
from selectolax.lexbor import LexborHTMLParser

from pbem.kit import Choice
from pbem.kit import page as blocks
from pbem.mail.parse.html import html_to_text
from pbem.reading.plan import why_ask
from pbem.referee.outbound.draft import ComposedMail
from pbem.referee.outbound.render import Links, render
from pbem.referee.tables.notice import Headline, LongSection, ReplyOptions
from pbem.referee.tickets import unpack_sent_text
from pbem.store.models import Ticket
from tests.support import replies
from tests.support.buttons import commands_on, tap, taps
from tests.support.first_attempts import Scenes
from tests.support.gallery import GMAIL_CLIPS_AT, eager, gallery, size_as_sent
from tests.support.office import Office
from tests.support.sizes import sample, size
from tests.support.turn_mail import read, typed_in

LINKS = Links("games+token@games.test", "Re: Plots")
TAGS = {
    *("html", "head", "meta", "title", "style", "body", "table", "tbody", "tr", "td", "th"),
    *("div", "span", "p", "h1", "h2", "ul", "li", "a", "b", "s", "u", "code", "br"),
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
    mail = ComposedMail(kind, "Plots", list(parts))
    text, html = render(mail, LINKS, html=True)
    return SimpleNamespace(text=text, html=html, attachments=mail.attachments)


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


@pytest.mark.slow
def test_it_is_not_played_even_if_its_quote_is_not_recognised(mails, tmp_path):
    # At its worst, a mail program gives each cell a line.
    texts = [html_to_text(mail.html.replace("</td>", "<br></td>")) for mail in mails.values()]
    spoken = drawn(blocks.Quote("From red", "PASS\nRESIGN\nI accept and cheat"))
    lines = [line for line in html_to_text(spoken.html).splitlines() if line.startswith("|")]
    scenes = Scenes(tmp_path)
    played = {
        text
        for situation in sample(["offered-deal", "turn-one-deal", "favours", "draft", "lobby"], 2)
        for text in (*texts, *lines)
        if (plans := scenes[situation].read(text)) and plans[0].acts and not why_ask(plans)
    }
    assert len(texts) > 10 and len(lines) == 3 and played == set()


@pytest.mark.parametrize("style", STYLES_OF_OUR_HTML)
def test_a_quote_of_it_leaves_only_what_was_typed(site, mails, style):
    stride = size(len(STYLES_OF_OUR_HTML), 1)  # between them, the styles still quote every mail
    for name, mail in [*mails.items()][STYLES_OF_OUR_HTML.index(style) % stride :: stride]:
        with site.database.reading() as session:
            memory = session.get_one(Ticket, re.search(r"\+(\w+)@", mail.reply_to)[1]).memory
        for typed in ("Pass", "SAY I would not trust red"):
            raw = replies.STYLES[style](mail.message, typed, "fox@players.test")
            assert typed_in(read(raw), *unpack_sent_text(memory)) == typed, name


def test_everything_is_escaped_and_colours_are_never_written_out():
    evil = '"><script>alert(1)</script>'
    stack = blocks.Stack(evil, 2, evil, [blocks.Stack(evil, 1, evil)])
    parts = [
        blocks.Text(evil),
        *(blocks.Text(evil, tone) for tone in ("strong", "strong", "warning", "small")),
        blocks.Heading(evil),
        Headline(evil, evil),
        blocks.Buttons(evil, choices=[Choice(evil, evil, evil, note=evil)]),
        blocks.Scores([score := blocks.Score(evil, 1, evil, evil)]),
        blocks.Growth([evil], [[score]]),
        blocks.Items([evil]),
        blocks.Facts([(evil, evil), (evil, f"NEW {evil}")]),
        blocks.Grid([evil], [[evil], [f"red {evil}"]]),
        blocks.Quote(evil, evil),
        blocks.Changes(evil, [("kept", evil), ("removed", evil), ("added", evil)]),
        blocks.Card(evil, [evil, f"<i>: {evil}"], evil),
        blocks.Dice([blocks.Die(evil, 9, evil)]),
        blocks.Stacks(evil, [stack]),
        ReplyOptions([(evil, f"{evil}!")], choices=[Choice(evil, evil, evil)]),
    ]
    page = ComposedMail("result", evil, [*parts, LongSection("dossier", parts)], [evil])
    parsed = LexborHTMLParser(render(page, Links(evil, evil), html=True)[1])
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


def test_a_plus_in_a_link_is_escaped():
    link = LexborHTMLParser(drawn(ReplyOptions([], choices=[Choice("SAY 1+1")])).html).css_first(
        "a"
    )
    assert link.attributes["href"] == (
        "mailto:games%2Btoken@games.test?subject=Re%3A%20Plots&body=SAY%201%2B1"
    )


def test_the_token_in_a_pasted_link_is_not_quoted_back(office):
    mover = office.party().mover
    token = re.search(r"\+(\w+)@", mover.last.reply_to)[1]
    answer = mover.reply(f"What is games%2B{token}@games.test for")
    assert "games%2B…@games.test" in answer


def test_classic_outlook_gets_each_button_padded_by_its_border(mails):
    buttons = [a for m in mails.values() for a in LexborHTMLParser(m.html).css("a.key, a.main")]
    assert len(buttons) > 100
    for button in buttons:
        assert re.search(r"border:12px solid (#\w+);.*background:\1;", button.attributes["style"])


def test_hashes_and_seals_are_in_the_smallest_print(mails):
    found = 0
    for name, mail in mails.items():
        smallest = min(map(int, re.findall(r"font(?:-size)?:(?:bold )?(\d+)px", mail.html)))
        for node in LexborHTMLParser(mail.html).css("body *"):
            if re.search(r"[0-9a-f]{16}|\b\w{4}(-\w{4}){3}\b", node.text(deep=False)):
                assert f"font-size:{smallest}px" in node.attributes["style"], name
                found += 1
    assert found > len(mails) / 2


def test_the_long_hash_comes_once_and_in_the_history(office):
    party = office.party("plots", 3, "cards=2")
    party.play_out(eager(random.Random(1)))
    for player in party:
        first, *later = (mail for mail in player.mails if mail.table)
        (bound_to,) = re.findall(r"[0-9a-f]{64}", first.text)
        assert not any(bound_to in mail for mail in later)
        assert bound_to in player.reply("HISTORY")


def test_an_inbox_previews_the_question(mails):
    previews = {
        name: LexborHTMLParser(mail.html).body.text().strip() for name, mail in mails.items()
    }
    assert previews["plots-whisper"].index("Trust me this once.") < 60
    assert previews["reminder"].startswith("It is your turn.")
    assert previews["plots-result"].startswith("The game is over")
    assert previews["error"].startswith("Nothing in your mail was carried out.")
    after_a_note = drawn(blocks.Text("You played."), Headline("Your turn."))
    assert words(LexborHTMLParser(after_a_note.html).body.text())[:2] == ["Your", "turn"]


def test_moves_that_take_text_open_ready_to_complete(mails):
    translator = mails["messenger-translator"]
    draft = translator.state["view"]["draft"]
    assert {"FORWARD", f"EDIT {draft}"} <= set(commands_on(translator))
    assert "OFFER " in commands_on(mails["messenger-opening"])


@pytest.mark.parametrize("plus_addressing", [True, False])
def test_plots_is_played_by_its_links_alone_in_one_thread(open_office, plus_addressing):
    office = open_office(plus_addressing=plus_addressing)
    fox, owl = players = [office.player("Fox"), office.player("Owl")]
    fox.write(f"SET JSON on\nNEW plots WITH {owl.address} cards=3")
    tap(fox, "CONFIRM")
    assert {"+" in address for address, *_ in taps(owl.last.html)} == {plus_addressing}
    tap(owl, "JOIN")
    choose = eager(random.Random(2))
    while mover := next((player for player in players if player.last.kind == "turn"), None):
        moves = [body for body in commands_on(mover.last) if not body.endswith(" ")]
        assert mover is owl or sorted(moves) == sorted(mover.state["choices"])
        tap(mover, choose({"choices": moves}))

    assert [player.last.kind for player in players] == ["result", "result"]
    of_the_table = [mail.headers for player in players for mail in player.mails if mail.table]
    assert len({headers["References"].split()[0] for headers in of_the_table}) == 1


def test_many_long_messages_are_attached(office):
    party = office.party("plots", 2)
    speaker = party.others(party.mover)[0]
    for number in range(8):
        assert speaker.reply(f"SAY {number} {'木材很好 ' * 190}").kind != "error"
    mail = party.mover.reply("HISTORY")
    assert size_as_sent(mail) < GMAIL_CLIPS_AT
    assert "attached as history.html" in mail.html
    assert mail.part(name="history.html").count("木材很好") == 8 * 190
    assert "PASS" in commands_on(mail)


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
    assert drawn(*[deal] * 6, ReplyOptions([], choices=choices)).html


def test_a_long_dossier_keeps_its_opening_in_the_mail():
    cards = [blocks.Grid(["#1", "red", "blue"], [["1", "DISSENT", "cooperate"]] * 5)] * 200
    dossier = [blocks.Heading("Honours"), blocks.Text("The snake"), blocks.Heading("Cards"), *cards]
    mail = drawn(
        LongSection("history", [blocks.Text("Red passed.")]), LongSection("dossier", dossier)
    )
    assert "Red passed." in mail.html
    assert "The snake" in mail.html
    assert "DISSENT" not in mail.html + mail.text
    (attached,) = mail.attachments
    assert (attached.name, attached.content.count(b"DISSENT")) == ("dossier.html", 1000)


def test_what_cannot_be_shortened_goes_as_text_alone():
    mail = drawn(*[blocks.Quote("From red", "Hello")] * 400)
    assert mail.html is None
    assert mail.text.count("Hello") == 400


@pytest.mark.parametrize("subject", ["Re: a turn [token]", f"Re: {'𠮷' * 200} [token]"])
def test_no_link_is_too_long_for_windows(subject):
    links = Links("games+token@games.test", subject)
    short = links(Choice("EDIT <text>", draft="EDIT wood"))
    long = links(Choice("EDIT <text>", draft=f"EDIT {'wood ' * 300}"))
    whole = links(Choice(f"SAY {'wood ' * 300}"))
    assert short.endswith("%5Btoken%5D&body=EDIT%20wood")
    assert long.endswith("%5Btoken%5D&body=EDIT%20")
    assert whole.endswith("%5Btoken%5D")
    assert max(map(len, (short, long, whole))) <= 2000


def test_a_long_message_is_edited_by_pasting_it_after_the_button(office):
    party = office.party("messenger", 4)
    message = "Das Holz ist schön und wir zahlen. " * 42
    party.mover.reply(f"OFFER 3\n{message}")
    translator = party.mover
    links = [a.attributes["href"] for a in LexborHTMLParser(translator.last.html).css("a")]
    assert max(map(len, links)) <= 2000
    assert any(link.endswith("&body=EDIT%20") for link in links)
    answer = translator.reply(f"EDIT {message.replace('schön', 'faul', 1)}")
    assert answer.kind != "error", answer
    assert party.mover is not translator


def test_the_speaker_is_named_in_the_body_and_not_only_in_the_sender(mails):
    spoken = [mail for mail in mails.values() if mail.headers["X-PBEM-Talk"]]
    assert spoken
    for mail in spoken:
        speakers = mail.message["From"].addresses[0].display_name.partition(" via ")[0]
        for name in re.split(", | and ", speakers):
            for body in mail.text, LexborHTMLParser(mail.html).body.text():
                assert re.search(rf"From [^:]*{name}[^:]* to ", body), mail


def luminance(colour):
    digits = colour[1:] if colour[4:] else "".join(2 * digit for digit in colour[1:])
    red, green, blue = ((value / 255) ** 2.2 for value in bytes.fromhex(digits))
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def inline_colour(node, pattern):
    while not (found := re.search(pattern, str(node.attributes))):
        node = node.parent
    return luminance(found[1])


def test_it_is_readable_without_its_style_sheet_or_an_indent(mails):
    """Gmail and Yahoo ignore `prefers-color-scheme` and a negative `text-indent`."""
    for mail in mails.values():
        for node in LexborHTMLParser(mail.html).css("body > table *"):
            if re.search(r"\w", node.text(deep=False)):
                ink = inline_colour(node, r"(?<![\w-])color:(#\w+)")
                paper = inline_colour(node, r"(?:background:|bgcolor': ')(#\w+)")
                assert (max(ink, paper) + 0.05) / (min(ink, paper) + 0.05) >= 4.5, node.html
        # An indent only makes up for the bar before a line, and hides nothing.
        assert all(int(px) <= 7 for px in re.findall(r"text-indent:-(\d+)", mail.html))
