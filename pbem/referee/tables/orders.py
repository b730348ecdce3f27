"""Standing orders: moves left in advance, which nobody else can see."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace

from pbem.kit import TURN, Decision, Move, Refusal, SheetPart
from pbem.kit.page import Quote
from pbem.referee.tables import sheets
from pbem.referee.tables.locked_table import LockedTable
from pbem.store.models import Member

MAX_ORDERS = 12


@dataclass(frozen=True)
class Order:
    kind: str
    moves: list[str]
    """The first of them that is legal is played."""
    source: str | None = None
    always: bool = False
    since: int = field(default=0, compare=False)
    """The first of the member's decisions that it may answer. See `Member.asked`."""

    def __str__(self) -> str:
        moves = " ELSE ".join(" ".join(move.split("\n")) for move in self.moves)
        if self.kind == TURN:
            return f"NEXT {moves}"
        source = f" FROM {self.source}" if self.source else ""
        order = f"IF {self.kind}{source} THEN {moves}"
        return f"ALWAYS {order}" if self.always else order


def orders_of(member: Member) -> list[Order]:
    return [Order(**order) for order in member.orders]


def numbered_orders(member: Member) -> list[str]:
    return [f"#{number} is {order}" for number, order in enumerate(orders_of(member), 1)]


def save_orders(member: Member, orders: list[Order]) -> None:
    member.orders = [asdict(order) for order in orders]


def keep_for_later(member: Member) -> None:
    if member.orders:
        save_orders(member, [replace(order, since=member.asked + 1) for order in orders_of(member)])


def play_an_order(table: LockedTable, member: Member, play: Callable[[Move], None]) -> bool:
    """Answer the member's decision, or in a sealed round any part that their sheet lacks."""
    decision = table.match.decision(member.seat)
    assert decision
    open_parts = [part for part in sheets.sheet_of(table, member) if not part.sealed]
    questions: Sequence[Decision | SheetPart] = open_parts or [decision]
    return any(_answer(table, member, question, play) for question in questions)


def _answer(
    table: LockedTable, member: Member, decision: Decision | SheetPart, play: Callable[[Move], None]
) -> bool:
    """Try the order that fits best: one that names the other party, then one that fires once."""
    orders = orders_of(member)
    allowed = [order for order in orders if order.since <= member.asked]
    fitting = [
        o for o in allowed if o.kind == decision.kind and o.source in (None, decision.source)
    ]
    if not fitting:
        return False
    order = min(fitting, key=lambda order: (order.source is None, order.always))
    if not order.always:
        save_orders(member, [other for other in orders if other is not order])
    reasons = []
    moves = [table.game.grammar.parse(typed) for typed in order.moves]
    if isinstance(decision, SheetPart):
        moves = _for_part(table, member, decision, moves)
    for move in moves:
        try:
            play(move)
        except Refusal as refusal:
            reasons.append(str(refusal))
        else:
            table.announce_to(member, f"Your standing order was carried out: {move.heading()}")
            return True
    # These hold the player's own words, which have no place in an event's text.
    why = Quote("The order, and why", "\n".join([str(order), *reasons]))
    table.announce_to(member, "Your standing order could not be played.", why)
    return False


def _for_part(table: LockedTable, member: Member, part: SheetPart, moves: list[Move]) -> list[Move]:
    """A sealed move may turn out impossible later, so it takes its second choice along.

    If none is legal, trying them tells why. But none may answer another part instead.
    """
    game, sheet = table.game, sheets.sheet_of(table, member)
    legal = [named for move in moves if (named := sheets.as_part(game, part, move))]
    both = game.grammar.read(f"{legal[0]} ELSE {legal[1]}") if legal[1:] else None
    refused = [m for m in moves if not any(sheets.as_part(game, other, m) for other in sheet)]
    return [both] if both else legal or refused
