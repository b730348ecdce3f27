"""The demo's mailbox and the HTML mail, in real Chromium."""

import os
import re
import signal

import pytest
from playwright.sync_api import expect

from tests.support.browser import chromium
from tests.support.demo import demo, demo_mailbox, wait_for_line
from tests.support.gallery import GMAIL_CLIPS_AT, gallery, plots_mails, size_as_sent
from tests.support.servers import wait_until
from tests.support.tiny_models import heard, tiny_index

pytestmark = pytest.mark.real

SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)>"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def index(tmp_path):
    with tiny_index(tmp_path / "index", ("de", "fr")) as url:
        yield url


@pytest.fixture
def app(browser, tmp_path, index):
    with demo_mailbox(tmp_path, index) as (_, url), browser.new_page() as page:
        trouble = []
        page.on("dialog", lambda dialog: trouble.append(dialog.message) or dialog.dismiss())
        page.on("pageerror", trouble.append)
        page.on("request", lambda asked: asked.url.startswith(url) or trouble.append(asked.url))
        page.set_default_timeout(60_000)
        page.goto(url)
        yield Mailbox(page)
        assert not trouble


class Mailbox:
    """What a person does on the demo's page."""

    def __init__(self, page):
        self.page = page
        self.mail = page.frame_locator("iframe")
        self.body = self.mail.locator("body")
        self.inbox = page.locator("#inbox button")
        self.thread = page.get_by_label("Mails in this thread")
        self.text = page.locator("#text")

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def kind(self, *kinds):
        """Wait until the open mail is of one of these kinds."""
        badge = self.page.locator("#inbox [aria-current=true] .kind")
        expect(badge).to_have_text(re.compile("|".join(kinds)))
        expect(self.body).not_to_be_empty()
        return badge.inner_text()

    def tap(self, label, adding=""):
        self.mail.get_by_role("link", name=label).first.click()
        expect(self.text).not_to_have_value("")
        self.write(self.text.input_value() + adding)

    def write(self, words):
        """And wait until the answer is open."""
        answered = self.page.url
        self.text.fill(words)
        self.click("Send")
        expect(self.page).not_to_have_url(answered)

    def switch_to_the_mover(self):
        def mover():
            for name in ("Fox", "Owl", "Hare"):
                self.click(name)
                if self.inbox.first.locator(".turn").count():
                    return self.kind("turn")
            return None

        wait_until(mover, 60)


def test_plots_against_bots_by_tapping(app):
    app.click("Play Plots against bots")
    app.kind("turn")
    app.write(f"SAY {SCRIPT}")
    app.write("HISTORY")
    expect(app.body).to_contain_text(SCRIPT)
    expect(app.mail.locator("script, img")).to_have_count(0)

    while app.kind("turn", "result") == "turn":
        app.tap(re.compile(""))
    expect(app.body).to_contain_text("Every sealed card")
    app.click("📎 record.json")
    expect(app.body).to_contain_text('"plots"')
    app.click("Text")
    expect(app.body).to_contain_text("The game is over")


def test_messenger_from_every_seat(app):
    app.click("Play every seat of Messenger")
    app.kind("info")
    for guest in ("Owl", "Hare"):
        app.click(guest)
        app.kind("invitation")
        app.tap("Play")

    app.switch_to_the_mover()
    app.tap("Make an offer", f"4 We want peace. {SCRIPT}")
    app.switch_to_the_mover()
    app.mail.get_by_role("link", name="Change some words").click()
    expect(app.text).to_have_value(re.compile(r"EDIT \w+ \w+ \w+\."))
    app.write(re.sub(r"\w+\.", "goats.", app.text.input_value(), count=1))
    app.switch_to_the_mover()
    app.tap("nothing")  # under "Accept, and grant"
    for label, adding in ("Make an offer", "3 Fine wood."), ("Pass it on", ""), ("nothing", ""):
        app.switch_to_the_mover()
        app.tap(label, adding)

    app.kind("result")
    expect(app.body).to_contain_text(f"We want peace. {SCRIPT}")
    expect(app.body).to_contain_text(heard("We want"))
    expect(app.mail.locator("u")).to_have_text(re.compile("goats"))
    expect(app.mail.locator("script, img")).to_have_count(0)


def test_threads_and_replies_that_are_kept(app):
    app.click("Play Plots against bots")
    app.kind("turn")
    app.write("STATUS")
    app.click("New game or mail")
    app.write("LIST")
    expect(app.inbox.locator(".count")).to_have_text(["", "2"])
    expect(app.inbox.locator(".senders")).to_have_text(["pbem", "pbem"])

    app.text.fill("About the list")
    app.inbox.last.click()
    expect(app.text).to_have_value("")
    app.thread.select_option(index=0)
    app.text.fill("HISTORY\nThanks")
    app.click("Owl")
    app.text.fill("From Owl")
    app.page.reload()
    expect(app.text).to_have_value("From Owl")
    app.click("Fox")
    expect(app.text).to_have_value("About the list")
    expect(app.inbox.locator(".draft")).to_have_count(2)
    expect(app.page.locator(".unread")).to_have_count(0)
    app.inbox.last.click()
    app.page.reload()
    expect(app.text).to_have_value("HISTORY\nThanks")
    expect(app.thread.locator(":checked")).to_contain_text("1 of 2 (draft), from pbem")

    app.click("Send")
    expect(app.inbox.locator(".count")).to_have_text(["3", ""])
    expect(app.inbox.first.locator(".draft")).to_have_count(0)
    app.page.set_viewport_size({"width": 360, "height": 640})
    assert app.page.evaluate("document.documentElement.scrollWidth") == 360
    expect(app.text).to_be_in_viewport(ratio=1)


def test_a_conversation_is_a_thread_under_the_speakers_name(app):
    app.click("Play every seat of Plots")
    app.kind("info")
    for guest in ("Owl", "Hare"):
        app.click(guest)
        app.kind("invitation")
        app.tap("Play")
    app.write("TELL Owl: Shall we trust each other?")
    for reader, speaker, words in (("Owl", "Hare", "Gladly."), ("Hare", "Owl", "Good to hear.")):
        app.click(reader)
        expect(app.inbox.first.locator(".senders")).to_contain_text(f"{speaker} via pbem")
        expect(app.inbox).to_have_count(2)
        app.inbox.first.click()
        app.kind("talk")
        app.text.fill(words)
        app.click("Send")
        expect(app.page.get_by_role("status")).to_have_text("Sent.")
    app.click("Owl")
    expect(app.inbox.first.locator(".count")).to_have_text("2")
    expect(app.body).to_contain_text("Good to hear.")


def test_every_mail_fits_a_phone_and_is_never_clipped(browser, office):
    longest = {f"long {name}": mail for name, mail in plots_mails(office, 6, 50).items()}
    with browser.new_page(viewport={"width": 360, "height": 640}) as page:
        for name, mail in (gallery(office) | longest).items():
            assert size_as_sent(mail) < GMAIL_CLIPS_AT, name
            page.set_content(mail.html)
            edge = "Math.max(...[...document.all].map(node => node.getBoundingClientRect().right))"
            assert page.evaluate(edge) <= 360, name


def test_auto_fetches_its_models_and_translates(tmp_path, index):
    with demo(tmp_path, "--auto", index=index) as process:
        output, _ = process.communicate(timeout=180)
    assert process.returncode == 0, output
    assert "languages=mild" in output
    assert heard("This is a fair") in output


def test_ctrl_c_during_a_translation_leaves_nothing(tmp_path, index):
    with demo(tmp_path, "--auto", index=index) as process:
        wait_for_line(process, "writes: EDIT")
        os.killpg(process.pid, signal.SIGINT)
        output, _ = process.communicate(timeout=60)
        assert process.returncode == 130, output
        assert "Traceback" not in output
        assert not list((tmp_path / "tmp").iterdir())
        with pytest.raises(ProcessLookupError):
            os.killpg(process.pid, 0)
