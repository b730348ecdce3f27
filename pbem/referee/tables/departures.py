"""The ways that people leave tables, stop getting mail, and come back."""

from sqlmodel import col, select

from pbem.durations import DAY, format_duration
from pbem.kit import Refusal
from pbem.referee.tables import absence, deadlines, lobby, play
from pbem.referee.tables.locked_table import LockedTable, Membership
from pbem.referee.tables.mentions import mention
from pbem.referee.tables.transaction import Transaction
from pbem.referee.tables.transitions import change_role, reseat
from pbem.store.models import Member, Person, Role, Status

RESERVED_FOR = 7 * DAY


def leave(table: LockedTable, member: Member) -> None:
    """Give up a place of any kind. In a game under way, a bot takes the seat."""
    role = member.role
    if role == Role.SEATED and table.started:
        table.announce(f"{mention(member)} left the game, and a bot took over.")
        replace_member(table, member, None)
    elif member is table.host and not table.started:
        lobby.close(table, "its host has left.")
    else:
        _end_pause_of(table, member)
        change_role(member, Role.GONE)
        member.seat = None
        if role != Role.WATCHING:
            if not member.invited:
                table.row.open_seats += 1
            verb = "declined" if role == Role.INVITED else "left"
            table.announce_to(table.host, f"Your guest {mention(member)} has {verb}.")


def replace_member(table: LockedTable, member: Member, person: Person | None) -> Member:
    """The seat and its state go to a new member. The old one's talk, orders and tokens do not."""
    _end_pause_of(table, member)
    change_role(member, Role.GONE)
    member.orders = []
    for earlier in table.members if person else ():
        if earlier.seat == member.seat:
            earlier.held_until = None
    successor = table.add_member(person, Role.SEATED, seat=member.seat)
    play.hand_over(table, member, successor)
    if person:
        deadlines.allow_for_a_substitute(table, successor)
    return successor


def make_way_for(table: LockedTable, person: Person, seat: str | None) -> None:
    """Clear the person's other places at the table. Nobody may know the secrets of two seats."""
    for member in table.members:
        if member.person_id != person.id:
            continue
        if member.role == Role.SEATED or member.seat not in (None, seat):
            raise Refusal(f"{person.address} has, or has had, a seat at {table.row.name}.")
        if member.role != Role.GONE:
            change_role(member, Role.GONE)


def _end_pause_of(table: LockedTable, member: Member) -> None:
    if member is table.host and table.row.paused and table.row.paused_by_host:
        deadlines.resume(table)
        table.announce("The game goes on, as the host who paused it is gone.")


def leave_everywhere(tx: Transaction, person: Person) -> None:
    tx.people_lost[person.id] = False
    for table, member in tx.memberships(person):
        leave(table, member)


def unsubscribe(tx: Transaction, person: Person) -> None:
    """It takes one tap, which may be a slip, so their seats are reserved for a while."""
    person.unsubscribed = True
    tx.people_lost[person.id] = False
    for table, member in tx.memberships(person):
        was_seated = member.role == Role.SEATED
        leave(table, member)
        if not (was_seated and table.live):
            continue
        member.held_until = person.seats_held_until = tx.now + RESERVED_FOR
        if table.row.status == Status.PLAYING and all(map(play.played_by_bot, table.seated)):
            _wait_for_return(table, member)


def _wait_for_return(table: LockedTable, member: Member) -> None:
    """The bots would end the game at once. The wait counts as an absence, so that it has an end."""
    if (wait := min(RESERVED_FOR, deadlines.MAX_ABSENCE - member.away_used)) > 0:
        member.away_used += wait
        deadlines.pause(table, wait, by_host=False)
        table.row.paused_for_return = True
        text = f"Only bots are left, so the game waits for {format_duration(wait)}."
        table.announce(text, key=False)


def reserved_seats(tx: Transaction, person: Person) -> list[Membership]:
    """Lists the seats that they gave up by unsubscribing, and can still have back."""
    if (person.seats_held_until or 0) <= tx.now:
        return []
    reserved = select(Member.table_id, Member.id).where(
        Member.person_id == person.id, col(Member.held_until) > tx.now
    )
    tables = [(tx.table(at), id_) for at, id_ in tx.session.exec(reserved.order_by(col(Member.id)))]
    places = [Membership(table, table.member(id_)) for table, id_ in tables]
    return [place for place in places if _is_free(*place)]


def _is_free(table: LockedTable, member: Member) -> bool:
    present = table.member_for(member.person_id)
    if not table.live or (present and present.role != Role.WATCHING):
        return False
    if table.started:
        return member.seat is not None
    has_seat = table.row.open_seats or (member.invited and lobby.empty_seats(table))
    return bool(has_seat) and table.has_game


def return_to_seat(tx: Transaction, table: LockedTable, member: Member) -> None:
    """Give them back a seat that was reserved for them."""
    if not table.started:
        member.held_until = None
        member, before = lobby.admit(table, table.people[member.id]), member
        member.contribution = before.contribution
        table.announce_to(table.host, f"Your guest {mention(member)} is back.")
        table.notify([member])
        lobby.seat(tx, table, member, None)
        return
    assert member.seat
    bot = table.seat_holder(member.seat)
    for other in filter(None, (table.member_for(member.person_id), bot)):
        change_role(other, Role.GONE)
    reseat(member)
    absence.end_stand_in(table, member, key=True)
    play.hand_over(table, bot, member)
    bot.seat = None  # in the game's story it has only stood in for them
    _go_on(table)


def _go_on(table: LockedTable) -> None:
    """Go on with the game, now that a person has the seat that a bot had."""
    if table.row.paused_for_return:
        deadlines.resume(table)
    play.open_decisions(table)


def suspend(tx: Transaction, person: Person) -> None:
    """Their mail has bounced for good. Send no more, and tell the hosts of their tables."""
    if person.bouncing:
        return
    person.bouncing = True
    tx.people_lost[person.id] = True
    for table, member in tx.memberships(person):
        if member.role == Role.INVITED:
            change_role(member, Role.GONE)
            table.announce_to(table.host, f"The invitation to {mention(member)} bounced.")
        elif member.role == Role.SEATED and member is not table.host:
            table.announce_to(
                table.host, f"Mail to {mention(member)} bounces, and stops until they write."
            )


def lift_suspension(tx: Transaction, person: Person) -> None:
    """They are back in touch. Their open decisions are sent again, as they may never have come."""
    for table, member in tx.memberships(person) if person.bouncing else ():
        if table.waits_for(member):
            member.resend_at = member.mail_due = tx.now
    person.bouncing = False


def take_seat_back(table: LockedTable, member: Member) -> None:
    if member.on_holiday and absence.time_away(table, member):
        return
    if member.stand_in and member.role == Role.SEATED and table.live:
        absence.end_stand_in(table, member)
        _go_on(table)
