"""Commands that leave, list and cancel standing orders."""

from pbem.kit import TURN, Move, Refusal
from pbem.kit.page import Items
from pbem.kit.words import listing
from pbem.reading.messages import read_message
from pbem.referee.commands.catalogue import Position, Scope
from pbem.referee.commands.context import CommandContext
from pbem.referee.commands.leak_check import check_for_leaks
from pbem.referee.commands.situation import situation_of
from pbem.referee.commands.slots import split_moves
from pbem.referee.tables.orders import MAX_ORDERS, Order, numbered_orders, orders_of, save_orders


@Scope.ORDERS.command(
    "NEXT <move>", "Play this on your next turn; add ELSE and a second choice", adds_up=True
)
def next_(ctx: CommandContext, move: Move) -> None:
    _leave_order(ctx, TURN, move["move"])


@Scope.ORDERS.command("ALWAYS IF <proposal> THEN <answer>", "The same, until cancelled")
@Scope.ORDERS.command(
    "ALWAYS IF <proposal> FROM <colour> THEN <answer>", "The same, for one player"
)
@Scope.ORDERS.command("IF <proposal> FROM <colour> THEN <answer>", "The same, for one player")
@Scope.ORDERS.command("IF <proposal> THEN <answer>", "Answer the next DEAL, RAISE or REDEEM")
def if_(ctx: CommandContext, move: Move) -> None:
    always = move.name.startswith("ALWAYS")
    _leave_order(ctx, move["proposal"], move["answer"], move.get("colour"), always=always)


def _leave_order(
    ctx: CommandContext, kind: str, typed: str, source: str | None = None, *, always: bool = False
) -> None:
    table, member = ctx.seat()
    if source and table.seat_holder(source) is member:
        raise Refusal("That is your own seat.")
    moves = [table.game.grammar.parse(piece) for piece in split_moves(typed, table.game.grammar)]
    for move in moves:
        check_for_leaks(table, member, move.text)
        if move.text and (why := read_message(move, situation_of(ctx.tx, ctx.actor))[0].doubt):
            raise Refusal(f"{why} I cannot ask about that when an order is played, so reword it.")
        if kind not in move.command.answers:
            fitting = [each.form for each in table.game.commands if kind in each.answers]
            raise Refusal(f"That order can only play {listing(fitting, 'or')}.")
    knows_of_it = ctx.answers_open_decision(member) or ctx.has_moved or table.started_now
    is_for_now = knows_of_it and member.decision is not None
    since = member.asked if is_for_now else member.asked + 1
    order = Order(kind, [str(move) for move in moves], source, always, since)
    trigger = (kind, source, always)
    orders = [
        o for o in orders_of(member) if kind == TURN or (o.kind, o.source, o.always) != trigger
    ]
    if len(orders) >= MAX_ORDERS:
        raise Refusal(f"You can have {MAX_ORDERS} standing orders at most. CANCEL some first.")
    save_orders(member, [*orders, order])
    ctx.say(f"Your standing order is noted: {order}")
    if is_for_now:
        table.newly_asked.add(member.id)
    elif member.decision is not None:
        ctx.say("It is not used for the question below, which you may not have seen.")


@Scope.ORDERS.command(
    "ORDERS",
    "Your standing orders",
    plain_at=Position.PLAYING,
    says=("standing orders",),
    details=("list",),
    risk="none",
)
def orders_(ctx: CommandContext, move: Move) -> None:
    _, member = ctx.seat()
    if member.orders:
        ctx.say("These are your standing orders.")
        ctx.reply.blocks.append(Items(numbered_orders(member)))
    else:
        ctx.say("You have no standing orders. HELP orders tells how to leave one.")


@Scope.ORDERS.command(
    "CANCEL [<number...>]",
    "Cancel some of them, or all",
    is_an_aside=True,
    aliases="CANCEL ALL",
    plain_at=Position.PLAYING,
    says=(
        "(cancel|clear|delete|remove) [all] [of] [my] [standing] orders",
        "(cancel|delete|remove) [my] [standing] (order|orders) <number>",
    ),
    suggests=("cancel",),
)
def cancel(ctx: CommandContext, move: Move) -> None:
    _, member = ctx.seat()
    if "number" not in move.args:
        save_orders(member, [])
        ctx.say("You now have no standing orders.")
        return
    # Numbers mean the list as it was shown, whatever has been played or cancelled since.
    orders, seen = orders_of(member), [Order(**order) for order in ctx.actor.context.orders]
    ctx.numbered = shown = ctx.numbered or [*seen, *(each for each in orders if each not in seen)]
    for number in map(int, move["number"].split(",")):
        if not 1 <= number <= len(shown):
            raise Refusal(f"You have no order number {number}. ORDERS lists them.")
        if (order := shown[number - 1]) not in orders:
            raise Refusal(f"Your order number {number} has already been played or cancelled.")
        orders.remove(order)
        ctx.say(f"This order is cancelled: {order}")
    save_orders(member, orders)
