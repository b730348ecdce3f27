"""Questions as they are stored. Each has plans: those that a mail may mean, or one to confirm."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import TypeAdapter
from sqlmodel import Session, col, select

from pbem.durations import DAY
from pbem.mail.message import IncomingMail
from pbem.reading.plan import MAX_SHOWN
from pbem.referee.actor import ReplyContext, Trust
from pbem.store.counters import is_counted
from pbem.store.models import Member, Ticket

PROOF_LASTS = 2 * DAY
"""For so long, an answer also proves that the commands were the person's own."""
DOUBT_LASTS = 30 * DAY


@dataclass(frozen=True)
class StoredPlan:
    commands: Sequence[str]
    """They are in their standard spelling, each with its whole message."""
    unused: Sequence[str] = ()


@dataclass(frozen=True)
class Question:
    """It is stored in `Ticket.held`, by the names of its fields."""

    expires: float
    plans: Sequence[StoredPlan] = ()
    """With none, the question has lapsed."""
    why: str = ""
    """Why their meaning is in doubt. Without it, the question is only whether it was them."""
    takes_yes: bool = True
    """The first plan is offered as the meaning, so that a yes picks it."""
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    """Each repetition of a question shares it, so that the question is answered once."""
    context: ReplyContext = ReplyContext()  # noqa: RUF009 (it is frozen)
    message_id: str = ""

    # About a second address
    alias: str | None = None
    reply: IncomingMail | None = None
    """What it had sent."""

    # About what they meant
    typed: str = ""
    """The start of what they wrote. It is only quoted, and never read again."""
    likeliest: int = 0
    """So many plans at the top are as good as one another. A word picks among those if it can."""
    shown: int = MAX_SHOWN
    """So many plans are listed."""
    trust: Trust = Trust.NONE
    proves_until: float = 0
    """Until then, an answer shows that the plan is the person's own."""
    decisions: int | None = None
    """How many decisions had been put to them. See `Member.asked`."""

    @property
    def asks_for_proof(self) -> bool:
        return bool(self.plans) and not self.why

    @property
    def key(self) -> str:
        """It names the counter that shows that the question is used up."""
        return f"confirmed {self.id}"


_STORED = TypeAdapter(Question)


def load(stored: Mapping[str, Any] | None) -> Question | None:
    """Release 2 stored no plans. Of its questions, only those that ask for proof still stand."""
    if stored and "plans" not in stored and (stored.get("commands") or stored.get("alias")):
        stored = {**stored, "plans": [{"commands": stored.get("commands", ())}]}
    return _STORED.validate_python(stored) if stored else None


def dump(question: Question) -> dict[str, Any]:
    stored: dict[str, Any] = _STORED.dump_python(question, mode="json")
    return stored


def open_question(session: Session, member: Member, now: float) -> Question | None:
    """The last that was put to them during the decision that is open, unless it is settled."""
    latest = (
        select(Ticket.held)
        .where(Ticket.member_id == member.id, Ticket.asked == member.asked)
        .where(col(Ticket.held).is_not(None))
        .order_by(col(Ticket.created).desc())
    )
    question = load(session.exec(latest.limit(1)).first())
    is_open = question and question.plans and question.trust and now < question.expires
    return question if question and is_open and not is_counted(session, question.key, now) else None
