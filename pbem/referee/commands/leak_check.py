"""Text that would give away its sender's token or secrets goes nowhere."""

from collections.abc import Iterator
from dataclasses import astuple, replace

from sqlmodel import Session, col, select

from pbem.kit import Refusal
from pbem.mail.parse.quotes import repeats
from pbem.referee.tables import sheets
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.names import SeatNamer
from pbem.referee.tokens import hidden_tokens
from pbem.store.models import Member, Ticket


def check_for_tokens(session: Session, text: str) -> None:
    candidates = set(hidden_tokens(text))
    if (
        candidates
        and session.exec(select(Ticket.token).where(col(Ticket.token).in_(candidates))).first()
    ):
        raise Refusal(
            "That message holds a personal reply address, with which others could play in its "
            "owner's name. It was not sent. Take out the quoted part and send it again."
        )


def check_for_leaks(table: LockedTable, member: Member, text: str) -> None:
    if not text:
        return
    check_for_tokens(table.session, text)
    if not table.in_play:
        return
    shown = table.game.show(table.view(member))
    blocks = [replace(block, choices=()) for block in shown if block.secret]
    blocks += sheets.summary(table, member)
    blocks += SeatNamer(table, member).blocks(blocks)
    secrets = [" ".join(_strings(astuple(block))) for block in blocks]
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
