"""What each move does. Every check comes before the first change."""

from collections.abc import Mapping
from dataclasses import replace
from typing import cast

from pbem.games.plots import commands
from pbem.games.plots.facts import Level, Redemption, Spurned
from pbem.games.plots.state import (
    COLOURS,
    COOPERATE,
    Conduct,
    Deal,
    Proposal,
    ProposalKind,
    Rider,
    Stance,
    State,
    Table,
)
from pbem.kit import EVERYONE, Chance, Event, Move, Refusal, Route, Start
from pbem.kit.words import count, listing


def start(players: int, cards: int, chance: Chance) -> Start[State]:
    seats = chance.deal("colours", COLOURS, players)
    order = tuple(chance.deal("turn order", seats))
    state = State(
        order=order,
        hands=dict.fromkeys(order, cards),
        scores=dict.fromkeys(order, 0),
        conduct={a: {b: Conduct() for b in order if b != a} for a in order},
    )
    text = f"The order of play is {listing(order)}. Each holds {count(cards, 'card')}."
    return Start(state, seats, [Event(EVERYONE, text, key=True)])


def play(state: State, seat: str, move: Move) -> list[Event]:
    stance = cast(Stance | None, move.get("stance"))
    if state.proposal:
        return _answer(state, state.proposal, move.command is not commands.DECLINE, stance)
    if move.command is commands.PASS:
        return [_news(f"{seat} passed."), *_end_turn(state, passed=True)]
    if move.command is commands.RIDE:
        return _ride(state, seat, _find_deal(state, move), move["colour"])
    if move.command is commands.DEAL:
        proposal = _new_deal(state, seat, move["colour"])
    else:
        proposal = _on_own_deal(state, seat, move)
    if stance:
        _need_cards(state, seat, proposal.partner)
    state.proposal, state.offered = proposal, stance
    return [_news(f"{seat} proposed {_proposed(proposal)}.")]


def route(table: Table, seat: str, talk: Move) -> Route:
    if talk.command is commands.SAY:
        return Route(EVERYONE)
    hearers = talk["colour"].split(",")
    for hearer in hearers:
        _need_other_player(table, seat, hearer, "write to")
    return Route(hearers)


def payoffs(deal: Deal, tops: Mapping[str, Stance]) -> dict[str, int]:
    """What redeeming pays each party and rider."""
    paid: dict[str, int] = dict.fromkeys(deal.sides, 0)
    for side in deal.sides:
        for seat, stake in deal.stakes(side).items():
            paid[seat] = paid.get(seat, 0) + stake * (tops[deal.other(side)] == COOPERATE)
    return paid


def verdict(tops: Mapping[str, Stance]) -> str:
    """What two cards show, in a sentence."""
    loyal = [side for side, stance in tops.items() if stance == COOPERATE]
    if len(loyal) != 1:
        return "Both cooperated." if loyal else "Both dissented."
    cheat = next(side for side in tops if side not in loyal)
    return f"{loyal[0].capitalize()} cooperated, but {cheat} dissented."


def payout(paid: Mapping[str, int]) -> str:
    if not any(paid.values()):
        return "Nobody got anything."
    (first, most), *rest = sorted(paid.items(), key=lambda pair: -pair[1])
    shares = [f"{first.capitalize()} got {most}", *(f"{s} {n or 'nothing'}" for s, n in rest)]
    return f"{listing(shares)}."


def _new_deal(table: Table, seat: str, partner: str) -> Proposal:
    _need_other_player(table, seat, partner, "deal with")
    if table.full:
        raise Refusal(
            f"The table is full: it holds {len(table.order)} deals. No new one can be made until "
            "one is redeemed."
        )
    return Proposal("DEAL", seat, partner)


def _on_own_deal(table: Table, seat: str, move: Move) -> Proposal:
    deal = _find_deal(table, move)
    if seat not in deal.sides:
        yours = _numbers(table.deals_of(seat))
        raise Refusal(
            f"Only {listing(deal.sides)} can {move.name.lower()} #{deal.id}. "
            + (f"You are a party to {yours}." if yours else "You are a party to no deal.")
        )
    kind: ProposalKind = "RAISE" if move.command is commands.RAISE else "REDEEM"
    return Proposal(kind, seat, deal.other(seat), deal.id)


def _ride(state: State, seat: str, deal: Deal, side: str) -> list[Event]:
    if side not in deal.sides:
        raise Refusal(f"The sides of #{deal.id} are {listing(deal.sides)}. You can ride either.")
    _need_cards(state, seat)
    height = deal.stack(seat, side) + 1
    others = [rider for rider in deal.riders if (rider.seat, rider.backs) != (seat, side)]
    _put(state, replace(deal, riders=(*others, Rider(seat, side, height))))
    state.hands[seat] -= 1
    whom = "their own side" if side == seat else side
    text = f"{seat} rode {whom} on #{deal.id}{f', now {height} high' if height > 1 else ''}."
    return [_news(text), *_end_turn(state, progress=True)]


def _answer(state: State, proposal: Proposal, agreed: bool, stance: Stance | None) -> list[Event]:
    proposer, partner, offered = proposal.proposer, proposal.partner, state.offered
    state.proposal = state.offered = None
    conduct = state.conduct[partner][proposer]
    state.conduct[partner][proposer] = replace(conduct, snubs=0 if agreed else conduct.snubs + 1)
    if not agreed:
        fact = Spurned(state.round, proposal, offered) if offered else None
        what = f"to {proposal.kind.lower()} #{proposal.deal}" if proposal.deal else "the deal"
        event = _news(f"{partner} declined {what}.", fact)
    elif offered and stance:
        event = _add_level(state, proposal, {proposer: offered, partner: stance})
    else:
        event = _redeem(state, state.deal(proposal.deal), partner)
    return [event, *_end_turn(state, progress=agreed)]


def _add_level(state: State, proposal: Proposal, cards: dict[str, Stance]) -> Event:
    if proposal.deal is None:
        state.deals_made += 1
        deal = Deal(state.deals_made, (proposal.proposer, proposal.partner))
        state.deals.append(deal)
        text = f"accepted, and #{deal.id} is on the table"
    else:
        deal = state.deal(proposal.deal)
        _put(state, replace(deal, height=deal.height + 1))
        text = f"accepted, and #{deal.id} is {deal.height + 1} high"
    state.tops[deal.id] = cards
    for side in deal.sides:
        state.hands[side] -= 1
    return _news(f"{proposal.partner} {text}.", Level(deal.id, dict(cards)))


def _redeem(state: State, deal: Deal, partner: str) -> Event:
    state.deals.remove(deal)
    tops = state.tops.pop(deal.id)
    paid = payoffs(deal, tops)
    for seat, points in paid.items():
        state.scores[seat] += points
    for side in deal.sides:
        was, kept = state.conduct[side][deal.other(side)], tops[side] == COOPERATE
        state.conduct[side][deal.other(side)] = replace(
            was, cooperated=was.cooperated + kept, dissented=was.dissented + (not kept)
        )
    shown = verdict({side: tops[side] for side in deal.sides})
    text = f"{partner.capitalize()} agreed to redeem #{deal.id}. {shown} {payout(paid)}"
    fact = Redemption(state.round, deal, tops, paid, dict(state.scores))
    return Event(EVERYONE, text, key=True, reveals=True, fact=fact)


def _end_turn(state: State, *, passed: bool = False, progress: bool = False) -> list[Event]:
    """Move on to the next player who has a choice, or to the end."""
    state.turns += 1
    state.passes = state.passes + 1 if passed else 0
    state.idle = 0 if progress else state.idle + 1
    if state.over:
        why = (
            "every player passed in a row"
            if state.passes_left <= 0
            else f"{state.idle} turns went by with no card played and no deal redeemed"
        )
        return [Event(EVERYONE, f"Negotiation has ceased: {why}.", key=True, reveals=True)]
    if state.can_only_pass(state.mover):
        return [_news(f"{state.mover} had no move, and passed."), *_end_turn(state, passed=True)]
    return []


def _find_deal(table: Table, move: Move) -> Deal:
    number = int(move["deal"])
    if all(deal.id != number for deal in table.deals):
        there = _numbers(table.deals) or "no deals"
        raise Refusal(f"There is no deal #{number}. The table holds {there}.")
    return table.deal(number)


def _need_other_player(table: Table, seat: str, other: str, verb: str) -> None:
    if other == seat or other not in table.order:
        problem = f"You are {seat} yourself." if other == seat else f"Nobody plays {other} here."
        others = listing([colour for colour in table.order if colour != seat], "or")
        raise Refusal(f"{problem} You can {verb} {others}.")


def _need_cards(table: Table, seat: str, partner: str | None = None) -> None:
    if not table.hands[seat]:
        raise Refusal("You have no cards left. You can still redeem your deals, or pass.")
    if partner and not table.hands[partner]:
        raise Refusal(f"{partner.capitalize()} has no cards left, and both of you need one.")


def _put(state: State, changed: Deal) -> None:
    state.deals = [changed if deal.id == changed.id else deal for deal in state.deals]


def _proposed(proposal: Proposal) -> str:
    if proposal.deal is None:
        return f"a deal to {proposal.partner}"
    return f"to {proposal.kind.lower()} #{proposal.deal} with {proposal.partner}"


def _numbers(deals: list[Deal]) -> str:
    return listing([f"#{deal.id}" for deal in deals])


def _news(text: str, fact: object = None) -> Event:
    return Event(EVERYONE, text[0].upper() + text[1:], fact=fact)
