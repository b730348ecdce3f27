"""Writing to the moderators."""

from pbem.durations import HOUR
from pbem.referee.work import Work
from pbem.store.tallies import tally

_QUIET_BETWEEN = 6 * HOUR


def alert(work: Work, topic: str, text: str) -> None:
    """Tell them of trouble, unless they have lately been told of the same kind."""
    if not work.site.moderators:
        return
    if tally(work.session, f"alert {topic}", work.now, _QUIET_BETWEEN) > 1:
        return
    for address in work.site.moderators:
        letter = work.letter(work.person(address))
        letter.subject = "The server needs a look"
        letter.say(text, "warning")
        letter.say("To see the queues, send ADMIN QUEUE. To try again, send ADMIN RETRY.")
