"""What a member sees of a table before its game starts, as blocks."""

from collections.abc import Sequence

from pbem.kit.page import Block, Buttons, Choice, Items, Text
from pbem.kit.words import listing
from pbem.referee.outbound.teaching import faster_offer, recommendation
from pbem.referee.outbound.viewer import Viewer
from pbem.referee.site import Site
from pbem.referee.tables import lobby, talk
from pbem.referee.tables.describe import outlook, terms
from pbem.referee.tables.mentions import mention
from pbem.referee.tables.notice import Headline, reply_options
from pbem.store.models import Role


def lobby_page(site: Site, viewer: Viewer, news: Sequence[Block], *, is_whole: bool) -> list[Block]:
    """Unless it `is_whole`, it leaves out the rules, options and advice, which are said once."""
    table, member, row = viewer.table, viewer.member, viewer.table.row
    seated = listing(viewer.namer.all_of(table.seated)) or "nobody"
    company = f"Seated so far: {seated}, at a table for {row.players}."
    about = Text(f"{company} {terms(table)} {outlook(table)}".strip() if is_whole else company)
    if member.role == Role.INVITED:
        return _invitation(viewer, [*news, about], is_whole=is_whole)
    blocks = [*news, Text(viewer.standing(), "strong"), about]
    advises = is_whole and member is table.host
    if advises:
        blocks += [*faster_offer(site, table), *recommendation(table)]
    if row.open_seats:
        blocks.append(Text(f"Anyone can take a seat with JOIN {row.name}."))
    hints = _hints_for_the_host(viewer) if member is table.host else [("To leave", "LEAVE")]
    hints += [] if talk.why_not(table, member) else [("To say hello", "SAY <message>")]
    blocks.append(reply_options(*hints, main=bool(lobby.empty_seats(table))))
    if advises:
        how = f"To change an option, reply as in deadline=1d. HELP {row.game} lists them."
        blocks.append(Text(how, "small"))
    return blocks


def _invitation(viewer: Viewer, about: Sequence[Block], *, is_whole: bool) -> list[Block]:
    game = viewer.table.game
    lead = f"{_who_invites(viewer)} to play {game.title}."
    answers = reply_options(("To play", "JOIN"), ("To say no", "DECLINE"))
    if not is_whole:
        return [Text(lead, "strong"), *about, answers]
    blocks = [Headline(lead), *about, answers, Items(game.pitch), Text(game.revealed, "small")]
    if seats := lobby.free_claims(viewer.table):
        blocks.append(Buttons(choices=[Choice(f"JOIN AS {s}", "To pick a seat", s) for s in seats]))
    return [*blocks, reply_options(("To read the rules", f"RULES {game.name}"), main=False)]


def _who_invites(viewer: Viewer) -> str:
    """A host's address is shown only to those whose addresses the host typed."""
    table, member = viewer.table, viewer.member
    if (host := table.host) is None:
        return "You are invited"
    name, address = viewer.namer.mentions(mention(host)), table.people[host.id].address
    if member.supplied and address:
        name = address if name == "The host" else f"{name} ({address})"
    return f"{name} invites you"


def _hints_for_the_host(viewer: Viewer) -> list[tuple[str, str]]:
    hints = []
    if lobby.has_room(viewer.table):
        hints += [("To invite somebody", "INVITE <address>"), ("To seat a bot", "INVITE bot")]
    if lobby.can_start(viewer.table):
        hints.append(("To begin with those seated", "START"))
    return [*hints, ("To call it off", "CLOSE")]
