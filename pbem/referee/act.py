"""Carrying out commands, behind `submit`. It knows nothing of how they came."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import takewhile

from pbem.kit import Move, Refusal
from pbem.kit.command import MOST_COMMANDS
from pbem.kit.errors import Ambiguous, Illegal, Unreadable
from pbem.referee.actor import Actor, Trust
from pbem.referee.commands.catalogue import (
    Handler,
    SiteCommand,
    catalogue,
    needs_a_table,
    picks_a_table,
    spec_of,
)
from pbem.referee.commands.context import WHY_UNPLACED, CommandContext
from pbem.referee.commands.playing import GAME_COMMAND
from pbem.referee.commands.sealing import hand_in
from pbem.referee.tables.notice import Notice
from pbem.referee.tables.transaction import Transaction

Step = tuple[Move, SiteCommand]
ROUTERS: list[Callable[[CommandContext, Sequence[Step]], Iterable[Step]]] = []
"""Each may give the commands of a mail other handlers, or change the trust that they need."""


class NeedsProof(Exception):
    """The actor is not trusted enough for these commands. Nothing was changed."""


def act(tx: Transaction, actor: Actor, commands: Sequence[Move]) -> Notice:
    """Carry out the commands in order, and give the reply to them.

    Raises `NeedsProof`, or a `Refusal`, after which the transaction must be rolled back.
    """
    _check_limits(commands)
    ctx = CommandContext(tx, actor, Notice(actor.person))
    specs = [
        (move, _spec_for(ctx, move))
        for move in _in_order([_as_meant(tx, each) for each in commands])
    ]
    for route in ROUTERS:
        specs = list(route(ctx, specs))
    if why := actor.context.unplaced:  # before anybody is asked to confirm them
        for move in filter(needs_a_table, takewhile(lambda m: not picks_a_table(m), commands)):
            raise Illegal(WHY_UNPLACED[why], move)
    if any(spec.needs > actor.trust for _, spec in specs):
        for move, spec in specs:
            _run(spec.precheck, ctx, move)
        raise NeedsProof
    for move, spec in specs[:-1]:
        if spec.must_be_last or _uncovers_a_secret(ctx, move):
            raise Illegal(f"Nothing may follow {move.name} in the same mail. Put it last.", move)
    looked_up: set[str] = set()  # since anything last changed
    for move, spec in specs:
        if str(move) in looked_up:
            continue
        looked_up = looked_up | {str(move)} if spec.looks_up else set()
        _run(spec.precheck, ctx, move)
        _run(spec.handler, ctx, move)
    if ctx.sheet:
        hand_in(ctx.sheet)
    return ctx.reply


def _check_limits(commands: Sequence[Move]) -> None:
    if len(commands) > MOST_COMMANDS:
        raise Refusal(f"A mail may have at most {MOST_COMMANDS} commands.")
    for move in commands:
        if len(move.text) > (most := move.command.longest_text):
            raise Illegal(f"A message may have at most {most} characters.", move)
        if move.text == f"<{move.command.text}>":
            raise Illegal(f"Put your own words in place of {move.text}.", move)


def _as_meant(tx: Transaction, move: Move) -> Move:
    """What follows NUDGE is a person's name, unless a table has it."""
    if move.name != "NUDGE" or not (name := move.get("table")) or tx.name_is_taken(name):
        return move
    by_name = catalogue(tx.site, None, started=False).grammar.parse(f'NUDGE "{name}"')
    return replace(by_name, typed=move.typed)


def _in_order(commands: Sequence[Move]) -> list[Move]:
    """As typed, but for `Command.goes_first`."""
    ordered: list[Move] = []
    for move in commands:
        at = len(ordered)
        while move.command.goes_first and at and ordered[at - 1].command.answers:
            at -= 1
        ordered.insert(at, move)
    return ordered


def _spec_for(ctx: CommandContext, move: Move) -> SiteCommand:
    """A token is no proof at another table, so a command that names one needs more trust.
    That of a report is proof enough for a moderator's answer to it."""
    spec, context, named = spec_of(move) or GAME_COMMAND, ctx.actor.context, move.get("table")
    if move.heading() == context.reply_with:
        return replace(spec, needs=Trust.TOKEN)
    may_be_elsewhere = spec.needs and context.by_token
    if may_be_elsewhere and named and ctx.tx.table_id(named) not in (None, context.table_id):
        return replace(spec, needs=Trust.SURE)
    return spec


def _uncovers_a_secret(ctx: CommandContext, move: Move) -> bool:
    if not move.command.must_be_last:
        return False
    table = ctx.tx.table(table_id) if (table_id := ctx.actor.context.table_id) else None
    return not (table and table.started and table.match.sealed_round is not None)


def _run(handler: Handler | None, ctx: CommandContext, move: Move) -> None:
    try:
        if handler:
            handler(ctx, move)
    except (Unreadable, Ambiguous) as refusal:
        refusal.move, refusal.line = move, move.typed
        raise
    except Refusal as refusal:
        raise Illegal(str(refusal), move) from refusal
