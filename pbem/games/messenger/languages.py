"""Choosing the real languages that stand in for Freedu and Pottsch."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Final

from pbem.kit import Refusal
from pbem.kit.words import listing
from pbem.resources import read_toml

NONE: Final = "none"
CUSTOM: Final = "custom"
LONGEST_CHAIN: Final = 5

Chain = Sequence[str]
PRESETS: Final[dict[str, dict[str, Chain]]] = read_toml("presets.toml")


def language_name(code: str) -> str:
    return str(read_toml("messenger/languages.toml").get(code, code))


def read_chain(typed: str) -> list[str]:
    chain = [code.strip() for code in typed.lower().split(",")]
    codes = all(re.fullmatch(r"[a-z]{2,3}([-_][a-z]{2,4})?", code) for code in chain)
    stutters = any(code == following for code, following in pairwise(chain))
    if not codes or stutters or "en" in chain or len(chain) > LONGEST_CHAIN:
        raise ValueError(typed)
    return chain


def choose_languages(
    preset: str | None, freedu: Chain | None, pottsch: Chain | None, installed: Collection[str]
) -> tuple[str, Chain, Chain]:
    """The name of the table's languages, and its two chains. A preset fills in a missing chain."""
    if preset == NONE:
        if freedu or pottsch:
            raise Refusal(
                "With languages=none nothing is translated: leave out freedu and pottsch."
            )
        return NONE, (), ()
    options = [
        (name, freedu or chains["freedu"], pottsch or chains["pottsch"])
        for name, chains in PRESETS.items()
        if preset in (None, name)
    ]
    for name, first, second in options:
        if all(code in installed for code in (*first, *second)):
            return CUSTOM if freedu or pottsch else name, first, second
    asked = [*options[0][1], *options[0][2]] if preset else [*(freedu or ()), *(pottsch or ())]
    missing = [code for code in dict.fromkeys(asked) if code not in installed]
    problem = (
        f"This site has no translation model for {listing(missing)}."
        if missing
        else "This site lacks the translation models for every preset of languages."
    )
    raise Refusal(f"{problem} {_available(installed)}")


def _available(installed: Collection[str]) -> str:
    ways = [
        f"languages={name}"
        for name, chains in PRESETS.items()
        if all(code in installed for chain in chains.values() for code in chain)
    ]
    if installed:
        ways.append(f"freedu= and pottsch= with chains made of {listing(sorted(installed))}")
    ways.append("languages=none, to play without translation")
    return f"You can ask for {'; or '.join(ways)}."
