"""Words between players. They are no part of the game's log.

In play, the game says who hears them. Before and after it the site does, the same for every game.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

from sqlmodel import col, select

from pbem.kit import EVERYONE, Command, Event, Move, Refusal, Slot, one_of
from pbem.kit.errors import Ambiguous
from pbem.kit.match import AnyGame
from pbem.kit.page import Quote
from pbem.kit.talk import SAY, tell
from pbem.kit.words import listing, plain
from pbem.referee.tables import bots, conversations
from pbem.referee.tables.locked_table import LockedTable, audience_of
from pbem.referee.tables.mentions import mention
from pbem.referee.tables.transaction import Transaction
from pbem.store import translations
from pbem.store.models import Member, Role

NO_SEAT = "You have no seat at this table, so you cannot write to its players."


def or_a_number(seat: Slot) -> Slot:
    """See `LockedTable.handle`."""
    number = re.compile(r"#[1-9][0-9]{0,3}")
    return replace(seat, read=lambda typed: typed if number.fullmatch(typed) else seat.read(typed))


@cache
def tell_at(game: AnyGame) -> Command:
    """The site's own TELL, for before and after that game."""
    return tell("player", or_a_number(one_of(game.seat_names)))


def with_its_whole_seat(game: AnyGame, move: Move) -> Move:
    """A seat that was typed as two words has left the second at the start of the message."""
    first, *rest = move.text.split(maxsplit=1) or [""]
    seat = f"{move.get('player')}-{plain(first)}"
    return Move(move.command, {"player": seat}, "".join(rest)) if seat in game.seat_names else move


def why_not(table: LockedTable, member: Member) -> str:
    """Gives the reason why they cannot talk at a table that is not in play, if there is one."""
    if not (table.live or table.started):
        return "This table is closed."
    if member.role == Role.INVITED and table.live:
        return "You can write to the others once you have a seat. To take it, reply JOIN."
    if member not in table.company:
        return NO_SEAT
    return "" if table.company[1:] else "There is nobody else at this table who could read it."


def require_text(move: Move) -> None:
    if not move.text:
        raise Refusal(f"There is nothing to pass on. Write it as {move.command.form}.")


def speak(tx: Transaction, table: LockedTable, speaker: Member, talk: Move) -> list[Member]:
    """Gives those for whom the words must wait for the end of another game."""
    if not table.in_play:
        return _speak_around_the_game(tx, table, speaker, talk)
    hearers, path = _route(table, speaker, talk)
    require_text(talk)
    if path:
        _post(table, speaker, hearers, talk.text, [audience_of(speaker)], ", as you wrote it")
        job = {"speaker_id": speaker.id, "command": talk.heading(), "hearers": _audience(hearers)}
        translations.add(table.session, table.row.id, talk.text, path, table.now, talk=job)
    else:
        _post(table, speaker, hearers, talk.text, [*_audience(hearers), audience_of(speaker)])
        bots.answer_whisper(table, speaker, hearers)
    return []


def _speak_around_the_game(
    tx: Transaction, table: LockedTable, speaker: Member, words: Move
) -> list[Member]:
    if why := why_not(table, speaker):
        raise Refusal(why)
    if tx.now > (table.row.ended or tx.now) + tx.site.keep_mail:
        raise Refusal("This game ended too long ago. To meet again, send REMATCH.")
    require_text(words)
    if (likelier := with_its_whole_seat(table.game, words)) is not words:
        raise Ambiguous("I was not sure who should read it.", [str(likelier)])
    others = [member for member in table.company if member is not speaker]
    named = [table.named(each) for each in ",".join(words.args.values()).split(",") if each]
    if any(member not in others for member in named):
        raise Refusal("You can write only to the other people at this table.")
    deliver_waiting(tx, table)  # so that nothing overtakes earlier words
    waiting = [each for each in named or others if _must_wait(tx, table, speaker, each)]
    for member in waiting:
        member.waiting_talk = [*(member.waiting_talk or ()), table.row.events]
    audience = [audience_of(m) for m in (speaker, *(named or others)) if m not in waiting]
    _post(table, speaker, named, words.text, audience)
    return [member for member in waiting if member.role != Role.INVITED]


def _must_wait(tx: Transaction, table: LockedTable, speaker: Member, reader: Member) -> bool:
    borders = tx.behind_a_border(table.people[speaker.id])
    return reader.role == Role.INVITED or reader.person_id in borders


def deliver_waiting(tx: Transaction, table: LockedTable) -> None:
    """Say again, to its reader alone, whatever need wait no longer."""
    for reader in (member for member in table.members if member.waiting_talk):
        numbers, still_waiting = reader.waiting_talk or [], []
        for event in [event for event in table.events(numbers[0]) if event.number in numbers]:
            speaker = table.member(event.speaker_id)
            if _must_wait(tx, table, speaker, reader):
                still_waiting.append(event.number)
            elif not table.people[speaker.id].banned:
                again = Event([audience_of(reader)], "", [Quote(*each) for each in event.quotes])
                table.add_event(again, speaker.id, event.conversation)
        reader.waiting_talk = still_waiting or None


def on_game_ended(tx: Transaction, table: LockedTable) -> None:
    players = [person.id for person in table.people.values()]
    theirs = select(Member.table_id).where(col(Member.person_id).in_(players))
    for table_id in sorted({*tx.session.exec(theirs.where(col(Member.waiting_talk).is_not(None)))}):
        deliver_waiting(tx, tx.table(table_id))


def deliver_translated(
    table: LockedTable, text: str, speaker_id: int, command: str, hearers: list[str] | None = None
) -> None:
    """It is not passed on if one of its hearers has been removed or replaced meanwhile."""
    member = table.member(speaker_id)
    with suppress(Refusal):
        present, _ = _route(table, member, table.game.grammar.parse(command))
        if hearers in (None, _audience(present)):
            _post(table, member, present, text, _audience(present), ", translated")
            return
    table.announce_to(member, "Your message could no longer be delivered once it was translated.")


def meant_for(table: LockedTable, member: Member, talk: Move) -> list[str]:
    """The conversation that a game's talk would join, whatever its words, if there is one."""
    with suppress(Refusal):
        if table.in_play and member.role == Role.SEATED and talk.command in table.game.commands:
            hearers, _ = _route(table, member, replace(talk, text=""))
            return [conversations.between(member, hearers)]
    return []


def others_in(table: LockedTable, member: Member | None, conversation: str) -> list[Member]:
    """Lists the others who are still there. A substitute is not in the seat's old talk."""
    there = table.seated if table.in_play else table.company
    return [m for m in there if m is not member and conversations.includes(conversation, m)]


def reply_heading(table: LockedTable, member: Member, conversation: str) -> Move | None:
    """Finds the talk command, without its text, that would reach just this conversation."""
    others = others_in(table, member, conversation)
    if not (others and member in table.company):
        return None
    seats, is_to_all = ",".join(map(table.handle, others)), conversation == conversations.EVERYONE
    if not table.in_play:
        return Move(SAY) if is_to_all else Move(tell_at(table.game), {"player": seats})
    wanted = conversations.between(member, [] if is_to_all else others)
    for command in (each for each in table.game.commands if each.talk):
        blank = seats if any(part.slot for part in command.required) else ""
        with suppress(Refusal):
            heading = table.game.grammar.parse(f"{command.name} {blank}")
            if meant_for(table, member, heading) == [wanted]:
                return heading
    return None


def _post(
    table: LockedTable,
    speaker: Member,
    hearers: Sequence[Member],
    text: str,
    audience: Sequence[str],
    remark: str = "",
) -> None:
    """Show the audience some words that are for these hearers, or with none for everyone."""
    to = listing([mention(hearer) for hearer in hearers]) or "everyone"
    said = Event(audience, "", [Quote(f"From {mention(speaker)} to {to}{remark}", text)])
    table.add_event(said, speaker.id, conversations.between(speaker, hearers))


def _route(table: LockedTable, speaker: Member, talk: Move) -> tuple[list[Member], Sequence[str]]:
    """Gives those who are whispered to, and the languages that the words go through."""
    route = table.game.route(table.match.state, speaker.seat or "", talk)
    return [table.seat_holder(seat) for seat in route.audience if seat not in EVERYONE], route.path


def _audience(hearers: Sequence[Member]) -> list[str]:
    return [audience_of(hearer) for hearer in hearers] or list(EVERYONE)
