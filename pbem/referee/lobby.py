"""Opening a table and filling its seats."""

import secrets
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import count
from typing import Any

from pbem.durations import DAY, read_duration, tell_duration
from pbem.kit import Option, Refusal
from pbem.kit.match import AnyGame
from pbem.kit.options import read_options
from pbem.referee import limits, play
from pbem.referee.room import Room, mention
from pbem.referee.vocabulary import TABLE
from pbem.referee.work import Work
from pbem.resources import DATA
from pbem.store.models import Member, Person, Role, Status, Table

INVITATIONS_LAST = 7 * DAY
_USUAL_DEADLINE = 3 * DAY
_LONGEST_DEADLINE = 30 * DAY


def table_options(game: AnyGame, shortest: float) -> list[Option]:
    def length(typed: str, least: float) -> float:
        seconds = 0 if typed.rstrip("smhd") == "0" or typed == "off" else read_duration(typed)
        if seconds is None or seconds > _LONGEST_DEADLINE or (typed != "off" and seconds < least):
            raise ValueError(typed)
        return seconds

    def name(typed: str) -> str:
        if not TABLE.read(typed) or typed == "all":
            raise ValueError(typed)
        return typed

    longest = tell_duration(_LONGEST_DEADLINE)
    return [
        Option.whole(
            "players", "How many seats; those left over are open to anyone", game.players, None
        ),
        Option.whole("bots", "How many seats bots play", range(game.players[-1]), 0),
        Option("name", "The table's name", name, "3 to 20 letters, digits or hyphens"),
        Option(
            "deadline",
            "The time for each decision",
            lambda typed: length(typed, shortest),
            f"off, or from {tell_duration(shortest)} to {longest}, written like 12h or 3d",
            max(_USUAL_DEADLINE, shortest),
        ),
        Option(
            "grace",
            "Extra time after the deadline",
            lambda typed: length(typed, 0),
            f"up to {longest}, written like 0s, 30m or 12h",
        ),
        Option.switch("weekends", "Whether the clock runs at weekends", True),
    ]


def plan_table(
    work: Work, host: Person, game: AnyGame, guests: int, typed: Mapping[str, str]
) -> tuple[Table, int]:
    """The table that `NEW` asks for and its number of bots, or a refusal. Nothing is stored."""
    if not work.site.may_host(host.address or "@"):
        raise Refusal("Only some people may open tables here. LIST shows the tables open to you.")
    values = read_options([*table_options(game, work.site.min_deadline), *game.options], typed)
    taken = 1 + guests + values["bots"]
    players = values["players"] or max(taken, game.players[0])
    if taken > min(players, game.players[-1]):
        most = f"players={players}" if values["players"] else f"at most {game.players[-1]} players"
        raise Refusal(f"You, your guests and the bots are {taken}, but the table has {most}.")
    if values["name"] and work.table_id(values["name"]):
        raise Refusal(f"There is already a table called {values['name']}. Choose another name.")
    own: dict[str, Any] = {option.name: values[option.name] for option in game.options}
    table = Table(
        name=values["name"] or _made_up_name(work),
        game=game.name,
        rules_version=game.version,
        host_id=host.id,
        options=dict(typed),
        setup=game.setup(own, work.site.facilities),
        players=players,
        open_seats=players - taken,
        deadline=values["deadline"] or None,
        grace=values["deadline"] / 6 if values["grace"] is None else values["grace"],
        weekend_zone=None if values["weekends"] else host.timezone,
        created=work.now,
        expires=work.now + INVITATIONS_LAST,
        seed=secrets.token_hex(32),
    )
    return table, values["bots"]


def open_table(
    work: Work, host: Person, game: AnyGame, guests: Sequence[Person], typed: Mapping[str, str]
) -> tuple[Room, Member]:
    """The caller seats the host, which starts the game if nobody else is needed."""
    table, bots = plan_table(work, host, game, len(guests), typed)
    limits.spend(work, limits.TABLES, host.address)
    work.session.add(table)
    work.session.flush()
    room = work.room(table.id)
    member = room.admit(host, Role.INVITED)
    for _ in range(bots):
        room.admit(None, Role.SEATED)
    return room, member


def invite(work: Work, room: Room, guest: Person, *, supplied: bool) -> None:
    host = work.session.get_one(Person, room.table.host_id)
    present = room.member_for(guest.id)
    if present and present.role != Role.WATCHING:
        raise Refusal(f"{guest.address} is already invited or seated.")
    limits.spend(work, limits.INVITATIONS, host.address)
    limits.spend(work, limits.INVITATIONS_TO_ONE, f"{host.address} {guest.address}")
    if present:
        present.role = Role.GONE
    member = room.admit(guest, Role.INVITED)
    member.invited, member.supplied = True, supplied
    if guest.unsubscribed or guest.banned or guest.bouncing:
        member.role = Role.GONE
        room.confide(room.host, f"We cannot write to {mention(member)}, so that seat is empty.")
        return
    room.table.expires = work.now + INVITATIONS_LAST
    room.wake([member])


def make_place(room: Room) -> None:
    """Find a seat for one more: an empty one, else an open one, else a new one."""
    table = room.table
    if empty_seats(room):
        return
    if table.open_seats:
        table.open_seats -= 1
    elif table.players < room.game.players[-1]:
        table.players += 1
    else:
        raise Refusal(f"All {table.players} seats are spoken for. UNINVITE somebody first.")


def empty_seats(room: Room) -> int:
    """Seats that are neither taken, offered to somebody nor open to all."""
    table = room.table
    return table.players - len(room.seated) - len(room.having(Role.INVITED)) - table.open_seats


def seat(room: Room, member: Member, claim: str | None) -> None:
    member.role, member.seat = Role.SEATED, claim
    claims = [other.seat for other in room.seated]
    room.game.check_claims(claims + [None] * (room.table.players - len(claims)))
    if len(claims) == room.table.players:
        play.start(room)


def close(room: Room, why: str) -> None:
    room.announce(f"This table is closed: {why}")
    play.end(room, Status.CLOSED)


def _made_up_name(work: Work) -> str:
    words = _name_words()
    for attempt in count():
        name = f"{secrets.choice(words['first'])}-{secrets.choice(words['second'])}"
        if attempt > 2:
            name += f"-{secrets.randbelow(10 ** min(attempt, 6))}"
        if not work.table_id(name):
            break
    return name


@cache
def _name_words() -> dict[str, list[str]]:
    return tomllib.loads((DATA / "table-names.toml").read_text(encoding="utf-8"))
