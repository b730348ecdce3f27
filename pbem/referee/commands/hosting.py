"""The host's commands."""

from pbem.durations import DAY, read_duration, tell_duration
from pbem.kit import Move, Refusal
from pbem.referee import clock, lobby, play
from pbem.referee.call import Call, require_forming, require_under_way
from pbem.referee.commands.catalogue import command
from pbem.referee.commands.starting import guest_addresses
from pbem.referee.room import Room
from pbem.store.models import Role, Status

HOST_DELAY = 14 * DAY
"""How long a host's pauses and extensions may hold up one table, in all."""


@command("INVITE <guests>", "Invite more people by address, or a bot", "host", fruitful=True)
def invite(call: Call, move: Move) -> None:
    room = call.hosted()
    for guest in move["guests"].split(", "):
        require_forming(room)
        lobby.make_place(room)
        if guest == "bot":
            lobby.seat(room, room.admit(None, Role.INVITED), None)
            call.say("A bot has taken a seat.")
        elif guest_addresses(call, [guest]):
            lobby.invite(call.work, room, call.work.person(guest), supplied=True)
            call.say(f"You have invited {guest}.")
        else:
            raise Refusal("You already have a seat yourself.")


@command("UNINVITE <address|bot>", "Take back an invitation or a seat", "host", fruitful=True)
def uninvite(call: Call, move: Move) -> None:
    room, guest = call.hosted(), move["address|bot"]
    require_forming(room)
    for member in room.members:
        person = room.people.get(member.id)
        named = person.address == guest and member.supplied if person else guest == "bot"
        if named and member.role != Role.GONE:
            member.role, member.seat = Role.GONE, None
            room.confide(member, "The host has taken back your invitation.")
            call.say(f"You have uninvited {guest}.")
            return
    raise Refusal("You have not invited them to this table.")


@command("START", "Begin with those who are seated", "host", fruitful=True)
def start(call: Call, move: Move) -> None:
    room = call.hosted()
    require_forming(room)
    if len(room.seated) not in room.game.players:
        raise Refusal(
            f"This game needs at least {room.game.players[0]} players. Wait for more, or send "
            "INVITE bot."
        )
    play.start(room)


@command("CLOSE", "Call off a table that has not started", "host", fruitful=True)
def close(call: Call, move: Move) -> None:
    room = call.hosted()
    require_forming(room)
    lobby.close(room, "its host called it off.")


@command("PAUSE", "Stop the game and its clocks", "host", fruitful=True)
def pause(call: Call, move: Move) -> None:
    room = call.hosted()
    require_playing(room)
    left = _allowance(room, 1)
    clock.pause(room, left, by_host=True)
    room.announce(f"The host has paused the game, for {tell_duration(left)} at most.")


@command("RESUME", "Go on after a pause", "host", fruitful=True)
def resume(call: Call, move: Move) -> None:
    room = call.hosted()
    require_paused(room)
    if not room.table.paused_by_host:
        raise Refusal("A moderator paused this game, so a moderator must resume it.")
    clock.resume(room)
    room.announce("The host has resumed the game.")


@command("EXTEND <duration>", "Give more time for the move that is due", "host", fruitful=True)
def extend(call: Call, move: Move) -> None:
    room = call.hosted()
    require_playing(room)
    seconds = read_duration(move["duration"]) or 0
    _allowance(room, seconds)
    room.table.host_delay += seconds
    extend_deadline(room, seconds, "The host")


def extend_deadline(room: Room, seconds: float, who: str) -> None:
    if not any(member.due for member in room.seated):
        raise Refusal("No deadline is running at that table.")
    clock.extend(room, seconds)
    room.announce(f"{who} has extended the deadline by {tell_duration(seconds)}.")


def require_playing(room: Room) -> None:
    require_under_way(room)
    if room.table.status == Status.PAUSED:
        raise Refusal("This game is paused.")


def require_paused(room: Room) -> None:
    require_under_way(room)
    if room.table.status != Status.PAUSED:
        raise Refusal("This game is not paused.")


def _allowance(room: Room, wanted: float) -> float:
    left = HOST_DELAY - room.table.host_delay
    if wanted > left:
        raise Refusal(
            f"A host can pause or extend a game by {tell_duration(HOST_DELAY)} in all, and you "
            f"have {tell_duration(left)} left. A moderator can give more."
        )
    return left
