"""Words between players. They are no part of the game's log."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

from pbem.kit import EVERYONE, Command, Event, Move, Refusal, Route, Slot, one_of
from pbem.kit.match import AnyGame
from pbem.kit.page import Quote
from pbem.kit.talk import SAY, tell
from pbem.kit.words import listing, plain
from pbem.referee.tables import bots, conversations
from pbem.referee.tables.locked_table import LockedTable, audience_of
from pbem.referee.tables.mentions import mention
from pbem.store.models import Member, Role, TranslationJob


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
    route = table.game.route(table.match.state, member.seat or "", talk)
    require_text(talk)
    hearers, audience, label, conversation = _addressed(table, member, route)
    if not route.path:
        said = Event([*audience, audience_of(member)], "", [Quote(label, talk.text)])
        table.add_event(said, member.id, conversation)
        bots.answer_whisper(table, member, hearers)
        return
    as_written = Quote(f"{label}, as you wrote it", talk.text)
    table.add_event(Event([audience_of(member)], "", [as_written]), member.id, conversation)
    table.session.add(
        TranslationJob(
            table_id=table.row.id,
            text=talk.text,
            path=list(route.path),
            talk={"speaker_id": member.id, "command": talk.heading(), "hearers": audience},
            created=table.now,
            not_before=0,
        )
    )


def deliver_translated(
    table: LockedTable, text: str, speaker_id: int, command: str, hearers: list[str] | None = None
) -> None:
    """It is not passed on if one of its hearers has been removed or replaced meanwhile."""
    member = next(member for member in table.members if member.id == speaker_id)
    try:
        talk = table.game.grammar.parse(command)
        route = table.game.route(table.match.state, member.seat or "", talk)
        _, audience, label, conversation = _addressed(table, member, route)
    except Refusal:
        audience = []
    if not audience or audience != (hearers or audience):
        table.announce_to(
            member, "Your message could no longer be delivered once it was translated."
        )
        return
    heard = Event(audience, "", [Quote(f"{label}, translated", text)])
    table.add_event(heard, member.id, conversation)


def meant_for(table: LockedTable, member: Member, talk: Move) -> list[str]:
    """The conversation that a game's talk would join, whatever its words, if there is one."""
    with suppress(Refusal):
        if table.in_play and member.role == Role.SEATED and talk.command in table.game.commands:
            route = table.game.route(table.match.state, member.seat or "", replace(talk, text=""))
            return [_addressed(table, member, route)[-1]]
    return []


def others_in(table: LockedTable, member: Member | None, conversation: str) -> list[Member]:
    """Lists the others who are still there. A substitute is not in the seat's old talk."""
    there = table.seated if table.in_play else table.company
    return [m for m in there if m is not member and conversations.includes(conversation, m)]


def reply_heading(table: LockedTable, member: Member, conversation: str) -> Move | None:
    """Finds the talk command, without its text, that would reach just this conversation."""
    seats = [table.handle(other) for other in others_in(table, member, conversation)]
    if not (seats and member in table.company):
        return None
    if not table.in_play:
        is_to_all = conversation == conversations.EVERYONE
        return Move(SAY) if is_to_all else Move(tell_at(table.game), {"player": ",".join(seats)})
    if member.role != Role.SEATED:
        return None
    wanted = set(EVERYONE if conversation == conversations.EVERYONE else seats)
    for command in table.game.commands:
        if command.talk:
            blank = ",".join(seats) if any(part.slot for part in command.required) else ""
            with suppress(Refusal):
                heading = table.game.grammar.parse(f"{command.name} {blank}")
                route = table.game.route(table.match.state, member.seat or "", heading)
                if set(route.audience) == wanted:
                    return heading
    return None


def _addressed(
    table: LockedTable, speaker: Member, route: Route
) -> tuple[list[Member], list[str], str, str]:
    """Gives those who are whispered to, the event's audience, its label and its conversation."""
    hearers = [table.seat_holder(seat) for seat in route.audience if seat not in EVERYONE]
    audience = [audience_of(hearer) for hearer in hearers] or list(EVERYONE)
    return hearers, audience, *heading_of(speaker, hearers)


def heading_of(speaker: Member, hearers: Sequence[Member]) -> tuple[str, str]:
    """The label and the conversation of words to these hearers, or with none to everyone."""
    to = listing([mention(hearer) for hearer in hearers]) or "everyone"
    between = conversations.conversation_of([speaker, *hearers])
    return f"From {mention(speaker)} to {to}", between if hearers else conversations.EVERYONE
