"""The mails that everybody in a tournament gets."""

from collections.abc import Sequence

from pbem.kit.page import Heading, Text
from pbem.kit.words import listing
from pbem.referee.notice import Notice
from pbem.referee.tournaments import honours, ranking
from pbem.referee.tournaments.locked_tournament import LockedTournament
from pbem.store.models import Person, Role


def invitation(tournament: LockedTournament, guest: Person) -> Notice:
    return tournament.notice(guest, "invitation", "Invitation")


def heats_are_over(tournament: LockedTournament, reader: Person) -> Notice:
    finalists = [entrant for entrant in ranking.ranked(tournament) if entrant.is_finalist]
    names = listing([ranking.name_of(entrant, reader) for entrant in finalists])
    notice = tournament.notice(reader, "standings", "The heats are over")
    notice.say(f"The heats are over. The final is between {names}.", "strong")
    if all(entrant.person_id != reader.id for entrant in finalists):
        notice.suggest("To follow it", f"WATCH {tournament.table_rows()[-1].name}")
    notice.blocks += ranking.standings(tournament, reader)
    return notice


def closing(tournament: LockedTournament, readers: Sequence[Person]) -> list[Notice]:
    awards = honours.honours_of(tournament)
    notices = [tournament.notice(reader, "closing", "The tournament is over") for reader in readers]
    for notice in notices:
        notice.say(ranking.verdict(tournament, notice.person), "strong")
        notice.blocks += [Heading("Honours and dishonours"), *awards] if awards else []
        notice.blocks += ranking.standings(tournament, notice.person)
        notice.blocks.append(
            Text(f"The seed of the tournament was {tournament.row.seed}.", "small")
        )
    return notices


def called_off(tournament: LockedTournament, reader: Person, why: str = "") -> Notice:
    notice = tournament.notice(reader, "closing", "Called off")
    ending = f": {why}" if why else "."
    notice.say(f"The tournament {tournament.row.name} is called off{ending}", "strong")
    return notice


def latest(tournament: LockedTournament, reader: Person) -> Notice | None:
    """Makes the latest bulletin again after a bounce. In the heats, the tables' mail says all."""
    entrant = tournament.entrant_for(reader.id)
    if tournament.live and entrant and entrant.role == Role.INVITED:
        return invitation(tournament, reader)
    if reader not in tournament.readers():
        return None
    if tournament.row.champion_id:
        return closing(tournament, [reader])[0]
    if not tournament.live:
        return called_off(tournament, reader)
    if any(each.is_finalist for each in tournament.entrants):
        return heats_are_over(tournament, reader)
    return tournament.notice(reader, "news", "News") if reader is tournament.organiser else None
