"""Which spellings of an address reach the same mailbox."""

import re

_GMAIL = ("gmail.com", "googlemail.com")


def mailbox_of(address: str) -> str:
    """The form in which addresses are compared, never sent to. A `+tag` makes another person."""
    local, _, domain = address.rpartition("@")
    if domain not in _GMAIL:
        return address
    name, plus, tag = local.partition("+")
    return f"{name.replace('.', '')}{plus}{tag}@{_GMAIL[0]}"


def spellings_pattern(address: str) -> str:
    """A regular expression that matches every spelling of an address."""
    local, _, domain = mailbox_of(address).rpartition("@")
    if domain not in _GMAIL:
        return re.escape(address)
    return r"\.?".join(map(re.escape, local)) + f"@(?:{'|'.join(map(re.escape, _GMAIL))})"
