"""What a table does about a player who is away: it is told of the wait, or a bot stands in."""

from pbem.durations import format_duration
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.mentions import mention
from pbem.store.models import Member


def time_away(table: LockedTable, member: Member) -> float:
    """What is left of their absence."""
    person = table.people.get(member.id)
    return max((person.away_until or 0) - table.now, 0) if person else 0


def review_stand_in(table: LockedTable, member: Member) -> None:
    """A bot answers at once, so it is enough to do this before anyone is asked."""
    wants_a_bot = time_away(table, member) and table.people[member.id].away_bot
    if member.on_holiday and not wants_a_bot:
        end_stand_in(table, member)
    elif wants_a_bot and not member.on_holiday and _others_are_playing(table, member):
        member.on_holiday = member.stand_in = True
        table.announce(f"A bot stands in for {mention(member)}, who is away.", key=False)
    member.stand_in |= member.on_holiday  # even if they have just been given the seat back


def end_stand_in(table: LockedTable, member: Member, *, key: bool = False) -> None:
    # Behind a closed border, that they had missed deadlines may be a secret. See `miss_deadline`.
    is_secret = member.stand_in and not member.on_holiday and table.game.fixed_names
    member.stand_in, member.on_holiday, member.missed_in_a_row = False, False, 0
    text = f"The bot gives the seat back to {mention(member)}."
    table.announce(text, to=[member] if is_secret else None, key=key)


def tell_of_the_wait(table: LockedTable, member: Member) -> None:
    """Tell the table of an absence, the first time that a decision waits for that player."""
    if not (left := time_away(table, member)):
        return
    until = table.people[member.id].away_until
    if member.absence_told != until:
        member.absence_told = until
        text = f"The game waits for {mention(member)}, who is away for {format_duration(left)}."
        table.announce(text, to=[other for other in table.members if other is not member])


def _others_are_playing(table: LockedTable, member: Member) -> bool:
    """With nobody else playing, nobody is held up, and bots would finish the game on the spot."""
    return any(m.person_id and not m.stand_in for m in table.seated if m is not member)
