"""Standing orders: moves left in advance, which nobody else can see."""

from collections.abc import Callable
from dataclasses import asdict, dataclass

from pbem.kit import TURN, Decision, Move, Refusal
from pbem.kit.page import Quote
from pbem.referee.room import Room
from pbem.store.models import Member

MOST_ORDERS = 12


@dataclass(frozen=True)
class Order:
    kind: str
    moves: list[str]
    """The first of them that is legal is played."""
    source: str | None = None
    always: bool = False

    def __str__(self) -> str:
        moves = " ELSE ".join(" ".join(move.split("\n")) for move in self.moves)
        if self.kind == TURN:
            return f"NEXT {moves}"
        source = f" FROM {self.source}" if self.source else ""
        return f"{'ALWAYS ' * self.always}IF {self.kind}{source} THEN {moves}"


def orders_of(member: Member) -> list[Order]:
    return [Order(**order) for order in member.orders]


def keep(member: Member, orders: list[Order]) -> None:
    member.orders = [asdict(order) for order in orders]


def fire(room: Room, member: Member, decision: Decision, play: Callable[[Move], None]) -> bool:
    """Try the order that fits best: one that names the other party, then one that fires once."""
    orders = orders_of(member)
    fitting = [o for o in orders if o.kind == decision.kind and o.source in (None, decision.source)]
    if not fitting:
        return False
    order = min(fitting, key=lambda order: (order.source is None, order.always))
    if not order.always:
        orders.remove(order)
        keep(member, orders)
    reasons = []
    for typed in order.moves:
        move = room.game.grammar.parse(typed)
        try:
            play(move)
        except Refusal as refusal:
            reasons.append(str(refusal))
        else:
            room.confide(member, f"Your standing order was carried out: {move.heading()}")
            return True
    # These hold the player's own words, which have no place in an event's text.
    why = Quote("The order, and why", "\n".join([str(order), *reasons]))
    room.confide(member, "Your standing order could not be played.", why)
    return False
