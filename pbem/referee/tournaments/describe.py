"""How a tournament stands, as each of its mails tells it."""

from collections.abc import Iterator

from sqlmodel import col, select

from pbem.durations import DAY, format_duration
from pbem.kit.page import Block, Facts, Heading, Items, Text
from pbem.kit.words import count, listing
from pbem.referee.dates import format_time
from pbem.referee.notice import reply_options
from pbem.referee.tables.describe import pace
from pbem.referee.tournaments import entry, ranking
from pbem.referee.tournaments.locked_tournament import LockedTournament
from pbem.store.models import LIVE, Entrant, Member, Person, Role, Status, Table

_SLOWEST_TABLE = 1.3
"""The heats wait for the last of their tables, which takes about so many times a game's mean."""


def state_for(tournament: LockedTournament, reader: Person) -> list[Block]:
    entrant = tournament.entrant_for(reader.id)
    if not tournament.live:
        return []
    if not tournament.installed_game:
        return [Text("The tournament waits, as its game is not installed here at present.")]
    if entrant and entrant.role == Role.INVITED:
        return list(_invitation(tournament, entrant, reader))
    if reader is tournament.organiser:
        return list((_answers if tournament.forming else _hold_ups)(tournament))
    if not entrant or entrant.role == Role.GONE:
        may_return = entrant and entrant.may_return and tournament.forming
        return (
            [reply_options(("If you change your mind", "JOIN"), main=False)] if may_return else []
        )
    return list((_waiting if tournament.forming else _own_tables)(tournament, reader))


def _invitation(tournament: LockedTournament, entrant: Entrant, reader: Person) -> Iterator[Block]:
    """It holds no words of the organiser's, and so is of no use to a spammer."""
    game, row = tournament.game, tournament.row
    what = "take over a place in" if entrant.replaces_id else "play in"
    by = tournament.organiser.address or "its organiser"
    yield Text(f"You are invited by {by} to {what} a tournament of {game.title} by mail.", "strong")
    yield reply_options(("To play", "JOIN"), ("To say no", "DECLINE"))
    yield from _format(tournament)
    yield Heading("How a game goes")
    yield Items(game.pitch)
    yield Text(" ".join([game.revealed, *game.describe(row.table_columns["setup"])]))
    yield reply_options(("For the full rules", f"RULES {game.name}"), main=False)
    if row.expires:
        yield Text(f"Please answer by {format_time(row.expires, reader.timezone)}.", "small")
    yield Text("To get no more mail from us, reply UNSUBSCRIBE.", "small")


def _format(tournament: LockedTournament) -> Iterator[Block]:
    game, row = tournament.game, tournament.row
    table = Table(**row.table_columns)
    games = "one game" if row.heats == 1 else f"{row.heats} games at the same time"
    yield Text(
        f"Everyone plays {games}, at tables of up to {row.size}, and the best {row.size} then play "
        f"a final. {pace(table, game)} You play by replying."
    )
    if (days := game.expected_days(table.setup, row.size, 0)) and (table.deadline or DAY) >= DAY:
        length = format_duration(round(days * (_SLOWEST_TABLE + 1)) * DAY)
        yield Text(f"It takes about {length} if everyone looks at their mail once a day.")
    if caveat := game.caveat(row.size):
        yield Text(caveat)


def _starts_when(tournament: LockedTournament, reader: Person) -> str:
    by = format_time(tournament.row.expires or 0, reader.timezone)
    if not tournament.with_role(Role.INVITED):
        return f"Too few are in to play. Unless more join by {by}, it is called off."
    return f"It starts when all have answered, or else on {by} with those who are in."


def _waiting(tournament: LockedTournament, reader: Person) -> Iterator[Block]:
    joined, invited = (len(tournament.with_role(role)) for role in (Role.SEATED, Role.INVITED))
    yield Text(f"In so far: {joined}. Yet to answer: {invited}. {_starts_when(tournament, reader)}")
    yield reply_options(("To leave", "LEAVE"), main=False)


def _answers(tournament: LockedTournament) -> Iterator[Block]:
    groups = {"In": Role.SEATED, "Yet to answer": Role.INVITED, "Out": Role.GONE}
    yield Text(_starts_when(tournament, tournament.organiser), "strong")
    yield Facts(
        [
            (f"{title} ({len(those)})", listing([_address(tournament, each) for each in those]))
            for title, role in groups.items()
            if (those := tournament.with_role(role))
        ]
    )
    hints = []
    if entry.can_start(tournament):
        hints.append(("To begin with those who are in", "START"))
    if tournament.with_role(Role.INVITED):
        hints.append(("To remind the others", "NUDGE"))
    hints += [("To invite somebody", "INVITE <address>"), ("To call it off", "CLOSE")]
    yield reply_options(*hints, main=False)
    yield from _format(tournament)
    if tournament.row.created == tournament.tx.now:
        yield Text(ranking.rules(tournament.row.size), "small")


def _address(tournament: LockedTournament, entrant: Entrant) -> str:
    """Names an entrant to the organiser, who supplied the address and so may see it."""
    person = tournament.people[entrant.id]
    return "you" if person is tournament.organiser else person.address or person.known_as


def _progress(tournament: LockedTournament) -> Text:
    rows = tournament.table_rows()
    if rows[-1].heat is None:
        return Text(f"The final is under way at {rows[-1].name}.")
    left = tournament.row.tables_left
    return Text(
        f"The heats are under way, with {left} of {count(len(rows), 'game')} still in play."
    )


def _own_tables(tournament: LockedTournament, reader: Person) -> Iterator[Block]:
    yield _progress(tournament)
    own = [
        r.name for r in tournament.tx.live_tables(reader) if r.tournament_id == tournament.row.id
    ]
    if own:
        yield Text(
            f"You are at {listing(own)}. Each table has its own mail: reply to that to move."
        )
    yield reply_options(("To see the points", f"STANDINGS {tournament.row.name}"), main=False)


def _hold_ups(tournament: LockedTournament) -> Iterator[Block]:
    yield _progress(tournament)
    rows = [row for row in tournament.table_rows() if row.status in LIVE]
    at_them = col(Member.table_id).in_([row.id for row in rows])
    members = tournament.tx.session.exec(select(Member).where(at_them, Member.role == Role.SEATED))
    seated = members.all()
    for row in rows:
        lines = _awaited(tournament, [member for member in seated if member.table_id == row.id])
        yield Heading(f"At {row.name}")
        yield Items(["The game is paused."] if row.status == Status.PAUSED else lines)
    yield reply_options(
        ("To see this again", "STATUS"),
        ("To see the points", f"STANDINGS {tournament.row.name}"),
        ("To remind all who are awaited", "NUDGE"),
        ("To give a table more time", "EXTEND <table> 2d"),
        ("To replace a player", "REPLACE <their address> WITH <another, or bot>"),
        ("To call it off", "CLOSE"),
        main=False,
    )


def _awaited(tournament: LockedTournament, seated: list[Member]) -> list[str]:
    organiser, lines = tournament.organiser, []
    # A missed deadline may be a secret from the others at a table, as a translator's is.
    plays_here = any(member.person_id == organiser.id for member in seated)
    for member in seated:
        entrant = tournament.entrant_for(member.person_id)
        who = member.name + (f" ({_address(tournament, entrant)})" if entrant else "")
        if not member.person_id:
            lines.append(f"A bot has the seat {member.seat}.")
        elif member.stand_in and not plays_here:
            lines.append(f"A bot stands in for {who}.")
        elif member.decision is not None:
            person = tournament.tx.session.get_one(Person, member.person_id)
            remarks = {
                f"due {format_time(member.due or 0, organiser.timezone)}": member.due,
                "away": (person.away_until or 0) > tournament.tx.now,
                "mail bounces": person.bouncing,
                f"has missed {count(member.missed, 'deadline')}": member.missed and not plays_here,
            }
            said = [remark for remark, holds in remarks.items() if holds]
            lines.append(", ".join([f"Waiting for {who}", *said]) + ".")
    return lines or ["It is not waiting for any person."]
