"""Commands that leave, list and cancel standing orders."""

from pbem.kit import TURN, Move, Refusal
from pbem.kit.page import Items
from pbem.kit.words import listing
from pbem.referee.call import Call
from pbem.referee.commands.catalogue import command
from pbem.referee.guard import guard_text
from pbem.referee.orders import MOST_ORDERS, Order, keep, orders_of
from pbem.referee.telling import numbered_orders
from pbem.referee.vocabulary import split_moves


@command(
    "NEXT <move>",
    "Play this on your next turn; add ELSE and a second choice",
    "orders",
    fruitful=True,
)
def next_(call: Call, move: Move) -> None:
    _leave_order(call, TURN, move["move"])


@command("ALWAYS IF <proposal> THEN <answer>", "The same, until cancelled", "orders", fruitful=True)
@command(
    "ALWAYS IF <proposal> FROM <colour> THEN <answer>",
    "The same, for one player",
    "orders",
    fruitful=True,
)
@command(
    "IF <proposal> FROM <colour> THEN <answer>", "The same, for one player", "orders", fruitful=True
)
@command(
    "IF <proposal> THEN <answer>",
    "Answer the next DEAL, RAISE or REDEEM",
    "orders",
    fruitful=True,
)
def if_(call: Call, move: Move) -> None:
    always = move.name.startswith("ALWAYS")
    _leave_order(call, move["proposal"], move["answer"], move.get("colour"), always=always)


def _leave_order(
    call: Call, kind: str, typed: str, source: str | None = None, *, always: bool = False
) -> None:
    room, member = call.seat()
    if source and room.holder(source) is member:
        raise Refusal("That is your own seat.")
    moves = [room.game.grammar.parse(piece) for piece in split_moves(typed, room.game.grammar)]
    for move in moves:
        call.require_text_on_its_line(move)
        guard_text(room, member, move.text)
        if kind not in move.command.answers:
            fitting = [each.form for each in room.game.commands if kind in each.answers]
            raise Refusal(f"That order can only play {listing(fitting, 'or')}.")
    order = Order(kind, [str(move) for move in moves], source, always)
    trigger = (kind, source, always)
    orders = [
        o for o in orders_of(member) if kind == TURN or (o.kind, o.source, o.always) != trigger
    ]
    if len(orders) >= MOST_ORDERS:
        raise Refusal(f"You can have {MOST_ORDERS} standing orders at most. CANCEL some first.")
    keep(member, [*orders, order])
    call.say(f"Your standing order is noted: {order}")
    if member.decision is not None and call.answers_what_is_asked(member):
        room.asked_now.add(member.id)
    elif member.decision is not None and member.id not in room.asked_now:
        call.say("It is not used for the question below, which you may not have seen.")


@command("ORDERS", "Your standing orders", "orders")
def orders_(call: Call, move: Move) -> None:
    _, member = call.seat()
    if member.orders:
        call.say("These are your standing orders.")
        call.letter.notes.append(Items(numbered_orders(member)))
    else:
        call.say("You have no standing orders. HELP orders tells how to leave one.")


@command("CANCEL [<number>]", "Cancel one of them, or all", "orders", aliases=("CANCEL ALL",))
def cancel(call: Call, move: Move) -> None:
    _, member = call.seat()
    orders = orders_of(member)
    if "number" not in move.args:
        keep(member, [])
        call.say("You now have no standing orders.")
    elif 1 <= int(move["number"]) <= len(orders):
        call.say(f"This order is cancelled: {orders.pop(int(move['number']) - 1)}")
        keep(member, orders)
    else:
        raise Refusal(f"You have no order number {move['number']}. ORDERS lists them.")
