"""People with a browser that runs no script, at the pages of an `Office`. No socket is opened."""

import asyncio
import re
import threading
from http.cookies import SimpleCookie
from urllib.parse import urlencode

from selectolax.lexbor import LexborHTMLParser

from pbem.web.app import Website

URL = "https://games.test"


def website(office):
    """One for each time that the office is opened. It never rests, as no mail competes with it."""
    if getattr(office, "website", (None,))[0] is not office.referee:
        site = Website(office.referee, lambda: None, threading.Event())
        site._asked._share = site._live._share = float("inf")
        office.website = office.referee, site
    return office.website[1]


class Page:
    def __init__(self, surfer, status, headers, body):
        self.surfer, self.status, self.headers, self.html = surfer, status, headers, body.decode()
        self.tree = LexborHTMLParser(self.html)

    def __contains__(self, words):
        return words in self.text

    def __repr__(self):
        return f"<{self.status} page>\n{self.text}"

    @property
    def text(self):
        return " ".join(self.tree.body.text(separator=" ").split())

    @property
    def answer(self):
        return " ".join(self.tree.css_first("#answer").text(separator=" ").split())

    def all(self, selector):
        return self.tree.css(selector)

    @property
    def commands(self):
        return [each.attributes["value"] for each in self.all("[name^=command]")]

    def fields(self, form):
        """What a browser would send with the form of that id, if nothing were touched."""
        fields = {}
        for each in self.all("input[name], textarea[name]"):
            attributes = each.attributes
            is_off = attributes.get("type") in ("radio", "checkbox") and "checked" not in attributes
            if self._form_of(each) == form and not is_off:
                value = each.text() if each.tag == "textarea" else attributes.get("value")
                fields[attributes["name"]] = value or ""
        return fields

    def _form_of(self, node):
        if form := node.attributes.get("form"):
            return form
        while node.tag != "form":
            node = node.parent
        return node.id

    def send(self, form, fields=(), **more):
        [node] = [each for each in self.all("form") if each.id == form]
        return self.surfer.post(node.attributes["action"], self.fields(form) | dict(fields) | more)

    def press(self, *commands, blanks=(), **more):
        """Pick or press the controls of these commands, and send their form."""
        controls = {each.attributes["value"]: each for each in self.all("[name^=command]")}
        picked = {controls[each].attributes["name"]: each for each in commands}
        picked |= {f"blank-{name}": value for name, value in dict(blanks).items()}
        return self.send(self._form_of(controls[commands[0]]), picked, **more)

    def write(self, words):
        return self.send("box", words=words)


class Surfer:
    def __init__(self, office, client="198.51.100.7"):
        self.office, self.client, self.cookies = office, client, {}

    def get(self, path, **headers):
        return self.request("GET", path, b"", headers)

    def post(self, path, fields, **headers):
        usual = {"Origin": URL, "Sec-Fetch-Site": "same-origin"}
        page = self.request("POST", path, urlencode(fields).encode(), headers or usual)
        self.office.run()
        return self.get(page.headers["location"].partition("#")[0]) if page.status == 303 else page

    def request(self, method, path, body=b"", headers=()):
        return asyncio.run(self.ask(method, path, body, headers))

    async def ask(self, method, path, body=b"", headers=()):
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        headers = {"Host": "games.test", "Cookie": cookies, **dict(headers)}
        path, _, query = path.partition("?")
        scope = {"type": "http", "method": method, "path": path, "query_string": query.encode()}
        scope["root_path"] = ""
        scope["headers"] = [
            (name.lower().encode(), text.encode()) for name, text in headers.items()
        ]
        scope["client"] = (self.client, 1)
        incoming, sent = asyncio.Queue(), []
        incoming.put_nowait({"type": "http.request", "body": body})

        async def send(message):
            sent.append(message)

        await website(self.office)(scope, incoming.get, send)
        answered = [(name.decode(), value.decode()) for name, value in sent[0]["headers"]]
        for cookie in (SimpleCookie(value) for name, value in answered if name == "set-cookie"):
            self.cookies |= {name: morsel.value for name, morsel in cookie.items()}
        return Page(self, sent[0]["status"], dict(answered), b"".join(m["body"] for m in sent[1:]))

    def ask_for_a_code(self, address, path="/sign-in"):
        return self.get(path).send("sign-in", address=address)

    def sign_in(self, address, path="/sign-in"):
        form = self.ask_for_a_code(address, path)
        return form.send("code", code=code_in(self.office.mailbox(address)[-1]))

    def stir(self, name):
        """As the script does when its reader touches the page."""
        version = self.get(f"/t/{name}").headers["etag"]
        assert self.post(f"/t/{name}/seen", {"version": version}).status == 204


def code_in(mail):
    return re.search(r"\b\d{8}\b", mail.text)[0]


def signed_in(player):
    """The mail with the code is taken out of their mailbox."""
    (surfer := Surfer(player.site)).sign_in(player.address)
    player.mails.pop()
    return surfer
