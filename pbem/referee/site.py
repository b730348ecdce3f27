"""What the referee needs to know about the site that it serves."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from pbem.durations import DAY, HOUR, MINUTE
from pbem.kit import Facilities
from pbem.kit.match import AnyGame
from pbem.mailboxes import mailbox_of


@dataclass(frozen=True, eq=False)
class Site:
    address: str
    games: Mapping[str, AnyGame]
    name: str = "pbem"
    moderators: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    """Who may open tables: addresses, and domains as `@example.org`. Empty means anyone."""
    rate_limits: bool = True
    plus_addressing: bool = True
    min_deadline: float = 10 * MINUTE
    send_per_day: int = 0
    talk_gap: float = HOUR
    keep_mail: float = 30 * DAY
    web_url: str | None = None
    facilities: Facilities = field(default_factory=Facilities)
    clock: Callable[[], float] = time.time

    @property
    def domain(self) -> str:
        return self.address.partition("@")[2]

    @property
    def first_game(self) -> str:
        """The one to suggest to a newcomer: that with the least to set up."""
        return min(self.games, key=lambda name: len(self.games[name].options))

    @property
    def first_try(self) -> str:
        """The command for that game against as few bots as make a good contest."""
        game = self.games[self.first_game]
        size = min(game.players, key=lambda players: (bool(game.caveat(players)), players))
        return f"NEW {game.name} bots={size - 1}"

    def rules(self, game: str, version: int) -> AnyGame | None:
        """None unless that version of the game is installed."""
        try:
            return self.games[game].at_version(version)
        except LookupError:
            return None

    def is_own(self, address: str) -> bool:
        local, _, domain = address.partition("@")
        return mailbox_of(f"{local.partition('+')[0]}@{domain}") == mailbox_of(self.address)

    def is_moderator(self, address: str | None) -> bool:
        return mailbox_of(address or "") in map(mailbox_of, self.moderators)

    def page_of(self, name: str) -> str | None:
        """The link to a table or a tournament, if the site has pages."""
        return f"{self.web_url}/t/{name}" if self.web_url else None

    def reply_address(self, token: str) -> str:
        return self.address.replace("@", f"+{token}@") if self.plus_addressing else self.address

    def may_host(self, address: str) -> bool:
        allowed = {mailbox_of(each) for each in (*self.hosts, *self.moderators)}
        mailbox = mailbox_of(address)
        return not self.hosts or mailbox in allowed or mailbox[mailbox.index("@") :] in allowed
