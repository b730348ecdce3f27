"""The result of one of the checks of `pbem doctor`."""

from dataclasses import dataclass
from enum import StrEnum
from functools import partial


class Verdict(StrEnum):
    OK = "ok"
    SKIPPED = "skipped"
    WARNING = "warning"
    FAILED = "FAILED"


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    text: str
    fix: str = ""


ok = partial(Finding, Verdict.OK)
skipped = partial(Finding, Verdict.SKIPPED)
warning = partial(Finding, Verdict.WARNING)
failed = partial(Finding, Verdict.FAILED)
