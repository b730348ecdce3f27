"""The ways that people leave tables, stop getting mail, and come back."""

from pbem.referee import clock, lobby, play
from pbem.referee.room import Room, mention
from pbem.referee.work import Work
from pbem.store.models import Member, Person, Role


def leave(room: Room, member: Member) -> None:
    """Give up a place of any kind. In a game under way, a bot takes the seat."""
    role = member.role
    if role == Role.SEATED and room.started:
        room.announce(f"A bot takes over from {mention(member)}, who has left the game.")
        hand_over(room, member, None)
    elif member is room.host and not room.started:
        lobby.close(room, "its host has left.")
    else:
        member.role, member.seat = Role.GONE, None
        if role != Role.WATCHING:
            room.table.open_seats += not member.invited
            verb = "declined" if role == Role.INVITED else "left"
            room.confide(room.host, f"Your guest {mention(member)} has {verb}.")


def hand_over(room: Room, member: Member, person: Person | None) -> Member:
    """The seat and its state go to a new member. The old one's talk, orders and tokens do not."""
    if member is room.host and room.table.paused and room.table.paused_by_host:
        clock.resume(room)
        room.announce("The game goes on, as the host who paused it is gone.")
    play.withdraw_decision(room, member)
    member.role, member.orders = Role.GONE, []
    successor = room.admit(person, Role.SEATED, seat=member.seat)
    play.open_decisions(room)
    return successor


def leave_everywhere(work: Work, person: Person) -> None:
    for room, member in work.places(person):
        leave(room, member)


def unsubscribe(work: Work, person: Person) -> None:
    person.unsubscribed = True
    leave_everywhere(work, person)


def suspend(work: Work, person: Person) -> None:
    """Their mail has bounced for good. Send no more, and tell the hosts of their tables."""
    if person.bouncing:
        return
    person.bouncing = True
    for room, member in work.places(person):
        if member.role == Role.INVITED:
            member.role = Role.GONE
            room.confide(room.host, f"The invitation to {mention(member)} bounced.")
        elif member.role == Role.SEATED and member is not room.host:
            room.confide(
                room.host, f"Mail to {mention(member)} bounces, and stops until they write."
            )


def take_seat_back(room: Room, member: Member) -> None:
    if member.stand_in and member.role == Role.SEATED and room.live:
        member.stand_in, member.missed_in_a_row = False, 0
        room.announce(f"The bot gives the seat back to {mention(member)}.", key=False)
        play.open_decisions(room)
