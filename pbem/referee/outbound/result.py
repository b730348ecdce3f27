"""The record that goes with a result, and the offer of another game."""

from sqlmodel import col, select

from pbem.kit.page import Block, Text
from pbem.mail.message import Attachment
from pbem.referee.notice import reply_options
from pbem.referee.outbound.state_json import json_attachment
from pbem.referee.site import Site
from pbem.referee.tables.locked_table import LockedTable
from pbem.store.models import LIVE, Member, Role, Table


def record_attachment(table: LockedTable) -> Attachment:
    return json_attachment("record.json", table.record)


def rematch_offer(site: Site, table: LockedTable, member: Member) -> list[Block]:
    if member.role != Role.SEATED or table.row.tournament_id:
        return []
    opened = select(Table.id).where(Table.name == table.row.rematch, col(Table.status).in_(LIVE))
    if table.row.rematch and table.session.exec(opened).first():
        return [Text(f"The rematch is at {table.row.rematch}.")]
    if site.may_host(table.people[member.id].address or "@"):
        return [reply_options(("To play again", "REMATCH"))]
    return []
