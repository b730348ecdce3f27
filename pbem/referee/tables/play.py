"""Starting a game, applying its inputs, and running it on until it needs a person again."""

import hashlib
from collections.abc import Sequence

from pbem.kit import EVERYONE, Choice, Decision, Event, Move, Refusal
from pbem.kit.match import Entry, Match
from pbem.referee.tables import absence, bots, deadlines, orders
from pbem.referee.tables.in_words import default_deeds
from pbem.referee.tables.locked_table import LockedTable, audience_of
from pbem.referee.tables.mentions import mention
from pbem.referee.tables.transitions import change_role, change_status
from pbem.store import translations
from pbem.store.models import Member, Role, Status

MISSES_ALLOWED = 2
_MOST_AUTOMATIC_MOVES = 20_000


def contribution(nonce: str) -> str:
    """What a player adds to the game's luck."""
    return hashlib.sha256(nonce.encode()).hexdigest()[:16]


def start(table: LockedTable) -> None:
    row, seated = table.row, table.seated
    table.game.check_claims([member.seat for member in seated])
    for member in table.with_role(Role.INVITED):
        change_role(member, Role.GONE)
        table.announce_to(member, "The game has started without you.")
    row.players, row.open_seats = len(seated), 0
    change_status(row, Status.PLAYING)
    row.expires = None
    row.claims = [member.seat for member in seated]
    row.contributions = [member.contribution for member in seated if member.contribution]
    table.match, outcome = Match.begin(table.game, table.opening)
    table.save_match()
    for member, seat in zip(seated, table.match.seats, strict=True):
        member.seat = seat
        if person := table.people.get(member.id):
            member.name = person.known_as
    table.started_now = True
    opening = "The game has started."
    table.tell([Event(EVERYONE, opening, key=True, headline=opening), *outcome.events])
    open_decisions(table)


def apply_entry(table: LockedTable, entry: Entry, *, automatic: bool = False) -> None:
    """Every input reaches a game here, from people, bots, orders, deadlines and translations."""
    sealed_round, seal = table.match.sealed_round, table.public_seal
    events = table.match.apply(entry).events
    closed_a_round = sealed_round not in (None, table.match.sealed_round)
    reveals = closed_a_round or any(event.reveals for event in events)
    is_on_a_sheet = sealed_round is not None and not closed_a_round
    is_hidden = is_on_a_sheet or table.is_private(entry, reveals=reveals)
    table.row.public_seal = seal if is_hidden else None
    table.log_entry(entry, reveals=reveals, automatic=automatic)
    table.tell(events, None if automatic else entry.seat)
    bots.remark_on_betrayals(table, events)
    open_decisions(table)


def make_move(table: LockedTable, member: Member, move: Move, *, automatic: bool = False) -> None:
    before = deadlines.clock_of(table, member)
    before |= {"entries": table.row.entries, "events": table.row.events, "asked": member.asked}
    apply_entry(table, Entry("move", member.seat, str(move)), automatic=automatic)
    member.before_move, member.given_back = before, 0
    member.missed_in_a_row = 0


def open_decisions(table: LockedTable) -> None:
    """Bring each seat's clock, and the question put to its holder, into line with the game.

    A clock belongs to its decision. It starts only when that opens, whoever comes or goes.
    """
    for member in table.seated if table.has_game else ():
        absence.review_stand_in(table, member)
        decision, sealed_round = table.match.decision(member.seat), table.match.sealed_round
        number = decision.number if decision else None
        subject = f"decision {number}" if decision else None
        subject = subject if sealed_round is None else f"round {sealed_round}"
        if subject != member.clock_for:
            begin_decision(table, member, subject)
            if subject:
                deadlines.start_clock(table, member)
        if played_by_bot(member):
            number = sealed_round = None
        if (number, sealed_round) != (member.decision, member.sealed_round):
            if number is not None and not member.may_answer:
                table.newly_asked.add(member.id)
            member.decision, member.sealed_round = number, sealed_round
            deadlines.apply_absence(table, member)


def hand_over(table: LockedTable, old: Member, new: Member) -> None:
    """The open decision of a seat goes to its new holder, with the time that is left for it."""
    clock = deadlines.clock_of(table, old)
    _stop_asking(table, old)
    if new.clock_for != old.clock_for:  # else they were asked it before they left
        begin_decision(table, new, old.clock_for)
    deadlines.restore_clock(table, new, clock)
    open_decisions(table)


def begin_decision(table: LockedTable, member: Member, subject: str | None) -> None:
    """Withdraws the one that they had. With no subject, none follows."""
    _stop_asking(table, member)
    member.clock_for, member.out_of_reach = subject, 0
    if subject:
        member.asked += 1


def _stop_asking(table: LockedTable, member: Member) -> None:
    member.decision = member.sealed_round = None
    deadlines.stop_clock(table, member)
    table.newly_asked.discard(member.id)


def open_extras(table: LockedTable, member: Member) -> list[Choice]:
    """What the game lets a player send at any time. In a pause, that is only talk."""
    extras = table.game.extras(table.view(member))
    return list(extras) if table.row.status == Status.PLAYING else talk_among(extras, table)


def talk_among(extras: Sequence[Choice], table: LockedTable) -> list[Choice]:
    verbs = tuple(f"{command.name} " for command in table.game.commands if command.talk)
    return [extra for extra in extras if extra.command.startswith(verbs)]


def played_by_bot(member: Member) -> bool:
    return member.person_id is None or member.stand_in


def miss_deadline(table: LockedTable, member: Member) -> None:
    decision = table.match.decision(member.seat)
    assert decision
    member.missed += 1
    in_a_row = member.missed_in_a_row = member.missed_in_a_row + 1
    # Only they are told, or the table would learn that a translator changed nothing.
    played = default_deeds(table, decision)
    table.tell([Event([audience_of(member)], f"You missed your deadline, and so had to {played}.")])
    table.notify([member])
    apply_entry(table, Entry("missed", member.seat))
    if in_a_row >= MISSES_ALLOWED and not table.match.over:
        member.stand_in = True
        text = f"A bot stands in for {mention(member)}, who has gone quiet."
        table.announce(text, to=[member] if decision.is_private else None, key=False)
        table.announce_to(member, "Reply to this mail with anything to take your seat back.")
        open_decisions(table)


def run_automatic_moves(table: LockedTable) -> None:
    """Let bots and standing orders move, and then ask whoever or whatever is needed next."""
    if table.in_play and calling_off(table) and not (playing_on(table) or table.match.over):
        table.announce("Everyone agreed, so the game is called off and does not count.")
        end(table, Status.OVER)
    if table.row.status != Status.PLAYING:
        return
    for _ in range(_MOST_AUTOMATIC_MOVES):
        if not any(_answer_automatically(table, decision) for decision in table.match.decisions):
            break
    else:
        raise RuntimeError(f"the bots at {table.row.name} do not come to an end")
    if table.match.over:
        end(table, Status.OVER)
        return
    _queue_translation(table)
    for member in filter(table.waits_for, table.seated):
        absence.tell_of_the_wait(table, member)


def calling_off(table: LockedTable) -> list[Member]:
    return [member for member in table.seated if (member.calls_off_until or 0) > table.now]


def playing_on(table: LockedTable) -> list[Member]:
    """The people who have not voted to call the game off, even if a bot stands in for them."""
    voters = calling_off(table)
    return [member for member in table.seated if member.person_id and member not in voters]


def is_asked_to_vote(table: LockedTable, member: Member) -> bool:
    return table.live and bool(calling_off(table)) and member in playing_on(table)


def end(table: LockedTable, status: Status) -> None:
    row = table.row
    change_status(row, status)
    row.ended = table.now
    row.expires = row.paused = None
    for member in table.members:
        begin_decision(table, member, None)
        member.orders, member.given_back = [], None
    translations.cancel(table.session, row.id)
    table.notify(member for member in table.members if hears_of_the_end(table, member))
    table.end_is_news = table.started


def hears_of_the_end(table: LockedTable, member: Member) -> bool:
    """All who are there hear of it. So do former players who still want our mail, once each."""
    if member.role != Role.GONE:
        return True
    person = table.people.get(member.id)
    if not (table.started and person and person.address) or person.unsubscribed:
        return False
    seats = [other for other in table.members if other.person_id == person.id and other.seat]
    return bool(seats) and member is seats[-1] and not table.member_for(person.id)


def _answer_automatically(table: LockedTable, decision: Decision) -> bool:
    member = table.seat_holder(decision.seat)
    if played_by_bot(member):
        member.bot_moves += 1
        try:
            entry = Entry("move", member.seat, bots.choose_move(table, decision.seat))
            apply_entry(table, entry, automatic=True)
        except Refusal as refusal:  # a bug, and not something to tell the player who last wrote
            raise RuntimeError("a game refused its own bot's move") from refusal
        return True
    if member.id not in table.newly_asked:
        return False
    if orders.play_an_order(table, member, lambda m: make_move(table, member, m, automatic=True)):
        return True
    leave_to_the_player(table, member)
    table.notify([member])
    table.must_reach.add(member.id)
    return False


def leave_to_the_player(table: LockedTable, member: Member) -> None:
    """No order that they have now will answer the decision that is open."""
    table.newly_asked.discard(member.id)
    orders.keep_for_later(member)


def _queue_translation(table: LockedTable) -> None:
    wanted = table.match.translation
    if (wanted and wanted.number) == table.row.translating:
        return
    cancel_translation(table)
    if wanted:
        table.row.translating = wanted.number
        translations.add(
            table.session, table.row.id, wanted.text, wanted.path, table.now, number=wanted.number
        )


def cancel_translation(table: LockedTable) -> None:
    if table.row.translating is not None:
        translations.cancel(table.session, table.row.id, number=table.row.translating)
        table.row.translating = None
