"""A web mail client for the demo's players, served on loopback."""

import html
import re
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import parse_qs, quote, unquote, urlsplit

from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from pbem.demo.mail import HOST, PLAYERS, SERVER, MailServer, Received
from pbem.resources import TEMPLATES

_APP_POLICY = "default-src 'self'; img-src data:; frame-ancestors 'none'"
_MAIL_POLICY = (
    "sandbox allow-top-navigation-by-user-activation allow-popups allow-popups-to-escape-sandbox; "
    "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'"
)
_MAILTO = re.compile(r'href="(mailto:[^"]*)"')


class _Draft(BaseModel):
    sender: str
    text: str
    answers: int | None = None
    """The number of the mail that it replies to."""
    link: str | None = None
    """The `mailto:` that was tapped. Such a mail is no reply, and quotes nothing."""


class Mailbox:
    def __init__(self, server: MailServer, languages: str) -> None:
        self.server = server
        self.languages = languages

    def app(self) -> Starlette:
        routes = [
            Route("/site", self.site),
            Route("/mails", self.send, methods=["POST"]),
            Route("/mails/since/{number:int}", self.mails_since),
            Route("/mails/{number:int}/{part}", self.part),
            Mount("/", StaticFiles(directory=TEMPLATES / "demo", html=True)),
        ]
        guards = [
            Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"]),
            Middleware(BaseHTTPMiddleware, dispatch=_require_same_origin),
        ]
        return Starlette(routes=routes, middleware=guards)

    def site(self, request: Request) -> Response:
        return JSONResponse({"server": SERVER, "players": PLAYERS, "languages": self.languages})

    def mails_since(self, request: Request) -> Response:
        return JSONResponse(list(map(_summary, self.server.mails[request.path_params["number"] :])))

    def part(self, request: Request) -> Response:
        mail, name = self._mail(request.path_params["number"]), request.path_params["part"]
        parts = {"text": mail.text, "html": mail.html, "source": mail.raw.decode(errors="replace")}
        content = (mail.attachments | parts).get(name)
        if not content:
            raise HTTPException(404, "That mail has no such part.")
        headers = {"Content-Security-Policy": _MAIL_POLICY}
        if name.endswith("html"):
            return HTMLResponse(_rewrite_mailto_links(content, mail.number), headers=headers)
        return PlainTextResponse(content, headers=headers)

    async def send(self, request: Request) -> Response:
        try:
            await run_in_threadpool(self._send, _Draft.model_validate_json(await request.body()))
        except ValidationError:
            raise HTTPException(400, "That is not a mail.") from None
        except (ValueError, OSError) as error:
            raise HTTPException(400, f"The mail was not sent: {error}") from None
        return Response(status_code=204)

    def _send(self, draft: _Draft) -> None:
        if draft.sender not in {*PLAYERS, *(mail.recipient for mail in self.server.mails)}:
            raise HTTPException(404, "There is no such mailbox.")
        if draft.link:
            link = urlsplit(draft.link)
            address = unquote(link.path)
            if re.sub(r"\+[a-z0-9]+@", "@", address) != SERVER:
                raise HTTPException(400, f"The demo delivers only to {SERVER}.")
            subject = parse_qs(link.query).get("subject", [""])[0]
            self.server.send(draft.sender, draft.text, subject, address)
        elif draft.answers is None:
            self.server.send(draft.sender, draft.text)
        else:
            self.server.reply(self._mail(draft.answers), draft.text)

    def _mail(self, number: int) -> Received:
        if not 0 <= number < len(self.server.mails):
            raise HTTPException(404, "There is no such mail.")
        return self.server.mails[number]


async def _require_same_origin(
    request: Request, handle: Callable[[Request], Awaitable[Response]]
) -> Response:
    """Any site that is open in the browser can send requests to loopback."""
    origin = request.headers.get("origin")
    if origin != f"http://{request.headers['host']}" and (origin or request.method != "GET"):
        return PlainTextResponse("Only the demo's own page may do that.", 403)
    response = await handle(request)
    response.headers.setdefault("Content-Security-Policy", _APP_POLICY)
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Cache-Control"] = "no-store"  # the next demo may have this port
    return response


def _summary(mail: Received) -> dict[str, Any]:
    return {
        "number": mail.number,
        "to": mail.recipient,
        "from": mail.message["From"].addresses[0].display_name,
        "id": mail.header("Message-ID"),
        "ancestors": f"{mail.header('References')} {mail.header('In-Reply-To')}".split(),
        "kind": "talk" if mail.header("X-PBEM-Talk") else mail.kind,
        "subject": mail.header("Subject"),
        "preview": " ".join(mail.text[:400].split())[:140],
        "html": bool(mail.html),
        "attachments": list(mail.attachments),
    }


def _rewrite_mailto_links(page: str, number: int) -> str:
    """Makes our page the mail program that `mailto:` links open. Others open a new tab."""

    def to_our_page(link: re.Match[str]) -> str:
        tapped = quote(html.unescape(link[1]), safe="")
        return f'target="_top" href="/#mail={number}&amp;tap={tapped}"'

    return _MAILTO.sub(to_our_page, page.replace('href="http', 'target="_blank" href="http'))
