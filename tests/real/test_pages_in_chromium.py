"""Whole games on a phone's screen, with the script and without it."""

import random
import re
from unittest import mock

import pytest
import requests

from pbem.kit.registry import installed_games
from tests.support.browser import chromium
from tests.support.demo import demo_mailbox
from tests.support.example_game import Bids
from tests.support.live import ThreadedSite
from tests.support.neural import neural_models
from tests.support.servers import wait_until
from tests.support.tabs import Tab, fill_in_a_sheet, site_with_pages, with_pages

pytestmark = pytest.mark.real


@pytest.fixture
def browser():
    """Name it after `site`, which cannot start within Playwright's event loop."""
    with chromium() as browser:
        yield browser


@pytest.fixture
def site(tmp_path):
    games = {**installed_games(), "bids": Bids()}
    with (
        mock.patch("pbem.wiring.opening.installed_games", lambda: games),
        ThreadedSite(tmp_path, **with_pages()) as site,
    ):
        yield site


def is_sound(tab):
    assert (tab.faults(), tab.overflows, tab.errors) == ([], False, [])


def test_four_people_finish_plots_in_an_evening_on_a_handful_of_mails(site, browser):
    rng, ann = random.Random(1), Tab(browser, site.player("Ann"))
    ann.give_a_name()
    form = ann.page.locator("#new-plots")
    ann.page.locator("#new-plots-details > summary").click()
    form.get_by_label("Whom to invite").fill("bo@players.test, cy@players.test, di@players.test")
    form.get_by_label("Make it faster").check()
    is_sound(ann)
    ann.press("Open the table")
    tabs = [ann]
    for guest in map(site.player, ("Bo", "Cy", "Di")):
        invitation = site.wait(lambda guest=guest: guest.mails)[0]
        tabs.append(tab := Tab(browser, guest, f"/t/{invitation.table}"))
        tab.page.get_by_label("What should the others call you?").fill(guest.name)  # not saved
        tab.press(tab.page.locator("[value=JOIN]"))
    for round_ in range(30):
        if site.wait(lambda: next(filter(_has_news, tabs), None)).is_over:
            break
        speaker, hearer = rng.sample(tabs, 2)
        speaker.say(f"Round {round_}, friends")
        speaker.say(f"Trust me {round_}", to=hearer.player.name)
        hearer.page.locator("blockquote", has_text=f"Trust me {round_}").wait_for()
        if round_ == 2:
            is_sound(hearer)
            while hearer.page.locator("#toast").count():  # it leads to each unread thread
                hearer.page.evaluate("document.querySelector('#toast')?.click()")
        for tab in tabs:
            if tab.is_asked:
                fill_in_a_sheet(tab, rng, passes=round_ > 2)
    site.wait(lambda: all(tab.player.last.kind == "result" for tab in tabs))
    assert max(len(tab.player.mails) for tab in tabs) <= 6
    assert site.rows("SELECT count(*) FROM members WHERE put_off IS NOT NULL") == [(0,)]
    ann.press(ann.page.get_by_role("button", name="Share"))
    is_sound(ann)
    ann.follow(ann.page.locator("#share a"))
    ann.page.keyboard.press("ArrowRight")
    ann.page.get_by_role("heading", name="Move 1 of").wait_for()
    is_sound(ann)
    for path in ("/standings/plots", "/rules/messenger", "/sign-in", "/t/none"):
        ann.open(path)
        is_sound(ann)


def test_three_finish_messenger_with_intrigue_and_real_translation(tmp_path, browser):
    with site_with_pages(tmp_path, models_dir=neural_models()) as site:
        party = site.party("messenger", 3, "style=intrigue languages=mild")
        tabs = [Tab(browser, player, f"/t/{party.name}") for player in party]
        edits = 0
        while (tab := site.wait(lambda: next(filter(_has_news, tabs), None))).is_asked:
            page, form = tab.page, tab.page.locator(".complete")
            if page.locator("[value=FORWARD]").count():
                form.locator("summary").click()
                box = form.locator("textarea")
                box.fill("Perhaps " + box.input_value())
                form.locator("output ins", has_text="Perhaps").wait_for()
                assert page.locator("[value=FORWARD]").is_hidden()
                edits += 1
            elif not page.locator("[value=ACCEPT]").count():
                form.evaluate("details => details.open = true")
                form.locator("[name=blank-price][value='4']").check()
                form.locator("[name=blank-red][value='1']").check()
                form.locator("textarea").fill("Four dollars is a fair price for the wood.")
            else:
                tab.press(page.locator("[value=ACCEPT]"))
                continue
            if edits < 2:
                is_sound(tab)
            tab.press(form.get_by_role("button", name="Send"))
            assert not page.locator("#answer .warning").all_inner_texts()
        site.wait(lambda: all(tab.is_over for tab in tabs))
        assert edits and re.search("Preis|prix", tab.page.inner_text("#board"))
        is_sound(tab)


def _has_news(tab):
    return tab.is_asked or tab.is_over


def test_a_game_without_javascript(site, browser):
    party = site.party("plots", 2, "cards=2")
    tabs = [Tab(browser, each, f"/t/{party.name}", java_script_enabled=False) for each in party]
    tabs[0].say("Good luck")
    while not all(tab.is_over for tab in tabs):
        for tab in tabs:
            tab.page.reload()
            if tab.is_asked:
                tab.press(tab.page.locator("#board button[name=command]").first)
    assert "Good luck" in tabs[1].page.inner_text("#talk")


def test_a_game_half_by_mail_and_half_by_the_keyboard_alone(site, browser):
    ann, bo = party = site.party("plots", 2, "pace=together")
    tab = Tab(browser, ann, f"/t/{party.name}")
    page, keyboard = tab.page, tab.page.keyboard

    def tab_to(selector):
        for _ in range(60):
            keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        raise AssertionError(f"{selector} cannot be reached")

    tab_to("#talk-all textarea")
    keyboard.type("I was in the mid")
    bo.reply("SAY Interrupting")
    page.locator("blockquote", has_text="Interrupting").wait_for()
    keyboard.type("dle of this")
    keyboard.press("Enter")
    site.wait(lambda: "I was in the middle of this" in bo.last)
    while not site.wait(lambda: _has_news(tab)) or tab.is_asked:
        tab_to("[name=command-1]")
        keyboard.press("Space")
        while page.locator("[name=command-1]:checked").input_value() != "PASS":
            keyboard.press("ArrowRight")
        tab_to(".sheet button")
        keyboard.press("Enter")
        site.wait(lambda: not tab.is_asked)
        bo.reply("PASS")
    assert tab.is_over and bo.last.kind == "result"


def test_the_example_plugin(site, browser):
    party = site.party("bids", 2, "rounds=2")
    tabs = [Tab(browser, player, f"/t/{party.name}") for player in party]
    is_sound(tabs[0])
    for card in "12":
        for tab in tabs:
            tab.press(card)
    site.wait(lambda: all(tab.is_over for tab in tabs))


def test_words_are_kept_when_their_form_goes_or_the_request_fails(site, browser):
    party = site.party("messenger", 2, "languages=none")
    mover = party.mover
    tab = Tab(browser, mover, f"/t/{party.name}")
    page = tab.page
    page.locator("#words").fill(too_long := "x " * 70_000)
    tab.press("Do it")
    assert page.locator("#answer .warning").count() and page.input_value("#words") == too_long
    page.locator(".complete textarea").fill("A careful speech")
    site.player("Mod").command(f"ADMIN TERMINATE {party.name}")
    page.locator("#answer", has_text="A careful speech").wait_for()


def test_in_the_demo_a_turn_mails_link_leads_to_the_table(tmp_path, browser):
    with demo_mailbox(tmp_path) as (_, url):

        def mails():
            return requests.get(f"{url}mails/since/0").json()

        draft = {"sender": "fox@players.test", "text": "NEW plots bots=2"}
        assert requests.post(f"{url}mails", json=draft, headers={"Origin": url.rstrip("/")}).ok
        wait_until(mails)
        (mailbox := browser.new_page()).goto(f"{url}#mail=0")
        with mailbox.context.expect_page() as opened:
            mailbox.frame_locator("iframe").get_by_role("link", name="Open the table").click()
        page = opened.value
        page.get_by_label("Your email address").fill(draft["sender"])
        page.keyboard.press("Enter")
        [mail] = wait_until(lambda: mails()[1:])
        page.get_by_label("The code").fill(re.search(r"\d{8}", mail["preview"])[0])
        page.keyboard.press("Enter")
        page.locator("#board .scores").wait_for()
