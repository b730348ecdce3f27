"""Words between players. They are no part of the game's log."""

from collections.abc import Sequence

from pbem.kit import EVERYONE, Event, Move, Refusal
from pbem.kit.page import Quote
from pbem.kit.words import listing
from pbem.referee.room import Room, mention, private
from pbem.store.models import Member, TranslationJob


def speak(room: Room, member: Member, talk: Move) -> None:
    assert member.seat
    route = room.game.route(room.match.state, member.seat, talk)
    if not talk.text:
        raise Refusal(f"There is nothing to pass on. Write it as {talk.command.form}.")
    if tuple(route.audience) == EVERYONE:
        audience, whom = list(EVERYONE), "everyone"
    else:
        audience = [private(room.holder(seat)) for seat in route.audience]
        whom = listing(route.audience)
    label = f"From {mention(member)} to {whom}"
    if not route.path:
        deliver(room, member.id, [*audience, private(member)], label, talk.text)
        return
    deliver(room, member.id, [private(member)], f"{label}, as you wrote it", talk.text)
    room.session.add(
        TranslationJob(
            table_id=room.table.id,
            text=talk.text,
            path=list(route.path),
            talk={"speaker_id": member.id, "audience": audience, "label": f"{label}, translated"},
            created=room.now,
            not_before=0,
        )
    )


def deliver(room: Room, speaker_id: int, audience: Sequence[str], label: str, text: str) -> None:
    room.record(Event(audience, "", [Quote(label, text)], key=True), speaker_id)
