"""Which blocks each page has. All of them are the referee's, made for the person who is reading."""

from collections.abc import Iterator
from contextlib import suppress
from http import HTTPStatus
from typing import NamedTuple

from sqlmodel import col, select
from starlette.exceptions import HTTPException
from starlette.responses import Response

from pbem.kit import Move, Refusal
from pbem.kit.page import Block, Quote
from pbem.referee.actor import Actor, ReplyContext, Trust
from pbem.referee.commands.queries import open_seats_at
from pbem.referee.commands.situation import catalogue_for
from pbem.referee.outbound.compose import compose
from pbem.referee.outbound.draft import Draft
from pbem.referee.outbound.lobby_page import lobby_page
from pbem.referee.outbound.news import News, news_blocks
from pbem.referee.outbound.result import result_page
from pbem.referee.outbound.seat_page import seat_page
from pbem.referee.outbound.viewer import Viewer
from pbem.referee.submit import look_up
from pbem.referee.tables import conversations, play, talk, undo
from pbem.referee.tables.locked_table import GAME_MISSING, LockedTable, Membership
from pbem.referee.tables.notice import Notice
from pbem.referee.tables.transaction import Transaction
from pbem.store.history import EventRow
from pbem.store.models import Member, Person, Role, Table, Tournament
from pbem.web import forms
from pbem.web.visit import NOWHERE, Visit

_MOST_NEWS = 12


class Thread(NamedTuple):
    conversation: str
    others: list[str]
    words: list[tuple[Quote, bool]]
    """Each with whether it is the reader's own."""
    heading: Move | None
    """What writes to it, if the reader can."""


def front(visit: Visit) -> Response:
    mine = visit.person and _answer_to("GAMES", visit)
    return visit.show("front", open=_answer_to("LIST", visit), mine=mine)


def rules(visit: Visit) -> Response:
    """Those of a game, or those that hold at one's table."""
    if visit.name in visit.tx.site.games:
        return visit.show("plain", notice=_answer_to(f"RULES {visit.name}", visit))
    table, member = own_place(visit, visit.tx)
    notice = _answer_to("RULES", visit, table.context_for(member))
    return visit.show("plain", notice=notice, back=visit.name)


def standings(visit: Visit) -> Response:
    if visit.person and visit.name in visit.tx.site.games:
        return visit.show("plain", notice=_answer_to(f"STANDINGS {visit.name}", visit))
    return place(visit)


def _answer_to(command: str, visit: Visit, context: ReplyContext = NOWHERE) -> Notice:
    actor = Actor(visit.person or Person(), Trust.SURE if visit.person else Trust.NONE, context)
    return look_up(visit.tx, actor, catalogue_for(visit.tx, context).grammar.parse(command))


def place(visit: Visit) -> Response:
    """A table or a tournament. Whoever is signed out is not even told whether there is one."""
    tx, name = visit.tx, visit.name
    if not visit.person:
        return visit.draw("sign-in")
    if not (table_id := tx.table_id(name)):
        return _tournament(visit)
    table = tx.table(table_id)
    if table.has_game and (member := _member_at(table, visit.person)):
        return _table(visit, table, member)
    state = open_seats_at(table.row, table.game) if table.has_game else GAME_MISSING
    return visit.show("outside", name=name, table=table, state=state)


def own_place(visit: Visit, tx: Transaction) -> Membership:
    table = tx.table(table_id) if (table_id := tx.table_id(visit.name)) else None
    if table and table.has_game and visit.person and (member := _member_at(table, visit.person)):
        return Membership(table, member)
    raise HTTPException(HTTPStatus.NOT_FOUND)


def _member_at(table: LockedTable, person: Person) -> Member | None:
    """Somebody who has left has a place again once they would be mailed the result."""
    own = (each for each in table.members if each.person_id == person.id and not table.live)
    left = (member for member in own if play.hears_of_the_end(table, member))
    return table.member_for(person.id) or next(left, None)


def _tournament(visit: Visit) -> Response:
    tx, name, blocks = visit.tx, visit.name, list[Block]()
    if not (row := tx.session.exec(select(Tournament).where(Tournament.name == name)).first()):
        raise HTTPException(HTTPStatus.NOT_FOUND)
    for command in ("STATUS", "STANDINGS"):
        with suppress(Refusal):
            draft = Draft(**vars(_answer_to(f"{command} {name}", visit)), is_answer=True)
            blocks += [block for block in compose(tx, draft).blocks if block not in blocks]
    its = select(Table.name).where(Table.tournament_id == row.id).order_by(col(Table.id))
    shown, tables = ReplyContext(by_token=True, tournament_id=row.id), tx.session.exec(its).all()
    return visit.show("tournament", shown, name=name, tournament=row, blocks=blocks, tables=tables)


def _table(visit: Visit, table: LockedTable, member: Member) -> Response:
    visit.watches, events = (table.row.id, table.row.revision), table.events_for(member, 0)
    viewer, story = Viewer(table, member), [event for event in events if not event.speaker_id]
    return visit.show(
        "table",
        table.context_for(member),
        name=table.row.name,
        table=table,
        member=member,
        blocks=_position(visit.tx, viewer, story),
        sheet=viewer.sheet,
        still_open=viewer.namer.text("; ".join(p.title for p in viewer.sheet if not p.sealed)),
        awaited=viewer.standing(),
        story=story,
        told=lambda events: news_blocks(viewer, News(events, is_the_whole_story=True))[1:],
        threads=[] if member.role == Role.INVITED else list(_threads(viewer, events)),
        may_undo=undo.may_try(table, member),
        is_whole="all" in visit.fields,
    )


def _position(tx: Transaction, viewer: Viewer, story: list[EventRow]) -> list[Block]:
    """Its news is what has happened since their last move."""
    table, since = viewer.table, (viewer.member.before_move or {}).get("events", 0)
    news = News([event for event in story[-_MOST_NEWS:] if event.number >= since])
    if not (table.started or table.live):
        return news_blocks(viewer, news)
    if viewer.member.role == Role.INVITED or not table.started:
        return lobby_page(tx.site, viewer, [], is_whole=True)
    if not table.live:
        return result_page(tx.site, viewer, News())
    return seat_page(table, viewer.member, news, whole_sheet=True)


def _threads(viewer: Viewer, events: list[EventRow]) -> Iterator[Thread]:
    """One for each conversation that the reader has had, or could begin with one or all."""
    table, member, namer = viewer.table, viewer.member, viewer.namer
    pairs = (conversations.between(member, [m]) for m in table.seated if m is not member)
    said: dict[str, list[tuple[Quote, bool]]] = {n: [] for n in (conversations.EVERYONE, *pairs)}
    for event in events:
        if event.conversation and member.role != Role.GONE:
            quotes = (Quote(namer.text(caption), text) for caption, text in event.quotes)
            words = said.setdefault(event.conversation, [])
            words += [(quote, event.speaker_id == member.id) for quote in quotes]
    for name, words in said.items():
        others = [m for m in table.members if str(m.id) in name.split() and m is not member]
        if (heading := talk.reply_heading(table, member, name)) or words:
            yield Thread(name, [*map(namer.of, others)], words, heading)


def preview(visit: Visit) -> Response:
    """What `CHECK` would add about a move that is being typed."""
    (table, member), blocks = own_place(visit, visit.tx), list[Block]()
    for command in forms.commands_in(visit.fields)[:1] if table.waits_for(member) else ():
        with suppress(Refusal):
            move = forms.with_message(table.game.grammar.parse(command), visit.fields)
            if len(move.text) <= move.command.longest_text:
                blocks += table.game.preview(table.view(member), move)
    return visit.draw("preview", blocks=blocks)
