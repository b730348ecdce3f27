"""What a member sees of a table before its game starts, as blocks."""

from collections.abc import Sequence

from sqlmodel import select

from pbem.kit.page import Block, Heading, Items, Text
from pbem.kit.words import listing
from pbem.referee.notice import reply_options
from pbem.referee.outbound.outlook import faster_offer, outlook, recommendation
from pbem.referee.site import Site
from pbem.referee.tables import lobby
from pbem.referee.tables.describe import label, pace, waiting_for
from pbem.referee.tables.locked_table import LockedTable
from pbem.store.models import Member, Table


def invitation_page(
    table: LockedTable, member: Member, news: Sequence[Block], *, with_names: bool
) -> list[Block]:
    """A name is free text, so only somebody who has written to us should be shown any."""
    game, row = table.game, table.row
    blocks = [
        Text(f"You are invited {_occasion(table, member)} to play {game.title} by mail.", "strong"),
        *news,
        Text(f"The table is for {row.players}. {pace(row, game)} You play by replying."),
    ]
    if with_names and table.seated:
        people = [table.people.get(other.id) for other in table.seated]
        names = [f'"{person.known_as}"' if person else "a bot" for person in people]
        blocks.append(Text(f"Seated so far: {listing(names)}."))
    blocks += [*outlook(table), reply_options(("To play", "JOIN"), ("To say no", "DECLINE"))]
    blocks += [Heading("How it goes"), Items(game.pitch)]
    blocks.append(Text(" ".join([game.revealed, *game.describe(row.setup)])))
    if seats := lobby.free_claims(table):
        blocks.append(Text(f"To pick a seat, reply JOIN AS and one of {listing(seats, 'or')}."))
    return [*blocks, reply_options(("For the full rules", f"RULES {game.name}"), main=False)]


def _occasion(table: LockedTable, member: Member) -> str:
    """A host's address is shown only to those whose addresses the host knew."""
    if member.supplied and (host := table.host):
        return f"by {table.people[host.id].address}"
    theirs = select(Table.name).join(Member).where(Member.person_id == member.person_id)
    earlier = table.session.exec(theirs.where(Table.rematch == table.row.name)).first()
    return f"to a rematch of {earlier or 'your last game'},"


def lobby_page(site: Site, table: LockedTable, member: Member) -> list[Block]:
    game, row = table.game, table.row
    seated = listing([label(table, other, member) for other in table.seated]) or "nobody"
    blocks = [
        Text(waiting_for(table, member), "strong"),
        Text(f"Seated so far: {seated}. It starts when all {row.players} are here."),
        Text(" ".join([pace(row, game), *game.describe(row.setup)])),
        *outlook(table),
    ]
    if member is table.host:
        blocks += [*faster_offer(site, table), *recommendation(table)]
    if row.open_seats:
        blocks.append(Text(f"Anyone can take an open seat by sending JOIN {row.name} to us."))
    hints = _hints_for_the_host(table) if member is table.host else [("To leave", "LEAVE")]
    blocks.append(reply_options(*hints, main=bool(lobby.empty_seats(table))))
    if member is table.host:
        how = "Until the start you can change an option by replying with it, as in deadline=1d."
        blocks.append(Text(f"{how} They are listed under HELP {game.name}.", "small"))
    return blocks


def _hints_for_the_host(table: LockedTable) -> list[tuple[str, str]]:
    hints = []
    if lobby.has_room(table):
        hints += [("To invite somebody", "INVITE <address>"), ("To seat a bot", "INVITE bot")]
    if lobby.can_start(table):
        hints.append(("To begin with those seated", "START"))
    return [*hints, ("To call it off", "CLOSE")]
