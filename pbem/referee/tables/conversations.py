"""How far a member has got in each conversation, and when its unsent words are due to them.

A conversation is named by who is in it: `EVERYONE`, or the ids of its members.
"""

from collections.abc import Iterable
from typing import NamedTuple

from pbem.store.history import EventRow
from pbem.store.models import Member

EVERYONE = "*"


class Progress(NamedTuple):
    """Stored in `Member.conversations`, by the names of its fields."""

    spoken: int = 0
    """How many of the table's events had happened when somebody else last spoke."""
    seen: int = 0
    """The same, at the last mail that showed this conversation without the rest of the news."""
    hold_until: float = 0
    unattended: int = 0
    """How much their replies since their last command look like a robot's."""
    whispered: int = 0
    cheated: int = 0
    """For a bot: how often it has spoken here on each occasion, so that its lines take turns."""


def conversation_of(members: Iterable[Member]) -> str:
    return " ".join(map(str, sorted({member.id for member in members})))


def includes(conversation: str, member: Member) -> bool:
    return conversation == EVERYONE or str(member.id) in conversation.split()


def progress(member: Member, conversation: str) -> Progress:
    return Progress(**(member.conversations or {}).get(conversation, {}))


def update(member: Member, conversation: str, **changes: float) -> None:
    stored = member.conversations or {}
    member.conversations = stored | {conversation: stored.get(conversation, {}) | changes}


def update_all(member: Member, **changes: float) -> None:
    for conversation in member.conversations or ():
        update(member, conversation, **changes)


def has_seen(member: Member, event: EventRow) -> bool:
    seen = progress(member, event.conversation).seen if event.conversation else 0
    return event.number < max(member.seen, seen)


def news_from(member: Member, talk: Iterable[str]) -> dict[str, int]:
    """Gives the first event that a mail shows of each conversation, or else of all the news."""
    seen = {name: max(member.seen, progress(member, name).seen) for name in talk}
    return seen or {"": member.seen}


def show_again(member: Member, news_from: dict[str, int] | None) -> None:
    """Mark this news as unseen, because the mail with it never reached them."""
    for name, first in (news_from or {}).items():
        member.seen = min(member.seen, first)
        if name:
            update(member, name, seen=min(progress(member, name).seen, first))


def unsent(member: Member) -> dict[str, float]:
    """The conversations with words that they have not been sent, and when each is due.

    The one that has been silent longest comes first.
    """
    every = {name: progress(member, name) for name in member.conversations or ()}
    return {
        name: each.hold_until
        for name, each in sorted(every.items(), key=lambda item: item[1].spoken)
        if each.spoken > max(member.seen, each.seen)
    }
