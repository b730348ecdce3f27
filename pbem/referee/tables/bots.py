"""The server's side of a bot: its temper, its luck, and when it speaks.

Its words cause no mail. They go with the next one that their hearer gets anyway.
"""

import hmac
from collections.abc import Sequence
from random import Random
from typing import Literal

from pbem.kit import Event
from pbem.kit.page import Quote
from pbem.referee.tables import conversations
from pbem.referee.tables.locked_table import LockedTable, audience_of
from pbem.referee.tables.mentions import mention
from pbem.store.models import Member


def choose_move(table: LockedTable, seat: str) -> str:
    luck = _luck(table, seat, str(table.row.entries))
    typed = table.game.bot_move(table.match.view(seat), luck, _temper(table, seat))
    return str(table.game.grammar.parse(typed))


def answer_whisper(table: LockedTable, speaker: Member, hearers: Sequence[Member]) -> None:
    """Each bot among the hearers answers the speaker alone, unless its last answer is unsent."""
    if not (bots := [hearer for hearer in hearers if hearer.person_id is None]):
        return
    conversation = conversations.between(speaker, hearers)
    unsent = {event.speaker_id for event in table.unseen_by(speaker, [conversation])}
    for bot in bots:
        if bot.id not in unsent:
            _say(table, bot, speaker, "whispered", conversation)


def remark_on_betrayals(table: LockedTable, events: Sequence[Event]) -> None:
    for seats in table.game.betrayals(events):
        cheat, victim = map(table.seat_holder, seats)
        # A stand-in neither speaks for its person nor earns them a reproach.
        if victim.person_id is None and cheat.person_id and not cheat.stand_in:
            _say(table, victim, cheat, "cheated", None)


def _say(
    table: LockedTable,
    bot: Member,
    hearer: Member,
    occasion: Literal["whispered", "cheated"],
    conversation: str | None,
) -> None:
    assert bot.seat
    assert hearer.seat
    temper = _temper(table, bot.seat)
    lines = list(table.game.bot_lines(table.view(bot), temper, hearer.seat, occasion))
    if not lines or bot.id in hearer.muted:
        return
    # Counted for this hearer alone, so that a line shows nothing of anybody else's talk.
    pair = conversations.between(bot, [hearer])
    said = getattr(conversations.progress(bot, pair), occasion)
    conversations.update(bot, pair, **{occasion: said + 1})
    _luck(table, bot.seat, f"lines for {hearer.seat}").shuffle(lines)
    words = Quote(f"From {mention(bot)} to {mention(hearer)}", lines[said % len(lines)])
    table.add_event(Event([audience_of(hearer)], "", [words]), bot.id, conversation)


def _temper(table: LockedTable, seat: str) -> str:
    return _luck(table, seat, "temper").choice(table.game.tempers)


def _luck(table: LockedTable, seat: str, purpose: str) -> Random:
    return Random(hmac.digest(table.match.key, f"bot {seat} {purpose}".encode(), "sha256"))
