"""HTTP: the routes, the checks on a request, the headers, and the wait for a table to change."""

import asyncio
import logging
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Message, Receive, Scope, Send

from pbem.faults import describe
from pbem.mail.parse.sanitize import clean
from pbem.referee.referee import Referee
from pbem.resources import TEMPLATES
from pbem.store.database import retry_on_conflict
from pbem.web import handlers, pages, replay
from pbem.web.pacing import Lane, Revisions
from pbem.web.visit import Visit

log = logging.getLogger(__name__)

Handler = Callable[[Visit], Response]
_ROUTES: dict[str, dict[str, Handler]] = {
    "/": {"GET": pages.front, "POST": handlers.act},
    "/t/{name}": {"GET": pages.place, "POST": handlers.act},
    "/t/{name}/seen": {"POST": handlers.note_as_seen},
    "/t/{name}/preview": {"POST": pages.preview},
    "/t/{name}/share": {"POST": replay.share},
    "/t/{name}/record.json": {"GET": replay.own_record},
    "/rules/{name}": {"GET": pages.rules},
    "/standings/{name}": {"GET": pages.standings},
    "/replay/{name}": {"GET": replay.step},
    "/replay/{name}/record.json": {"GET": replay.shared_record},
    "/sign-in": {"GET": handlers.sign_in_form, "POST": handlers.send_code},
    "/sign-in/code": {"GET": handlers.code_form, "POST": handlers.take_code},
    "/sign-out": {"POST": handlers.sign_out},
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_MOST_BYTES, _MOST_FIELDS = 128_000, 100
_LONGEST_WAIT = 50
_ASKED_SHARE, _LIVE_SHARE = 0.3, 0.08


class Website:
    """The ASGI application."""

    def __init__(self, referee: Referee, wake: Callable[[], None], stopping: threading.Event):
        self._referee = referee
        self._wake = wake
        self._asked, self._live = Lane(_ASKED_SHARE, stopping), Lane(_LIVE_SHARE, stopping)
        self._revisions = Revisions(referee.database, stopping)
        routes = [
            Route(path, partial(self._serve, by), methods=[*by]) for path, by in _ROUTES.items()
        ]
        files = Mount("/static", StaticFiles(directory=TEMPLATES / "web" / "static"))
        self._app = Starlette(
            routes=[*routes, files], exception_handlers={HTTPException: self._refuse}
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                unlisted = {} if scope["path"] == "/" else {"X-Robots-Tag": "noindex"}
                MutableHeaders(scope=message).update(_HEADERS | unlisted)
            await send(message)

        await self._app(scope, receive, with_headers)

    async def _serve(self, by_method: dict[str, Handler], request: Request) -> Response:
        if not re.fullmatch(r"[\w-]{0,40}", request.path_params.get("name", ""), re.ASCII):
            raise HTTPException(HTTPStatus.NOT_FOUND)
        if request.method != "POST":
            visit = Visit(self._referee, request, request.query_params)
            draw = partial(_run, by_method["GET"], visit)
            return await (self._follow(visit, draw) if visit.known else self._asked.run(draw))
        visit = Visit(self._referee, request, await _read_form(request))
        if not self._is_from_our_page(request):
            raise HTTPException(HTTPStatus.FORBIDDEN)
        response = await self._asked.run(partial(_run, by_method["POST"], visit))
        self._wake()
        return response

    def _is_from_our_page(self, request: Request) -> bool:
        """Every browser sends one of these headers, and only a browser can be made to post."""
        if site := request.headers.get("Sec-Fetch-Site"):
            return site == "same-origin"
        return request.headers.get("Origin") in (None, self._referee.site.web_url)

    async def _follow(self, visit: Visit, draw: Callable[[], Response]) -> Response:
        """It answers only when this reader's page differs, so its timing tells of nobody else."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_WAIT):
                while (page := await self._live.run(draw)).headers.get("ETag") == visit.known:
                    watches = visit.watches if "Prefer" in visit.request.headers else None
                    if not (watches and await self._revisions.wait(*watches, visit.request)):
                        raise TimeoutError
                return page
        return Response(status_code=HTTPStatus.NOT_MODIFIED)

    async def _refuse(self, request: Request, error: Exception) -> Response:
        assert isinstance(error, HTTPException)
        visit = Visit(self._referee, request, {})
        visit.answer.status = HTTPStatus(error.status_code)
        return visit.draw("trouble")


def _run(handler: Handler, visit: Visit) -> Response:
    try:
        with visit.reading():
            return retry_on_conflict(partial(handler, visit))
    except HTTPException:
        raise
    except Exception as error:
        log.error("a page failed: %s", describe(error))
        raise HTTPException(HTTPStatus.INTERNAL_SERVER_ERROR) from None


async def _read_form(request: Request) -> dict[str, str]:
    """One that is too long is read to its end all the same, or the browser shows no answer."""
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk[: _MOST_BYTES + 1 - len(body)]
        if len(body) > _MOST_BYTES:
            raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        pairs = parse_qsl(body.decode(), True, True, errors="strict", max_num_fields=_MOST_FIELDS)
    except (ClientDisconnect, ValueError):
        raise HTTPException(HTTPStatus.BAD_REQUEST) from None
    if len(dict(pairs)) < len(pairs):
        raise HTTPException(HTTPStatus.BAD_REQUEST)
    return {name: clean(value) for name, value in pairs}
