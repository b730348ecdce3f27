"""How a player joins a tournament, leaves it, and asks how it stands."""

from pbem.kit import Move, Refusal
from pbem.kit.errors import Ambiguous
from pbem.kit.words import closest
from pbem.referee.commands.catalogue import Position, Scope
from pbem.referee.commands.context import CommandContext
from pbem.referee.commands.queries import show_game_standings
from pbem.referee.commands.starting import ask_for_a_name
from pbem.referee.tables import play
from pbem.referee.tables.transaction import Transaction
from pbem.referee.tables.transitions import change_role
from pbem.referee.tournaments import dropouts, ranking, stages
from pbem.referee.tournaments.addressing import at_a_tournament, in_context
from pbem.referee.tournaments.locked_tournament import LockedTournament
from pbem.store.models import Entrant, Person, Role, Status


def _own_entrant(ctx: CommandContext, tournament: LockedTournament) -> Entrant:
    tournament.require_live()
    if entrant := tournament.entrant_for(ctx.person.id):
        return entrant
    raise Refusal("You organise this tournament, and do not play in it. CLOSE calls it off.")


@at_a_tournament("JOIN")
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
        stages.start_if_all_answered(tournament)


@at_a_tournament("DECLINE", "LEAVE")
def leave(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    entrant = _own_entrant(ctx, tournament)
    if entrant.role == Role.GONE:
        raise Refusal("You have no place in this tournament now.")
    if entrant.was_drawn:
        raise Refusal("The tournament has started. To leave it for good, send RESIGN.")
    declined = entrant.role == Role.INVITED
    ctx.say("You have declined the invitation." if declined else "You have left the tournament.")
    _strike_off(tournament, entrant, "has declined." if declined else "has left.")


@at_a_tournament("RESIGN")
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


def _strike_off(tournament: LockedTournament, entrant: Entrant, why: str) -> None:
    """Remove somebody who has no seat yet, and tell the organiser why."""
    change_role(entrant, Role.GONE)
    tournament.report(entrant, why)
    stages.start_if_all_answered(tournament)


def on_person_lost(tx: Transaction, person_id: int, *, by_a_bounce: bool) -> None:
    """Nobody waits for an answer that cannot come. Seats are looked after by their tables."""
    person = tx.session.get_one(Person, person_id)
    for row in tx.live_tournaments(person):
        tournament = LockedTournament(tx, row.id)
        entrant = tournament.entrant_for(person.id)
        if tournament.forming and person is tournament.organiser and not by_a_bounce:
            stages.call_off(tournament, "its organiser has left.")
        elif not entrant or entrant.role == Role.GONE:
            continue
        elif entrant.role == Role.INVITED:
            bounced = "cannot be reached: the invitation bounced."
            _strike_off(tournament, entrant, bounced if by_a_bounce else "has declined.")
        elif by_a_bounce:
            tournament.report(entrant, "gets no mail until they write to us, as ours bounces.")
        elif tournament.forming:
            _strike_off(tournament, entrant, "has left.")
        elif dropouts.seats_of(tournament, entrant):
            tournament.report(entrant, f"has left. {dropouts.BOTS_HAVE_THE_SEATS}")


@at_a_tournament("STATUS")
def status(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    entrant = tournament.entrant_for(ctx.person.id)
    is_out = entrant and entrant.role == Role.GONE and ctx.person is not tournament.organiser
    ctx.reply.show_result = True
    if is_out or not tournament.live:
        _show_standings(ctx, tournament)


@Scope.GENERAL.command(
    "STANDINGS [<tournament>]",
    "A tournament's points",
    plain_at=Position.ENTERED | Position.PLAYING | Position.FINISHED,
    says=(
        "tournament (standings|table|points|scores|ranking)",
        "how is the tournament going",
        "how am i doing in the tournament",
        "who is (winning|leading) the tournament",
    ),
    risk="none",
)
def standings(ctx: CommandContext, move: Move) -> None:
    tx, name = ctx.tx, move.get("tournament")
    tournament_id = tx.tournament_id(name) if name else in_context(ctx)
    if tournament_id:
        ctx.reply.title = "The standings"
        _show_standings(ctx, LockedTournament(tx, tournament_id))
        return
    if not name and ctx.actor.context.by_token and ctx.actor.context.table_id:
        show_game_standings(ctx, ctx.table().game)
        return
    known = [*(row.name for row in tx.live_tournaments(ctx.person)), *tx.site.games]
    if name and (guess := closest(name, known)):
        known = [guess]
    why = "There is no game or tournament of that name." if name else "You did not say which."
    raise Ambiguous(why, [f"STANDINGS {each}" for each in known])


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
