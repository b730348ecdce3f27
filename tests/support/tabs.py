"""People in Chromium, at the pages of a running site."""

from contextlib import contextmanager
from pathlib import Path

from tests.support.live import LiveSite
from tests.support.servers import HOST, free_port
from tests.support.web import code_in

AXE = Path(__file__).parents[2] / ".cache" / "node_modules" / "axe-core" / "axe.min.js"
PHONE = {"width": 360, "height": 720}


def with_pages():
    """The settings."""
    port = free_port()
    return {"web": f"{HOST}:{port}", "web_url": f"http://{HOST}:{port}"}


@contextmanager
def site_with_pages(folder, **settings):
    with LiveSite(folder, **with_pages() | settings) as site:
        yield site


def _answers_a_form(response):
    return response.request.method == "POST" and not response.url.endswith(("/seen", "/preview"))


class Tab:
    """One person's browser, signed in by way of `path`."""

    def __init__(self, browser, player, path="/sign-in", **options):
        self.player, self.url = player, player.site.settings["web_url"]
        self.page = page = browser.new_context(viewport=PHONE, **options).new_page()
        self.errors = []
        page.set_default_timeout(30_000)
        page.on("pageerror", lambda error: self.errors.append(error))
        page.on("console", lambda said: "Policy" in said.text and self.errors.append(said.text))
        before = len(player.mails)
        self.open(path)
        page.get_by_label("Your email address").fill(player.address)
        page.keyboard.press("Enter")
        mail = player.site.wait(lambda: [m for m in player.mails[before:] if "Your code" in m])[0]
        page.get_by_label("The code").fill(code_in(mail))
        page.keyboard.press("Enter")
        page.get_by_role("link", name="My tables").wait_for()
        page.wait_for_load_state()

    def open(self, path):
        self.page.goto(self.url + path)

    def follow(self, link):
        """Returns once the new page's script has run, since a key does nothing before that."""
        with self.page.expect_navigation():
            link.click()

    def press(self, button):
        """Returns once the page shows what came of it."""
        if isinstance(button, str):
            button = self.page.get_by_role("button", name=button, exact=True)
        with self.page.expect_response(_answers_a_form):
            button.click()
        self.page.wait_for_load_state()
        self.page.locator(".sending").wait_for(state="detached")

    def give_a_name(self):
        self.page.get_by_label("What should the others call you?").fill(self.player.name)
        self.press(self.page.locator("#name button"))

    def say(self, words, to="everyone"):
        box = self.page.get_by_label(f"Write to {to}", exact=True)
        box.evaluate("box => box.closest('details').open = true")  # a click might close it
        box.fill(words)
        self.press(box.locator("..").get_by_role("button"))

    def write(self, words):
        self.page.locator("#words").fill(words)
        self.press("Do it")

    @property
    def is_asked(self):
        return "Your move" in self.page.title()

    @property
    def is_over(self):
        return self.page.locator("#share").count() == 1

    def faults(self):
        """What axe-core finds serious or critical, by day and by night."""
        self.page.evaluate(AXE.read_text())
        found = []
        for scheme in ("dark", "light"):
            self.page.emulate_media(color_scheme=scheme)
            found += self.page.evaluate("axe.run().then(results => results.violations)")
        return [
            (each["id"], each["nodes"][0]["html"])
            for each in found
            if each["impact"] in ("serious", "critical")
        ]

    @property
    def overflows(self):
        return self.page.evaluate("document.documentElement.scrollWidth > innerWidth")


def fill_in_a_sheet(tab, rng, *, passes=False):
    page = tab.page
    names = page.locator("[name^=command-]").evaluate_all("all => all.map(each => each.name)")
    for name in dict.fromkeys(names):
        radios = page.locator(f"[name={name}]")
        values = radios.evaluate_all("all => all.map(each => each.value)")
        lasting = [value for value in values if not value.startswith(("PASS", "DECLINE"))]
        pick = "PASS" if passes and "PASS" in values else rng.choice(lasting or values)
        radios.nth(values.index(pick)).check()
    tab.press("Seal my sheet")
