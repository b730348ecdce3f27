"""What a command means at this table, and whether it is allowed. Nothing here sees a secret."""

from typing import Any, cast

from pbem.games.plots import commands
from pbem.games.plots.state import Answer, Deal, Plan, Proposal, Table
from pbem.kit import Move, Refusal
from pbem.kit.errors import Ambiguous
from pbem.kit.words import listing


def plan_of(move: Move) -> Plan:
    deal = int(move["deal"]) if move.get("deal") else None
    return Plan(cast(Any, move.name), deal, move.get("colour"), cast(Any, move.get("stance")))


def answer_of(move: Move) -> Answer:
    return cast(Answer, move.get("stance") or move.name)


def check_plan(table: Table, seat: str, plan: Plan) -> None:
    """Raise `Refusal` unless this seat can make that move now."""
    if plan.kind == "DEAL":
        assert plan.colour
        need_other_player(table, seat, plan.colour, "deal with")
        if table.full:
            raise Refusal("The table is full until a deal is cashed in.")
        _need_cards(table, seat, plan.colour)
    elif plan.kind == "RIDE":
        deal = _find_deal(table, plan)
        if plan.colour not in deal.sides:
            raise Refusal(
                f"The sides of deal {deal.id} are {listing(deal.sides)}. You can ride either."
            )
        _need_cards(table, seat)
    elif plan.kind != "PASS":
        deal = _find_deal(table, plan)
        if seat not in deal.sides:
            yours = _numbers(table.deals_of(seat))
            verb = "raise" if plan.kind == "RAISE" else "cash in"
            raise Refusal(
                f"Only {listing(deal.sides)} can {verb} deal {deal.id}. "
                + (f"You are in {yours}." if yours else "You are in no deal.")
            )
        if plan.kind == "RAISE":
            _need_cards(table, seat, deal.other(seat))


def proposal_of(table: Table, seat: str, plan: Plan) -> Proposal:
    assert plan.kind != "RIDE" and plan.kind != "PASS"
    return Proposal(plan.kind, seat, plan.colour or table.deal(plan.deal).other(seat), plan.deal)


def answered_by(table: Table, seat: str, move: Move) -> Proposal:
    """The one proposal that this ACCEPT or DECLINE can mean."""
    proposals = table.proposals_to(seat)
    if not proposals:
        raise Refusal("No proposal is waiting for your answer in this round.")
    named = [each for each in proposals if move.get("colour") in (None, each.proposer)]
    if not named:
        theirs = listing([f"{each.proposer}'s {each.subject}" for each in proposals])
        raise Refusal(f"You have no proposal from {move['colour']}. You can answer {theirs}.")
    fitting = [each for each in named if each.kind in move.command.answers]
    if len(fitting) == 1 and (len(named) == 1 or move.command is commands.ACCEPT_CARD):
        return fitting[0]
    if move.command is commands.ACCEPT_REDEMPTION:  # a bare yes, to whichever kind
        readings = [table.naming(each, way) for each in named for way in ways_to_accept(each)]
    else:
        readings = [table.naming(each, str(move)) for each in fitting]
    if not readings:
        form = table.naming(named[0], "ACCEPT")
        raise Refusal(f"Cashing in takes no new card. To agree, send {form}.")
    which = "More than one proposal waits for you." if named[1:] else "You must also seal a card."
    raise Ambiguous(which, readings)


def need_other_player(table: Table, seat: str, other: str, verb: str) -> None:
    if other == seat or other not in table.order:
        problem = "That is you." if other == seat else f"Nobody plays {other} here."
        others = listing([colour for colour in table.order if colour != seat], "or")
        raise Refusal(f"{problem} You can {verb} {others}.")


def ways_to_accept(proposal: Proposal) -> tuple[str, ...]:
    return ("ACCEPT",) if proposal.kind == "REDEEM" else ("ACCEPT COOPERATE", "ACCEPT DISSENT")


def _find_deal(table: Table, plan: Plan) -> Deal:
    if all(deal.id != plan.deal for deal in table.deals):
        there = _numbers(table.deals) or "no deals"
        raise Refusal(f"There is no deal {plan.deal}. The table holds {there}.")
    return table.deal(plan.deal)


def _need_cards(table: Table, seat: str, partner: str | None = None) -> None:
    if not table.hands[seat]:
        raise Refusal("You have no cards left. You can still cash in your deals, or pass.")
    if partner and not table.hands[partner]:
        raise Refusal(f"{partner} has no cards left.")


def _numbers(deals: list[Deal]) -> str:
    numbers = listing([str(deal.id) for deal in deals])
    return f"{'deals' if deals[1:] else 'deal'} {numbers}" if deals else ""
