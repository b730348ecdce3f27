"""What a member sees of a table before its game starts, as blocks."""

from collections.abc import Sequence

from sqlmodel import select

from pbem.kit.page import Block, Buttons, Choice, Items, Text
from pbem.kit.words import listing
from pbem.referee.notice import Headline, reply_options
from pbem.referee.outbound.outlook import faster_offer, outlook, recommendation
from pbem.referee.site import Site
from pbem.referee.tables import lobby, table_talk
from pbem.referee.tables.describe import pace, waiting_for
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.mentions import mention
from pbem.referee.tables.names import SeatNamer
from pbem.store.models import Member, Table


def invitation_page(
    table: LockedTable, member: Member, news: Sequence[Block], *, is_whole: bool
) -> list[Block]:
    game = table.game
    lead = f"{_who_invites(table, member)} to play {game.title}."
    answers = reply_options(("To play", "JOIN"), ("To say no", "DECLINE"))
    if not is_whole:
        return [*news, Text(f"{lead} {_company(table, member)}"), answers]
    blocks = [Headline(lead), *news, Text(f"{_company(table, member)} {_terms(table)}")]
    blocks += [*outlook(table), answers, Items(game.pitch)]
    blocks.append(Text(game.revealed, "small"))
    if seats := lobby.free_claims(table):
        claims = [Choice(f"JOIN AS {seat}", "To pick a seat", seat) for seat in seats]
        blocks.append(Buttons(choices=claims))
    return [*blocks, reply_options(("To read the rules", f"RULES {game.name}"), main=False)]


def _who_invites(table: LockedTable, member: Member) -> str:
    """A host's address is shown only to those whose addresses the host typed."""
    theirs = select(Table.name).join(Member).where(Member.person_id == member.person_id)
    is_a_rematch = table.session.exec(theirs.where(Table.rematch == table.row.name)).first()
    again = " again" if is_a_rematch else ""
    if (host := table.host) is None:
        return f"You are invited{again}"
    name, address = SeatNamer(table, member).mentions(mention(host)), table.people[host.id].address
    if member.supplied and address:
        name = address if name == "The host" else f"{name} ({address})"
    return f"{name} invites you{again}"


def _company(table: LockedTable, member: Member) -> str:
    namer = SeatNamer(table, member)
    seated = listing(namer.all_of(table.seated)) or "nobody"
    return f"Seated so far: {seated}, at a table for {table.row.players}."


def _terms(table: LockedTable) -> str:
    return " ".join([pace(table.row, table.game), *table.game.describe(table.row.setup)])


def lobby_page(
    site: Site, table: LockedTable, member: Member, *, is_whole: bool = True
) -> list[Block]:
    """Unless it `is_whole`, it leaves out the options and the advice, which are said once."""
    game, row, is_host = table.game, table.row, member is table.host
    blocks: list[Block] = [
        Text(waiting_for(table, member), "strong"),
        Text(_company(table, member)),
    ]
    if is_whole:
        blocks += [Text(_terms(table)), *outlook(table)]
        blocks += [*faster_offer(site, table), *recommendation(table)] if is_host else []
    if row.open_seats:
        blocks.append(Text(f"Anyone can take an open seat by sending JOIN {row.name} to us."))
    hints = _hints_for_the_host(table) if is_host else [("To leave", "LEAVE")]
    hints += [] if table_talk.why_not(table, member) else [("To say hello", "SAY <message>")]
    blocks.append(reply_options(*hints, main=bool(lobby.empty_seats(table))))
    if is_host and is_whole:
        how = f"To change an option, reply with it, as in deadline=1d. HELP {game.name} lists them."
        blocks.append(Text(how, "small"))
    return blocks


def _hints_for_the_host(table: LockedTable) -> list[tuple[str, str]]:
    hints = []
    if lobby.has_room(table):
        hints += [("To invite somebody", "INVITE <address>"), ("To seat a bot", "INVITE bot")]
    if lobby.can_start(table):
        hints.append(("To begin with those seated", "START"))
    return [*hints, ("To call it off", "CLOSE")]
