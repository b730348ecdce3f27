"""The table as a player sees it."""

from dataclasses import replace

from pbem.games.plots.prompts import IN_PLAIN_WORDS, warning
from pbem.games.plots.state import Deal, Stance
from pbem.games.plots.view import View
from pbem.kit.page import Block, Facts, Grid, Heading, Items, Stack, Stacks, Text
from pbem.kit.words import listing


def show(view: View) -> list[Block]:
    blocks = [replace(block, with_question=True) for block in _proposal(view)]
    # Whoever must act has the warning in their prompt.
    if not view.deciding and (near := warning(view)):
        blocks.append(Text(near, "warning"))
    if view.proposals:
        lines = [f"{p.proposer.capitalize()} proposes {p.terms}." for p in view.proposals]
        blocks += [Heading(f"To be answered in round {view.round}"), Items(lines)]
    blocks.append(Heading(f"On the table: {len(view.deals)} of {len(view.order)} deals"))
    blocks += [_deal(view, deal) for deal in view.deals] or [Text("The table is empty.", "small")]
    if sealed := _sealed(view):
        blocks += [Heading("Your sealed cards"), Facts(sealed, secret=True)]
    blocks.append(Heading("Players, by priority" if view.together else "Players, in turn order"))
    seats = view.priority if view.together else view.order
    rows = [[view.name(s), str(view.scores[s]), str(view.hands[s])] for s in seats]
    blocks.append(Grid(["Player", "Score", "Cards"], rows))
    victims = {seat: _victims(view, seat) for seat in view.order}
    if cheats := [f"{seat.capitalize()}, against {whom}" for seat, whom in victims.items() if whom]:
        blocks += [Heading("Caught dissenting (cheating)"), Items(cheats)]
    return blocks


def _proposal(view: View) -> list[Block]:
    """What bears on the proposal that the viewer has to answer."""
    if not (proposal := view.question):
        return []
    blocks: list[Block] = []
    if proposal.deal is not None:
        own = [(f"Your sealed card in #{proposal.deal}", _card(view.sealed[proposal.deal]))]
        blocks += [_deal(view, view.deal(proposal.deal)), Facts(own, secret=True)]
    if victims := _victims(view, proposal.proposer):
        who = proposal.proposer.capitalize()
        blocks.append(Text(f"{who} was caught cheating {victims}.", "small"))
    return blocks


def _deal(view: View, deal: Deal) -> Stacks:
    stacks = []
    for side in deal.sides:
        riders = [
            Stack(r.seat, r.height, f"{view.name(r.seat)} rides {side}, {r.height} high")
            for r in deal.riding(side)
        ]
        stacks.append(Stack(side, deal.height, f"{view.name(side)}, {deal.height} high", riders))
    return Stacks(f"#{deal.id} {listing(deal.sides)}", stacks)


def _sealed(view: View) -> list[tuple[str, str]]:
    if view.seat is None:
        return []
    rows: list[tuple[str, str]] = [
        (f"#{deal.id} with {deal.other(view.seat)}", _card(view.sealed[deal.id]))
        for deal in view.deals_of(view.seat)
    ]
    for proposal in view.open_proposals:
        if proposal.proposer == view.seat and view.offered:
            rows.append((f"Proposed to {proposal.partner}", _card(view.offered)))
    return rows


def _card(stance: Stance) -> str:
    return f"{stance} ({IN_PLAIN_WORDS[stance]})"


def _victims(view: View, seat: str) -> str:
    conduct = view.conduct[seat]
    victims = [
        f"{other} in {seen.dissented} of {seen.dissented + seen.cooperated}"
        for other in view.order
        if other != seat and (seen := conduct[other]).dissented
    ]
    return listing(victims)
