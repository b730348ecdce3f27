"""All that crossed the wire in one run, and when. The oracle is given nothing else."""

import json
import re
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from functools import cached_property

from pbem.kit.registry import installed_games
from tests.support.players import Mail

SEATS = {seat for game in installed_games().values() for seat in game.seat_names}
TICK = 6 * 3600
"""While time passes, the server looks at its clocks at least this often."""


@dataclass(order=True, unsafe_hash=True)
class Moment:
    """A second in which the server did one thing. A mail's `Date` names its moment."""

    count: int
    step: int = field(compare=False)
    uptime: float = field(compare=False)
    """For how many seconds the site had run, leaving out downtime and jumps of the clock."""
    send_per_day: int = field(compare=False, default=0)
    undone: bool = field(compare=False, default=False)
    """A restore has gone back to before it."""


class ServerMail(Mail):
    """One attempt of the server's to send a mail."""

    def __init__(self, raw, address, moments, sent, failure):
        super().__init__(raw)
        self.to = address.partition("@")[0].capitalize()
        self.written = moments[int(parsedate_to_datetime(self.headers["Date"]).timestamp())]
        self.sent = sent
        self.failure = failure
        self.tournament = self.headers["X-PBEM-Tournament"]
        self.about = self.table or self.tournament or ""

    @property
    def undone(self):
        return self.written.undone or self.sent.undone

    @property
    def carried_nothing_out(self):
        return self.kind in ("error", "confirm")

    @cached_property
    def record(self):
        return json.loads(self.part(name="record.json") or "null")

    @cached_property
    def seal(self):
        return self.find(r"(?m)^Seal ([\w-]+), mail")

    @cached_property
    def deadline(self):
        """As it is worded, if the mail asks for a decision."""
        return self.find(r"Reply by (.*?), or ")

    @cached_property
    def seat(self):
        return next((seat for seat, who in self.seating.items() if who.lower() == "you"), None)

    @cached_property
    def seating(self):
        """Who has each seat, if it says. Somebody with no name is called by their seat."""
        listed = re.split(", | and ", self.find(r"(?m)^At the table: (.*)\.$") or "")
        listed += re.findall(r"(?m)^([^|:\n]+): [\d.½¼¾⅓⅔]+(?:, .*)?$", self.text)
        found = {}
        for label in listed:
            name, _, aside = label.removesuffix(")").partition(" (")
            aside = aside.removeprefix("seat ")
            if aside in SEATS:
                found[aside] = name
            elif name.lower() in SEATS:
                found[name.lower()] = aside
        return found

    def find(self, pattern):
        found = re.search(pattern, self.text)
        return found[1] if found else None


@dataclass(frozen=True)
class ServerPage:
    to: str
    table: str
    text: str
    sent: Moment
    was_done: bool
    kind = "page"

    @property
    def written(self):
        return self.sent


@dataclass(frozen=True, eq=False)
class Letter:
    """A mail from a person."""

    id: str
    who: str
    text: str
    replies_to: ServerMail | None
    copied: str | None = None


@dataclass(frozen=True, eq=False)
class Arrival:
    letter: Letter
    moment: Moment
    read_again: bool = False
    """It had arrived before a restore."""
    page: ServerPage | None = None
    """It came by a form, and this is what its writer was then shown."""


@dataclass
class Transcript:
    moments: dict[int, Moment] = field(default_factory=dict)
    """By what the server's clock showed."""
    arrivals: list[Arrival] = field(default_factory=list)
    mails: list[ServerMail] = field(default_factory=list)
    errors: list[tuple[Moment, str]] = field(default_factory=list)
    """What the server logged as an error."""
