"""The result of one of the checks of `pbem doctor`."""

from functools import partial
from typing import NamedTuple


class Finding(NamedTuple):
    verdict: str
    text: str
    fix: str = ""


ok = partial(Finding, "ok")
skipped = partial(Finding, "skipped")
warning = partial(Finding, "warning")
failed = partial(Finding, "FAILED")
