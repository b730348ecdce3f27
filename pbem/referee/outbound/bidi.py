"""Keeping right-to-left names from reordering the English sentences around them, in HTML."""

import re

from markupsafe import Markup

_RTL = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
_NAME = re.compile(rf"([{_RTL}]+(?: [{_RTL}]+)*)")
_ISOLATED = Markup('<span dir="auto">{}</span>')  # not <bdi>, which some webmail drops


def isolate_names(value: object) -> object:
    """Sets apart the right-to-left names in a value, unless it is already `Markup`."""
    if not isinstance(value, str) or value.isascii() or isinstance(value, Markup):
        return value
    parts = enumerate(_NAME.split(value))
    return Markup().join(_ISOLATED.format(part) if at % 2 else part for at, part in parts)
