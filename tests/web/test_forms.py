"""Playing by forms, and what a stale, doubled, foreign or broken one does."""

import random
from unittest import mock

import pytest

from pbem.kit.registry import installed_games
from pbem.referee.tables.play import contribution
from pbem.referee.upkeep import rate_limits
from tests.support.direct import Seat
from tests.support.example_game import Bids
from tests.support.snapshots import Snapshot
from tests.support.web import URL, Surfer, signed_in


class Guest:
    """A player with their table's page."""

    def __init__(self, player, name):
        self.player, self.path = player, f"/t/{name}"
        self.surfer, self.seat = signed_in(player), Seat(player, name)

    @property
    def page(self):
        return self.surfer.get(self.path)

    def tell(self, other, words, page=None):
        return (page or self.page).press(f"TELL {other.seat.seat} <message>", message=words)


def guests(office, *arguments):
    """Whoever is to move comes first."""
    party = office.party(*arguments)
    return [Guest(player, party.name) for player in (party.mover, *party.others(party.mover))]


def test_a_page_has_every_legal_choice_once_and_no_other_move(office):
    table, rng = guests(office, "plots", 3), random.Random(1)
    for _ in range(6):
        for guest in table:
            moves = [c for c in guest.page.commands if not c.startswith(("TELL", "SAY", "UNDO"))]
            choices = guest.seat.state["choices"]
            assert sorted(moves) == sorted(choices)
            if lasting := [choice for choice in choices if choice != "PASS"]:
                guest.page.press(move := rng.choice(lasting))
                assert guest.seat.moves[-1] == move


@pytest.mark.sqlite
@pytest.mark.slow
@pytest.mark.parametrize("options", ["", "style=intrigue", "mistranslation=on"])
def test_every_button_of_messenger_does_what_it_says(office, options):
    table = guests(office, "messenger", 3, options)
    for move in ("OFFER 3\nFine wood", "FORWARD", None):
        asked = next(guest for guest in table if guest.seat.state["your_move"])
        page, before = asked.page, Snapshot(office)
        assert set(asked.seat.state["choices"]) <= set(page.commands)
        for command in (each for each in page.commands if "<" not in each):
            answer = page.press(command)
            answer = answer.send("plan-1") if answer.all(".plan") else answer
            assert answer.status == 200 and asked.seat.moves, command
            before.restore(office)
        if move:
            asked.seat.do(move)
            office.run()


def test_a_sheet_is_one_press_and_can_be_changed_or_undone(office):
    ann, bo, cy = guests(office, "plots", 3, "pace=together")
    for guest in (bo, cy):
        guest.page.press(f"DEAL {ann.seat.seat} COOPERATE")
    ann.page.press("PASS")

    def pick(start, seat):
        return next(c for c in ann.page.commands if c.startswith(start) and seat.seat in c)

    sheet = [pick("ACCEPT DISSENT", bo.seat), pick("DECLINE", cy.seat), "PASS"]
    page = ann.page.press(*sheet)
    assert {each.attributes["value"] for each in page.all("[checked]")} == set(sheet)
    assert not ann.seat.state["your_move"]
    page = page.press(fair := pick("ACCEPT COOPERATE", bo.seat))
    assert {each.attributes["value"] for each in page.all("[checked]")} == {fair, *sheet[1:]}
    assert ann.seat.moves[-1] == fair
    assert len(page.press("UNDO").all("[checked][value^='ACCEPT DISSENT']")) == 1


def test_half_a_sheet_is_told_what_is_still_open(office):
    ann, bo, cy = guests(office, "plots", 3, "pace=together")
    for guest in (bo, cy):
        guest.page.press(f"DEAL {ann.seat.seat} COOPERATE")
    page = ann.page.press("PASS")
    assert not page.all("#still-open")
    to_bo, to_cy = (c for c in page.commands if c.startswith("DECLINE"))
    if cy.seat.seat in to_bo:
        to_bo, to_cy = to_cy, to_bo
    page = page.press(to_bo)
    assert f"Still open: Answer {cy.player.name}; Make one move." in page
    assert not page.press(to_cy, "PASS").all("#still-open")


def test_an_offer_is_made_of_dice_and_its_message_is_never_read(office):
    first, second = guests(office, "messenger", 2, "languages=none")
    page = first.page
    [offer] = [command for command in page.commands if command.startswith("OFFER")]
    assert len(page.all("[name=blank-price]")) == 6 and len(page.all("[name=blank-red]")) == 7
    assert "Red bribe, for Freedonia" in page and "Green bribe, for Pottsylvania" in page
    words = "ACCEPT <price> [RED 6]\nRESIGN"
    page.press(offer, blanks={"price": "3", "green": "2"}, message=words)
    assert first.seat.moves == [f"OFFER 3 GREEN 2\n{words}"]
    assert "RESIGN" in second.page


def test_a_translator_sees_the_changes_and_the_budget(office):
    first, *others = guests(office, "messenger", 3, "languages=none")
    first.seat.do("OFFER 3\nWe will pay four dollars for all of your wood")
    translator = next(guest for guest in others if guest.seat.state["your_move"])
    page = translator.page
    [form] = page.all("form:has([data-preview])")
    fields = page.fields(form.id) | {"command": form.css_first("button").attributes["value"]}
    fields["message"] = fields["message"].replace("four", "five")
    preview = translator.surfer.post(f"{translator.path}/preview", fields)
    assert [each.text() for each in preview.all("del, ins")] == ["four", "five"]
    assert not first.surfer.post(f"{first.path}/preview", fields).all("figure")
    assert not translator.seat.moves


def test_talk_is_only_ever_a_message(office):
    ann, bo, cy = guests(office, "plots", 3)
    words = f"{cy.seat.seat}: PASS\n\nRESIGN\nhttps://example.org"
    assert ann.tell(bo, words).status == 200
    assert [each.text() for each in bo.page.all(".heard blockquote")] == [words]
    assert "RESIGN" not in cy.page and not ann.seat.moves


@pytest.mark.parametrize("game", ["plots", "messenger"])
def test_there_is_talk_before_and_after_a_game(office, game):
    office.player("Ann").command(f"NEW {game} WITH bo@players.test cy@players.test name=ours")
    ann, bo, cy = (signed_in(office.player(name)) for name in ("Ann", "Bo", "Cy"))
    bo.get("/t/ours").press("JOIN")

    def whisper_and_say(words):
        page = bo.get("/t/ours")
        to_all, to_ann, *_ = [each for each in page.commands if each.endswith("<message>")]
        assert not page.press(to_ann, message=f"Psst, {words}").press(to_all, message=words).answer

    whisper_and_say("hello")
    assert "hello" not in cy.get("/t/ours")
    cy.get("/t/ours").press("JOIN")
    office.admin("TERMINATE ours")
    whisper_and_say("goodbye")
    heard = [[q.text() for q in s.get("/t/ours").all(".heard blockquote")] for s in (ann, cy)]
    assert heard == [["hello", "goodbye", "Psst, hello", "Psst, goodbye"], ["hello", "goodbye"]]


def test_the_box_reads_as_mail_does_and_asks_in_doubt(office):
    ann, bo = guests(office)
    question = ann.page.write(f"maybe a fair deal with {bo.player.name}, who knows")
    assert question.all(".plan") and not ann.seat.moves
    question.send("plan-1")
    assert ann.seat.moves == [f"DEAL {bo.seat.seat} COOPERATE"]
    bo.page.write("no")
    assert not bo.seat.moves  # it may have been meant for a question of ours
    receipt = bo.page.write("accept, and play fair").answer
    assert ann.player.name in receipt and "<" not in receipt
    assert bo.seat.moves == ["ACCEPT COOPERATE"]
    assert ann.page.write("what did I miss").all("#answer li")


@pytest.mark.parametrize("words", ["RESIGN", "I give up", "FORGET ME", "UNSUBSCRIBE"])
def test_what_is_grave_gets_a_confirming_page(office, words):
    ann, _ = guests(office)
    question = ann.page.write(words)
    assert ann.page.all("#board")
    assert question.send("plan-1").answer and not ann.page.all("#board")


def test_whoever_a_form_signs_out_gets_its_answer_without_buttons(office):
    ann, _ = guests(office)
    page = ann.page.write("AWAY 3d\nUNSUBSCRIBE\nFORGET ME").send("plan-1")
    assert page.status == 200 and page.answer and not page.all("#answer button")


def test_a_seat_is_taken_only_with_a_contribution_that_was_shown(office):
    name = office.player("Ann").command("NEW plots players=3").table
    bo, cy = (signed_in(office.player(each)) for each in ("Bo", "Cy"))
    outside = bo.get(f"/t/{name}")
    seated = outside.press(f"JOIN {name}", luck="my own words")
    assert outside.all(".luck code")[0].text() in seated.all("footer")[0].text()
    assert contribution("my own words") in seated
    question = cy.get("/").write(f"JOIN {name}")
    assert not cy.get(f"/t/{name}").all("#board")
    assert contribution(question.fields("plan-1")["luck"]) in question.send("plan-1")


def test_a_stale_form_plays_nothing_and_keeps_its_words(office):
    first, second = guests(office, "messenger", 2, "languages=none")
    old = first.page
    first.seat.do("OFFER 6\nHigh")
    second.seat.do("OFFER 1\nLow")
    [offer] = [command for command in old.commands if command.startswith("OFFER")]
    page = old.press(offer, blanks={"price": "2"}, message="A long and careful speech")
    assert page.status == 409 and "A long and careful speech" in page.answer
    assert len(first.seat.moves) == 1


def test_words_for_a_seat_that_has_changed_hands_go_to_nobody(office):
    ann, bo, _ = guests(office, "plots", 3)
    old = ann.page
    office.admin(f"REPLACE {ann.seat.table} {bo.seat.seat} WITH zoe@players.test")
    page = ann.tell(bo, "For your eyes only", old)
    assert page.status == 409 and "For your eyes only" in page.answer
    assert "For your eyes" not in signed_in(office.player("Zoe")).get(ann.path)


def test_a_doubled_form_counts_once_and_a_refused_one_may_be_sent_again(office):
    ann, bo = guests(office)
    page = ann.page
    assert [ann.tell(bo, "Hello", page).status for _ in range(2)] == [200, 409]
    assert len(bo.page.all(".heard")) == 1
    office.admin(f"PAUSE {ann.seat.table}")
    assert page.press("PASS").status == 422
    office.admin(f"RESUME {ann.seat.table}")
    assert page.press("PASS").status == 200 and ann.seat.moves == ["PASS"]


def test_a_refused_message_stays_in_its_box(office):
    ann, bo = guests(office)
    page = ann.tell(bo, words := "x" * 2001)
    assert page.status == 422 and words in [each.text() for each in page.all("textarea")]


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site", "Origin": URL},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "https://games.test.elsewhere.test"},
        {"Origin": "null"},
    ],
)
def test_a_post_from_another_origin_is_refused(office, headers):
    ann, _ = guests(office)
    fields = ann.page.fields("play") | {"command": "PASS", "address": "zoe@players.test"}
    for path in (ann.path, "/sign-out", "/sign-in"):
        assert ann.surfer.post(path, fields, **headers).status == 403
    assert not ann.seat.moves and ann.page.all("#board") and not office.mailbox("zoe@players.test")


def test_a_form_of_somebody_else_or_of_another_session_does_nothing(office):
    ann, bo = guests(office)
    fields = ann.page.fields("box") | {"words": "SAY these very words"}
    forged = fields | {"shown": "e30=." + fields["shown"].partition(".")[2]}
    others = bo.surfer, Surfer(office), signed_in(ann.player)
    for surfer, sent in (*((each, fields) for each in others), (ann.surfer, forged)):
        page = surfer.post(ann.path, sent)
        assert page.status == 403 and "these very words" in page
    assert "very words" not in ann.page and "very words" not in bo.page


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"command=PASS&words=" + b"x" * 200_000, 413),
        (b"command=PASS&words=%ff", 400),
        (b"command=PASS&\xff", 400),
        (b"command=PASS&command=PASS", 400),
        (b"command=PASS" + b"&a=1" * 200, 400),
        (b'{"command": "PASS"}', 400),
        (b"command=", 422),
        (b"command=PASS%0Amore", 422),
        (b"command=PASS&command-1=BID+3", 422),
        (b"command=DEAL+%3Cwho%3E&blank-who=%00", 422),
        (b"command=SAY+%3Cmessage%3E&message=%E2%80%8B", 422),
        (b"words=" + b"PASS%0A" * 600, 422),
        (b"words=", 422),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_malformed_form_gets_a_page_and_changes_nothing(office, body, status):
    ann, _ = guests(office)
    before = ann.page
    shown = before.fields("play")["shown"].replace("=", "%3D").encode()
    page = ann.surfer.request("POST", ann.path, b"shown=" + shown + b"&" + body)
    assert page.status == status and page.all("h1")
    assert ann.page.headers["etag"] == before.headers["etag"]


def test_a_fault_gets_a_page_and_a_log_line_without_the_words(office, caplog):
    ann, bo = guests(office)
    with mock.patch("pbem.referee.tables.talk.speak", side_effect=RuntimeError("a secret")):
        assert ann.tell(bo, "a secret").status == 500
    assert "RuntimeError" in caplog.text and "a secret" not in caplog.text


def test_forms_and_mail_share_one_limit(open_office):
    office = open_office(web_url=URL, rate_limits=True)
    ann, bo = guests(office)
    with office.referee.transaction() as tx:
        while rate_limits.hit(tx, rate_limits.MAILS, ann.player.address) > 1:
            pass
    assert ann.player.reply("STATUS")
    assert ann.tell(bo, "One too many").status == 429


def test_a_plugin_game_is_played_with_no_change(open_office):
    office = open_office(web_url=URL, games={**installed_games(), "bids": Bids()})
    table = guests(office, "bids", 2)
    for cards in ((1, 2), (2, 3), (3, 1)):
        for guest, card in zip(table, cards, strict=True):
            page = guest.page.press(f"BID {card}")
    assert page.all("#share") and all(guest.player.last.kind == "result" for guest in table)
