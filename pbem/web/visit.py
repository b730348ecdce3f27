"""One request: who makes it, and how a page is drawn for them."""

import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from pbem.kit.match import commitment
from pbem.kit.words import amount
from pbem.referee.actor import ReplyContext
from pbem.referee.commands.catalogue import catalogue
from pbem.referee.commands.situation import catalogue_for
from pbem.referee.outbound.bidi import isolate_names
from pbem.referee.referee import Referee
from pbem.referee.tables.options import table_options
from pbem.referee.tables.transaction import Transaction
from pbem.referee.upkeep import sign_in
from pbem.resources import TEMPLATES
from pbem.store.models import Person
from pbem.web import forms
from pbem.web.acting import TAKE_A_SEAT, Answer

SESSION = "pbem"
NOWHERE = ReplyContext()
_TEMPLATES = Environment(
    loader=FileSystemLoader(TEMPLATES / "web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {"kind": lambda block: type(block).__name__, "names": isolate_names}
_TEMPLATES.filters |= {"amount": amount, "typed": forms.typed_in, "commitment": commitment}
_TEMPLATES.globals |= {"inputs_for": forms.inputs_for, "table_options": table_options}
_TEMPLATES.tests["talk"] = forms.is_talk
_TEMPLATES.globals["TAKE_A_SEAT"] = TAKE_A_SEAT


class Visit:
    def __init__(self, referee: Referee, request: Request, fields: forms.Fields) -> None:
        self.referee = referee
        self.request = request
        self.fields = fields
        self.name = str(request.path_params.get("name", "")).lower()
        self.known = request.headers.get("If-None-Match")
        self.answer = Answer()
        self.watches: tuple[int, int] | None = None
        """The id and the revision of the table that its page was drawn from."""
        self._is_https = (referee.site.web_url or "").startswith("https:")
        self._prefix = "__Host-" if self._is_https else ""  # so that no other host can plant one

    def cookie(self, name: str = SESSION) -> str:
        return self.request.cookies.get(self._prefix + name, "")

    def set_cookie(self, response: Response, name: str, value: str, lasts: float) -> Response:
        """Without HTTPS the site is on loopback, where Safari would drop a secure one."""
        name, is_secure = self._prefix + name, self._is_https
        response.set_cookie(name, value, int(lasts), secure=is_secure, httponly=True)
        return response

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Within it, `tx` reads the site from its first use on. It locks and commits nothing."""
        with self.referee.database.reading() as session:
            self.tx = Transaction(session, self.referee.site, takes_locks=False)
            vars(self).pop("person", None)
            yield

    @cached_property
    def person(self) -> Person | None:
        return sign_in.person_at(self.tx, self.cookie())

    def show(self, template: str, context: ReplyContext = NOWHERE, **values: object) -> Response:
        """With forms that are bound to this context."""
        shown = self.person and forms.bind(self.tx, self.cookie(), context)
        values |= {"person": self.person, "context": context, "shown": shown}
        return self.draw(template, grammar=catalogue_for(self.tx, context).grammar, **values)

    def draw(self, template: str, **values: object) -> Response:
        """After a form that did nothing, `kept` has its fields."""
        answer, once = self.answer, secrets.token_hex(8)
        usual = {"site": self.referee.site, "path": self.request.scope["path"], "person": None}
        usual |= {"grammar": catalogue(self.referee.site, None, started=False).grammar}
        usual |= {"answer": answer, "kept": {} if answer.is_done else self.fields, "once": once}
        html = _TEMPLATES.get_template(f"{template}.html.j2").render(usual | values)
        version = hashlib.sha256(html.replace(once, "").encode(errors="replace")).hexdigest()
        return HTMLResponse(html.encode(errors="replace"), answer.status, {"ETag": f'"{version}"'})
