"""How far a member has got in each conversation, and when its unsent words are due to them.

A conversation is named by who is in it: `EVERYONE`, or the ids of its members.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pbem.store.models import Member

EVERYONE = "*"
COMMITMENT = -1
"""Among the events that a member is owed, this stands for the hash that binds the game's luck."""


class Progress(NamedTuple):
    """Stored in `Member.conversations`, by the names of its fields."""

    spoken: int = 0
    """How many of the table's events had happened when somebody else last spoke."""
    seen: int = 0
    """The same, at the last mail that showed this conversation without the rest of the news."""
    hold_until: float = 0
    unattended: int = 0
    """Nothing reads it, but release 2 stored it."""
    whispered: int = 0
    cheated: int = 0
    """For a bot: how often it has spoken here on each occasion, so that its lines take turns."""


def between(speaker: Member, hearers: Sequence[Member]) -> str:
    """Words that are for nobody in particular are for everyone."""
    ids = sorted({member.id for member in (speaker, *hearers)})
    return " ".join(map(str, ids)) if hearers else EVERYONE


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


def seen(member: Member, conversation: str | None) -> int:
    """The number of the first event that they have not been told, in this talk or outside any."""
    return max(member.seen, progress(member, conversation).seen if conversation else 0)


def owe(member: Member, events: Iterable[int] | None) -> None:
    """The mail that told these never reached the member, so they are news again."""
    member.owed = sorted({*(member.owed or ()), *(events or ())}) or None


def note_as_told(member: Member, events: Iterable[int]) -> None:
    if member.owed:
        member.owed = sorted({*member.owed} - {*events}) or None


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
