"""From the heats to the final, and on to a champion."""

from collections.abc import Sequence
from random import Random

from pbem.kit.words import count
from pbem.referee.notice import Notice
from pbem.referee.tables import lobby, play
from pbem.referee.tables.lifecycle import GameEnded
from pbem.referee.tables.transaction import Transaction
from pbem.referee.tables.transitions import change_role, change_status
from pbem.referee.tournaments import bulletins, dropouts, options, ranking, schedule
from pbem.referee.tournaments.locked_tournament import LockedTournament
from pbem.store.models import Entrant, Role, Status, Table

FEWEST_PLAYERS = 2
_NAME_STEM = 14
"""Leaves room for "-final" in a table's name."""
_GAME_MISSING = "its game is no longer installed here."

Seats = Sequence[tuple[Entrant, str | None]]
"""Each player of a table, and the seat that they claim."""


def start_heats(tournament: LockedTournament) -> list[Notice]:
    """Start all the heats at once, so that they take no longer than one game."""
    row, players = tournament.row, tournament.with_role(Role.SEATED)
    if not tournament.installed_game:
        return call_off(tournament, _GAME_MISSING)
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
    started = (
        f"The heats have started, with {len(players)} players at {count(len(tables), 'table')}."
    )
    return [tournament.tell_organiser(started)]


def on_game_ended(tx: Transaction, ended: GameEnded) -> list[Notice]:
    table = tx.table(ended.table_id)
    if table.row.tournament_id is None:
        return []
    # Under its lock, exactly one of the tables that end at the same time sees that it is the last.
    tournament = LockedTournament(tx, table.row.tournament_id)
    if not tournament.live:
        return []
    ranking.record(tournament, table, played_out=ended.played_out)
    dropouts.withdraw_spent_invitations(tournament)
    tournament.row.tables_left -= 1
    if tournament.row.tables_left:
        return []
    return _finish(tournament) if table.row.heat is None else _start_final(tournament)


def call_off(tournament: LockedTournament, why: str) -> list[Notice]:
    notices = [bulletins.called_off(tournament, reader, why) for reader in tournament.readers()]
    tables = tournament.live_tables()
    _end(tournament, Status.CLOSED if tournament.forming else Status.OVER)
    for table in tables:
        table.announce(f"The tournament is called off: {why}")
        play.end(table, Status.OVER)
    return notices


def _start_final(tournament: LockedTournament) -> list[Notice]:
    finalists = ranking.contenders(tournament)[: tournament.row.size]
    if len(finalists) < FEWEST_PLAYERS:
        return _finish(tournament)
    if not tournament.installed_game:
        return call_off(tournament, _GAME_MISSING)
    _open_table(tournament, "final", None, [(entrant, None) for entrant in finalists])
    for entrant in finalists:
        entrant.is_finalist = True
    return [bulletins.heats_are_over(tournament, reader) for reader in tournament.readers()]


def _finish(tournament: LockedTournament) -> list[Notice]:
    _end(tournament, Status.OVER)
    if contenders := ranking.contenders(tournament):
        tournament.row.champion_id = contenders[0].id
    return bulletins.closing(tournament, tournament.readers())


def _end(tournament: LockedTournament, status: Status) -> None:
    change_status(tournament.row, status)
    tournament.row.ended, tournament.row.expires = tournament.tx.now, None


def _open_table(tournament: LockedTournament, suffix: str, heat: int | None, seats: Seats) -> None:
    """Bots fill it up if the game needs more players."""
    tx, event, game = tournament.tx, tournament.row, tournament.game
    wanted = f"{event.name[:_NAME_STEM].rstrip('-')}-{suffix}"
    row = Table(
        name=lobby.free_name(tx, None) if tx.name_is_taken(wanted) else wanted,
        game=event.game,
        rules_version=event.rules_version,
        host_id=event.organiser_id,
        tournament_id=event.id,
        heat=heat,
        options=options.for_a_table(game, event.options),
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
    stage = f"heat {heat} of {event.heats}" if heat else "the final"
    table.announce(f"This is {stage} in the tournament {event.name}. To resign is to leave it all.")
    play.start(table)
    event.tables_left += 1
