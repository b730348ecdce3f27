"""Which mails and commands are for a tournament, where the same words would do for a table."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from pbem.kit import Move, Refusal
from pbem.referee.act import Step
from pbem.referee.actor import Actor, ReplyContext, Trust
from pbem.referee.commands.catalogue import CommandSpec, Handler, Position, picks_a_table, spec_of
from pbem.referee.commands.context import CommandContext
from pbem.referee.tables.transaction import Transaction
from pbem.referee.tournaments.locked_tournament import LockedTournament, live_tournaments
from pbem.store.models import Person, Role, Status, Tournament

TournamentHandler = Callable[[CommandContext, LockedTournament, Move], None]
Wrapper = Callable[[Handler, CommandContext, Move], None]
_HANDLERS: dict[str, tuple[Handler, Trust]] = {}
_WRAPPERS: dict[str, Wrapper] = {}
_WARNINGS = {
    "CLOSE": "CLOSE calls off the whole tournament, and ends all its games.",
    "RESIGN": "RESIGN leaves the whole tournament, and not only one game.",
}


def at_a_tournament(
    *names: str, once_started: Trust = Trust.NONE
) -> Callable[[TournamentHandler], TournamentHandler]:
    """Register what the commands of these names do there, and any further trust that they need."""

    def register(handler: TournamentHandler) -> TournamentHandler:
        def handle(ctx: CommandContext, move: Move) -> None:
            handler(ctx, own_tournament(ctx, move.get("table")), move)

        _HANDLERS.update(dict.fromkeys(names, (handle, once_started)))
        return handler

    return register


def around(name: str) -> Callable[[Wrapper], Wrapper]:
    """Register what a command does anywhere else. The wrapper is given its usual handler."""
    return lambda wrapper: _WRAPPERS.setdefault(name, wrapper)


def route(ctx: CommandContext, steps: Sequence[Step]) -> Iterator[Step]:
    """Gives each command its handler and trust. A name, or a NEW, holds for those after it."""
    tournament_id = ctx.actor.context.tournament_id
    is_for_one = bool(tournament_id)
    for move, spec in steps:
        if not (declared := spec_of(move)):
            yield move, spec
            continue
        if picks_a_table(move):
            tournament_id = ctx.tx.tournament_id(name) if (name := move.get("table")) else None
            is_for_one = bool(tournament_id) or spec.scope == "tournament"
        handler, needs = spec.handler, _trust_needed(ctx, move, declared) or spec.needs
        if is_for_one and move.name in _HANDLERS:
            handler, once_started = _HANDLERS[move.name]
            row = ctx.tx.session.get(Tournament, tournament_id) if tournament_id else None
            if row and row.status == Status.PLAYING:
                needs = max(needs, once_started)
        elif move.name in _WRAPPERS:
            handler = partial(_WRAPPERS[move.name], handler)
        yield move, replace(spec, handler=handler, needs=needs)


def _trust_needed(ctx: CommandContext, move: Move, declared: CommandSpec) -> Trust | None:
    """A tournament's token is good for the organiser's commands at its tables, and no token is
    good at another tournament. Gives None where neither rule applies."""
    tx, context, named = ctx.tx, ctx.actor.context, move.get("table")
    if not (declared.needs and context.by_token and named):
        return None
    if table_id := tx.table_id(named):
        is_organising = declared.scope == "host" and context.tournament_id
        in_it = is_organising and tx.lock(table_id).row.tournament_id == context.tournament_id
        return declared.needs if in_it else None
    return None if tx.tournament_id(named) in (None, in_context(ctx)) else Trust.SURE


def in_context(ctx: CommandContext) -> int | None:
    """Gives the id of the tournament that the mail is about, or to which its table belongs."""
    context = ctx.actor.context
    table_id = ctx.reply.about.table.row.id if ctx.reply.about else context.table_id
    of_table = ctx.tx.lock(table_id).row.tournament_id if table_id else None
    return ctx.reply.tournament_id or context.tournament_id or of_table


def own_tournament(ctx: CommandContext, name: str | None = None) -> LockedTournament:
    """Locks a tournament in which the actor has a part, and makes the reply about it."""
    tournament_id = ctx.tx.tournament_id(name) if name else in_context(ctx)
    if tournament_id is None:
        raise Refusal("That is for a tournament. Reply to one of its mails.")
    tournament = LockedTournament(ctx.tx, tournament_id)
    if ctx.person is not tournament.organiser and not tournament.entrant_for(ctx.person.id):
        name = tournament.row.name
        raise Refusal(f"You are not invited to {name}. STANDINGS {name} shows how it goes.")
    if ctx.reply.about or ctx.reply.tournament_id not in (None, tournament_id):
        raise Refusal("A mail can be about one table or tournament only. Send one for each.")
    ctx.reply.tournament_id = tournament_id
    return tournament


def place(tx: Transaction, person: Person, named: str | None) -> ReplyContext | None:
    """A mail with no token is for the tournament in its subject, or for the writer's only one."""
    theirs = [row for row in live_tournaments(tx, person) if named in (None, row.name)]
    if not theirs or (not named and tx.live_tables(person)):
        return None
    return ReplyContext(tournament_id=None if theirs[1:] else theirs[0].id)


def position_of(tx: Transaction, actor: Actor) -> Position | None:
    if not actor.context.tournament_id:
        return None
    tournament = LockedTournament(tx, actor.context.tournament_id)
    entrant = tournament.entrant_for(actor.person.id)
    if not tournament.live:
        return Position.ENTERED | Position.OUTSIDE
    if actor.person is tournament.organiser:
        running = Position.ENTERED | Position.HOSTING | Position.ORGANISING
        return Position.OPENING if tournament.forming else running
    if entrant and entrant.role != Role.SEATED and not entrant.was_drawn:
        return Position.INVITED
    return Position.JOINED if tournament.forming else Position.ENTERED


def warnings_for(tx: Transaction, context: ReplyContext, moves: Sequence[Move]) -> list[str]:
    """Warns of commands that do more at a tournament than their writer may think."""
    at_its_table = context.table_id and tx.lock(context.table_id).row.tournament_id
    names = {move.name for move in moves if context.tournament_id or at_its_table}
    return [warning for name, warning in _WARNINGS.items() if name in names]
