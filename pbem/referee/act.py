"""Carrying out commands, behind `submit`. It knows nothing of how they came."""

from collections.abc import Sequence
from itertools import takewhile

from pbem.kit import Move, Refusal
from pbem.kit.command import MOST_COMMANDS
from pbem.kit.errors import Ambiguous, Illegal, Unreadable
from pbem.referee.actor import Actor, Trust
from pbem.referee.commands.addressing import specs_for
from pbem.referee.commands.catalogue import (
    CommandSpec,
    Handler,
    needs_a_table,
    picks_a_table,
    spec_of,
)
from pbem.referee.commands.context import WHY_UNPLACED, CommandContext, Result
from pbem.referee.commands.playing import GAME_COMMAND
from pbem.referee.commands.sealing import hand_in
from pbem.referee.notice import Notice
from pbem.referee.tables.transaction import Transaction


class NeedsProof(Exception):
    """The actor is not trusted enough for these commands. Nothing was changed."""


def act(tx: Transaction, actor: Actor, commands: Sequence[Move]) -> Result:
    """Carry out the commands in order.

    Raises `NeedsProof`, or a `Refusal`, after which the transaction must be rolled back.
    """
    _check_limits(commands)
    ctx = CommandContext(tx, actor, Result(Notice(actor.person)))
    moves = _in_order(commands)
    specs = [
        (m, spec or GAME_COMMAND) for m, spec in zip(moves, specs_for(ctx, moves), strict=True)
    ]
    if why := actor.context.unplaced:  # before anybody is asked to confirm them
        for move in filter(needs_a_table, takewhile(lambda m: not picks_a_table(m), commands)):
            raise Illegal(WHY_UNPLACED[why], move)
    if any(_trust_needed(ctx, move, spec) > actor.trust for move, spec in specs):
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
        ctx.result.counts_as_play |= spec.counts_as_play
    if ctx.sheet:
        hand_in(ctx.sheet)
    return ctx.result


def _check_limits(commands: Sequence[Move]) -> None:
    if len(commands) > MOST_COMMANDS:
        raise Refusal(f"A mail may have at most {MOST_COMMANDS} commands.")
    for move in commands:
        if len(move.text) > (most := move.command.longest_text):
            raise Illegal(f"A message may have at most {most} characters.", move)
        if move.text == f"<{move.command.text}>":
            raise Illegal(f"Put your own words in place of {move.text}.", move)


def _in_order(commands: Sequence[Move]) -> list[Move]:
    """As typed, but for `Command.goes_first`."""
    ordered: list[Move] = []
    for move in commands:
        at = len(ordered)
        while move.command.goes_first and at and ordered[at - 1].command.answers:
            if spec_of(ordered[at - 1]):
                break
            at -= 1
        ordered.insert(at, move)
    return ordered


def _trust_needed(ctx: CommandContext, move: Move, spec: CommandSpec) -> Trust:
    """A token is no proof at another table or tournament. A tournament's is good for the
    organiser's commands at its tables."""
    tx, context, named = ctx.tx, ctx.actor.context, move.get("table")
    if not (spec.needs and context.by_token and named):
        return spec.needs
    if table_id := tx.table_id(named):
        is_organising = spec.topic == "host" and context.tournament_id
        in_it = is_organising and tx.lock(table_id).row.tournament_id == context.tournament_id
        return spec.needs if in_it or table_id == context.table_id else Trust.SURE
    is_its_own = tx.tournament_id(named) in (None, ctx.tournament_in_context())
    return spec.needs if is_its_own else Trust.SURE


def _uncovers_a_secret(ctx: CommandContext, move: Move) -> bool:
    games = ctx.tx.site.games.values()
    if not any(move.command in game.commands and game.must_be_last(move) for game in games):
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
