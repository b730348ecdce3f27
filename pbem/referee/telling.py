"""Sentences about a table and its people that several mails share."""

import re

from pbem.durations import tell_duration
from pbem.kit.words import count, listing
from pbem.referee.orders import orders_of
from pbem.referee.room import Room
from pbem.store.models import Member, Role, Status, Table

_MENTION = re.compile(r"<@(\d+)>")


def label(room: Room, member: Member, reader: Member) -> str:
    """A member as this reader may know them. Names are quoted, being their owners' words."""
    person = room.people.get(member.id)
    seat = member.seat if room.started else None
    if seat:
        if member.id == reader.id:
            return f"{seat} (you)"
        return f'{seat} ("{member.name}")' if person else f"{seat} (a bot)"
    if member.id == reader.id:
        return "you"
    if person is None:
        return "a bot"
    if person.address and member.supplied and reader.person_id == room.table.host_id:
        return person.address
    # An invitation carries no free text, and a name is free text.
    if reader.role == Role.INVITED or not person.proved:
        return "the host" if person.id == room.table.host_id else "a guest"
    return f'"{member.name if room.started else person.known_as}"'


def with_names(room: Room, text: str, reader: Member) -> str:
    members = {str(member.id): member for member in room.members}
    return _MENTION.sub(
        lambda found: label(room, members[found[1]], reader) if found[1] in members else found[0],
        text,
    )


def pace(table: Table) -> str:
    if not table.deadline:
        return "There is no deadline."
    weekends = ", not counting weekends" if table.weekend_zone else ""
    return f"Each move is due within {tell_duration(table.deadline)}{weekends}."


def waiting_for(room: Room, reader: Member) -> str:
    table = room.table
    if not room.live:
        return "The game is over." if room.started else "The table is closed."
    if table.status == Status.PAUSED:
        return "The game is paused."
    if room.started:
        return f"The table is waiting for {room.match.awaited}."
    missing = [label(room, member, reader) for member in room.having(Role.INVITED)]
    unclaimed = table.players - len(room.seated) - len(missing)
    if unclaimed:
        missing.append(count(unclaimed, "more player"))
    return f"The table is waiting for {listing(missing)}."


def numbered_orders(member: Member) -> list[str]:
    return [f"#{number} is {order}" for number, order in enumerate(orders_of(member), 1)]
