"""Opening a table and filling its seats."""

import secrets
from collections.abc import Mapping, Sequence

from pbem.durations import DAY
from pbem.kit import EVERYONE, Refusal
from pbem.kit.match import AnyGame, Match
from pbem.referee.tables import options, play, talk
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.mentions import mention
from pbem.referee.tables.transaction import Transaction
from pbem.referee.tables.transitions import change_role
from pbem.resources import read_toml
from pbem.store.models import Member, Person, Role, Status, Table

INVITATION_LIFETIME = 7 * DAY


def plan_table(
    tx: Transaction, host: Person, game: AnyGame, guests: int, typed: Mapping[str, str]
) -> tuple[Table, int]:
    """The table that `NEW` asks for and its number of bots, or a refusal. Nothing is stored."""
    if not tx.site.may_host(host.address or "@"):
        raise Refusal("Only some people may open tables here. LIST shows the tables open to you.")
    values = options.read_all(tx.site, game, typed)
    taken = values["playing"] + guests + values["bots"]
    players = values["players"] or max(taken, game.players[0])
    if taken > min(players, game.players[-1]):
        most = f"players={players}" if values["players"] else f"at most {game.players[-1]} players"
        who = "You, your guests" if values["playing"] else "Your guests"
        more = " For more, send NEW TOURNAMENT." if guests >= game.players[-1] else ""
        raise Refusal(f"{who} and the bots are {taken}, but the table has {most}.{more}")
    row = Table(
        name=free_name(tx, values["name"]),
        game=game.name,
        rules_version=game.version,
        host_id=host.id,
        host_plays=values["playing"],
        options=dict(typed),
        players=players,
        open_seats=players - taken,
        created=tx.now,
        expires=tx.now + INVITATION_LIFETIME,
        seed=secrets.token_hex(32),
        **options.columns_for(tx.site, game, host, values),
    )
    return row, values["bots"]


def store_table(tx: Transaction, row: Table) -> LockedTable:
    tx.session.add(row)
    tx.session.flush()
    return tx.table(row.id)


def seat_bots(table: LockedTable, bots: int) -> None:
    for _ in range(bots):
        table.add_member(None, Role.SEATED)


def change_options(tx: Transaction, table: LockedTable, typed: Mapping[str, str]) -> bool:
    """Gives whether it made a difference. What was never typed follows its default afresh."""
    row, host = table.row, tx.session.get_one(Person, table.row.host_id)
    row.options = {**row.options, **typed}
    values = options.read_all(tx.site, table.game, row.options)
    columns = options.columns_for(tx.site, table.game, host, values)
    if "players" in typed:
        taken = len(table.seated) + len(table.with_role(Role.INVITED))
        if taken > values["players"]:
            raise Refusal(f"You, your guests and the bots are {taken}. UNINVITE somebody first.")
        columns |= {"players": values["players"], "open_seats": values["players"] - taken}
    changed = {name: value for name, value in columns.items() if getattr(row, name) != value}
    row.sqlmodel_update(changed)
    return bool(changed)


def invite(table: LockedTable, guest: Person, *, supplied: bool) -> None:
    present = table.member_for(guest.id)
    if present and present.role != Role.WATCHING:
        raise Refusal(
            f"{guest.address if supplied else 'That friend'} is already invited or seated."
        )
    if present:
        change_role(present, Role.GONE)
    member = table.add_member(guest, Role.INVITED)
    member.invited, member.supplied = True, supplied
    if guest.unsubscribed or guest.banned or guest.bouncing:
        change_role(member, Role.GONE)
        table.announce_to(
            table.host, f"We cannot write to {mention(member)}, so that seat is empty."
        )
        return
    table.row.expires = table.now + INVITATION_LIFETIME
    table.notify([member])


def admit(table: LockedTable, person: Person) -> Member:
    """Find a seat for somebody who asks for one. A guest who had said no may have an empty one."""
    places = [m for m in table.members if m.person_id == person.id]
    invitation = next((m for m in reversed(places) if m.invited or m.supplied), None)
    returning = invitation if invitation and invitation.invited and empty_seats(table) else None
    if not returning:
        if not table.row.open_seats:
            raise Refusal(f"There is no open seat at {table.row.name}. Ask its host to invite you.")
        table.row.open_seats -= 1
    member = table.member_for(person.id) or table.add_member(person, Role.INVITED)
    if returning:
        member.invited, member.supplied = True, returning.supplied
    return member


def reserve_seat(table: LockedTable) -> None:
    """Find a seat for one more: an empty one, else an open one, else a new one."""
    row = table.row
    if not has_room(table):
        raise Refusal(f"All {row.players} seats are spoken for. UNINVITE somebody first.")
    if empty_seats(table):
        return
    if row.open_seats:
        row.open_seats -= 1
    else:
        row.players += 1


def has_room(table: LockedTable) -> bool:
    row = table.row
    return bool(empty_seats(table) or row.open_seats or row.players < table.game.players[-1])


def can_start(table: LockedTable) -> bool:
    """Says whether the game could start with those who are seated now."""
    claims = [member.seat for member in table.seated]
    return len(claims) in table.game.players and _can_honour(table.game, claims)


def free_claims(table: LockedTable) -> list[str]:
    """The seats that a newcomer can still ask for."""
    game, claims = table.game, [member.seat for member in table.seated]
    claims += [None] * (table.row.players - len(claims) - 1)
    wanted = game.claimable(table.row.players)
    return [claim for claim in wanted if _can_honour(game, [*claims, claim])]


def _can_honour(game: AnyGame, claims: Sequence[str | None]) -> bool:
    try:
        game.check_claims(claims)
    except Refusal:
        return False
    return True


def empty_seats(table: LockedTable) -> int:
    """Seats that are neither taken, offered to somebody nor open to all."""
    row = table.row
    return row.players - len(table.seated) - len(table.with_role(Role.INVITED)) - row.open_seats


def seat(tx: Transaction, table: LockedTable, member: Member, claim: str | None) -> None:
    if member.role != Role.SEATED:  # else they only change their claim
        change_role(member, Role.SEATED)
    member.seat = claim
    talk.deliver_waiting(tx, table)
    start_if_full(table)


def start_if_full(table: LockedTable) -> None:
    """Raises `Refusal` if a table of its size cannot honour the seats that are claimed."""
    claims = [other.seat for other in table.seated]
    table.game.check_claims(claims + [None] * (table.row.players - len(claims)))
    if len(claims) == table.row.players:
        play.start(table)


def has_a_person_moved(table: LockedTable) -> bool:
    return table.row.entries > sum(member.bot_moves + member.missed for member in table.members)


def dealt_a_secret(table: LockedTable) -> bool:
    match, outcome = Match.begin(table.game, table.opening)
    shown = (block for seat in match.seats for block in table.game.show(match.view(seat)))
    is_public = all(tuple(event.audience) == EVERYONE for event in outcome.events)
    return not is_public or any(block.secret for block in shown)


def close(table: LockedTable, why: str) -> None:
    table.announce(f"This table is closed: {why}")
    play.end(table, Status.CLOSED)


def free_name(tx: Transaction, wanted: str | None) -> str:
    """Gives the wanted name if it is free. Without a wish, a name is made up."""
    if wanted and tx.name_is_taken(wanted):
        kind = "table" if tx.table_id(wanted) else "tournament"
        raise Refusal(f"There is already a {kind} called {wanted}. Choose another name.")
    name, attempts, words = wanted, 0, read_toml("table-names.toml")
    while not name or tx.name_is_taken(name):
        name = "-".join(secrets.choice(words[part]) for part in ("first", "second"))
        if attempts > 2:
            name += f"-{secrets.randbelow(10 ** min(attempts, 6))}"
        attempts += 1
    return name
