"""A finished game that one of its players has shared, move by move with every card face up."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace
from http import HTTPStatus
from typing import Any

from sqlmodel import select
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, RedirectResponse, Response

from pbem.kit import EVERYONE, Event
from pbem.kit.match import Match, in_force
from pbem.kit.page import Block, Changes, Heading, Quote, Stacks, Text
from pbem.kit.words import listing
from pbem.referee.tables.in_words import in_words
from pbem.referee.tables.locked_table import Membership
from pbem.referee.tables.names import SeatNamer
from pbem.referee.tables.transaction import Transaction
from pbem.store.models import Member, Role
from pbem.web.pages import own_place
from pbem.web.visit import Visit

_DOWNLOAD = {"Content-Disposition": 'attachment; filename="record.json"'}


def share(visit: Visit) -> Response:
    with visit.referee.transaction() as tx:
        member = _finished_game(visit, tx).member
        key = member.replay_key or secrets.token_hex(16)
        member.replay_key = key if member.seat and visit.fields.get("share") == "yes" else None
    return RedirectResponse(f"/t/{visit.name}#share", HTTPStatus.SEE_OTHER)


def own_record(visit: Visit) -> Response:
    return JSONResponse(_finished_game(visit, visit.tx).table.record, headers=_DOWNLOAD)


def _finished_game(visit: Visit, tx: Transaction) -> Membership:
    if (here := own_place(visit, tx)).table.live or not here.table.started:
        raise HTTPException(HTTPStatus.NOT_FOUND)
    return here


def step(visit: Visit) -> Response:
    replay, typed = _Replay(visit), visit.fields.get("step", "")[:6]
    last = len(replay.entries) + 1
    at = min(int(typed), last) if typed.isdecimal() else 0
    blocks, record = (replay.position(at), None) if at < last else (replay.end(), replay.record())
    game = replay.table.game
    return visit.show("replay", game=game, step=at, last=last, blocks=blocks, record=record)


def shared_record(visit: Visit) -> Response:
    if not (record := _Replay(visit).record()):
        raise HTTPException(HTTPStatus.NOT_FOUND)
    return JSONResponse(record, headers=_DOWNLOAD)


class _Replay:
    """Those who played see all of it. Others see no name and no words but the sharer's."""

    def __init__(self, visit: Visit) -> None:
        tx, person = visit.tx, visit.person
        sharer = tx.session.exec(select(Member).where(Member.replay_key == visit.name)).first()
        if not sharer or not (table := tx.table(sharer.table_id)).has_game:
            raise HTTPException(HTTPStatus.NOT_FOUND)
        self.table = table
        self.entries = in_force(table.entries())
        self._has_played = bool(person and table.has_seated(person))
        others = (m for m in table.members if m.person_id not in (None, sharer.person_id))
        self._others_seats = {other.seat for other in others}
        own = table.game.words_by(table.facts(), sharer.seat or "")
        self._own_words = [] if sharer.seat in self._others_seats else [each.text for each in own]
        named = table.people if self._has_played else {sharer.id: table.people[sharer.id]}
        self._namer = SeatNamer(replace(table, people=named), Member(id=0, role=Role.WATCHING))

    def position(self, step: int) -> list[Block]:
        game = self.table.game
        match, outcome = Match.begin(game, self.table.opening)
        events = list(outcome.events)
        for entry in self.entries[:step]:
            events += (outcome := match.apply(entry)).events
        blocks: list[Block] = [Text(self._move(step), "strong")]
        blocks += [block for event in outcome.events for block in _told(event)]
        views = {seat: game.show(match.view(seat)) for seat in match.seats}
        blocks += _face_up(game.show(match.view(None)), [b for own in views.values() for b in own])
        for seat, own in views.items():
            if hidden := [block for block in own if block.secret and type(block) is not Stacks]:
                blocks += [Heading(f"Known only to {seat}"), *hidden]
        fact = max(sum(event.fact is not None for event in events) - 1, 0)
        return self._for_the_reader(replace(block, fact=fact) for block in blocks)

    def _move(self, step: int) -> str:
        if not step:
            return "The game begins."
        entry, grammar = self.entries[step - 1], self.table.game.grammar
        if not entry.command:
            return f"Time ran out for {entry.seat}." if entry.seat else "The machine translated."
        move = grammar.parse(entry.command)
        plain = move.heading(free=False)
        has_words = move.command.wordings and move.command.wordings.means
        is_safe = has_words and plain == move.heading()
        return f"{entry.seat}: {in_words(move, grammar) if is_safe else plain}"

    def end(self) -> list[Block]:
        table = self.table
        return self._for_the_reader(table.dossier or table.game.show(table.match.view(None)))

    def record(self) -> dict[str, Any] | None:
        """Its seals cover every word, so it is given whole or not at all."""
        if self._has_played:
            return self.table.record
        theirs = (m for m in self.table.record["moves"] if m.get("seat") in self._others_seats)
        moves = (self.table.game.grammar.parse(m["command"]) for m in theirs if "command" in m)
        if any(str(move) != move.heading(free=False) for move in moves):
            return None
        return self.table.record | {"table": "shared"}

    def _for_the_reader(self, blocks: Iterable[Block]) -> list[Block]:
        return self._namer.story(replace(b, choices=()) for b in blocks if self._may_show(b))

    def _may_show(self, block: Block) -> bool:
        is_own = isinstance(block, Quote) and block.text in self._own_words
        return self._has_played or is_own or not isinstance(block, Quote | Changes)


def _told(event: Event) -> list[Block]:
    to = "" if tuple(event.audience) == EVERYONE else f"To {listing(event.audience)}: "
    return [*([Text(f"{to}{event.text}")] if event.text else []), *event.quotes]


def _face_up(public: Sequence[Block], private: Sequence[Block]) -> Iterable[Block]:
    """Gives each stack the face that its owner is shown."""
    seen, theirs = (
        [(b.title, stack) for b in blocks if isinstance(b, Stacks) for stack in b.stacks]
        for blocks in (public, private)
    )
    known = {(title, stack.label): stack for title, stack in theirs if (title, stack) not in seen}
    for block in public:
        if isinstance(block, Stacks):
            block = replace(
                block, stacks=[known.get((block.title, s.label), s) for s in block.stacks]
            )
        yield block
