"""Commands that open a table, or take or give up a place at one."""

from pbem.kit import Move, Refusal
from pbem.referee import departures, lobby, play
from pbem.referee.call import Call, require_forming, require_live
from pbem.referee.commands.catalogue import Trust, command
from pbem.referee.room import Room, mention
from pbem.referee.vocabulary import split_details
from pbem.store.models import Member, Role

_MOST_WATCHERS = 20


def guest_addresses(call: Call, addresses: list[str]) -> list[str]:
    """The server itself is dropped with a refusal, and the host quietly: they have a seat."""
    if any(map(call.work.site.is_own, addresses)):
        raise Refusal("That is this server's own address. For a bot, use bots=1 or INVITE bot.")
    return [address for address in addresses if address != call.person.address]


def _check_new(call: Call, move: Move) -> None:
    addresses, options, _ = split_details(move.get("details") or "")
    game = call.work.site.games[move["game"]]
    lobby.plan_table(call.work, call.person, game, len(guest_addresses(call, addresses)), options)


@command(
    "NEW <game> [<details>]",
    "Open a table; add WITH and addresses, and options like deadline=1d",
    "starting",
    needs=Trust.SURE,
    fruitful=True,
    precheck=_check_new,
)
def new(call: Call, move: Move) -> None:
    work = call.work
    addresses, options, _ = split_details(move.get("details") or "")
    guests = [work.person(address) for address in guest_addresses(call, addresses)]
    room, host = lobby.open_table(work, call.person, work.site.games[move["game"]], guests, options)
    call.say(f"Your table is called {room.table.name}.")
    _sit(call, room, host, None)
    for guest in guests:
        lobby.invite(work, room, guest, supplied=True)


@command(
    "JOIN [<table>] [AS <seat>]",
    "Take a seat",
    "starting",
    aliases=("JOIN GAME", "JOIN TABLE", "JOIN THE GAME", "JOIN THE TABLE", "JOIN NOW"),
    fruitful=True,
)
def join(call: Call, move: Move) -> None:
    name = move.get("table")
    names_the_game = name and name in call.work.site.games and not call.work.table_id(name)
    _join(call, call.room(None if names_the_game else name), move.get("seat"))


def _join(call: Call, room: Room, claim: str | None) -> None:
    require_forming(room)
    member = room.member_for(call.person.id)
    if member and member.role == Role.SEATED:
        call.attend(room, member)
        lobby.seat(room, member, claim or member.seat)
        call.say(f"You have claimed the seat {claim}." if claim else "You already have a seat.")
        return
    if not member or member.role != Role.INVITED:
        if not room.table.open_seats:
            raise Refusal(
                f"There is no open seat at {room.table.name}. Ask its host to invite you."
            )
        room.table.open_seats -= 1
        member = member or room.admit(call.person, Role.INVITED)
    call.say(f"You have a seat at {room.table.name}.")
    room.announce(f"A seat was taken by {mention(member)}.", key=False)
    _sit(call, room, member, claim)


def _sit(call: Call, room: Room, member: Member, claim: str | None) -> None:
    call.attend(room, member)
    call.person.unsubscribed = False
    member.name = call.person.known_as
    member.contribution = play.contribution(call.message_id)
    lobby.seat(room, member, claim)


@command("DECLINE", "Turn down an invitation", "starting", fruitful=True, before_start=True)
@command(
    "LEAVE",
    "Give up a seat before the start, or stop watching",
    "starting",
    aliases=("WITHDRAW",),
    fruitful=True,
    before_start=True,
)
def leave(call: Call, move: Move) -> None:
    room, member = call.place()
    require_live(room)
    if room.started and member.role == Role.SEATED:
        raise Refusal("The game has started. To leave it for good, send RESIGN.")
    declined = member.role == Role.INVITED
    departures.leave(room, member)
    call.say("You have declined the invitation." if declined else "You have left the table.")


@command("WATCH <table>", "Follow a game's public events", "starting", aliases=("OBSERVE",))
def watch(call: Call, move: Move) -> None:
    room = call.room(move["table"])
    require_live(room)
    member = room.member_for(call.person.id)
    if member and member.role != Role.WATCHING:
        raise Refusal("You have a place at that table yourself. STATUS shows it.")
    if not member and len(room.having(Role.WATCHING)) >= _MOST_WATCHERS:
        raise Refusal(f"That table already has {_MOST_WATCHERS} watchers.")
    call.person.unsubscribed = False
    call.attend(room, member or room.admit(call.person, Role.WATCHING))
    call.say(f"You are watching {room.table.name}. To stop, reply LEAVE.")


@command("REMATCH", "Play again with the same people and options", "starting", fruitful=True)
def rematch(call: Call, move: Move) -> None:
    work, old = call.work, call.room()
    member = old.member_for(call.person.id)
    if old.live or not old.started or not member or member.role != Role.SEATED:
        raise Refusal("A rematch is for the players of a finished game. Reply to its result.")
    if old.table.rematch and (waiting := work.room_named(old.table.rematch)).live:
        _join(call, waiting, None)
        return
    others = (old.people.get(other.id) for other in old.seated if other is not member)
    guests = [person for person in others if person and person.address]
    options = {name: value for name, value in old.table.options.items() if name != "name"}
    options |= {"players": str(old.table.players), "bots": str(old.table.players - 1 - len(guests))}
    room, host = lobby.open_table(
        work, call.person, work.site.games[old.game.name], guests, options
    )
    old.table.rematch = room.table.name
    call.say(f"The rematch is at {room.table.name}.")
    _sit(call, room, host, None)
    for guest in guests:
        lobby.invite(work, room, guest, supplied=False)
