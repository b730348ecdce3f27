"""What the referee needs to know about the site that it serves."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from pbem.durations import DAY, MINUTE
from pbem.kit import Facilities
from pbem.kit.match import AnyGame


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
    keep_mail: float = 30 * DAY
    facilities: Facilities = field(default_factory=Facilities)
    clock: Callable[[], float] = time.time

    @property
    def domain(self) -> str:
        return self.address.partition("@")[2]

    @property
    def first_game(self) -> str:
        """The one to suggest to a newcomer: that with the least to set up."""
        return min(self.games, key=lambda name: len(self.games[name].options))

    def is_own(self, address: str) -> bool:
        local, _, domain = address.partition("@")
        return f"{local.partition('+')[0]}@{domain}" == self.address

    def reply_address(self, token: str) -> str:
        return self.address.replace("@", f"+{token}@") if self.plus_addressing else self.address

    def may_host(self, address: str) -> bool:
        allowed = (*self.hosts, *self.moderators)
        return not self.hosts or address in allowed or address[address.index("@") :] in allowed
