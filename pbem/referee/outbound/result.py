"""The result of a game as blocks, and the record that goes with it."""

from sqlmodel import col, select

from pbem.kit.page import Block, Grid, Heading, Text
from pbem.mail.message import Attachment
from pbem.referee.notice import LongSection, reply_options
from pbem.referee.outbound.seat_page import News, news_section, standing
from pbem.referee.outbound.state_json import json_attachment
from pbem.referee.site import Site
from pbem.referee.tables import standings
from pbem.referee.tables.describe import label
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.names import SeatNamer
from pbem.store.models import LIVE, Member, Role, Table


def record_attachment(table: LockedTable) -> Attachment:
    return json_attachment("record.json", table.record)


def result_page(site: Site, table: LockedTable, member: Member, news: News) -> list[Block]:
    namer = SeatNamer(table, member)
    dossier = namer.blocks(table.dossier)
    is_all_told = dossier or table.match.over
    shown = [] if is_all_told else namer.blocks(table.game.show(table.view(member)))
    blocks = [*standing(table, member), Heading("Final scores"), _scores(table, member)]
    blocks += [*news_section(table, member, news, shown), *shown]
    if dossier:
        blocks.append(LongSection("dossier", dossier))
    return [*blocks, *_rematch_offer(site, table, member)]


def _scores(table: LockedTable, reader: Member) -> Grid:
    game, match = table.game, table.match
    scores = game.scores(match.state)
    places = standings.places(scores, game.winners(match.state) if match.over else [])
    ranked = sorted(table.seated, key=lambda member: places[member.seat or ""])
    rows = [[label(table, member, reader), str(scores[member.seat or ""])] for member in ranked]
    return Grid(["Player", "Score"], rows)


def _rematch_offer(site: Site, table: LockedTable, member: Member) -> list[Block]:
    if member.role != Role.SEATED or table.row.tournament_id:
        return []
    opened = select(Table.id).where(Table.name == table.row.rematch, col(Table.status).in_(LIVE))
    if table.row.rematch and table.session.exec(opened).first():
        return [Text(f"The rematch is at {table.row.rematch}.")]
    if site.may_host(table.people[member.id].address or "@"):
        return [reply_options(("To play again", "REMATCH"))]
    return []
