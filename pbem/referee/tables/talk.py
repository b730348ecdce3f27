"""Words between players. They are no part of the game's log."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

from pbem.kit import EVERYONE, Command, Event, Move, Refusal, Slot, one_of
from pbem.kit.match import AnyGame
from pbem.kit.page import Quote
from pbem.kit.talk import SAY, tell
from pbem.kit.words import listing, plain
from pbem.referee.tables import bots, conversations
from pbem.referee.tables.locked_table import LockedTable, audience_of
from pbem.referee.tables.mentions import mention
from pbem.store import translations
from pbem.store.models import Member, Role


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


def require_text(move: Move) -> None:
    if not move.text:
        raise Refusal(f"There is nothing to pass on. Write it as {move.command.form}.")


def speak(table: LockedTable, member: Member, talk: Move) -> None:
    hearers, path = _route(table, member, talk)
    require_text(talk)
    if path:
        post(table, member, hearers, talk.text, [audience_of(member)], ", as you wrote it")
        job = {"speaker_id": member.id, "command": talk.heading(), "hearers": _audience(hearers)}
        translations.add(table.session, table.row.id, talk.text, path, table.now, talk=job)
    else:
        post(table, member, hearers, talk.text, [*_audience(hearers), audience_of(member)])
        bots.answer_whisper(table, member, hearers)


def deliver_translated(
    table: LockedTable, text: str, speaker_id: int, command: str, hearers: list[str] | None = None
) -> None:
    """It is not passed on if one of its hearers has been removed or replaced meanwhile."""
    member = table.member(speaker_id)
    with suppress(Refusal):
        present, _ = _route(table, member, table.game.grammar.parse(command))
        if hearers in (None, _audience(present)):
            post(table, member, present, text, _audience(present), ", translated")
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


def post(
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
