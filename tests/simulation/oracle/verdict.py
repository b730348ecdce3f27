"""What the oracle found, and how much it had to look at."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Failure:
    kind: str
    table: str | None
    step: float
    """About when it happened."""
    details: str

    def __str__(self):
        return f"{self.kind}, at {self.table} by step {self.step}: {self.details}"


@dataclass
class Verdict:
    failures: list[Failure] = field(default_factory=list)
    checked: Counter = field(default_factory=Counter)

    def fail(self, kind, table, moment, details):
        self.failures.append(Failure(kind, table, moment.step, details))
