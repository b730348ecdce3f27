"""From typed words to plans, and which of those may be put to their writer as a question."""

from collections.abc import Sequence
from dataclasses import replace

from pbem.kit import Move, Refusal
from pbem.kit.talk import SAY
from pbem.reading.plan import Plan
from pbem.reading.reader import read
from pbem.reading.situation import Situation
from pbem.referee.actor import Actor
from pbem.referee.commands.catalogue import spec_of
from pbem.referee.commands.explanations import NO_COMMAND, explain
from pbem.referee.commands.leak_check import check_for_leaks, check_for_tokens
from pbem.referee.commands.situation import membership_of
from pbem.referee.submit import foresee_refusal
from pbem.referee.tables.transaction import Transaction


def typed_in(lines: Sequence[tuple[str, str]]) -> str:
    return "\n".join(text for text, origin in lines if origin == "typed").strip()


def plans_in(lines: Sequence[tuple[str, str]], situation: Situation) -> list[Plan]:
    """Raises `Refusal`, which says why, if there is none."""
    plans = read(lines, situation)
    if not plans and situation.was_asked:  # SET will say why the options cannot be changed
        changing = [each for each in situation.grammar.commands if each.name == "SET"]
        refused = read(lines, replace(situation, answers=(), anytime=changing))
        plans = [plan for plan in refused[:1] if plan.is_whole and not plan.doubt]
    if plans:
        return plans
    refusal = explain(typed_in(lines), situation)
    is_in_a_lobby = SAY in situation.anytime and not situation.own_seat
    if is_in_a_lobby and situation.was_asked and str(refusal) == NO_COMMAND:
        plans = read(lines, replace(situation, conversations=[Move(SAY)]))  # it may be a greeting
    if not plans:
        raise refusal
    return plans


def plans_to_offer(tx: Transaction, actor: Actor, plans: Sequence[Plan]) -> list[Plan]:
    """None of them gives a secret away. Raises `Refusal` if no answer could be carried out."""
    refusals = (foresee_refusal(tx, actor, plan.moves) for plan in plans)
    if (first := next(refusals)) and all(refusals):
        raise first
    leaks = [_leak_in(tx, actor, plan) for plan in plans]
    if leaks[0] and all(leaks):
        raise leaks[0]
    return [plan for plan, leak in zip(plans, leaks, strict=True) if not leak]


def _leak_in(tx: Transaction, actor: Actor, plan: Plan) -> Refusal | None:
    here = membership_of(tx, actor)
    try:
        for move in plan.moves:
            if here and not spec_of(move):
                check_for_leaks(*here, move.text)
            else:
                check_for_tokens(tx.session, move.text)
    except Refusal as refusal:
        return refusal
    return None
