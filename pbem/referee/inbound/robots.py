"""Keeping two auto-responders that mark nothing from passing on each other's replies for ever."""

from pbem.referee.tables import conversations
from pbem.store.models import Member

MOST_PLAIN_REPLIES = 24
WHY = "I ask now and then, so that two auto-responders cannot talk for ever."


def is_one_too_many(member: Member, conversation: str) -> bool:
    """Count a plain reply to talk. Any other mail that is carried out starts the count again."""
    count = conversations.progress(member, conversation).unattended + 1
    conversations.update(member, conversation, unattended=count)
    return count > MOST_PLAIN_REPLIES


def start_counting_again(member: Member) -> None:
    conversations.update_all(member, unattended=0)
