"""One form: check it, read it, submit what it asks for, and say what came of that."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from http import HTTPStatus

from pbem.durations import DAY
from pbem.kit import Move, Refusal
from pbem.kit.errors import Unreadable
from pbem.kit.page import Block, Text
from pbem.reading.plan import MAX_SHOWN, Plan, why_ask
from pbem.reading.situation import Situation, is_grave
from pbem.referee.actor import Actor, ReplyContext, Trust
from pbem.referee.asking import plans_in, plans_to_offer
from pbem.referee.commands.catalogue import counts_as_play, spec_of, warnings_for
from pbem.referee.commands.explanations import explain
from pbem.referee.commands.situation import membership_of, situation_of
from pbem.referee.outbound.news import News, news_blocks
from pbem.referee.outbound.question_mail import in_their_words
from pbem.referee.outbound.quoting import unused_blocks
from pbem.referee.outbound.viewer import Viewer
from pbem.referee.submit import Ask, Done, submit
from pbem.referee.tables import sheets
from pbem.referee.tables.locked_table import GAME_MISSING
from pbem.referee.tables.names import SeatNamer
from pbem.referee.tables.notice import Notice, ReplyOptions
from pbem.referee.tables.transaction import Transaction
from pbem.referee.upkeep import rate_limits, sign_in
from pbem.store.counters import clear_counter, increment
from pbem.store.models import Role, Tournament
from pbem.web import forms
from pbem.web.forms import Fields

TAKE_A_SEAT = ("NEW", "JOIN", "REMATCH", "NEW TOURNAMENT")
_REMEMBERED = 30 * DAY
_FOREIGN = "That form is not of this session, so nothing was done. Please try again below."
_DOUBLED = "That was sent twice. The first one counted, and this one did nothing."
_STALE = "The table had moved on, so nothing was done. This is how it stands now."


@dataclass
class Answer:
    """What stands above the page after a form."""

    blocks: list[Block] = field(default_factory=list)
    status: HTTPStatus = HTTPStatus.OK
    plans: list[tuple[str, Plan]] = field(default_factory=list)
    """For a question: those to pick from, each in words."""
    leads_to: str | None = None
    """The name of the table or tournament that it is about."""
    is_a_receipt: bool = False
    """The page shows all that it would say."""

    @property
    def is_done(self) -> bool:
        return self.status == HTTPStatus.OK and not self.plans


def refused(why: str, status: HTTPStatus = HTTPStatus.UNPROCESSABLE_ENTITY) -> Answer:
    return Answer([Text(why, "warning")], status)


def handle_form(tx: Transaction, cookie: str, fields: Fields) -> Answer:
    if not (person := sign_in.person_at(tx, cookie)):
        return refused("You are signed out, so nothing was done.", HTTPStatus.FORBIDDEN)
    if not (context := forms.bound_to(tx, cookie, fields)):
        return refused(_FOREIGN, HTTPStatus.FORBIDDEN)
    if context.table_id and not tx.table(context.table_id).has_game:
        return refused(GAME_MISSING)
    if not rate_limits.try_hit(tx, rate_limits.MAILS, person.mailbox):
        return refused("That is too much for one hour. Try later.", HTTPStatus.TOO_MANY_REQUESTS)
    # A page that has updated itself since a lost answer sends the same, but for what it shows.
    key = f"form {person.id} {sorted(each for each in fields.items() if each[0] != 'shown')}"
    if increment(tx.session, key, tx.now, _REMEMBERED) > 1:
        return refused(_DOUBLED, HTTPStatus.CONFLICT)
    form = _Form(tx, Actor(person, Trust.SURE, context, fields.get("luck", "")), fields)
    answer = form.handle()
    if not answer.is_done:
        clear_counter(tx.session, key)
    if not answer.leads_to and (here := membership_of(tx, form.actor)):
        here.table.on_page.add(here.member.id)
    return answer


@dataclass
class _Form:
    tx: Transaction
    actor: Actor
    fields: Fields

    def handle(self) -> Answer:
        # A bare yes might be meant for a question of ours, and so never plays at once.
        situation = replace(situation_of(self.tx, self.actor), was_asked=False)
        try:
            plans = self._plans(situation)
            if "words" in self.fields and (why := why_ask(plans)):
                return self._ask(plans, why, situation)
            if any(map(self._needs_confirming, plans[0].moves)):
                return self._ask(plans[:1], "", situation)
            outcome = submit(self.tx, self.actor, plans[0].moves)
            if isinstance(outcome, Ask):
                return self._ask(outcome.plans, outcome.why, situation)
            if isinstance(outcome, Done):
                return self._tell(plans[0], outcome.reply)
            raise outcome.refusal
        except Refusal as refusal:
            here = membership_of(self.tx, self.actor)
            is_for_a_moment = not (isinstance(refusal, Unreadable) or "words" in self.fields)
            if here and is_for_a_moment and self._has_moved_on(here.table.context_for(here.member)):
                return refused(_STALE, HTTPStatus.CONFLICT)
            return refused(self._named(str(refusal)))

    def _plans(self, situation: Situation) -> list[Plan]:
        if "words" in self.fields:
            lines = [(line, "typed") for line in self.fields["words"].split("\n")]
            return plans_in(lines, situation)
        moves = []
        for command in forms.commands_in(self.fields):
            try:
                moves.append(forms.with_message(situation.grammar.parse(command), self.fields))
            except Unreadable:
                raise explain(command, situation) from None
        if not moves:
            raise Unreadable("You have not chosen anything yet.")
        here = membership_of(self.tx, self.actor)
        sealed = {part.sealed for part in sheets.sheet_of(*here)} if here else set()
        return [Plan(tuple([move for move in moves if str(move) not in sealed] or moves))]

    def _needs_confirming(self, move: Move) -> bool:
        """A seat is taken only by a form that has shown what it adds to the luck."""
        if move.name in TAKE_A_SEAT:
            return not self.actor.nonce
        needs_proof = (spec := spec_of(move)) and spec.needs == Trust.SURE
        is_marked_grave = move.command.wordings and is_grave(move)
        return bool(needs_proof or is_marked_grave) and "confirmed" not in self.fields

    def _has_moved_on(self, now: ReplyContext) -> bool:
        shown = self.actor.context
        return (shown.asked, shown.stage, [*shown.holders]) != (now.asked, now.stage, now.holders)

    def _ask(self, plans: Sequence[Plan], why: str, situation: Situation) -> Answer:
        plans = plans_to_offer(self.tx, self.actor, plans)[:MAX_SHOWN]
        moves = [move for plan in plans for move in plan.moves]
        question = "Which did you mean?" if plans[1:] else "Did you mean this?"
        blocks: list[Block] = [Text(question if why else "Please confirm.", "strong")]
        blocks.append(Text(f"{self._named(why)} Nothing has been done yet."))
        notes = warnings_for(self.tx, self.actor.context, moves)
        blocks += [Text(note, "warning") for note in notes]
        labels = (". ".join(in_their_words(m, situation) for m in plan.moves) for plan in plans)
        return Answer(blocks, plans=[*zip(map(self._named, labels), plans, strict=True)])

    def _tell(self, plan: Plan, reply: Notice) -> Answer:
        answer = Answer([*unused_blocks(None, plan.unused), *reply.blocks])
        if reply.about:
            table, member = reply.about
            table.on_page.add(member.id)
            answer.leads_to = table.row.name
            if reply.whole_history:
                story = News(table.events_for(member, 0), is_the_whole_story=True)
                answer.blocks += news_blocks(Viewer(table, member), story)
        elif reply.tournament_id:
            answer.leads_to = self.tx.session.get_one(Tournament, reply.tournament_id).name
        plays = counts_as_play(plan.moves) and reply.about and reply.about.member.role != Role.GONE
        is_evident = (plays and "words" not in self.fields) or not answer.blocks
        answer.is_a_receipt = is_evident and all(map(_is_plain, answer.blocks))
        return answer

    def _named(self, text: str) -> str:
        here = membership_of(self.tx, self.actor)
        return SeatNamer(*here).command(text) if here else text


def _is_plain(block: Block) -> bool:
    return isinstance(block, ReplyOptions) or (isinstance(block, Text) and block.tone != "warning")
