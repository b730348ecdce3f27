"""How a sentence refers to people before it has a reader.

An event is stored with mentions of members, and not with names or seats. So it stays with whoever
did the deed, and each reader is shown what they may know of that person, or "you".
"""

import re
from collections.abc import Mapping
from functools import lru_cache

from pbem.kit import Event
from pbem.kit.match import AnyGame
from pbem.store.models import Member

MENTION = re.compile(r"<(?P<how>[@+])(?P<id>\d+)>")
"""`<@7>` stands for member 7. `<+7>` follows a seat or a title, and adds their name to it."""
END_OF_HEADLINE = "<!>"
PASSING = "<~>"
"""These two keep `Event.headline` and `Event.passing` in an event's stored text."""


def mention(member: Member) -> str:
    return f"<@{member.id}>"


def stored_text(event: Event) -> str:
    headline = f"{event.headline}{END_OF_HEADLINE}" if event.headline else ""
    return f"{headline}{event.text}{PASSING if event.passing else ''}"


def with_mentions(text: str, game: AnyGame, holders: Mapping[str, int]) -> str:
    """Ties the seats in a game's sentence to these members."""
    seats, pattern = _words_for_seats(game)
    named = set[str]()

    def tied(found: re.Match[str]) -> str:
        seat = seats.get(found[1], "")
        if seat not in holders:
            return found[0]
        if game.calls_by_name and found[1].lower() == seat.lower():
            return f"<@{holders[seat]}>{found[2]}"
        is_first = seat not in named and not found.string.startswith((" (", "<"), found.end())
        named.add(seat)
        return f"{found[0]}<+{holders[seat]}>" if is_first else found[0]

    return pattern.sub(tied, text)


@lru_cache
def _words_for_seats(game: AnyGame) -> tuple[Mapping[str, str], re.Pattern[str]]:
    seats = game.seat_mentions()
    words = "|".join(map(re.escape, sorted(seats, key=len, reverse=True)))
    in_quotes_or_a_command = r'"[^"]*"|\b[A-Z]{3,}(?: [A-Z\d]+\b)* \S+'
    return seats, re.compile(rf"{in_quotes_or_a_command}|(?<![\w-])({words})((?:'s)?+)(?![\w-])")
