"""What can happen to a site. A script is a list of these.

A step keeps its number when others are deleted. Its luck and its Message-ID follow from that
number, so a table keeps its name and its seats in a shortened script.
"""

from dataclasses import dataclass, fields

MODERATOR = "Mod"


@dataclass(frozen=True, repr=False)
class Step:
    number: int

    @property
    def message_id(self):
        return f"<{self.number}@players.test>"

    def __repr__(self):
        shown = [
            repr(value) if field.default is field.default_factory else f"{field.name}={value!r}"
            for field in fields(self)
            if (value := getattr(self, field.name)) != field.default
        ]
        return f"{type(self).__name__}({', '.join(shown)})"


@dataclass(frozen=True, repr=False)
class Write(Step):
    """Somebody sends a mail. It is a reply if `about` is set."""

    who: str
    text: str
    about: str | None = None
    """The table or tournament of the mail that it answers, or "" for a mail about neither."""
    as_of: int | None = None
    """It answers the last such mail that they had by the end of this step, and not their newest."""
    back: int = 0
    """It answers the mail so many before that one."""
    signed: bool = True
    quoting: bool = False
    late: int = 0
    """How many minutes it takes to arrive."""
    again: int | None = None
    """A second copy arrives so many minutes after the first."""
    by_form: str | None = None
    """It is sent from the table's page, by a "button" or in the "box"."""
    copied: str | None = None
    """Who is in its `Cc`."""


@dataclass(frozen=True, repr=False)
class Wait(Step):
    hours: float


@dataclass(frozen=True, repr=False)
class Trouble(Step):
    """The next attempts to mail somebody, or with "*" anybody, fail."""

    who: str
    how: str
    """One of `FAILURES`."""
    times: int


FAILURES = ("refusal", "no mailbox", "soft bounce", "hard bounce")


@dataclass(frozen=True, repr=False)
class Restart(Step):
    """The server stops, and starts again with these settings."""

    hours_down: float = 0
    send_per_day: int = 0
    rate_limits: bool = False


@dataclass(frozen=True, repr=False)
class SetClock(Step):
    """The machine's clock jumps forwards or back."""

    hours: float


@dataclass(frozen=True, repr=False)
class SetTranslator(Step):
    """The translator stalls, or works again."""

    works: bool


@dataclass(frozen=True, repr=False)
class Backup(Step):
    pass


@dataclass(frozen=True, repr=False)
class Restore(Step):
    """The site goes back to the last backup, and reads the inbox again from there."""
