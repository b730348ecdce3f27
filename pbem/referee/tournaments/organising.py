"""What a tournament's organiser or a moderator can do there. None of it shows a game's secret."""

from pbem.durations import read_duration
from pbem.kit import Move, Refusal
from pbem.kit.words import count
from pbem.referee.actor import Trust
from pbem.referee.commands import hosting, moderating, naming
from pbem.referee.commands.catalogue import Position, Scope
from pbem.referee.commands.context import CommandContext
from pbem.referee.tables.deadlines import HOST_DELAY
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.transitions import change_role
from pbem.referee.tournaments import addressing, dropouts, opening, stages
from pbem.referee.tournaments.addressing import at_a_tournament
from pbem.referee.tournaments.locked_tournament import FEWEST_PLAYERS, LockedTournament
from pbem.store.models import IN_PLAY, Entrant, Role


def _entrant(ctx: CommandContext, tournament: LockedTournament, move: Move, typed: str) -> Entrant:
    person = naming.person_meant(move, typed, naming.entrants_of(ctx.tx, tournament.row.id))
    if person and (entrant := tournament.entrant_for(person.id)):
        return entrant
    raise Refusal(f"You have not invited {typed} to this tournament.")


@at_a_tournament("UNINVITE")
def uninvite(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    entrant = _entrant(ctx, tournament, move, address := move["person"])
    if entrant.was_drawn:
        raise Refusal(f"The games have started. To take them out, send REPLACE {address} WITH bot.")
    if entrant.role == Role.SEATED and entrant.person_id != ctx.person.id:
        tournament.tell(tournament.people[entrant.id], "The organiser has taken back your place.")
    if entrant.role != Role.GONE:
        change_role(entrant, Role.GONE)
    entrant.may_return = False
    ctx.say(f"You have uninvited {address}.")
    stages.start_if_all_answered(tournament)


@at_a_tournament("START")
def start(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    tournament.require_forming()
    if not tournament.can_start:
        raise Refusal(f"It takes at least {FEWEST_PLAYERS} players. Wait for more to join.")
    stages.start_heats(tournament)


@at_a_tournament("CLOSE")
def close(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    if not tournament.forming:
        addressing.require_proof(ctx)
    stages.call_off(tournament, "its organiser has decided so.")


@at_a_tournament("NUDGE")
def nudge(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    named = [_entrant(ctx, tournament, move, move["person"])] if move.get("person") else []
    people, reminded = {each.person_id for each in named or tournament.entrants}, 0
    for table in _tables_meant(tournament):
        theirs = [member for member in table.seated if member.person_id in people]
        reminded += hosting.remind(ctx, table, "The organiser", theirs)
    for entrant in () if tournament.only_table else tournament.with_role(Role.INVITED):
        if entrant.person_id in people and hosting.may_remind_guest(ctx, f"entrant {entrant.id}"):
            guest = tournament.people[entrant.id]
            tournament.send(guest, "news", "Reminder, your answer", show_result=True)
            reminded += 1
    hosting.tell_of_reminders(ctx, reminded)


def _tables_meant(tournament: LockedTournament) -> list[LockedTable]:
    if table := tournament.only_table:
        table.require(*IN_PLAY)
    return [table] if table else tournament.live_tables()


@at_a_tournament("EXTEND")
def extend(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    seconds = read_duration(move["duration"]) or 0
    if tournament.forming:
        latest = ctx.tx.now + HOST_DELAY
        tournament.row.expires = min((tournament.row.expires or 0) + seconds, latest)
        ctx.say("Those who have not answered have more time.")
        return
    timed = [t for t in _tables_meant(tournament) if any(member.due for member in t.seated)]
    tables = [table for table in timed if not table.has_seated(ctx.person)]
    if not tables:
        raise Refusal("You cannot rule where you play." if timed else "No deadline is running.")
    for table in tables:
        hosting.extend_as_host(table, seconds, "The organiser")
    where = f"{len(tables)} tables" if tables[1:] else tables[0].row.name
    ctx.say(f"You have extended the deadline at {where}.")
    if own := len(timed) - len(tables):
        ctx.say(f"That leaves out {count(own, 'table')} where you play, and so cannot rule.")


@at_a_tournament("PAUSE", "RESUME")
def pause(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    raise Refusal("A tournament is never paused. To give everyone more time, send EXTEND 2d.")


def _check_replace(ctx: CommandContext, move: Move) -> None:
    if all(row.organiser_id != ctx.person.id for row in ctx.tx.live_tournaments(ctx.person)):
        raise Refusal(
            "Only a moderator or a tournament's organiser can replace a player. A bot stands in "
            "for anyone who misses two deadlines in a row."
        )


@Scope.TOURNAMENT.command(
    "REPLACE <addresses>",
    "Give the first player's place to the second, or to a bot",
    needs=Trust.SURE,
    aliases="SWAP",
    precheck=_check_replace,
    plain_at=Position.ORGANISING,
    says=("(replace|swap) <addresses>",),
    means="Replace <addresses>",
    risk="grave",
)
def replace(ctx: CommandContext, move: Move) -> None:
    tournament = addressing.own_tournament(ctx)
    addressing.require_organiser(ctx, tournament)
    old, _, new = move["addresses"].partition(" WITH ")
    entrant = _entrant(ctx, tournament, move, old)
    if not entrant.was_drawn:
        raise Refusal(f"{old} has no seat. Before the start, use UNINVITE and INVITE.")
    if entrant is tournament.seated(ctx.person):
        raise Refusal("To leave it yourself, send RESIGN.")
    dropouts.require_impartial(tournament, entrant, ctx.person, "a moderator")
    if new == "bot":
        dropouts.take_out(tournament, entrant, "The organiser")
        ctx.say(f"{old} is out of the tournament, and bots have any seats.")
        return
    if not dropouts.seats_of(tournament, entrant):
        raise Refusal(f"{old} has no game under way that somebody could take over.")
    if any(each.replaces_id == entrant.id for each in tournament.with_role(Role.INVITED)):
        raise Refusal("Somebody is already invited to take that place. UNINVITE them first.")
    named = naming.person_meant(move, new, naming.entrants_of(ctx.tx, tournament.row.id))
    guest = opening.guest_at(ctx, (named and named.address) or new)
    if dropouts.was_knocked_out(tournament, guest, entrant):
        dropouts.take_over(tournament, entrant, guest)  # they have already agreed to play
    elif opening.send_invitations(ctx, tournament, [guest]):
        tournament.enter(guest, Role.INVITED).replaces_id = entrant.id
        ctx.say(f"{new} is invited, and takes over from {old} on joining.")


@at_a_tournament("ADMIN REPLACE")
def replace_by_ruling(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    """A place in a tournament goes as a whole, so that the newcomer's games count."""
    table, old, person = moderating.check_replacement(ctx, move)
    people = [m.person_id for m in table.members if m.seat == old.seat and m.person_id]
    if not (entrant := people and tournament.entrant_for(people[-1])):
        raise Refusal("That bot only fills the table, and has no place in the tournament.")
    dropouts.require_impartial(tournament, entrant, ctx.person, "another moderator")
    if person:
        dropouts.take_over(tournament, entrant, person, "A moderator")
    else:
        dropouts.take_out(tournament, entrant, "A moderator")
        tournament.report(entrant, f"was taken out by a moderator. {dropouts.BOTS_HAVE_THE_SEATS}")


@at_a_tournament("ADMIN TERMINATE")
def call_off_by_ruling(ctx: CommandContext, tournament: LockedTournament, move: Move) -> None:
    tournament.require_live()
    if tournament.seated(ctx.person):
        raise Refusal(f"You play in {tournament.row.name}, so another moderator must rule on it.")
    moderating.log_ruling(ctx, move.heading())
    stages.call_off(tournament, "a moderator has decided so.")
    ctx.say(f"Done: {move.heading()}")
