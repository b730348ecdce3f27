"""Promises 2 and 3: each accepted move is played once, and each move has a cause that meant it."""

import re
from contextlib import suppress
from dataclasses import dataclass

from pbem.kit import TURN, Move, Refusal
from tests.simulation.oracle.clocks import deadlines_asked_for
from tests.simulation.oracle.evidence import BOT, SOMEBODY, Request, is_exact

_ORDER = re.compile(r"(?im)(?:NEXT|(ALWAYS )?IF (\w+)(?: FROM (\w+))? THEN) ([^,?\n]*)")


@dataclass(eq=False)
class Order:
    request: Request
    always: bool
    kind: str
    source: str | None
    moves: list[Move]


def check(evidence, timeline, verdict):
    audit = _Audit(evidence, timeline, verdict)
    audit.find_each_accepted_move()
    audit.explain_the_other_moves()


class _Audit:
    def __init__(self, evidence, timeline, verdict):
        self.evidence = evidence
        self.timeline = timeline
        self.table = table = timeline.table
        self.verdict = verdict
        self.unexplained = [each for each in timeline.played if each.kind != "translation"]
        self.requests = [each for each in evidence.maybe_done if each.may_concern(table.name)]
        self.unanswered = [r for r in self.requests if not (r.answer or r.is_repeat)]
        self.orders = [order for request in self.requests for order in self._orders_in(request)]
        self.used = []

    def _fail(self, kind, moment, details):
        self.verdict.fail(kind, self.table.name, moment, details)

    # Promise 2

    def find_each_accepted_move(self):
        for request in self.evidence.requests:
            if request.page and request.is_repeat and not request.refused:
                self._fail("a form carried out again", request.moment, request.letter.text)
            if request.accepted and request.answer.table == self.table.name:
                receipts = [
                    (each[:5] == "UNDO ", each.removeprefix("UNDO "))
                    for each in request.answer.played
                ]
                for at, (is_undo, heading) in enumerate(receipts):
                    move = self.timeline.game.grammar.parse(heading)
                    next_is_undo = receipts[at + 1 :] and receipts[at + 1][0]
                    last_was_move = at and not receipts[at - 1][0]
                    # One that would close a round is taken back before it is ever logged.
                    may_be_unlogged = last_was_move if is_undo else next_is_undo
                    self._find(request, move, bool(is_undo), may_be_unlogged)

    def _find(self, request, move, is_undo, may_be_unlogged):
        self.verdict.checked["accepted undos" if is_undo else "accepted moves"] += 1
        seat = self.table.seat_of(request.who)
        what = f"{request.who}'s {request.letter.text!r}"
        fitting = [
            played
            for played in self.unexplained
            if played.seat == seat or seat is None
            if played.earliest <= request.moment <= played.latest
            if (made := played.undoes if is_undo else played) and made.move and made.move.fits(move)
        ]
        # Only this mail can have closed the round, and an equal move before it got no receipt.
        fitting.sort(key=lambda played: not self._closed_a_round(request, played))
        meant = [played for played in fitting if self._was_shown(request, played)]
        if fitting:
            self.unexplained.remove((meant or fitting)[0])
        if request.is_repeat:
            self._fail("a mail carried out again", request.moment, what)
        elif not fitting and not may_be_unlogged:
            self._fail("an accepted move that is not in the log", request.moment, what)
        elif fitting and not meant:
            kind = "an undo of a later move" if is_undo else "a move for another decision"
            self._fail(kind, request.moment, f"{what} made {fitting[0]}")
        elif fitting and not self._may_ask_for(request, meant[0]):
            self._fail("a move that was not typed", request.moment, f"{what} made {meant[0]}")

    def _closed_a_round(self, request, played):
        has_closed = self.timeline.waits[played.number] is not played.wait
        return played.wait.is_round and has_closed and played.latest.step == request.moment.step

    def _was_shown(self, request, played):
        """Whether the writer was answering a mail that showed what this entry is about."""
        timeline = self.timeline
        shown = [at for mail in request.mails_answered for at in timeline.positions_shown_by(mail)]
        made = played.undoes or played
        if made.move and not made.move.command.answers:  # it can be sent at any time
            stages = {timeline.waits[at].stage for at in shown} or {0}
            return bool(played.undoes) or made.wait.stage in stages
        if played.undoes or request.says("UNDO"):
            return any(at >= made.wait.positions[0] for at in shown)
        return any(timeline.waits[at] is made.wait for at in shown)

    def _may_ask_for(self, request, played):
        """What plain words mean is not judged here."""
        if played.undoes:
            return bool(request.says("UNDO"))
        if not all(map(is_exact, request.letters)):
            return True
        typed = self._read(request.text.splitlines())
        return any(played.move.fits(move) for move in typed) and all(
            word in request.text for word in played.move.text.split()
        )

    def _read(self, lines):
        moves = []
        for line in lines:
            with suppress(Refusal):
                moves.append(self.timeline.game.grammar.read(line))
        return [move for move in moves if move]

    # Promise 3

    def explain_the_other_moves(self):
        for played in self.unexplained:
            if cause := self._cause_of(played):
                self.verdict.checked[f"entries made by {cause}"] += 1
            else:
                kind = "an early deadline" if played.kind == "missed" else "a move with no cause"
                self._fail(kind, played.latest, str(played))

    def _cause_of(self, played):
        if played.kind == "missed":
            opened = self.timeline.opened_after(played.wait)
            is_due = played.latest.uptime - opened.uptime >= min(deadlines_asked_for(self.evidence))
            return "a deadline" if is_due or self._was_ruled("PROCESS", played) else None
        if played.undoes and self._was_ruled("UNDO", played):
            return "a moderator"
        people = self.table.holders(played.seat, played.earliest, played.latest)
        if played.move and self._bot_may_have_made(played, people):
            return "a bot"
        if self._use_a_mail(played, people):
            return "a form" if self.used[-1].page else "a mail with no receipt"
        if played.move and self._use_an_order(played, people):
            return "an order"
        return None

    def _was_ruled(self, ruling, played):
        return any(
            played.earliest <= request.moment <= played.latest
            for request in self.requests
            if request.says(f"ADMIN {ruling}")
        )

    def _use_a_mail(self, played, people):
        for request in self.unanswered:
            if (
                people & {request.who, SOMEBODY}
                and played.earliest <= request.moment <= played.latest
                and self.used.count(request) < len(request.text.splitlines())
                and self._was_shown(request, played)
                and self._may_ask_for(request, played)
            ):
                self.used.append(request)
                return True
        return False

    def _orders_in(self, request):
        for always, kind, source, typed in _ORDER.findall(request.text):
            if not request.is_repeat:
                moves = self._read(re.split(r"(?i) ELSE ", typed))
                yield Order(request, bool(always), kind.upper() or TURN, source or None, moves)

    def _use_an_order(self, played, people):
        """An order answers a decision that opens after it, or the one that its writer was shown."""
        undos = [
            each.number
            for each in self.timeline.played
            if each.undoes and each.undoes.wait is played.wait and each.number < played.number
        ]
        opened_by = self.timeline.reached_by(max(undos, default=played.wait.positions[0]))
        asked = [each for each in played.wait.decisions if each.seat == played.seat]
        source = played.move.get("colour") if played.wait.is_round else asked and asked[0].source
        for order in self.orders:
            left = order.request
            if (
                people & {left.who, SOMEBODY}
                and left.moment <= played.latest
                and (order.always or order not in self.used)
                and order.kind in played.move.command.answers
                and order.source in (None, source)
                and any(played.move.fits(move) for move in order.moves)
                and (left.moment <= opened_by or self._was_shown(left, played))
                and not self._was_cancelled(order, played.earliest)
            ):
                self.used.append(order)
                return True
        return False

    def _was_cancelled(self, order, by):
        return any(
            request.letter.text == "CANCEL" and order.request.moment < request.moment < by
            for request in self._accepted_here(order.request.who)
        )

    def _accepted_here(self, who):
        mine = [request for request in self.requests if request.who == who and request.accepted]
        return [request for request in mine if request.answer.table == self.table.name]

    def _bot_may_have_made(self, played, people):
        return BOT in people or any(
            self._may_have_left(who, played)
            or self._may_be_on_holiday(who, played)
            or self._may_have_gone_quiet(who, played)
            for who in (self.table.players[played.seat] if SOMEBODY in people else people)
        )

    def _may_have_left(self, who, played):
        departures = self.evidence.departures(who, self.table.name)
        return any(played.earliest <= moment <= played.latest for moment in departures)

    def _may_be_on_holiday(self, who, played):
        wants_a_bot = False
        for request in self.evidence.maybe_done:
            if who in (request.who, SOMEBODY) and request.moment <= played.latest:
                if request.says("AWAY") and request.says("BOT"):
                    wants_a_bot = True
                elif request.accepted and request.says("BACK") and request.moment < played.earliest:
                    wants_a_bot = False
        return wants_a_bot

    def _may_have_gone_quiet(self, who, played):
        """After two misses a bot stands in, until they write to the table."""
        misses = [
            each
            for each in self.timeline.played
            if (each.kind, each.seat) == ("missed", played.seat) and each.number < played.number
        ]
        return len(misses) > 1 and not any(
            misses[-1].latest < request.moment < played.earliest
            for request in self._accepted_here(who)
            if request.letter.replies_to and request.letter.replies_to.table == self.table.name
        )
