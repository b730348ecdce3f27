"""Starting a game, feeding it, and running it on until it needs a person again."""

import hashlib
import hmac
from random import Random

from sqlmodel import col, delete

from pbem.kit import Decision, Move, Refusal
from pbem.kit.match import Entry, Match
from pbem.referee import clock, orders
from pbem.referee.room import Room, mention
from pbem.referee.standings import update_standings
from pbem.store.journal import Logged
from pbem.store.models import Member, Role, Status, TranslationJob

STARTED = "The game has started."
MISSES_ALLOWED = 2
_MOST_AUTOMATIC_MOVES = 20_000


def contribution(message_id: str) -> str:
    """What a player's own mail adds to the game's luck."""
    return hashlib.sha256(message_id.encode()).hexdigest()[:16]


def start(room: Room) -> None:
    table, seated = room.table, room.seated
    room.game.check_claims([member.seat for member in seated])
    for member in room.having(Role.INVITED):
        member.role = Role.GONE
        room.confide(member, "The game has started without you.")
    table.players, table.open_seats = len(seated), 0
    table.status, table.expires = Status.PLAYING, None
    table.claims = [member.seat for member in seated]
    table.contributions = [member.contribution for member in seated if member.contribution]
    room.match, outcome = Match.begin(room.game, room.opening)
    room.save_match()
    for member, seat in zip(seated, room.match.seats, strict=True):
        member.seat = seat
        if person := room.people.get(member.id):
            member.name = person.known_as
    room.announce(STARTED)
    for event in outcome.events:
        room.record(event)
    open_decisions(room)


def enter(room: Room, entry: Entry, *, automatic: bool = False) -> None:
    """The one door into a game, for people, bots, orders, deadlines and translations."""
    events = room.match.apply(entry).events
    room.append(entry, reveals=any(event.reveals for event in events), automatic=automatic)
    for event in events:
        room.record(event)
    open_decisions(room)


def make_move(room: Room, member: Member, move: Move, *, automatic: bool = False) -> None:
    enter(room, Entry("move", member.seat, str(move)), automatic=automatic)
    member.missed_in_a_row = 0


def open_decisions(room: Room) -> None:
    """Start the clock of each person who is newly asked something, and stop the others'."""
    for member in room.seated:
        decision = None if played_by_bot(member) else room.match.decision(member.seat)
        number = decision.number if decision else None
        if number != member.decision:
            withdraw_decision(room, member)
            if decision:
                member.decision = number
                member.asked += 1
                clock.start_clock(room, member)
                room.asked_now.add(member.id)


def withdraw_decision(room: Room, member: Member) -> None:
    member.decision = None
    clock.stop_clock(room, member)
    room.asked_now.discard(member.id)


def played_by_bot(member: Member) -> bool:
    return member.person_id is None or member.stand_in


def miss_deadline(room: Room, member: Member) -> None:
    decision = room.match.decision(member.seat)
    assert decision
    member.missed += 1
    in_a_row = member.missed_in_a_row = member.missed_in_a_row + 1
    # Only they are told, or the table would learn that a translator changed nothing.
    room.confide(member, f"You missed your deadline, so {decision.default} was played for you.")
    enter(room, Entry("missed", member.seat))
    if in_a_row >= MISSES_ALLOWED and not room.match.over:
        member.stand_in = True
        room.announce(f"A bot stands in for {mention(member)}, who has gone quiet.", key=False)
        room.confide(member, "Reply to this mail with anything to take your seat back.")
        open_decisions(room)


def settle(room: Room) -> None:
    """Let bots and standing orders move, and then ask whoever or whatever is needed next."""
    if room.table.status != Status.PLAYING:
        return
    for _ in range(_MOST_AUTOMATIC_MOVES):
        if not any(_answer(room, decision) for decision in room.match.decisions):
            break
    else:
        raise RuntimeError(f"the bots at {room.table.name} do not come to an end")
    if room.match.over:
        update_standings(room)
        end(room, Status.OVER)
    else:
        _queue_translation(room)


def end(room: Room, status: Status) -> None:
    table = room.table
    table.status, table.ended = status, room.now
    table.expires = table.paused = None
    for member in room.members:
        withdraw_decision(room, member)
        member.orders = []
    room.session.exec(delete(TranslationJob).where(col(TranslationJob.table_id) == table.id))
    room.wake(member for member in room.members if member.role != Role.GONE)


def undo(room: Room) -> None:
    """Take back the last move that a person made or missed, and all that followed from it."""
    log = room.log()
    standing: list[Logged] = []
    for row in log:
        if row.entry["kind"] == "undo":
            del standing[row.entry["keep"] :]
        else:
            standing.append(row)
    keep = next((at for at in reversed(range(len(standing))) if not standing[at].automatic), None)
    if keep is None:
        raise Refusal("There is no move to take back.")
    if any(row.reveals for row in standing[keep:]):
        raise Refusal("That would go back past something that players have already been shown.")
    entry = Entry("undo", keep=keep)
    room.match.undo(room.opening, [Entry(**row.entry) for row in log], entry)
    room.append(entry)
    _forget_translation(room)
    if standing[keep].entry["kind"] == "missed":
        excused = room.holder(standing[keep].entry["seat"])
        excused.missed = max(excused.missed - 1, 0)
        excused.missed_in_a_row = max(excused.missed_in_a_row - 1, 0)
        excused.stand_in = False
    for member in room.seated:
        withdraw_decision(room, member)
    open_decisions(room)


def _answer(room: Room, decision: Decision) -> bool:
    member = room.holder(decision.seat)
    if played_by_bot(member):
        room.table.rated = False
        enter(room, Entry("move", member.seat, _bot_move(room, decision.seat)), automatic=True)
        return True
    if member.id not in room.asked_now:
        return False
    if orders.fire(room, member, decision, lambda m: make_move(room, member, m, automatic=True)):
        return True
    room.asked_now.remove(member.id)
    room.wake([member])
    return False


def _bot_move(room: Room, seat: str) -> str:
    def luck(purpose: str) -> Random:
        return Random(hmac.digest(room.match.key, f"bot {seat} {purpose}".encode(), "sha256"))

    temper = luck("temper").choice(room.game.tempers)
    typed = room.game.bot_move(room.match.view(seat), luck(str(room.table.entries)), temper)
    return str(room.game.grammar.parse(typed))


def _queue_translation(room: Room) -> None:
    wanted = room.match.translation
    if (wanted and wanted.number) == room.table.translating:
        return
    _forget_translation(room)
    if wanted:
        room.table.translating = wanted.number
        room.session.add(
            TranslationJob(
                table_id=room.table.id,
                number=wanted.number,
                text=wanted.text,
                path=list(wanted.path),
                created=room.now,
                not_before=0,
            )
        )


def _forget_translation(room: Room) -> None:
    room.table.translating = None
    room.session.exec(
        delete(TranslationJob).where(
            col(TranslationJob.table_id) == room.table.id, col(TranslationJob.number).is_not(None)
        )
    )
