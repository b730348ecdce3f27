"""The table as a player sees it."""

from pbem.games.plots.asking import warning
from pbem.games.plots.state import Deal
from pbem.games.plots.view import View
from pbem.kit.page import Block, Facts, Grid, Heading, Items, Stack, Stacks, Text
from pbem.kit.words import listing


def show(view: View) -> list[Block]:
    blocks: list[Block] = []
    # Whoever must act has the warning in their prompt.
    if not view.deciding and (near := warning(view)):
        blocks.append(Text(near, "warning"))
    blocks.append(Heading(f"On the table: {len(view.deals)} of {len(view.order)} deals"))
    blocks += [_deal(view, deal) for deal in view.deals] or [Text("The table is empty.", "small")]
    if sealed := _sealed(view):
        blocks += [Heading("Your sealed cards"), Facts(sealed, secret=True)]
    blocks.append(Heading("Players, in turn order"))
    rows = [[_name(view, s), str(view.scores[s]), str(view.hands[s])] for s in view.order]
    blocks.append(Grid(["Player", "Score", "Cards"], rows))
    if cheats := _cheats(view):
        blocks += [Heading("Caught dissenting"), Items(cheats)]
    return blocks


def _deal(view: View, deal: Deal) -> Stacks:
    stacks = [
        Stack(
            side,
            deal.height,
            f"{_name(view, side)}, {deal.height} high",
            [
                Stack(r.seat, r.height, f"{_name(view, r.seat)} rides {side}, {r.height} high")
                for r in deal.riding(side)
            ],
        )
        for side in deal.sides
    ]
    return Stacks(f"#{deal.id} {listing(deal.sides)}", stacks)


def _sealed(view: View) -> list[tuple[str, str]]:
    if view.seat is None:
        return []
    rows: list[tuple[str, str]] = [
        (f"#{deal.id} with {deal.other(view.seat)}", view.sealed[deal.id])
        for deal in view.deals_of(view.seat)
    ]
    if view.proposal and view.offered:
        rows.append((f"Proposed to {view.proposal.partner}", view.offered))
    return rows


def _cheats(view: View) -> list[str]:
    lines = []
    for seat in view.order:
        conduct = view.conduct[seat]
        victims = [
            f"{other} ({seen.dissented} of {seen.dissented + seen.cooperated})"
            for other in view.order
            if other != seat and (seen := conduct[other]).dissented
        ]
        if victims:
            lines.append(f"{seat.capitalize()}, against {listing(victims)}")
    return lines


def _name(view: View, seat: str) -> str:
    return f"{seat} (you)" if seat == view.seat else seat
