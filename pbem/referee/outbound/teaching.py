"""Commands and options that a mail mentions only at the moment when they would help."""

from collections import Counter
from collections.abc import Iterable

from pbem.durations import DAY
from pbem.kit import Choice, Refusal
from pbem.kit.page import Block, Text
from pbem.referee.outbound.viewer import Viewer
from pbem.referee.site import Site
from pbem.referee.tables import options
from pbem.referee.tables.deadlines import MAX_ABSENCE
from pbem.referee.tables.describe import expected_days, in_real_time
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.notice import ReplyOptions, first_of_each_group, reply_options
from pbem.referee.tables.play import is_asked_to_vote, played_by_bot
from pbem.store.history import EventRow
from pbem.store.models import Role, Status

FLOOD = 5
"""A mail with so many messages from one speaker offers to mute them."""
_SHORT_ABSENCE_DAYS = 3
_LEAST_SAVING = 0.2
"""The share of a game's length that a change must save to be offered."""
_LEAST_DAYS_SAVED = 2


def orders_hint(viewer: Viewer) -> list[Block]:
    """Offers standing orders to a player who has none, if other people will wait for them."""
    table, member, namer = viewer.table, viewer.member, viewer.namer
    people = [other.id for other in table.seated if not played_by_bot(other)]
    idle = table.row.status == Status.PLAYING and not viewer.decision
    if not idle or member.orders or not people[1:] or member.id not in people:
        return []
    orders = [namer.choice(order) for order in table.game.suggested_orders(table.view(member))]
    why = Text("To save a wait, answer in advance. Nobody else sees it.", "small")
    return [why, first_of_each_group(orders, namer.typed)] if orders else []


def away_hint(viewer: Viewer) -> list[Block]:
    """Offers AWAY in a reminder, as long as an absence would still move the deadline."""
    member, hint = viewer.member, ("To get more time", f"AWAY {_SHORT_ABSENCE_DAYS}d")
    would_help = member.due and member.away_used + _SHORT_ABSENCE_DAYS * DAY <= MAX_ABSENCE
    is_reminded = member.id in viewer.table.reminders
    return [reply_options(hint, main=False)] if would_help and is_reminded else []


def going_on_hint(viewer: Viewer) -> list[Block]:
    """Offers a way out of a pause, or a part in a vote to call the game off."""
    table, member = viewer.table, viewer.member
    if table.row.status == Status.PAUSED and table.row.paused_by_host and member is table.host:
        return [reply_options(("To go on with the game", "RESUME"))]
    if is_asked_to_vote(table, member):
        return [reply_options(("To call the game off too", "CALL OFF"), main=False)]
    return []


def mute_hint(viewer: Viewer, events: Iterable[EventRow]) -> list[Block]:
    """Offers MUTE for each other player who floods the mail that shows these events."""
    table, member = viewer.table, viewer.member
    messages = Counter(event.speaker_id for event in events)
    hints = [
        (f"To hear no more talk from {viewer.namer.of(other)}", f"MUTE {table.handle(other)}")
        for other in table.seated
        if other is not member and messages[other.id] >= FLOOD
    ]
    may_mute = table.live and member.role in (Role.SEATED, Role.WATCHING)
    return [reply_options(*hints, main=False)] if hints and may_mute else []


def faster_offer(site: Site, table: LockedTable) -> list[Block]:
    """Offers the host the game's faster options, if they would save enough days."""
    game, row = table.game, table.row
    days = expected_days(table, row.setup) if game.faster else None
    if not days:
        return []
    try:
        values = options.read_all(site, game, {**row.options, **game.faster})
        setup = options.setup_for(site, game, values)
    except Refusal:  # the site has changed since NEW, and no longer allows these options
        return []
    fewer = expected_days(table, setup) or days
    if days - fewer < max(_LEAST_DAYS_SAVED, days * _LEAST_SAVING):
        return []
    changes = [note for note in game.describe(setup) if note not in game.describe(row.setup)]
    purpose = f"To finish in about {in_real_time(table, fewer)}"
    command = f"SET {options.as_typed(game.faster)}"
    return [
        ReplyOptions([(purpose, command)], choices=[Choice(command, purpose, "Make it faster")]),
        *([Text(f"What would change: {' '.join(changes)}", "small")] if changes else []),
    ]


def recommendation(table: LockedTable) -> list[Block]:
    """Offers the host the recommended options, for their next game if this one has started."""
    if not (recommended := table.game.recommended(table.row.setup)):
        return []
    typed, purpose = options.as_typed(recommended[0]), recommended[1]
    if table.started:
        return [Text(f"{purpose}, we recommend adding {typed} to your next NEW.")]
    command = f"SET {typed}"
    purpose = f"{purpose} (recommended)"
    return [
        ReplyOptions([(purpose, command)], choices=[Choice(command, purpose, typed)], main=False)
    ]
