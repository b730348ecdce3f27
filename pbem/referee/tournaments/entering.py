"""A player's commands in a tournament."""

from pbem.kit import Move, Refusal, Wordings
from pbem.kit.errors import Ambiguous
from pbem.kit.words import closest
from pbem.referee.commands.catalogue import Position, command
from pbem.referee.commands.context import CommandContext
from pbem.referee.commands.queries import ASKING, show_game_standings
from pbem.referee.commands.starting import ask_for_a_name
from pbem.referee.tables import play
from pbem.referee.tournaments import dropouts, entry, ranking, stages
from pbem.referee.tournaments.addressing import AT_ITS_TABLES, IN_ITS_MAIL, handles, in_context
from pbem.referee.tournaments.locked_tournament import LockedTournament
from pbem.store.models import Entrant, Role, Status


def _own_entrant(ctx: CommandContext, tournament: LockedTournament) -> Entrant:
    tournament.require_live()
    if entrant := tournament.entrant_for(ctx.person.id):
        return entrant
    raise Refusal("You organise this tournament, and do not play in it. CLOSE calls it off.")


@handles(IN_ITS_MAIL, "JOIN")
def join(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    entrant = _own_entrant(ctx, tournament)
    if move.get("seat"):
        raise Refusal("Seats are given out in turn in a tournament. A plain JOIN will do.")
    if entrant.role == Role.SEATED:
        ctx.say("You already have a place.")
        return
    is_substitute = entrant.role == Role.INVITED and entrant.replaces_id
    if entrant.replaces_id and not (is_substitute or entrant.was_drawn):
        raise Refusal("Thank you, but that place no longer needs a substitute.")
    if not is_substitute:
        tournament.require_forming()
    if not entrant.may_return:
        raise Refusal("The organiser has taken back your invitation.")
    ctx.person.unsubscribed = False
    ctx.say(f"You have a place in the tournament {tournament.row.name}.")
    ask_for_a_name(ctx)
    entrant.contribution = play.contribution(ctx.actor.nonce)
    if is_substitute:
        dropouts.take_over(tournament, dropouts.replaced_by(tournament, entrant), ctx.person)
    else:
        tournament.enter(ctx.person, Role.SEATED)
        entry.check_room(len(tournament.with_role(Role.SEATED)))
        stages.start_if_all_answered(tournament)


@handles(IN_ITS_MAIL, "DECLINE", "LEAVE")
def leave(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    entrant = _own_entrant(ctx, tournament)
    if entrant.role == Role.GONE:
        raise Refusal("You have no place in this tournament now.")
    if entrant.was_drawn:
        raise Refusal("The tournament has started. To leave it for good, send RESIGN.")
    declined = entrant.role == Role.INVITED
    ctx.say("You have declined the invitation." if declined else "You have left the tournament.")
    entry.strike_off(tournament, entrant, "has declined." if declined else "has left.")


@handles(IN_ITS_MAIL, "RESIGN")
@handles(AT_ITS_TABLES, "RESIGN")
def resign(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    entrant = _own_entrant(ctx, tournament)
    if not entrant.was_drawn or entrant.role != Role.SEATED:
        leave(ctx, tournament, move)
        return
    dropouts.drop_out(tournament, entrant)
    ctx.say(
        f"You have resigned from the whole tournament {tournament.row.name}, and bots have taken "
        "your seats. You get the results when the games end."
    )
    tournament.report(entrant, f"has resigned. {dropouts.BOTS_HAVE_THE_SEATS}")


@handles(IN_ITS_MAIL, "STATUS")
def status(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    entrant = tournament.entrant_for(ctx.person.id)
    is_out = entrant and entrant.role == Role.GONE and ctx.person is not tournament.organiser
    ctx.reply.show_result = True
    if is_out or not tournament.live:
        _show_standings(ctx, tournament)


@command(
    "STANDINGS [<tournament>]",
    "A tournament's points",
    "general",
    plain_at=Position.ENTERED | Position.PLAYING | Position.FINISHED,
    wordings=Wordings(
        says=(
            "tournament (standings|table|points|scores|ranking)",
            "how is the tournament going",
            "how am i doing in the tournament",
            "who is (winning|leading) the tournament",
        ),
        details=ASKING,
        risk="none",
    ),
)
def standings(ctx: CommandContext, move: Move) -> None:
    tx, name = ctx.tx, move.get("tournament")
    tournament_id = tx.tournament_id(name) if name else in_context(ctx)
    if tournament_id:
        ctx.reply.title = "The standings"
        _show_standings(ctx, LockedTournament(tx, tournament_id))
        return
    known = [*(row.name for row in tx.live_tournaments(ctx.person)), *tx.site.games]
    if not name and ctx.actor.context.by_token and ctx.actor.context.table_id:
        show_game_standings(ctx, ctx.table().game)
        return
    if not name:
        raise Ambiguous("You did not say which.", [f"STANDINGS {each}" for each in known])
    if guess := closest(name, known):
        raise Ambiguous("Nothing here has that name.", [f"STANDINGS {guess}"])
    raise Refusal(f"There is no game or tournament of that name. Try STANDINGS {known[0]}.")


def _show_standings(ctx: CommandContext, tournament: LockedTournament) -> None:
    row = tournament.row
    if tournament.forming:
        ctx.say(f"The tournament {row.name} has not started.")
        ctx.reply.blocks.append(ranking.rules(row.size))
    elif row.status == Status.CLOSED:
        ctx.say(f"The tournament {row.name} was called off.")
    else:
        if not tournament.live:
            ctx.reply.say(ranking.verdict(tournament, ctx.person), "strong")
        ctx.reply.blocks += ranking.standings(tournament, ctx.person)
