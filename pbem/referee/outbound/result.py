"""The result of a game, as blocks."""

from sqlmodel import col, select

from pbem.kit.page import Block, Heading, Score, Scores, Text
from pbem.referee.outbound.news import News, news_blocks
from pbem.referee.outbound.viewer import Viewer
from pbem.referee.site import Site
from pbem.referee.tables import standings, talk
from pbem.referee.tables.honours import awards, deeds_at
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.mentions import mention
from pbem.referee.tables.names import SeatNamer
from pbem.referee.tables.notice import LongSection, reply_options
from pbem.store.models import LIVE, Member, Role, Table


def result_page(site: Site, viewer: Viewer, news: News) -> list[Block]:
    """Who won, how it ended, and then all that the game reveals."""
    table, member, namer = viewer.table, viewer.member, viewer.namer
    dossier = namer.story(table.dossier)
    sections = [at for at, block in enumerate(dossier) if at and isinstance(block, Heading)]
    second = min(sections, default=len(dossier))
    is_all_told = dossier or table.match.over
    shown = [] if is_all_told else namer.blocks(table.game.show(table.view(member)))
    blocks = [viewer.headline(viewer.standing()), *namer.blocks([_scores(table)])]
    if member.role == Role.GONE:
        blocks.append(Text(f"You were {member.seat}, until you left the table."))
    blocks += _rematch_offer(site, table, member)
    if not talk.why_not(table, member):
        blocks.append(reply_options(("To talk it over", "SAY <message>"), main=False))
    dossier[second:second] = _honours(table, namer)
    blocks += [*shown, LongSection("dossier", dossier)]
    if told := news_blocks(viewer, news, shown):
        blocks += told if news.is_the_whole_story else [Heading("How it ended"), *told]
    return blocks


def _scores(table: LockedTable) -> Scores:
    game, match = table.game, table.match
    scores = game.scores(match.state)
    places = standings.places(scores, game.winners(match.state) if match.over else [])
    return Scores(
        [Score(seat, scores[seat], colour=seat) for seat in sorted(scores, key=places.__getitem__)]
    )


def _honours(table: LockedTable, namer: SeatNamer) -> list[Block]:
    found = deeds_at(table) if table.match.over else ()
    deeds = ((honour, member.id, amount) for honour, member, amount in found)
    names = {member.id: mention(member) for member in table.members}
    return namer.blocks(awards(deeds, names, {m.id: m.seat or "" for m in table.members}))


def _rematch_offer(site: Site, table: LockedTable, member: Member) -> list[Block]:
    if member.role != Role.SEATED or table.row.tournament_id:
        return []
    opened = select(Table.id).where(Table.name == table.row.rematch, col(Table.status).in_(LIVE))
    if table.row.rematch and table.session.exec(opened).first():
        return [
            Text(f"The rematch is at {table.row.rematch}."),
            reply_options(("To go there", f"STATUS {table.row.rematch}")),
        ]
    if site.may_host(table.people[member.id].address or "@"):
        return [reply_options(("To play again", "REMATCH"))]
    return []
