"""What a player is asked, and the answers open to them."""

from itertools import product

from pbem.games.plots.legality import ways_to_accept
from pbem.games.plots.state import COOPERATE, DISSENT, STANCES, Proposal, Sheet, State, Table
from pbem.games.plots.view import View
from pbem.kit import Choice, Decision, SheetPart
from pbem.kit.words import count

_PLAYING = {COOPERATE: "Play fair", DISSENT: "Cheat"}
_ACCEPTING = {
    "ACCEPT": "Yes, cash in",
    "ACCEPT COOPERATE": "Accept, play fair",
    "ACCEPT DISSENT": "Accept, cheat",
}
_NOUNS = {"DEAL": "deal", "RAISE": "raise", "REDEEM": "redemption"}
_UNLESS = "unless a card is played or a deal cashed in"
_LAST_ROUND = f"The game ends with this round {_UNLESS}."
_LAST_TURN = f"The game ends now {_UNLESS}."


def decisions(state: State) -> list[Decision]:
    return [_decision(state, seat, state.sheets.get(seat, Sheet())) for seat in state.asked]


def _decision(table: Table, seat: str, own: Sheet) -> Decision:
    proposals = table.proposals_to(seat)
    proposal = next((each for each in proposals if each.proposer not in own.answers), None)
    question = _question(table, proposal) if proposal else _turn_prompt(table)
    prompt = f"{question} {warning(table) or ''}".rstrip()
    # A round of n players has at most n parts, and adds n turns.
    number = 2 * table.turns + (proposals.index(proposal) + 1 if proposal else 0)
    if proposal is None:
        return Decision(seat, number, prompt, "PASS")
    default = table.naming(proposal, "DECLINE")
    return Decision(seat, number, prompt, default, proposal.kind, proposal.proposer)


def warning(table: Table) -> str | None:
    """A sentence for when the end is near."""
    if table.over:
        return None
    if table.together:
        is_last = table.idle_left <= len(table.order)
        return _LAST_ROUND if is_last else None
    # Those who have no move pass at once, so the end can be nearer than the counts say.
    seats = table.order
    following = [seats[(table.turns + step) % len(seats)] for step in range(1, len(seats))]
    stuck = next((n for n, s in enumerate(following) if not table.can_only_pass(s)), len(following))
    if table.idle_left <= 1 + stuck:
        return _LAST_TURN
    if not table.proposal and table.passes_left <= 1 + stuck:
        return "A pass now ends the game."
    if table.idle_left <= len(seats):
        sooner = not table.proposal and table.passes_left < table.idle_left
        return f"The game ends in {table.idle_left} turns {_UNLESS}" + (
            f", or after {table.passes_left} more passes in a row." if sooner else "."
        )
    if not table.proposal and table.passes >= table.passes_left:
        return f"The game ends after {table.passes_left} more passes in a row."
    return None


def choices(view: View) -> list[Choice]:
    if view.deciding is None:
        return []
    return _answers(view, view.question) if view.question else moves_of(view, view.deciding)


def sheet(view: View) -> list[SheetPart]:
    seat, own = view.seat, view.sheet
    if seat is None or not view.together or view.over:
        return []
    parts = []
    for proposal in view.proposals_to(seat):
        answer = own.answers.get(proposal.proposer)
        command = f"ACCEPT {answer}" if answer in STANCES else answer
        parts.append(
            SheetPart(
                f"Answer {proposal.proposer}",
                _question(view, proposal),
                _answers(view, proposal),
                _answer_hints(view, proposal),
                default=view.naming(proposal, "DECLINE"),
                sealed=command and view.naming(proposal, command),
                kind=proposal.kind,
                source=proposal.proposer,
            )
        )
    if not view.can_only_pass(seat):
        sealed = " ELSE ".join(map(str, own.plans)) or None
        prompt, moves, hints = _turn_prompt(view), moves_of(view, seat), _move_hints(view, seat)
        parts.append(SheetPart("Make one move", prompt, moves, hints, "PASS", sealed))
    return parts


def _answers(table: Table, proposal: Proposal) -> list[Choice]:
    about = [proposal.proposer, _NOUNS[proposal.kind]]
    if proposal.deal:
        about.append(str(proposal.deal))
    answers = [
        Choice(table.naming(proposal, way), label=_ACCEPTING[way], about=about)
        for way in ways_to_accept(proposal)
    ]
    no, label = table.naming(proposal, "DECLINE"), "Not now" if proposal.kind == "REDEEM" else "No"
    is_last = warning(table) in (_LAST_ROUND, _LAST_TURN)
    return [*answers, Choice(no, label=label, about=about, may_end_the_game=is_last)]


def moves_of(view: View, seat: str) -> list[Choice]:
    """Their groups and labels make sense without the board."""
    moves = []
    for stance, other in product(STANCES, view.partners_for(seat)):
        group = f"Offer {other} a deal"
        moves.append(Choice(f"DEAL {other} {stance}", group, _PLAYING[stance], about=[other]))
    for stance, deal in product(STANCES, view.raisable_by(seat)):
        other = deal.other(seat)
        group = f"Ask {other} to raise deal {deal.id}"
        moves.append(Choice(f"RAISE {deal.id} {stance}", group, _PLAYING[stance], about=[other]))
    for deal in view.ridable_by(seat):
        for side in sorted(deal.sides, key=lambda side: side != seat):
            group, label = f"Ride on deal {deal.id}", f"{side}'s side"
            moves.append(Choice(f"RIDE {deal.id} {side}", group, label, about=deal.sides))
    for deal in view.deals_of(seat):
        other = deal.other(seat)
        label = f"Ask {other} to cash in"
        moves.append(Choice(f"REDEEM {deal.id}", f"Deal {deal.id}", label, about=[other]))
    return [*moves, Choice("PASS", label="Pass")]


def hints(view: View) -> list[tuple[str, str]]:
    """One example of each kind of move. Each is legal as it stands."""
    seat = view.deciding
    if seat is None:
        return []
    return _answer_hints(view, view.question) if view.question else _move_hints(view, seat)


def _answer_hints(table: Table, proposal: Proposal) -> list[tuple[str, str]]:
    answers = [*ways_to_accept(proposal), "DECLINE"]
    if table.proposals_to(proposal.partner)[1:]:
        answers = [table.naming(proposal, answer) for answer in answers]
    return [("Commands", answer) for answer in answers]


def _move_hints(view: View, seat: str) -> list[tuple[str, str]]:
    commands = [
        *(f"DEAL {other} COOPERATE" for other in view.partners_for(seat)[:1]),
        *(f"RAISE {deal.id} DISSENT" for deal in view.raisable_by(seat)[:1]),
        *(f"RIDE {deal.id} {deal.other(seat)}" for deal in view.ridable_by(seat)[:1]),
        *(f"REDEEM {deal.id}" for deal in view.deals_of(seat)[:1]),
    ]
    return [("Commands", command) for command in [*commands, "PASS"]]


def example(view: View) -> str | None:
    seat, sentences = view.deciding, list[str]()
    if seat is None:
        return None
    if proposal := view.question:
        stance = "" if proposal.kind == "REDEEM" else ", playing fair"
        sentences.append(f"Yes to {proposal.proposer}{stance}.")
    if not (view.proposal or view.sheet.plans or view.can_only_pass(seat)):
        moves = [
            *(f"Ride {d.other(seat)}'s side of deal {d.id}." for d in view.ridable_by(seat)[-1:]),
            *(f"Offer {other} a fair deal." for other in view.partners_for(seat)),
            *(f"Cash in deal {deal.id}." for deal in view.deals_of(seat)),
        ]
        sentences.append(moves[0])
    return " ".join(sentences)


def extras(view: View) -> list[Choice]:
    if view.seat is None or view.over:
        return []
    others = [seat for seat in view.order if seat != view.seat]
    whispers = [
        Choice(f"TELL {s} <message>", "Whisper", s, f"TELL {s}: ", about=[s]) for s in others
    ]
    return [*whispers, Choice("SAY <message>", "Talk", "To everyone", draft="SAY ")]


def suggested_orders(view: View) -> list[Choice]:
    seat = view.seat
    if seat is None or view.over:
        return []
    orders = []
    if view.partners_for(seat):
        when = "If offered a deal"
        orders += [Choice(f"IF DEAL THEN ACCEPT {s}", when, _PLAYING[s]) for s in STANCES]
        orders.append(Choice("IF DEAL THEN DECLINE", when, "Decline"))
    if own := view.deals_of(seat):
        orders.append(Choice("IF REDEEM THEN ACCEPT", "If asked to cash in", "Accept"))
        orders += [Choice(f"NEXT REDEEM {d.id}", "Next turn, cash in", f"Deal {d.id}") for d in own]
    return orders


def _turn_prompt(table: Table) -> str:
    return "What is your move?" if table.together else "It is your turn."


def _question(table: Table, proposal: Proposal) -> str:
    who, you = proposal.proposer, proposal.partner
    if proposal.kind == "DEAL":
        return f"{who} offers you a deal. Will you take it?"
    deal = table.deal(proposal.deal)
    if proposal.kind == "RAISE":
        return f"{who} wants to raise deal {deal.id} with new cards. Will you?"
    stake = count(deal.stakes(you)[you], "point")
    return f"{who} wants to cash in deal {deal.id}: {stake} for you, if {who} played fair. Agreed?"
