"""What a legal move does to the table, at either pace."""

from dataclasses import replace
from typing import cast

from pbem.games.plots.facts import Level, Redemption, Spurned
from pbem.games.plots.state import COOPERATE, Answer, Deal, Plan, Proposal, Stance, State
from pbem.kit import EVERYONE, Event


def ride(state: State, seat: str, plan: Plan) -> str:
    """Gives the deed, as in "rode blue's side of deal 2"."""
    side = plan.colour
    assert side
    deal = state.deal(plan.deal).ridden(seat, side)
    _put(state, deal)
    height = deal.stack(seat, side)
    state.hands[seat] -= 1
    return f"rode {side}'s side of deal {deal.id}{' again' if height > 1 else ''}"


def decline(state: State, proposal: Proposal, offered: Stance | None) -> Spurned | None:
    _note_answer(state, proposal, agreed=False)
    if proposal.kind == "REDEEM":
        _put(state, state.deal(proposal.deal).refused(proposal.partner))
    return Spurned(state.round, proposal, offered) if offered else None


def agree(
    state: State, proposal: Proposal, offered: Stance | None, answer: Answer | None
) -> tuple[str, Level | Redemption]:
    """Carry the proposal out. Gives a sentence on it, and the fact."""
    _note_answer(state, proposal)
    if not offered:
        redemption = _redeem(state, proposal)
        return redemption.story, redemption
    level = _add_level(state, proposal, offered, cast(Stance, answer))
    deed = "raised" if proposal.deal else "made"
    return f"{proposal.proposer} and {proposal.partner} {deed} deal {level.deal}.", level


def _add_level(state: State, proposal: Proposal, offered: Stance, answer: Stance) -> Level:
    """Make a new deal, or raise one."""
    if proposal.deal is None:
        state.deals_made += 1
        deal = Deal(state.deals_made, (proposal.proposer, proposal.partner), height=0)
        state.deals.append(deal)
    else:
        deal = state.deal(proposal.deal)
    _put(state, deal.raised(state.hands))
    cards = state.tops[deal.id] = {proposal.proposer: offered, proposal.partner: answer}
    for side in deal.sides:
        state.hands[side] -= 1
    return Level(deal.id, dict(cards))


def _redeem(state: State, proposal: Proposal) -> Redemption:
    deal = state.deal(proposal.deal)
    state.deals.remove(deal)
    tops = state.tops.pop(deal.id)
    paid = deal.payoffs(tops)
    for seat, points in paid.items():
        state.scores[seat] += points
    for side in deal.sides:
        conduct, partner = state.conduct[side], deal.other(side)
        if tops[side] == COOPERATE:
            conduct[partner] = replace(conduct[partner], cooperated=conduct[partner].cooperated + 1)
        else:
            conduct[partner] = replace(conduct[partner], dissented=conduct[partner].dissented + 1)
        if tops[partner] == COOPERATE:
            state.dealt[side] = state.dealt.get(side, 0) + deal.height
    return Redemption(state.round, deal, tops, paid, dict(state.scores))


def ending(state: State) -> Event:
    if state.passes_left <= 0:
        why = "everyone passed"
    else:
        idle = (
            f"{state.idle // len(state.order)} rounds" if state.together else f"{state.idle} turns"
        )
        why = f"{idle} went by with no card played and nothing cashed in"
    return Event(EVERYONE, f"The dealing stopped when {why}.", key=True, reveals=True)


def _note_answer(state: State, proposal: Proposal, *, agreed: bool = True) -> None:
    proposer, partner = proposal.proposer, proposal.partner
    conduct = state.conduct[partner][proposer]
    state.conduct[partner][proposer] = replace(conduct, snubs=0 if agreed else conduct.snubs + 1)


def _put(state: State, changed: Deal) -> None:
    state.deals = [changed if deal.id == changed.id else deal for deal in state.deals]
