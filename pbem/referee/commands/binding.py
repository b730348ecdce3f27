"""The one check that a command means what its writer saw.

A mail may arrive late, twice, or in reply to an old one. So a move and an UNDO are bound to the
decision that the answered mail showed, and words to the people that it showed.
"""

from collections.abc import Collection

from pbem.kit import Move, Refusal
from pbem.referee.commands.catalogue import spec_of
from pbem.referee.commands.context import CommandContext
from pbem.referee.tables.locked_table import LockedTable
from pbem.store.models import Member

_MOVED_ON = (
    "Your mail does not answer the question that is open now, so it might not be what you want. "
    "See how things stand below, and reply to this mail."
)
_A_LATER_MOVE = (
    "Your mail answers one from before your last move, so I cannot tell which move to take back. "
    "To take back the last one, reply UNDO to this mail."
)


def check_binding(ctx: CommandContext, table: LockedTable, member: Member, move: Move) -> None:
    """Raises `Refusal` if the table is no longer as the command's writer was shown it."""
    shown = ctx.actor.context
    if move.command.talk and table.in_play:
        route = table.game.route(table.match.state, member.seat or "", move)
        _check_people(ctx, table, route.audience)
    elif move.command.talk or (spec_of(move) and move.args):
        _check_people(ctx, table, ",".join(move.args.values()).split(","))
    elif spec_of(move):
        _check_undo(ctx, member)
    elif not move.command.answers:
        if (shown.member_id, shown.stage) != (member.id, table.stage):
            raise Refusal(_MOVED_ON)
    elif not ctx.answers_open_decision(member):
        raise Refusal(_MOVED_ON)


def _check_undo(ctx: CommandContext, member: Member) -> None:
    shown, last_move = ctx.actor.context, member.before_move or {}
    answered = member.asked if member.sealed_round is not None else last_move.get("asked", 0)
    seen = max(shown.asked or 0, shown.decisions, ctx.reopened or 0)
    if shown.member_id != member.id or seen < answered:
        raise Refusal(_A_LATER_MOVE)


def _check_people(ctx: CommandContext, table: LockedTable, seats: Collection[str]) -> None:
    """A mail that showed no seats, such as an invitation, is taken to mean their first holders."""
    shown = ctx.actor.context
    firsts = {member.seat: member.id for member in reversed(table.members)}
    known = (shown.table_id == table.row.id and shown.holders) or firsts.values()
    for holder in table.seated:
        if holder.seat in seats and holder.id not in known:
            raise Refusal(
                f"The seat {holder.seat} has changed hands since the mail that you answered, so "
                "nothing was sent or done. If you mean its new player, reply to this mail."
            )
