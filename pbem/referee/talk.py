"""Words between players. They are no part of the game's log."""

from collections.abc import Sequence

from pbem.kit import EVERYONE, Event, Move, Refusal, Route
from pbem.kit.page import Quote
from pbem.kit.words import listing
from pbem.referee.room import Room, mention, private
from pbem.store.models import Member, TranslationJob


def speak(room: Room, member: Member, talk: Move) -> None:
    route = room.game.route(room.match.state, member.seat or "", talk)
    if not talk.text:
        raise Refusal(f"There is nothing to pass on. Write it as {talk.command.form}.")
    audience, label = _addressed(room, member, route)
    if not route.path:
        _deliver(room, member, [*audience, private(member)], Quote(label, talk.text))
        return
    _deliver(room, member, [private(member)], Quote(f"{label}, as you wrote it", talk.text))
    room.session.add(
        TranslationJob(
            table_id=room.table.id,
            text=talk.text,
            path=list(route.path),
            talk={"speaker_id": member.id, "command": talk.heading()},
            created=room.now,
            not_before=0,
        )
    )


def deliver_translated(room: Room, text: str, speaker_id: int, command: str) -> None:
    """The game is asked again who may hear it, as somebody may have been removed meanwhile."""
    member = next(member for member in room.members if member.id == speaker_id)
    try:
        talk = room.game.grammar.parse(command)
        route = room.game.route(room.match.state, member.seat or "", talk)
    except Refusal:
        room.confide(member, "Your message could no longer be delivered once it was translated.")
        return
    audience, label = _addressed(room, member, route)
    _deliver(room, member, audience, Quote(f"{label}, translated", text))


def _addressed(room: Room, speaker: Member, route: Route) -> tuple[list[str], str]:
    """The event's audience, and its label."""
    if tuple(route.audience) == EVERYONE:
        return list(EVERYONE), f"From {mention(speaker)} to everyone"
    audience = [private(room.holder(seat)) for seat in route.audience]
    return audience, f"From {mention(speaker)} to {listing(route.audience)}"


def _deliver(room: Room, speaker: Member, audience: Sequence[str], words: Quote) -> None:
    room.record(Event(audience, "", [words], key=True), speaker.id)
