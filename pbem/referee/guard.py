"""The last guard: text that would give away its sender's token or secrets goes nowhere."""

from collections.abc import Iterator
from dataclasses import astuple

from sqlmodel import Session, col, select

from pbem.kit import Refusal
from pbem.mail.memory import repeats
from pbem.referee.room import Room
from pbem.referee.tokens import hidden_tokens
from pbem.store.models import Member, Ticket


def guard_tokens(session: Session, text: str) -> None:
    candidates = set(hidden_tokens(text))
    if (
        candidates
        and session.exec(select(Ticket.token).where(col(Ticket.token).in_(candidates))).first()
    ):
        raise Refusal(
            "That message holds a personal reply address, with which others could play in its "
            "owner's name. It was not sent. Take out the quoted part and send it again."
        )


def guard_text(room: Room, member: Member, text: str) -> None:
    if not text:
        return
    guard_tokens(room.session, text)
    secrets = [
        " ".join(_strings(astuple(block)))
        for block in room.game.show(room.view(member))
        if block.secret
    ]
    if repeats(text, secrets):
        raise Refusal(
            "That message repeats a secret from your own mail, perhaps as a quote. It was not "
            "sent. If you do mean to give it away, use your own words."
        )


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _strings(item)
