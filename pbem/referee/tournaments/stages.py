"""From the heats to the final, and on to a champion."""

from collections.abc import Sequence
from random import Random

from sqlmodel import Session, col, select, update

from pbem.durations import HOUR
from pbem.referee.tables import lobby, play
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.transaction import Transaction
from pbem.referee.tables.transitions import change_role, change_status
from pbem.referee.tournaments import dropouts, mail, ranking, schedule
from pbem.referee.tournaments.locked_tournament import FEWEST_PLAYERS, LockedTournament
from pbem.store.models import Entrant, Role, Status, Table, Tournament

_NOT_A_TABLES = ("name", "playing", "heats", "size")
_NAME_STEM = 14
"""Leaves room for "-final" in a table's name."""
_GAME_MISSING = "its game is no longer installed here."

Seats = Sequence[tuple[Entrant, str | None]]
"""Each player of a table, and the seat that they claim."""


def due(session: Session, until: float) -> Sequence[int]:
    return session.exec(select(Tournament.id).where(col(Tournament.expires) <= until)).all()


def put_off(session: Session, tournament_id: int, until: float) -> None:
    """Make it due again in an hour, so that a failure to start it holds up nothing else."""
    its = update(Tournament).where(col(Tournament.id) == tournament_id)
    session.exec(its.where(col(Tournament.expires) <= until).values(expires=until + HOUR))


def stop_waiting(tx: Transaction, tournament_id: int) -> None:
    """Start the tournament or call it off, now that the invitations have lapsed."""
    tournament = LockedTournament(tx, tournament_id)
    if tournament.forming and tournament.can_start:
        start_heats(tournament)
    elif tournament.forming:
        call_off(tournament, "too few people joined it in time.")


def start_if_all_answered(tournament: LockedTournament) -> None:
    if tournament.forming and tournament.can_start and not tournament.with_role(Role.INVITED):
        start_heats(tournament)


def start_heats(tournament: LockedTournament) -> None:
    """Start all the heats at once, so that they take no longer than one game."""
    row, players = tournament.row, tournament.with_role(Role.SEATED)
    if not tournament.installed_game:
        call_off(tournament, _GAME_MISSING)
        return
    for silent in tournament.with_role(Role.INVITED):
        change_role(silent, Role.GONE)
    change_status(row, Status.PLAYING)
    row.expires = None
    for entrant in players:
        entrant.was_drawn, entrant.name = True, tournament.people[entrant.id].known_as
    rng = Random(tournament.luck("schedule"))
    heats = schedule.draw(tournament.game, len(players), row.heats, row.size, rng)
    tables = [(heat, table) for heat, its in enumerate(heats, 1) for table in its]
    for number, (heat, table) in enumerate(tables, 1):
        seats = [(players[place.player], place.claim) for place in table]
        _open_table(tournament, str(number), heat, seats)
    tournament.tell(tournament.organiser, f"{len(players)} players have taken their seats.")


def on_game_ended(tx: Transaction, table: LockedTable) -> None:
    if table.row.tournament_id is None:
        return
    # Under its lock, exactly one of the tables that end at the same time sees that it is the last.
    tournament = LockedTournament(tx, table.row.tournament_id)
    if not tournament.live:
        return
    ranking.record(tournament, table)
    dropouts.withdraw_spent_invitations(tournament)
    tournament.row.tables_left -= 1
    if tournament.row.tables_left:
        return
    contenders = ranking.contenders(tournament)
    if table.row.heat is None or len(contenders) < FEWEST_PLAYERS:
        _end(tournament, Status.OVER)
        tournament.row.champion_id = contenders[0].id if contenders else None
        mail.send_closing(tournament, tournament.readers())
    elif tournament.installed_game:
        finalists = contenders[: tournament.row.size]
        _open_table(tournament, "final", None, [(entrant, None) for entrant in finalists])
        for entrant in finalists:
            entrant.is_finalist = True
        mail.send_standings(tournament, tournament.readers())
    else:
        call_off(tournament, _GAME_MISSING)


def call_off(tournament: LockedTournament, why: str) -> None:
    mail.send_called_off(tournament, tournament.readers(), why)
    _end(tournament, Status.CLOSED if tournament.forming else Status.OVER)
    for table in tournament.live_tables():
        table.announce(f"The tournament is called off: {why}")
        play.end(table, Status.OVER)


def _end(tournament: LockedTournament, status: Status) -> None:
    change_status(tournament.row, status)
    tournament.row.ended, tournament.row.expires = tournament.tx.now, None


def _open_table(tournament: LockedTournament, suffix: str, heat: int | None, seats: Seats) -> None:
    """Bots fill it up if the game needs more players."""
    tx, event, game = tournament.tx, tournament.row, tournament.game
    wanted = f"{event.name[:_NAME_STEM].rstrip('-')}-{suffix}"
    typed = {**game.faster, **event.options}  # for a rematch
    row = Table(
        name=lobby.free_name(tx, None) if tx.name_is_taken(wanted) else wanted,
        game=event.game,
        rules_version=event.rules_version,
        host_id=event.organiser_id,
        tournament_id=event.id,
        heat=heat,
        options={name: value for name, value in typed.items() if name not in _NOT_A_TABLES},
        players=max(len(seats), game.players[0]),
        created=tx.now,
        seed=tournament.luck(f"table {suffix}"),
        **event.table_columns,
    )
    table = lobby.store_table(tx, row)
    lobby.seat_bots(table, row.players - len(seats))
    for entrant, claim in seats:
        member = table.add_member(tournament.people[entrant.id], Role.SEATED, seat=claim)
        member.contribution = entrant.contribution
    stage = f"heat {heat}" if heat else "the final"
    table.announce(f"This is {stage} of {event.name}. If you resign, you leave the tournament.")
    play.start(table)
    event.tables_left += 1
