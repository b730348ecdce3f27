"""Commands that a mail mentions only at the moment when they would help."""

from collections import Counter
from collections.abc import Iterable

from pbem.durations import DAY
from pbem.kit.page import Block, Text
from pbem.referee.notice import first_of_each_group, reply_options
from pbem.referee.tables.deadlines import MAX_ABSENCE
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.names import SeatNamer
from pbem.referee.tables.play import calling_off, played_by_bot, playing_on
from pbem.store.history import EventRow
from pbem.store.models import Member, Role, Status

FLOOD = 5
"""A mail with so many messages from one speaker offers to mute them."""
_SHORT_ABSENCE_DAYS = 3


def orders_hint(table: LockedTable, member: Member) -> list[Block]:
    """Offers standing orders to a player who has none, if other people will wait for them."""
    people = [other for other in table.seated if not played_by_bot(other)]
    idle = table.row.status == Status.PLAYING and not table.waits_for(member)
    if not idle or member.orders or not people[1:] or all(member is not p for p in people):
        return []
    namer = SeatNamer(table, member)
    orders = [namer.choice(order) for order in table.game.suggested_orders(table.view(member))]
    if not orders:
        return []
    return [
        Text("To save a wait, answer in advance. Nobody else sees it.", "small"),
        first_of_each_group(orders, namer.typed),
    ]


def away_hint(member: Member) -> list[Block]:
    """Offers AWAY in a reminder, as long as an absence would still move the deadline."""
    if member.due is None or member.away_used + _SHORT_ABSENCE_DAYS * DAY > MAX_ABSENCE:
        return []
    hint = ("To get more time", f"AWAY {_SHORT_ABSENCE_DAYS}d")
    return [reply_options(hint, main=False)]


def going_on_hint(table: LockedTable, member: Member) -> list[Block]:
    """Offers a way out of a pause, or a part in a vote to call the game off."""
    row = table.row
    if row.status == Status.PAUSED and row.paused_by_host and member is table.host:
        return [reply_options(("To go on with the game", "RESUME"))]
    if table.live and calling_off(table) and member in playing_on(table):
        return [reply_options(("To call the game off too", "CALL OFF"), main=False)]
    return []


def mute_hint(table: LockedTable, member: Member, events: Iterable[EventRow]) -> list[Block]:
    """Offers MUTE for each other player who floods the mail that shows these events."""
    if not table.live or member.role not in (Role.SEATED, Role.WATCHING):
        return []
    messages = Counter(event.speaker_id for event in events)
    loud = [o.seat for o in table.seated if o is not member and messages[o.id] >= FLOOD]
    if not loud:
        return []
    namer = SeatNamer(table, member)
    hints = [(namer.text(f"To hear no more talk from {seat}"), f"MUTE {seat}") for seat in loud]
    return [reply_options(*hints, main=False)]
