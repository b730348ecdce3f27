"""Sends a letter by a form of the table's page, and not by mail."""

from html import unescape
from urllib.parse import urlencode

from pbem.referee.actor import ReplyContext
from pbem.referee.tickets import find_ticket
from pbem.referee.tokens import TOKEN
from pbem.referee.upkeep import sign_in
from pbem.store.models import Browser
from pbem.web.forms import bind
from tests.support.web import Surfer

_ON_A_PAGE = ("decisions", "stage", "decision", "orders", "holders")


class Form:
    """That of a page which was drawn when the answered mail was written, and so is as stale."""

    def __init__(self, letter, cookie, fields):
        self.letter, self.cookie, self.fields = letter, cookie, fields

    @classmethod
    def for_letter(cls, office, letter, by_button):
        """None if the server no longer knows that mail. It signs its writer in, with no code."""
        cookie = f"cookie-{letter.id.strip('<>').partition('@')[0]}"
        with office.referee.transaction() as tx:
            ticket = find_ticket(tx.session, TOKEN.findall(letter.replies_to.reply_to))
            if not (ticket and ticket.member_id):
                return None
            shown = {key: value for key, value in ticket.shown.items() if key in _ON_A_PAGE}
            context = ReplyContext(ticket.table_id, ticket.member_id, ticket.asked, True, **shown)
            key, lasts = sign_in.hashed(cookie), tx.now + sign_in.SESSION_LASTS
            tx.session.add(
                Browser(key=key, person_id=ticket.person_id, signed_in=True, expires=lasts)
            )
            fields = {"shown": bind(tx, cookie, context), "once": cookie, "luck": letter.id}
        return cls(letter, cookie, fields | {"command" if by_button else "words": letter.text})

    def send(self, office):
        """Gives all that its writer is then shown. They confirm what is grave, and nothing else."""
        surfer, path = Surfer(office), f"/t/{self.letter.replies_to.table}"
        surfer.cookies = {"__Host-pbem": self.cookie}
        page = surfer.request("POST", path, urlencode(self.fields).encode())
        if page.all(".plan") and page.answer.startswith("Please confirm"):
            fields = page.fields("plan-1") | {"once": self.cookie, "luck": self.letter.id}
            page = surfer.request("POST", path, urlencode(fields).encode())
        was_done = page.status in (200, 303) and not page.all(".plan")
        if page.status == 303:
            page = surfer.get(page.headers["location"])
        table = page.all("main")[0].attributes["data-path"].removeprefix("/t/")
        return was_done, table, unescape(page.html)
