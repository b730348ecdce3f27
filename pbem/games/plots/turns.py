"""The designer's pace: one player acts, and their partner answers."""

from pbem.games.plots import effects
from pbem.games.plots.facts import Redemption, scandal
from pbem.games.plots.legality import answer_of, answered_by, check_plan, plan_of, proposal_of
from pbem.games.plots.state import Answer, Proposal, State
from pbem.kit import EVERYONE, Event, Move, Refusal


def play(state: State, seat: str, move: Move) -> list[Event]:
    if state.proposal:
        return _answer(state, answered_by(state, seat, move), answer_of(move))
    if move.get("fallback"):
        raise Refusal("Your move is played at once at this table, so send it without the ELSE.")
    plan = plan_of(move)
    check_plan(state, seat, plan)
    if plan.kind == "PASS":
        return [_echo(f"{seat} passed."), *_end_turn(state, passed=True)]
    if plan.kind == "RIDE":
        deed = effects.ride(state, seat, plan)
        return [_echo(f"{seat} {deed}."), *_end_turn(state, progress=True)]
    proposal = state.proposal = proposal_of(state, seat, plan)
    state.offered = plan.stance
    text = f"{seat} made {proposal.partner} an offer."
    return [Event(EVERYONE, text, passing=True, echoes=True)]


def _answer(state: State, proposal: Proposal, answer: Answer) -> list[Event]:
    offered = state.offered
    state.proposal = state.offered = None
    if answer == "DECLINE":
        event = _echo(proposal.refusal, effects.decline(state, proposal, offered))
    else:
        text, fact = effects.agree(state, proposal, offered, answer)
        paid = isinstance(fact, Redemption)
        event = Event(EVERYONE, text, key=paid, reveals=paid, fact=fact, headline=scandal([fact]))
    return [event, *_end_turn(state, progress=answer != "DECLINE")]


def _end_turn(state: State, *, passed: bool = False, progress: bool = False) -> list[Event]:
    """Move on to the next player who has a choice, or to the end."""
    state.turns += 1
    state.passes = state.passes + 1 if passed else 0
    state.idle = 0 if progress else state.idle + 1
    if state.over:
        return [effects.ending(state)]
    if state.can_only_pass(state.mover):
        passed_over = Event(EVERYONE, f"{state.mover} had no move.", passing=True)
        return [passed_over, *_end_turn(state, passed=True)]
    return []


def _echo(text: str, fact: object = None) -> Event:
    return Event(EVERYONE, text, fact=fact, echoes=True)
