"""Words between players. They are no part of the game's log."""

from contextlib import suppress

from pbem.kit import EVERYONE, Event, Move, Refusal, Route
from pbem.kit.page import Quote
from pbem.kit.words import listing
from pbem.referee.tables import bots, conversations
from pbem.referee.tables.locked_table import LockedTable, audience_of
from pbem.referee.tables.mentions import mention
from pbem.store.models import Member, Role, TranslationJob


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


def others_in(table: LockedTable, member: Member, conversation: str) -> list[Member]:
    """Lists the others who are still seated. A substitute is not in the seat's old talk."""
    return [m for m in table.seated if m is not member and conversations.includes(conversation, m)]


def reply_heading(table: LockedTable, member: Member, conversation: str) -> Move | None:
    """Finds the talk command, without its text, that would reach just this conversation."""
    if not (table.live and table.started and member.role == Role.SEATED):
        return None
    seats = [other.seat or "" for other in others_in(table, member, conversation)]
    wanted = set(EVERYONE if conversation == conversations.EVERYONE else seats)
    for command in table.game.commands:
        if command.talk and seats:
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
    if tuple(route.audience) == EVERYONE:
        return [], list(EVERYONE), f"From {mention(speaker)} to everyone", conversations.EVERYONE
    hearers = [table.seat_holder(seat) for seat in route.audience]
    label = f"From {mention(speaker)} to {listing([mention(hearer) for hearer in hearers])}"
    conversation = conversations.conversation_of([speaker, *hearers])
    return hearers, [audience_of(hearer) for hearer in hearers], label, conversation
