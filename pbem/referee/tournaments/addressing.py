"""Which mails and commands are for a tournament, where the same words would do for a table."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from pbem.kit import Move, Refusal
from pbem.referee.act import NeedsProof, Step
from pbem.referee.actor import Actor, ReplyContext, Trust
from pbem.referee.commands.catalogue import Position, SiteCommand, picks_a_table, spec_of
from pbem.referee.commands.context import CommandContext
from pbem.referee.tables.transaction import Transaction
from pbem.referee.tournaments.locked_tournament import LockedTournament
from pbem.store.models import Person, Role

TournamentHandler = Callable[[CommandContext, LockedTournament, Move], None]
_HANDLERS: dict[str, TournamentHandler] = {}
_ALSO_AT_ITS_TABLES = ("RESIGN", "NUDGE", "EXTEND", "ADMIN REPLACE")
_WARNINGS = {
    "CLOSE": "CLOSE calls off the whole tournament, and ends all its games.",
    "RESIGN": "RESIGN leaves the whole tournament, and not only one game.",
}


def at_a_tournament(*names: str) -> Callable[[TournamentHandler], TournamentHandler]:
    """Register what the commands of these names do there. The host's are the organiser's."""

    def register(handler: TournamentHandler) -> TournamentHandler:
        _HANDLERS.update(dict.fromkeys(names, handler))
        return handler

    return register


def route(ctx: CommandContext, steps: Sequence[Step]) -> Iterator[Step]:
    """Gives each command its handler and trust. A name, or a NEW, holds for those after it."""
    is_for_one = bool(own := ctx.actor.context.tournament_id)
    for move, spec in steps:
        declared, name = spec_of(move), move.get("table")
        if picks_a_table(move):
            is_for_one = bool(name and ctx.tx.tournament_id(name)) or spec.scope == "tournament"
        if not declared or move.name not in (_HANDLERS if is_for_one else _ALSO_AT_ITS_TABLES):
            yield move, spec
            continue
        # A tournament's token is good at its own tables.
        table_id = own and name and ctx.tx.table_id(name)
        is_good_there = table_id and ctx.tx.lock(table_id).row.tournament_id == own
        handler = partial(_handle, spec, is_for_one=is_for_one)
        yield move, replace(declared if is_good_there else spec, handler=handler)


def _handle(spec: SiteCommand, ctx: CommandContext, move: Move, *, is_for_one: bool) -> None:
    name, is_a_ruling = move.get("table"), spec.scope == "admin"
    if is_for_one and is_a_ruling:
        tournament = LockedTournament(ctx.tx, ctx.tx.tournament_id(move["table"]) or 0)
    elif is_for_one:
        tournament = own_tournament(ctx, name)
    elif tournament_id := ctx.table(name).row.tournament_id:
        tournament = LockedTournament(ctx.tx, tournament_id)
        tournament.only_table = ctx.table(name)
    else:
        return spec.handler(ctx, move)
    if spec.scope == "host":
        require_organiser(ctx, tournament)
    if is_a_ruling or tournament.has(ctx.person):
        return _HANDLERS[move.name](ctx, tournament, move)
    return spec.handler(ctx, move)


def require_organiser(ctx: CommandContext, tournament: LockedTournament) -> None:
    if ctx.person is not tournament.organiser:
        raise Refusal("Only the tournament's organiser can do that.")
    tournament.require_live()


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
    if ctx.actor.context.by_token and tournament_id != in_context(ctx):
        require_proof(ctx)  # no token is good at another tournament
    tournament = LockedTournament(ctx.tx, tournament_id)
    if not tournament.has(ctx.person):
        name = tournament.row.name
        raise Refusal(f"You are not invited to {name}. STANDINGS {name} shows how it goes.")
    if ctx.reply.about or ctx.reply.tournament_id not in (None, tournament_id):
        raise Refusal("A mail can be about one table or tournament only. Send one for each.")
    ctx.reply.tournament_id = tournament_id
    return tournament


def require_proof(ctx: CommandContext) -> None:
    if ctx.actor.trust < Trust.SURE:
        raise NeedsProof


def place(tx: Transaction, person: Person, named: str | None) -> ReplyContext | None:
    """A mail with no token is for the tournament in its subject, or for the writer's only one."""
    theirs = [row for row in tx.live_tournaments(person) if named in (None, row.name)]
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
