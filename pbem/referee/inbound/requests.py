"""From a mail to the one plan that it asks for, or to the question that must be asked first."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from pbem.kit import Move, Refusal
from pbem.kit.errors import Unreadable
from pbem.kit.words import is_capitals
from pbem.mail.parse.fresh_text import fresh_lines
from pbem.mailboxes import mailbox_of
from pbem.reading.plan import MAX_SHOWN, Form, Plan, equal_to_the_best, in_order, why_ask
from pbem.reading.situation import Situation
from pbem.referee.actor import Actor, Trust
from pbem.referee.asking import plans_in, plans_to_offer, typed_in
from pbem.referee.commands.catalogue import spec_of
from pbem.referee.commands.context import WHY_UNPLACED
from pbem.referee.commands.explanations import NO_COMMAND, NoCommand, name_the_cause
from pbem.referee.commands.situation import as_of_now, membership_of, situation_of
from pbem.referee.commands.slots import nested_moves
from pbem.referee.inbound.answers import in_listing_order, offers_a_meaning, read_answer
from pbem.referee.inbound.sender import Sender
from pbem.referee.outbound.subjects import is_our_subject
from pbem.referee.questions import DOUBT_LASTS, PROOF_LASTS, Question, StoredPlan
from pbem.referee.tables.transaction import Transaction
from pbem.referee.tickets import unpack_sent_text
from pbem.referee.tokens import subject_without_token

_MAX_TYPED = 400
_ONLY_TO_CONFIRM = "That mail only asked you to confirm a request."
_LAPSED = "That question has lapsed, and nothing was done. Please write again what you want."


@dataclass(frozen=True)
class Request:
    """The plan that a mail asks for, and the question of ours that it answers."""

    actor: Actor
    plan: Plan
    answered: Question | None = None
    is_a_no: bool = False


class MailReader:
    def __init__(self, tx: Transaction, actor: Actor, sender: Sender) -> None:
        mail, ticket = sender.mail, sender.ticket
        self._tx = tx
        self._actor = actor
        self._mail = mail
        self.question = sender.question
        sent, reusable = unpack_sent_text(ticket.memory) if ticket else ("", [])
        self._lines = fresh_lines(mail, sent, reusable)
        self.typed = typed_in(self._lines)
        self.left_out = [text for text, origin in self._lines if origin == "withheld" and text]

    @cached_property
    def situation(self) -> Situation:
        situation = situation_of(self._tx, self._actor, self._mail.sender_name)
        if not self.question:
            return situation
        # A yes is for our question, and words that are no answer leave it open and go to nobody.
        return replace(situation, conversations=(), proposer=None, was_asked=False)

    @cached_property
    def plans(self) -> list[Plan] | Refusal:
        """What it means as a new mail. The subject of one that is no reply is read too."""
        mail, subject = self._mail, subject_without_token(self._mail)
        if mail.over_limit:
            return Unreadable(mail.over_limit)
        plans = self._read(self._lines)
        is_reply = mail.is_reply or is_our_subject(subject, self._tx.site)
        is_enough = isinstance(plans, list) and plans[0].acts and plans[0].form > Form.PLAIN
        if subject and not (is_reply or is_enough):
            plans = self._with_subject(subject, plans)
        if isinstance(plans, Refusal):
            return self._with_its_cause(plans)
        for move in plans[0].moves if plans[0].unused else ():
            for nested in nested_moves(move, self.situation.grammar):
                if nested.command.text and not nested.text:
                    advice = f"Here the text of {nested.name} has to be on the same line."
                    return Unreadable(advice, move.typed)
        return plans

    def request(self) -> Request | Question:
        """Raises `Refusal` if nothing fits."""
        if self.question and (answer := self._answer_to(self.question)):
            return answer
        if isinstance(self.plans, Refusal):
            raise self.plans
        plans = self._with_those_in_copy(self.plans)
        actor, why = self._actor, why_ask(plans)
        return self.question_about(plans, why, actor) if why else Request(actor, plans[0])

    def question_about(self, plans: Sequence[Plan], why: str, actor: Actor) -> Question:
        """Raises `Refusal` if no answer could be carried out. No plan in it gives a secret away."""
        tx, context = self._tx, as_of_now(self._tx, actor)
        plans = plans_to_offer(tx, replace(actor, context=context), plans) if why else plans
        stored = [StoredPlan(plan.commands, plan.unused) for plan in in_listing_order(plans)]
        for_proof = Question(tx.now + PROOF_LASTS, stored, context=context, message_id=actor.nonce)
        if not why:
            return for_proof
        here = membership_of(tx, actor)
        is_the_games_own = any(why == each.question for each in self.situation.legal_moves)
        return replace(
            for_proof,
            expires=tx.now + DOUBT_LASTS,
            why=name_the_cause(why, plans[0], self.typed, self.situation),
            typed=(self.typed or subject_without_token(self._mail))[:_MAX_TYPED],
            takes_yes=offers_a_meaning(plans, self.situation),
            likeliest=len(equal_to_the_best(plans)),
            shown=len(plans) if is_the_games_own else MAX_SHOWN,
            trust=actor.trust,
            proves_until=for_proof.expires,
            decisions=here and here.member.asked,
        )

    def confirmation(self) -> Literal["alone", "with commands"] | None:
        """Whether the mail says yes to a request for proof. This uses nothing up."""
        if (left := read_answer(self.typed, [()], self.situation, takes_yes=True)) is not None:
            return "alone" if left else None
        if isinstance(self.plans, Refusal) or why_ask(self.plans):
            return None
        return "with commands" if any(map(_is_confirm, self.plans[0].moves)) else None

    def _with_those_in_copy(self, plans: list[Plan]) -> list[Plan]:
        """People in the `Cc` of a NEW are offered as its guests."""
        best, own = plans[0], self._actor.person.mailbox
        copied = [
            a for a in self._mail.copied if not self._tx.site.is_own(a) and mailbox_of(a) != own
        ]
        parse = self.situation.grammar.parse
        moves = tuple(
            parse(f"{move} {', '.join(a for a in copied if a not in str(move))}")
            if "details" in move.command.slots
            else move
            for move in best.moves
        )
        if moves == best.moves:
            return plans
        why = "Your mail was copied to others, who may be meant as guests."
        return in_order(plan.doubted(why) for plan in (replace(best, moves=moves), *plans))

    def _with_subject(self, subject: str, body: list[Plan] | Refusal) -> list[Plan] | Refusal:
        alone = self._read([(subject, "typed")])
        has_nothing = isinstance(body, NoCommand)
        if isinstance(alone, Refusal):
            return alone if has_nothing and not isinstance(alone, NoCommand) else body
        is_exact = alone[0].form > Form.PLAIN and (alone[0].acts or is_capitals(subject))
        does_more = isinstance(body, list) and alone[0].acts > body[0].acts
        if not (has_nothing or is_exact or does_more):
            return body
        end = [("", "skipped")] if is_exact else []
        return self._read([(subject, "typed"), *end, *self._lines])

    def _read(self, lines: Sequence[tuple[str, str]]) -> list[Plan] | Refusal:
        try:
            return plans_in(lines, self.situation)
        except Refusal as refusal:
            return refusal

    def _with_its_cause(self, refusal: Refusal) -> Refusal:
        is_empty, unplaced = isinstance(refusal, NoCommand), self._actor.context.unplaced
        if is_empty and self._mail.unreadable:
            return NoCommand(self._mail.unreadable)
        if str(refusal) == NO_COMMAND and self.left_out and not self.typed:
            advice = "Forwarded or quoted text is left out, and I found no command in the rest."
            return NoCommand(advice, self.left_out[-1])
        needs_its_table = isinstance(refusal, Unreadable) and not self.question
        if unplaced and (needs_its_table or unplaced == "no game"):
            kind = NoCommand if is_empty else Unreadable
            return kind(f"{refusal} {WHY_UNPLACED[unplaced]}", refusal.line)
        return refusal

    # In reply to a question

    def _answer_to(self, question: Question) -> Request | Question | None:
        """Gives None if the mail is no answer."""
        parse, plans = self.situation.grammar.parse, list[Plan]()
        with suppress(Refusal):  # a game has begun or ended since, and has no such talk
            plans = [Plan(tuple(map(parse, p.commands)), tuple(p.unused)) for p in question.plans]
        fresh = self.plans if isinstance(self.plans, list) else [Plan(form=Form.PLAIN)]
        others = tuple(move for move in fresh[0].moves if not _is_confirm(move))
        is_a_new_mail = fresh[0].form == Form.CAPITALS and others and self.typed != "CANCEL"
        if not plans and is_a_new_mail:
            return None
        if not plans:
            raise Refusal(_LAPSED)
        situation, shown = replace(self.situation, was_asked=True), [p.moves for p in plans]
        left = read_answer(self.typed, shown, situation, takes_yes=question.takes_yes)
        if left is not None and not is_a_new_mail:
            return self._take_answer(question, plans, left)
        if others != fresh[0].moves and question.takes_yes and not why_ask(fresh):
            return self._take_answer(question, plans, [0], others)
        if fresh[0].moves:
            self._pass_over(question, plans[0], fresh[0])
        return None

    def _take_answer(
        self, question: Question, plans: list[Plan], left: list[int], others: tuple[Move, ...] = ()
    ) -> Request | Question:
        """`others` are commands that came beside a CONFIRM."""
        tx, nonce = self._tx, question.message_id or self._actor.nonce
        if tx.now > question.expires:
            raise Refusal(_LAPSED)
        if not left:
            return Request(self._actor, Plan(), question, is_a_no=True)
        if len(left) < len(plans):
            left = [at for at in left if at < question.likeliest] or left
        plan = plans[left[0]]
        if question.asks_for_proof:
            actor = replace(self._actor, trust=Trust.SURE, nonce=nonce)
            return Request(actor, plan + Plan(others), question)
        trust = Trust.SURE if tx.now < question.proves_until else question.trust
        trust = trust if self._actor.trust else Trust.NONE
        actor = Actor(self._actor.person, trust, question.context, nonce)
        if self._has_moved_on(question, plan, actor):
            raise Refusal("That question has lapsed, as the game has moved on since.")
        was_shown = left[0] < question.shown and (
            question.trust or not any(m.text for m in plan.moves)
        )
        if left[1:] or not was_shown:
            kept = [question.plans[at] for at in left]
            trust = question.trust or min(trust, Trust.TOKEN)
            return replace(question, plans=kept, takes_yes=not left[1:], likeliest=0, trust=trust)
        if others:  # what proved the earlier mail is no proof for commands that were not in it
            actor = replace(actor, trust=min(question.trust, self._actor.trust))
        return Request(actor, plan + Plan(others), question)

    def _has_moved_on(self, question: Question, plan: Plan, actor: Actor) -> bool:
        """Whether the plan was about a decision, and that is no longer the one before them."""
        here = membership_of(self._tx, actor)
        answers = any(move.command.answers for move in plan.moves)
        depends = any((spec := spec_of(move)) and spec.needs_the_moment for move in plan.moves)
        if not here or not (answers or depends):
            return False
        has_closed = answers and question.context.asked is not None and not here.member.may_answer
        return has_closed or here.member.asked != question.decisions

    def _pass_over(self, question: Question, dropped: Plan, plan: Plan) -> None:
        """Other commands in reply to a question are a new mail, unless they may be an answer."""
        is_a_guess = plan.unused or plan.doubt
        if question.asks_for_proof:
            # "Accept" and "Cancel" are answers to our question here, and no moves.
            specs = map(spec_of, plan.moves)
            is_move = any(not spec or spec.scope in ("orders", "host") for spec in specs)
            if is_move or (plan.form == Form.PLAIN and is_a_guess):
                raise Unreadable(_ONLY_TO_CONFIRM, plan.moves[0].typed)
        elif not plan.acts and is_a_guess:
            raise NoCommand(NO_COMMAND)
        elif question.trust and plan.acts:
            self.left_out += [move.text for move in dropped.moves if move.text]


def _is_confirm(move: Move) -> bool:
    return move.name == "CONFIRM" and spec_of(move) is not None
