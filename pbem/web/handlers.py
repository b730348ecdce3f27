"""The requests that change something: commands, signs of life, and signing in and out."""

import re
from contextlib import suppress
from http import HTTPStatus
from ipaddress import ip_network
from urllib.parse import quote, unquote

from starlette.responses import RedirectResponse, Response

from pbem.durations import HOUR
from pbem.kit import Refusal
from pbem.mail.addresses import normal_address
from pbem.referee.outbound.draft import start_answer
from pbem.referee.upkeep import sign_in
from pbem.web import pages
from pbem.web.acting import handle_form, refused
from pbem.web.visit import SESSION, Visit

_ASKING = "pbem-asking"


def act(visit: Visit) -> Response:
    with visit.referee.transaction() as tx:
        answer = handle_form(tx, visit.cookie(), visit.fields)
    visit.answer, visit.name = answer, answer.leads_to or visit.name
    if answer.is_a_receipt:
        return _go_to(f"/t/{visit.name}" if visit.name else "/")
    return pages.place(visit) if visit.name else pages.front(visit)


def note_as_seen(visit: Visit) -> Response:
    """The script calls it when its reader stirs, and says which version they have before them."""
    is_current = pages.place(visit).headers["ETag"] == visit.fields.get("version")
    with visit.referee.transaction() as tx:
        table, member = pages.own_place(visit, tx)
        member.on_page, table.is_only_looked_at = tx.now, True
        if is_current and (table.row.id, table.row.revision) == visit.watches:
            table.on_page.add(member.id)
    return Response(status_code=HTTPStatus.NO_CONTENT)


def sign_in_form(visit: Visit) -> Response:
    return visit.draw("sign-in", path=_destination(visit))


def send_code(visit: Visit) -> Response:
    address = normal_address(visit.fields.get("address", ""))
    if not address or visit.referee.site.is_own(address):
        visit.answer = refused("Please give your own address, as in ann@example.org.")
        return sign_in_form(visit)
    cookie = f"{sign_in.new_cookie()}.{quote(address, safe='')}"
    try:
        with visit.referee.transaction() as tx:
            if notice := sign_in.ask(tx, cookie, address, _client(visit)):
                start_answer(tx, notice.person).add(notice)
    except Refusal as refusal:
        visit.answer = refused(str(refusal), HTTPStatus.TOO_MANY_REQUESTS)
        return sign_in_form(visit)
    response = _go_to(f"/sign-in/code?next={_destination(visit)}")
    return visit.set_cookie(response, _ASKING, cookie, HOUR)


def code_form(visit: Visit) -> Response:
    if not (cookie := visit.cookie(_ASKING)):
        return sign_in_form(visit)
    address, tag = unquote(cookie.partition(".")[2]), sign_in.tag_of(cookie)
    return visit.draw("code", path=_destination(visit), address=address, tag=tag)


def take_code(visit: Visit) -> Response:
    with visit.referee.transaction() as tx:
        if cookie := sign_in.enter(tx, visit.cookie(_ASKING), visit.fields.get("code", "")):
            sign_in.sign_out(tx.session, visit.cookie())
    if not cookie:
        visit.answer = refused("That code is wrong, has lapsed, or is for another browser.")
        return code_form(visit)
    response = visit.set_cookie(_go_to(_destination(visit)), _ASKING, "", 0)
    return visit.set_cookie(response, SESSION, cookie, sign_in.SESSION_LASTS)


def sign_out(visit: Visit) -> Response:
    with visit.referee.database.transaction() as session:
        sign_in.sign_out(session, visit.cookie())
    return visit.set_cookie(_go_to("/"), SESSION, "", 0)


def _go_to(path: str) -> Response:
    return RedirectResponse(path, HTTPStatus.SEE_OTHER)


def _destination(visit: Visit) -> str:
    """Only ever a page of ours."""
    path = visit.fields.get("next", "")
    return path if re.fullmatch(r"/(t|standings)/[\w-]+", path, re.ASCII) else "/"


def _client(visit: Visit) -> str:
    """One subscriber has a whole network of IPv6 addresses."""
    host = visit.request.client.host.removeprefix("::ffff:") if visit.request.client else ""
    with suppress(ValueError):
        return str(ip_network(f"{host}/56", strict=False))
    return host
