"""The designer's pace: one player acts, and their partner answers."""

from typing import cast

from pbem.games.plots import effects
from pbem.games.plots.legality import answer_of, answered_by, check_plan, plan_of, proposal_of
from pbem.games.plots.payment import outcome
from pbem.games.plots.state import Answer, Proposal, Stance, State
from pbem.kit import EVERYONE, Event, Move, Refusal


def play(state: State, seat: str, move: Move) -> list[Event]:
    if state.proposal:
        return _answer(state, answered_by(state, seat, move), answer_of(move))
    if move.get("fallback"):
        raise Refusal("Your move is played at once at this table, so send it without the ELSE.")
    plan = plan_of(move)
    check_plan(state, seat, plan)
    if plan.kind == "PASS":
        return [_public_event(f"{seat} passed."), *_end_turn(state, passed=True)]
    if plan.kind == "RIDE":
        deed = effects.ride(state, seat, plan)
        return [_public_event(f"{seat} {deed}."), *_end_turn(state, progress=True)]
    state.proposal, state.offered = proposal_of(state, seat, plan), plan.stance
    return [_public_event(f"{seat} proposed {state.proposal.terms}.")]


def _answer(state: State, proposal: Proposal, answer: Answer) -> list[Event]:
    partner, offered = proposal.partner, state.offered
    state.proposal = state.offered = None
    if answer == "DECLINE":
        spurned = effects.decline(state, proposal, offered)
        what = f"to {proposal.kind.lower()} #{proposal.deal}" if proposal.deal else "the deal"
        event = _public_event(f"{partner} declined {what}.", spurned)
    elif offered:
        level = effects.add_level(state, proposal, offered, cast(Stance, answer))
        now = f"{state.deal(level.deal).height} high" if proposal.deal else "on the table"
        event = _public_event(f"{partner} accepted, and #{level.deal} is {now}.", level)
    else:
        fact = effects.redeem(state, proposal)
        text = f"{partner.capitalize()} agreed to redeem #{fact.deal.id}. {outcome(fact)}"
        event = Event(EVERYONE, text, key=True, reveals=True, fact=fact)
    return [event, *_end_turn(state, progress=answer != "DECLINE")]


def _end_turn(state: State, *, passed: bool = False, progress: bool = False) -> list[Event]:
    """Move on to the next player who has a choice, or to the end."""
    state.turns += 1
    state.passes = state.passes + 1 if passed else 0
    state.idle = 0 if progress else state.idle + 1
    if state.over:
        return [effects.ending(state)]
    if state.can_only_pass(state.mover):
        passed_over = _public_event(f"{state.mover} had no move, and passed.")
        return [passed_over, *_end_turn(state, passed=True)]
    return []


def _public_event(text: str, fact: object = None) -> Event:
    return Event(EVERYONE, text[0].upper() + text[1:], fact=fact)
