"""What a player is asked, and the answers open to them."""

from pbem.games.plots.state import COOPERATE, DISSENT, STANCES, Proposal, Table
from pbem.games.plots.view import View
from pbem.kit import Choice, Decision
from pbem.kit.words import count, listing

_DOING = {COOPERATE: "cooperating", DISSENT: "dissenting"}


def decision(table: Table) -> Decision | None:
    seat, proposal = table.asked, table.proposal
    if seat is None:
        return None
    question = _question(table, proposal) if proposal else _turn_prompt(table, seat)
    prompt = f"{question} {warning(table) or ''}".rstrip()
    if proposal is None:
        return Decision(seat, 2 * table.turns, prompt, "PASS")
    return Decision(seat, 2 * table.turns + 1, prompt, "DECLINE", proposal.kind, proposal.proposer)


def warning(table: Table) -> str | None:
    """A sentence for when the end is near."""
    if table.over:
        return None
    # Those who have no move pass at once, so the end can be nearer than the counts say.
    seats = table.order
    following = [seats[(table.turns + step) % len(seats)] for step in range(1, len(seats))]
    stuck = next((n for n, s in enumerate(following) if not table.can_only_pass(s)), len(following))
    if table.idle_left <= 1 + stuck:
        return "The game ends now unless a card is played or a deal redeemed."
    if not table.proposal and table.passes_left <= 1 + stuck:
        return "A pass now ends the game."
    if table.idle_left <= len(seats):
        sooner = not table.proposal and table.passes_left < table.idle_left
        return (
            f"The game ends in {table.idle_left} turns unless a card is played or a deal redeemed"
            + (f", or after {table.passes_left} more passes in a row." if sooner else ".")
        )
    if not table.proposal and table.passes >= table.passes_left:
        return f"The game ends after {table.passes_left} more passes in a row."
    return None


def choices(view: View) -> list[Choice]:
    seat = view.deciding
    if seat is None:
        return []
    if view.proposal and view.proposal.kind == "REDEEM":
        return [
            Choice("ACCEPT", "Your answer", "Accept"),
            Choice("DECLINE", "Your answer", "Decline"),
        ]
    if view.proposal:
        agreeing = [Choice(f"ACCEPT {s}", "Yes", f"Accept and {s.lower()}") for s in STANCES]
        return [*agreeing, Choice("DECLINE", "No", "Decline")]
    return [
        *(
            Choice(f"DEAL {partner} {stance}", f"Propose a deal, {_DOING[stance]}", partner)
            for stance in STANCES
            for partner in view.partners_for(seat)
        ),
        *(
            Choice(
                f"RAISE {deal.id} {stance}",
                f"Propose a raise, {_DOING[stance]}",
                f"#{deal.id} with {deal.other(seat)}",
            )
            for stance in STANCES
            for deal in view.raisable_by(seat)
        ),
        *(
            Choice(f"RIDE {deal.id} {side}", "Place a rider", f"#{deal.id} {side}")
            for deal in view.ridable_by(seat)
            for side in deal.sides
        ),
        *(
            Choice(f"REDEEM {deal.id}", "Cash in", f"#{deal.id} with {deal.other(seat)}")
            for deal in view.deals_of(seat)
        ),
        Choice("PASS", "Do nothing", "Pass"),
    ]


def hints(view: View) -> list[tuple[str, str]]:
    """One example of each kind of move. Each is legal as it stands."""
    seat = view.deciding
    if seat is None:
        return []
    if view.proposal and view.proposal.kind == "REDEEM":
        return [("To cash in", "ACCEPT"), ("To refuse", "DECLINE")]
    if view.proposal:
        return [
            ("To play fair", "ACCEPT COOPERATE"),
            ("To cheat", "ACCEPT DISSENT"),
            ("To refuse", "DECLINE"),
        ]
    lines = []
    if partners := view.partners_for(seat):
        lines.append(("A fair deal", f"DEAL {partners[0]} COOPERATE"))
        lines.append(("A false deal", f"DEAL {partners[-1]} DISSENT"))
    if raisable := view.raisable_by(seat):
        lines.append(("A fair raise", f"RAISE {raisable[0].id} COOPERATE"))
        lines.append(("A false raise", f"RAISE {raisable[-1].id} DISSENT"))
    if ridable := view.ridable_by(seat):
        lines.append(("To back a side", f"RIDE {ridable[-1].id} {ridable[-1].sides[0]}"))
    if own := view.deals_of(seat):
        lines.append(("To cash in", f"REDEEM {own[0].id}"))
    return [*lines, ("To do nothing", "PASS")]


def extras(view: View) -> list[Choice]:
    if view.seat is None or view.over:
        return []
    others = [seat for seat in view.order if seat != view.seat]
    return [
        *(Choice(f"TELL {s} <message>", "To whisper", s, draft=f"TELL {s}: ") for s in others),
        Choice("SAY <message>", "To speak to all", "everyone", draft="SAY "),
    ]


def _turn_prompt(table: Table, seat: str) -> str:
    open_to = [
        ("propose a deal", table.partners_for(seat)),
        ("raise", table.raisable_by(seat)),
        ("ride", table.ridable_by(seat)),
        ("redeem", table.deals_of(seat)),
    ]
    moves = [move for move, targets in open_to if targets]
    return f"It is your turn. You can {listing([*moves, 'pass'], 'or')}."


def _question(table: Table, proposal: Proposal) -> str:
    who, you = proposal.proposer, proposal.partner
    if proposal.kind == "DEAL":
        return f"{who.capitalize()} offers you a deal. Will you cooperate, dissent or decline?"
    deal = table.deal(proposal.deal)
    if proposal.kind == "RAISE":
        return (
            f"{who.capitalize()} wants to raise #{deal.id} to {deal.height + 1} high. Only the new "
            "cards will count. Will you cooperate, dissent or decline?"
        )
    return (
        f"{who.capitalize()} wants to redeem #{deal.id}. Your side pays you "
        f"{count(deal.stakes(you)[you], 'point')} if {who} cooperated. Will you accept or decline?"
    )
