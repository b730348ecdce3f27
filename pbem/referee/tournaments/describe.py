"""How a tournament stands: in a line for a receipt or news, and as a whole on request."""

from collections.abc import Iterator

from sqlmodel import col, select

from pbem.durations import DAY, format_duration
from pbem.kit.page import Block, Facts, Heading, Items, Text
from pbem.kit.words import count, listing
from pbem.referee.commands.inspecting import remarks_on
from pbem.referee.dates import format_time
from pbem.referee.tables.describe import pace
from pbem.referee.tables.notice import reply_options
from pbem.referee.tournaments.locked_tournament import LockedTournament
from pbem.store.models import LIVE, Entrant, Member, Person, Role, Status, Table

_SLOWEST_TABLE = 1.3
"""The heats wait for the last of their tables, which takes about so many times a game's mean."""


def state_for(tournament: LockedTournament, reader: Person, *, is_whole: bool) -> Iterator[Block]:
    entrant, forming = tournament.entrant_for(reader.id), tournament.forming
    role = entrant.role if entrant else Role.GONE
    if not tournament.installed_game:
        yield Text("The tournament waits, as its game is not installed here at present.")
    elif entrant and role == Role.INVITED:
        yield from _invitation(tournament, entrant, is_whole=is_whole)
    elif reader is tournament.organiser and is_whole:
        yield from (_answers if forming else _hold_ups)(tournament)
    elif reader is tournament.organiser:
        yield _progress(tournament, reader)
        yield reply_options(("To see how it stands, and what you can do", "STATUS"), main=False)
    elif role == Role.SEATED and forming:
        yield _progress(tournament, reader)
        yield reply_options(("To leave", "LEAVE"), main=False)
    elif role == Role.SEATED:
        yield from _own_tables(tournament, reader)
    elif entrant and entrant.may_return and forming:
        yield reply_options(("If you change your mind", "JOIN"), main=False)


def _invitation(tournament: LockedTournament, guest: Entrant, *, is_whole: bool) -> Iterator[Block]:
    """It holds no message from the organiser, and so is of no use to a spammer."""
    game, row, host = tournament.game, tournament.row, tournament.organiser
    who = f"{host.name} ({host.address})" if host.name else host.address or "Its organiser"
    what = "take over a place in " if guest.replaces_id else ""
    yield Text(f"{who} invites you to {what}a tournament of {game.title}.", "strong")
    yield reply_options(("To play", "JOIN"), ("To say no", "DECLINE"))
    if not is_whole:
        return
    if row.expires:
        yield Text(f"Answer by {format_time(row.expires, tournament.people[guest.id].timezone)}.")
    yield from _format(tournament)
    yield Items(game.pitch)
    yield Text(game.revealed, "small")
    yield reply_options(("To read the rules", f"RULES {game.name}"), main=False)
    yield Text("UNSUBSCRIBE stops our mail.", "small")


def terms(tournament: LockedTournament) -> str:
    row = tournament.row
    games = "one game" if row.heats == 1 else f"{row.heats} parallel games"
    return (
        f"Each player has {games}, at tables of up to {row.size}, and the best {row.size} play a "
        f"final. {pace(Table(**row.table_columns), tournament.game)}"
    )


def _format(tournament: LockedTournament) -> Iterator[Block]:
    game, size, table = tournament.game, tournament.row.size, Table(**tournament.row.table_columns)
    yield Text(" ".join([terms(tournament), *game.describe(table.setup)]))
    if (days := game.expected_days(table.setup, size, 0)) and (table.deadline or DAY) >= DAY:
        length = format_duration(round(days * (_SLOWEST_TABLE + 1)) * DAY)
        yield Text(f"It takes about {length} if everyone answers daily.")
    if caveat := game.caveat(size):
        yield Text(caveat)


def _progress(tournament: LockedTournament, reader: Person) -> Text:
    if not tournament.forming:
        last, left = tournament.table_rows()[-1], tournament.row.tables_left
        if last.heat is None:
            return Text(f"The final is under way at {last.name}.")
        return Text(f"The heats are under way, with {count(left, 'game')} still in play.")
    by = format_time(tournament.row.expires or 0, reader.timezone)
    joined, invited = (len(tournament.with_role(role)) for role in (Role.SEATED, Role.INVITED))
    if not invited and not tournament.can_start:
        return Text(f"Too few have joined. Unless more do by {by}, it is called off.")
    return Text(
        f"Joined so far: {joined} of {joined + invited}. It starts when all have answered, or "
        f"on {by} at the latest."
    )


def _answers(tournament: LockedTournament) -> Iterator[Block]:
    groups = {"In": Role.SEATED, "Yet to answer": Role.INVITED, "Out": Role.GONE}
    yield _progress(tournament, tournament.organiser)
    yield Facts(
        [
            (f"{title} ({len(those)})", listing([tournament.called(each) for each in those]))
            for title, role in groups.items()
            if (those := tournament.with_role(role))
        ]
    )
    hints = [("To begin with those who are in", "START")] if tournament.can_start else []
    if tournament.with_role(Role.INVITED):
        hints.append(("To remind those who have not answered", "NUDGE"))
    hints.append(("To see how points are counted", f"STANDINGS {tournament.row.name}"))
    hints += [("To invite somebody", "INVITE <address>"), ("To call it off", "CLOSE")]
    yield reply_options(*hints, main=False)
    yield from _format(tournament)


def _own_tables(tournament: LockedTournament, reader: Person) -> Iterator[Block]:
    yield _progress(tournament, reader)
    tables = tournament.tx.live_tables(reader)
    if own := listing([row.name for row in tables if row.tournament_id == tournament.row.id]):
        yield Text(f"You are at {own}. To move, reply to that table's own mail.")
    yield reply_options(("To see the points", f"STANDINGS {tournament.row.name}"), main=False)


def _hold_ups(tournament: LockedTournament) -> Iterator[Block]:
    yield _progress(tournament, tournament.organiser)
    rows = [row for row in tournament.table_rows() if row.status in LIVE]
    at_them = col(Member.table_id).in_([row.id for row in rows]), Member.role == Role.SEATED
    seated = tournament.tx.session.exec(select(Member).where(*at_them)).all()
    for row in rows:
        lines = _awaited(tournament, [member for member in seated if member.table_id == row.id])
        yield Heading(f"At {row.name}")
        yield Items(["The game is paused."] if row.status == Status.PAUSED else lines)
    yield reply_options(
        ("To see the points", f"STANDINGS {tournament.row.name}"),
        ("To remind all who are awaited", "NUDGE"),
        ("To give a table more time", "EXTEND <table> 2d"),
        ("To replace a player", "REPLACE <their name> WITH <an address, or bot>"),
        ("To call it off", "CLOSE"),
        main=False,
    )


def _awaited(tournament: LockedTournament, seated: list[Member]) -> list[str]:
    organiser, lines = tournament.organiser, []
    plays_here = any(member.person_id == organiser.id for member in seated)
    for member in seated:
        entrant = tournament.entrant_for(member.person_id)
        who = tournament.called(entrant) if entrant else member.name
        if not member.person_id:
            lines.append(f"A bot has the seat {member.seat}.")
        elif member.stand_in and not plays_here:
            lines.append(f"A bot stands in for {who}.")
        elif member.decision is not None:
            remarks = remarks_on(tournament.tx, member, organiser, plays_here=plays_here)
            lines.append(", ".join([f"Waiting for {who}", *remarks]) + ".")
    return lines or ["It is not waiting for any person."]
