"""What a moderator's rulings, and an organiser's at one table, mean in a tournament."""

from pbem.durations import read_duration
from pbem.kit import Move, Refusal
from pbem.referee.commands import hosting, moderating
from pbem.referee.commands.catalogue import Handler
from pbem.referee.commands.context import CommandContext
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tournaments import dropouts, stages
from pbem.referee.tournaments.addressing import around
from pbem.referee.tournaments.locked_tournament import LockedTournament
from pbem.store.models import Role, Status


def _organises(ctx: CommandContext, table: LockedTable) -> bool:
    return bool(table.row.tournament_id) and table.row.host_id == ctx.person.id


@around("EXTEND")
def extend_one_table(usual: Handler, ctx: CommandContext, move: Move) -> None:
    table = ctx.table(move.get("table"))
    if not _organises(ctx, table) or table.has_seated(ctx.person):
        usual(ctx, move)
        return
    hosting.extend_as_host(table, read_duration(move["duration"]) or 0, "The organiser")
    ctx.say(f"You have extended the deadline at {table.row.name}.")


@around("NUDGE")
def nudge_one_table(usual: Handler, ctx: CommandContext, move: Move) -> None:
    if not _organises(ctx, table := ctx.table(move.get("table"))):
        usual(ctx, move)
        return
    table.require(Status.PLAYING)
    hosting.tell_of_reminders(
        ctx, hosting.remind(ctx, table, "The organiser", hosting.those_nudged(table, move))
    )


@around("ADMIN REPLACE")
def replace_entrant(usual: Handler, ctx: CommandContext, move: Move) -> None:
    """A place in a tournament goes as a whole, so that the newcomer's games count."""
    if not (tournament_id := ctx.tx.table_named(move["table"]).row.tournament_id):
        usual(ctx, move)
        return
    table, old, person = moderating.check_replacement(ctx, move)
    tournament = LockedTournament(ctx.tx, tournament_id)
    people = [m.person_id for m in table.members if m.seat == old.seat and m.person_id]
    if not (entrant := people and tournament.entrant_for(people[-1])):
        raise Refusal("That bot only fills the table, and has no place in the tournament.")
    dropouts.require_impartial(tournament, entrant, ctx.person, "another moderator")
    if person:
        substitute = dropouts.enter_in_place_of(tournament, entrant, person)
        ctx.result.notices += dropouts.take_over(tournament, substitute, "A moderator")
    else:
        ctx.result.notices += dropouts.take_out(tournament, entrant, "A moderator")
        news = f"A moderator has taken {entrant.name} out. {dropouts.BOTS_HAVE_THE_SEATS}"
        ctx.result.notices.append(tournament.tell_organiser(news))


@around("ADMIN TERMINATE")
def call_off(usual: Handler, ctx: CommandContext, move: Move) -> None:
    if not (tournament_id := ctx.tx.tournament_id(move["table"])):
        usual(ctx, move)
        return
    tournament = LockedTournament(ctx.tx, tournament_id)
    tournament.require_live()
    if (own := tournament.entrant_for(ctx.person.id)) and own.role == Role.SEATED:
        raise Refusal(f"You play in {tournament.row.name}, so another moderator must rule on it.")
    moderating.log_ruling(ctx, move.heading())
    ctx.result.notices += stages.call_off(tournament, "a moderator has decided so.")
    ctx.say(f"Done: {move.heading()}")
