"""The table as a player sees it, with each move on the thing that it acts on."""

from collections.abc import Sequence

from pbem.games.plots import ties
from pbem.games.plots.prompts import moves_of, warning
from pbem.games.plots.state import COOPERATE, Deal, Rider, Stance
from pbem.games.plots.view import View
from pbem.kit.page import FACE_DOWN, Block, Buttons, Choice, Score, Scores, Stack, Stacks, Text
from pbem.kit.words import count, listing

_HOW_IT_PAYS = (
    "When a deal is cashed in, each side gets its height if the other's top card is fair. A raise "
    "seals two new top cards. A ride bets one of your cards that a side gets paid."
)


def show(view: View) -> list[Block]:
    moves = moves_of(view, view.seat) if view.seat and (view.together or view.deciding) else []
    blocks: list[Block] = [_scores(view)]
    # Whoever must act has the warning in their prompt.
    if not view.deciding and (near := warning(view)):
        blocks.append(Text(near, "warning"))
    own_first = sorted(view.deals, key=lambda deal: view.seat not in deal.sides)
    blocks += [_deal(view, deal, moves) for deal in own_first]
    new_deals = [_on_the_board(m, m.about[0]) for m in moves if m.command.startswith("DEAL")]
    return [
        *blocks,
        Buttons("Offer a new deal", choices=new_deals),
        Buttons(choices=[Choice("PASS", label="Pass", note=_HOW_IT_PAYS)] if moves else []),
        *_proposals(view),
    ]


def _scores(view: View) -> Scores:
    def note(seat: str) -> str:
        cheats = [count(caught, "cheat")] if (caught := ties.dissents(view, seat)) else []
        return ", ".join([count(view.hands[seat], "card"), *cheats])

    seats = sorted(view.order, key=lambda seat: -view.scores[seat])
    return Scores([Score(seat, view.scores[seat], note(seat), seat) for seat in seats])


def _deal(view: View, deal: Deal, moves: Sequence[Choice]) -> Stacks:
    stacks = []
    for side in sorted(deal.sides, key=lambda side: side != view.seat):
        riders = [Stack(r.seat, r.height, _riding(r)) for r in deal.riding(side)]
        face = _playing(view.sealed[deal.id]) if side == view.seat else FACE_DOWN
        stacks.append(Stack(side, deal.height, side, riders, face=face))
    on_it = [
        _on_the_board(move, {"RAISE": "Raise", "RIDE": "Ride"}.get(move.command.split()[0], ""))
        for move in moves
        if move.command.split()[1:2] == [str(deal.id)]
    ]
    title = f"Deal {deal.id}, {deal.height} high"
    is_asked = not view.together and view.question is not None and view.question.deal == deal.id
    is_own = view.seat in deal.sides
    return Stacks(title, stacks, choices=on_it, secret=is_own, with_question=is_asked)


def _riding(rider: Rider) -> str:
    return f"{rider.seat} rides{f' ×{rider.height}' if rider.height > 1 else ''}"


def _on_the_board(move: Choice, group: str) -> Choice:
    return Choice(move.command, group, move.label)


def _proposals(view: View) -> list[Block]:
    """Those that are not for the viewer to answer."""
    pending = [each for each in view.open_proposals if each.partner != view.seat]
    card = f" ({_playing(view.offered)})" if view.offered else ""
    terms = [f"{each.terms}{card if each.proposer == view.seat else ''}" for each in pending]
    return [Text(f"Pending: {listing(terms)}.", "small", secret=bool(card))] if terms else []


def _playing(stance: Stance) -> str:
    return "playing fair" if stance == COOPERATE else "cheating"
