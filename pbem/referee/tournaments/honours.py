"""The honours of all of a tournament's games, added up."""

from pbem.kit.page import Block
from pbem.referee.tables.honours import Deeds, awards, deeds_at
from pbem.referee.tournaments.locked_tournament import LockedTournament


def honours_of(tournament: LockedTournament) -> list[Block]:
    rows = tournament.table_rows() if tournament.installed_game else ()
    tables = [table for row in rows if (table := tournament.tx.table(row.id)).match.over]
    deeds = [
        Deeds(honour, entrant.id, amount)
        for table in tables
        for honour, member, amount in deeds_at(table)
        if (entrant := tournament.entrant_for(member.person_id)) and entrant.was_drawn
    ]
    return awards(deeds, {each.id: each.name for each in tournament.entrants}, {})
