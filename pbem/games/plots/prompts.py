"""What a player is asked, and the answers open to them."""

from itertools import product

from pbem.games.plots.state import COOPERATE, DISSENT, STANCES, Deal, Proposal, Sheet, State, Table
from pbem.games.plots.view import View
from pbem.kit import Choice, Decision, SheetPart
from pbem.kit.words import count, listing

IN_PLAIN_WORDS = {COOPERATE: "play fair", DISSENT: "cheat"}
_TO_DO = {stance: f"{stance.lower()} ({plain})" for stance, plain in IN_PLAIN_WORDS.items()}
_WHICH_STANCE = f"Will you {_TO_DO[COOPERATE]}, {_TO_DO[DISSENT]} or decline?"
_LAST_ROUND = "The game ends with this round unless a card is played or a deal redeemed in it."
_NOUNS = {"DEAL": "deal", "RAISE": "raise", "REDEEM": "redemption"}
_LAST_TURN = "The game ends now unless a card is played or a deal redeemed."


def decisions(state: State) -> list[Decision]:
    return [_decision(state, seat, state.sheets.get(seat, Sheet())) for seat in state.asked]


def _decision(table: Table, seat: str, own: Sheet) -> Decision:
    proposals = table.proposals_to(seat)
    proposal = next((each for each in proposals if each.proposer not in own.answers), None)
    question = _question(table, proposal) if proposal else _turn_prompt(table, seat)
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
        return (
            f"The game ends in {table.idle_left} turns unless a card is played or a deal redeemed"
            + (f", or after {table.passes_left} more passes in a row." if sooner else ".")
        )
    if not table.proposal and table.passes >= table.passes_left:
        return f"The game ends after {table.passes_left} more passes in a row."
    return None


def choices(view: View) -> list[Choice]:
    if view.deciding is None:
        return []
    return _answers(view, view.question) if view.question else _moves(view, view.deciding)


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
                f"The {proposal.subject} from {proposal.proposer}",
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
        prompt, moves, hints = _turn_prompt(view, seat), _moves(view, seat), _move_hints(view, seat)
        parts.append(SheetPart("Your move", prompt, moves, hints, "PASS", sealed))
    return parts


def _answers(table: Table, proposal: Proposal) -> list[Choice]:
    about = [
        proposal.proposer,
        _NOUNS[proposal.kind],
        *([str(proposal.deal)] if proposal.deal else []),
    ]
    if proposal.kind == "REDEEM":
        options = [(answer, "Your answer", answer.title()) for answer in ("ACCEPT", "DECLINE")]
    else:
        options = [(f"ACCEPT {s}", "Yes", f"Accept and {_TO_DO[s]}") for s in STANCES]
        options.append(("DECLINE", "No", "Decline"))
    is_last = warning(table) in (_LAST_ROUND, _LAST_TURN)
    return [
        Choice(
            table.naming(proposal, answer),
            group,
            label,
            about=about,
            may_end_the_game=is_last and answer == "DECLINE",
        )
        for answer, group, label in options
    ]


def _moves(view: View, seat: str) -> list[Choice]:
    moves = []
    for stance, partner in product(STANCES, view.partners_for(seat)):
        purpose = f"Propose a deal, and {_TO_DO[stance]}"
        moves.append(Choice(f"DEAL {partner} {stance}", purpose, partner))
    for stance, deal in product(STANCES, view.raisable_by(seat)):
        purpose = f"Propose a raise, and {_TO_DO[stance]}"
        moves.append(_on_own_deal(f"RAISE {deal.id} {stance}", purpose, deal, seat))
    for deal in view.ridable_by(seat):
        for side in deal.sides:
            label = f"#{deal.id} {view.name(side)}"
            purpose = "Place a rider (bet on a side)"
            moves.append(Choice(f"RIDE {deal.id} {side}", purpose, label, about=deal.sides))
    for deal in view.deals_of(seat):
        moves.append(_on_own_deal(f"REDEEM {deal.id}", "Cash in (redeem)", deal, seat))
    return [*moves, Choice("PASS", "Do nothing", "Pass")]


def _on_own_deal(command: str, purpose: str, deal: Deal, seat: str) -> Choice:
    return Choice(command, purpose, f"#{deal.id} {deal.other(seat)}", about=[deal.other(seat)])


def hints(view: View) -> list[tuple[str, str]]:
    """One example of each kind of move. Each is legal as it stands."""
    seat = view.deciding
    if seat is None:
        return []
    return _answer_hints(view, view.question) if view.question else _move_hints(view, seat)


def _answer_hints(table: Table, proposal: Proposal) -> list[tuple[str, str]]:
    agreeing = [("To play fair", "ACCEPT COOPERATE"), ("To cheat", "ACCEPT DISSENT")]
    if proposal.kind == "REDEEM":
        agreeing = [("To cash in", "ACCEPT")]
    answers = [*agreeing, ("To refuse", "DECLINE")]
    return [(purpose, table.naming(proposal, answer)) for purpose, answer in answers]


def _move_hints(view: View, seat: str) -> list[tuple[str, str]]:
    lines = []
    if partners := view.partners_for(seat):
        lines.append((f"A fair deal with {partners[0]}", f"DEAL {partners[0]} COOPERATE"))
        lines.append((f"A false deal with {partners[-1]}", f"DEAL {partners[-1]} DISSENT"))
    if raisable := view.raisable_by(seat):
        lines.append(("A fair raise", f"RAISE {raisable[0].id} COOPERATE"))
        lines.append(("A false raise", f"RAISE {raisable[-1].id} DISSENT"))
    if ridable := view.ridable_by(seat):
        lines.append(("To back a side", f"RIDE {ridable[-1].id} {ridable[-1].sides[0]}"))
    if own := view.deals_of(seat):
        lines.append(("To cash in", f"REDEEM {own[0].id}"))
    leaving = [proposal.deal for proposal in view.proposals if proposal.kind == "REDEEM"]
    if ridable and leaving:
        ride = f"RIDE {leaving[0]} {view.deal(leaving[0]).sides[0]}"
        second = next((form for _, form in lines if str(leaving[0]) not in form.split()), "PASS")
        lines.append((f"In case #{leaving[0]} is cashed in first", f"{ride} ELSE {second}"))
    return [*lines, ("To do nothing", "PASS")]


def extras(view: View) -> list[Choice]:
    if view.seat is None or view.over:
        return []
    others = [seat for seat in view.order if seat != view.seat]
    whispers = [
        Choice(f"TELL {s} <message>", "To whisper", s, f"TELL {s}: ", about=[s]) for s in others
    ]
    return [*whispers, Choice("SAY <message>", "To speak to all", "everyone", draft="SAY ")]


def suggested_orders(view: View) -> list[Choice]:
    seat = view.seat
    if seat is None or view.over:
        return []
    orders = []
    if view.partners_for(seat):
        when = "When offered a deal"
        orders += [
            Choice(f"IF DEAL THEN ACCEPT {s}", when, _TO_DO[s].capitalize()) for s in STANCES
        ]
        orders.append(Choice("IF DEAL THEN DECLINE", when, "Decline"))
    if own := view.deals_of(seat):
        orders.append(Choice("IF REDEEM THEN ACCEPT", "When asked to cash in", "Accept"))
        orders += [
            Choice(f"NEXT REDEEM {d.id}", "On your next turn, cash in", f"#{d.id} {d.other(seat)}")
            for d in own
        ]
    return orders


def _turn_prompt(table: Table, seat: str) -> str:
    open_to = [
        ("propose a deal", table.partners_for(seat)),
        ("raise", table.raisable_by(seat)),
        ("ride", table.ridable_by(seat)),
        ("redeem", table.deals_of(seat)),
    ]
    moves = [move for move, targets in open_to if targets]
    opening = f"What is your move in round {table.round}?" if table.together else "It is your turn."
    return f"{opening} You can {listing([*moves, 'pass'], 'or')}."


def _question(table: Table, proposal: Proposal) -> str:
    who, you = proposal.proposer, proposal.partner
    if proposal.kind == "DEAL":
        return f"{who.capitalize()} offers you a deal. {_WHICH_STANCE}"
    deal = table.deal(proposal.deal)
    if proposal.kind == "RAISE":
        return (
            f"{who.capitalize()} wants to raise #{deal.id} to {deal.height + 1} high. Only the new "
            f"cards will count. {_WHICH_STANCE}"
        )
    return (
        f"{who.capitalize()} wants to redeem (cash in) #{deal.id}. Your side pays you "
        f"{count(deal.stakes(you)[you], 'point')} if {who} cooperated. Will you accept or decline?"
    )
