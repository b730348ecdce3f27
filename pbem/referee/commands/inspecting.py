"""The moderators' commands that look into tables, mail and queues."""

from sqlmodel import col, select

from pbem.durations import format_duration
from pbem.kit import Move
from pbem.kit.page import Facts, Heading, Items
from pbem.kit.words import count
from pbem.mailboxes import mailbox_of
from pbem.referee.commands.context import CommandContext
from pbem.referee.commands.moderating import admin
from pbem.referee.dates import format_time
from pbem.referee.tables.describe import pace, waiting_for
from pbem.referee.tables.names import SeatNamer
from pbem.referee.tables.transaction import Transaction
from pbem.store import inbox, queues
from pbem.store.models import LIVE, InboxItem, Member, OutboxItem, Person, Role, Ruling, Table

_MOST_LISTED = 200
_MOST_TRACED = 15


@admin("TABLES", "The tables that are forming or in play")
def tables(ctx: CommandContext, move: Move) -> None:
    live = select(Table).where(col(Table.status).in_(LIVE)).order_by(col(Table.id))
    rows = ctx.tx.session.exec(live.limit(_MOST_LISTED + 1)).all()
    more = len(rows) > _MOST_LISTED
    ctx.say(f"The oldest {_MOST_LISTED} tables:" if more else f"There are {len(rows)} live tables.")
    lines = [
        f"At {row.name}: {row.game} for {row.players}, {row.status}, {count(row.entries, 'move')}"
        for row in rows[:_MOST_LISTED]
    ]
    ctx.reply.blocks.append(Items(lines))


@admin("SHOW <table>", "A table as the public sees it, with its clocks and rulings")
def show(ctx: CommandContext, move: Move) -> None:
    table = ctx.tx.table_named(move["table"])
    blocks, zone = ctx.reply.blocks, ctx.person.timezone
    onlooker = Member(role=Role.WATCHING)
    row, game = table.row, table.game
    ctx.say(f"At {row.name}: {game.title}, {row.status}. {pace(row, game)}")
    ctx.say(waiting_for(table, onlooker))
    seats = []
    for member in (*table.seated, *table.with_role(Role.INVITED)):
        said = [f"Seat: {SeatNamer(table, onlooker).with_seat(member)}"]
        if member is table.host or member.role == Role.INVITED:
            said.append("host" if member is table.host else "invited")
        remarks = remarks_on(ctx.tx, member, ctx.person, plays_here=table.has_seated(ctx.person))
        seats.append(", ".join(said + remarks))
    blocks.append(Items(seats))
    if table.started:
        blocks += table.game.show(table.match.view(None))
    rulings = select(Ruling).where(Ruling.table_id == row.id).order_by(col(Ruling.id))
    if lines := [(format_time(r.at, zone), r.command) for r in ctx.tx.session.exec(rulings)]:
        blocks += [Heading("Rulings"), Facts(lines)]


def remarks_on(tx: Transaction, member: Member, reader: Person, *, plays_here: bool) -> list[str]:
    """A missed deadline may be a secret from the others at a table, as a translator's is."""
    person = tx.session.get_one(Person, member.person_id) if member.person_id else Person()
    remarks = {
        f"due {format_time(member.due or 0, reader.timezone)}": member.may_answer and member.due,
        "away": (person.away_until or 0) > tx.now,
        "mail bounces": person.bouncing,
        f"has missed {count(member.missed, 'deadline')}": member.missed and not plays_here,
    }
    return [remark for remark, holds in remarks.items() if holds]


@admin("TRACE <address>", "What became of mail from and to somebody")
def trace(ctx: CommandContext, move: Move) -> None:
    session, address, zone = ctx.tx.session, move["address"], ctx.person.timezone
    person = ctx.tx.find_person(address)
    states = {
        "not known here": not person,
        "banned": person and person.banned,
        "unsubscribed": person and person.unsubscribed,
        "suspended after a bounce": person and person.bouncing,
    }
    state = ", ".join(name for name, holds in states.items() if holds) or "in good standing"
    ctx.say(f"The address {address} is {state}.")
    spellings = {address, mailbox_of(address), (person and person.address) or address}
    received = session.exec(
        select(InboxItem.arrived, InboxItem.id, InboxItem.outcome)
        .where(col(InboxItem.sender).in_(spellings))
        .order_by(col(InboxItem.id).desc())
        .limit(_MOST_TRACED)
    )
    sent = session.exec(
        select(OutboxItem.created, OutboxItem.outcome)
        .where(col(OutboxItem.recipient).in_(spellings))
        .order_by(col(OutboxItem.id).desc())
        .limit(_MOST_TRACED)
    )
    rows = [(at, f"from them (number {number}), {outcome}") for at, number, outcome in received]
    # The kind of a mail would show when somebody was spoken to, so it is left out.
    rows += [(at, f"to them, {outcome or 'waiting to be sent'}") for at, outcome in sent]
    rows.sort(key=lambda row: row[0])
    ctx.reply.blocks.append(Facts([(format_time(at, zone), what) for at, what in rows]))
    if not rows:
        ctx.say("No mail from or to it is on record.")


@admin("QUEUE", "What is waiting, stuck or set aside")
def queue(ctx: CommandContext, move: Move) -> None:
    session, now = ctx.tx.session, ctx.tx.now
    for name, depth in queues.depths(session).items():
        oldest = f", the oldest for {format_duration(now - depth.oldest)}" if depth.oldest else ""
        trouble = f" The last trouble: {depth.trouble}" if depth.trouble else ""
        ctx.say(f"In the {name}: {depth.waiting} waiting{oldest}.{trouble}")
    found = select(InboxItem.id, InboxItem.arrived, InboxItem.outcome).where(inbox.SET_ASIDE)
    aside, zone = session.exec(found.order_by(col(InboxItem.id).desc())).all(), ctx.person.timezone
    ctx.say(f"Put aside: {count(len(aside), 'mail')}.")
    lines = [(f"Number {n}, {format_time(at, zone)}", why) for n, at, why in aside[:_MOST_TRACED]]
    ctx.reply.blocks.append(Facts(lines))


@admin("RETRY", "Try all of that again now")
def retry(ctx: CommandContext, move: Move) -> None:
    ctx.say(f"Trying again: {count(queues.retry_all(ctx.tx.session), 'item')}.")
