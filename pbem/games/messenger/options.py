"""The table's options, and the rules that follow from them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Final

from pydantic import TypeAdapter

from pbem.games.messenger import decks
from pbem.games.messenger.cards import Deck
from pbem.games.messenger.editions import Edition
from pbem.games.messenger.favours import Favour, favours_in
from pbem.games.messenger.languages import (
    CUSTOM,
    LONGEST_CHAIN,
    NONE,
    PRESETS,
    choose_languages,
    language_name,
    read_chain,
)
from pbem.games.messenger.seats import COUNTRIES, FREEDONIA, TONGUES, Country
from pbem.kit import Facilities, Option, Setup
from pbem.kit.words import count

USUAL_SHARE: Final = Fraction(1, 5)


def _read_share(typed: str) -> str:
    found = re.fullmatch(r"(\d{1,3}/\d{1,3}|\d{0,3}\.?\d{1,3})(%?)", typed)
    share = Fraction(found[1]) / (100 if found[2] else 1) if found else None
    if share is None or share > 1:
        raise ValueError(typed)
    return str(share)


def _read_deck_name(typed: str) -> str:
    if not re.fullmatch(decks.NAME, typed.lower()):
        raise ValueError(typed)
    return typed.lower()


_CHAIN = f"up to {LONGEST_CHAIN} codes of languages other than English, such as de,fr"

_STYLES: Final[dict[str, dict[str, Any]]] = {
    "classic": {"audit": False, "favours": False, "deck": decks.DEFAULT},
    "intrigue": {"audit": True, "favours": True, "deck": "intrigue"},
}
"""What each style gives the options that were not typed."""

OPTIONS: Final = (
    Option.among(
        "style",
        "With intrigue, what you write earns points. We recommend it.",
        _STYLES,
        "classic",
        phrases={name: (f"{name} [style|rules|mode]", f"style {name}") for name in _STYLES},
    ),
    Option.switch("audit", "A die may seize a deal's bribes.", None),
    Option.switch("favours", "Each side hints at a favour that it wants.", None),
    Option.among("languages", "A preset of languages, or none.", [*PRESETS, NONE], None),
    Option("freedu", "Your own chain of languages for Freedonia.", read_chain, _CHAIN),
    Option("pottsch", "Your own chain of languages for Pottsylvania.", read_chain, _CHAIN),
    Option(
        "edit_share",
        "The share of a message's words that a translator may change.",
        _read_share,
        "a fraction from 0 to 1, such as 2/5",
        str(USUAL_SHARE),
    ),
    Option.among(
        "edit_scope", "Where a translator's budget is counted.", ("message", "sentence"), "message"
    ),
    Option.among("message", "Whether an offer needs words.", ("required", "optional"), "required"),
    Option.whole("rounds", "With 2, the countries swap for a second round.", range(1, 3), None),
    Option.switch("spy", "Each deck gains a spy for the other government.", False),
    Option.among(
        "special_price",
        "With country, a Freedonian special win counts the bribes too.",
        ("white", "country"),
        "white",
    ),
    Option(
        "deck",
        "The cards and point values: classic, balanced, intrigue, or one of this site's.",
        _read_deck_name,
        "the name of a deck, such as balanced",
    ),
    Option.switch("mistranslation", "Translators can be accused of mistranslation.", False),
    Option.whole("max_offers", "The most offers in a round.", range(1, 1001), None),
)


@dataclass(frozen=True)
class Rules:
    """A table's `Setup`, typed. All of it is public."""

    languages: str
    freedu: tuple[str, ...]
    pottsch: tuple[str, ...]
    edit_share: Fraction
    message: str
    rounds: int
    spy: bool
    special_price: str
    deck: Deck
    mistranslation: bool
    max_offers: int | None
    # Release 1 stored none of these.
    style: str = "classic"
    audit: bool = False
    favours: bool = False
    edit_scope: str = "message"
    favour_list: tuple[Favour, ...] = ()
    """A copy, so that the record replays whatever becomes of the file."""

    def chain(self, country: Country) -> tuple[str, ...]:
        return self.freedu if country == FREEDONIA else self.pottsch

    def path_to(self, country: Country) -> tuple[str, ...]:
        """The languages that words go through on their way to this country."""
        return ("en", *self.chain(country), "en") if self.languages != NONE else ()


_CODEC: Final = TypeAdapter(Rules)
rules_of: Final = _CODEC.validate_python


def build_setup(options: Mapping[str, Any], facilities: Facilities, edition: Edition) -> Setup:
    chosen = {option.name: options.get(option.name, option.default) for option in OPTIONS}
    rounds = edition.rounds_of_intrigue if chosen["style"] == "intrigue" else 1
    usual = _STYLES[chosen["style"]] | {"rounds": rounds}
    chosen |= {name: value for name, value in usual.items() if chosen[name] is None}
    chosen["favour_list"] = favours_in(edition.favours) if chosen["favours"] else ()
    chosen["deck"] = decks.load_deck(chosen["deck"], facilities.folder, spy=chosen["spy"])
    installed = () if chosen["languages"] == NONE else facilities.languages()
    chosen["languages"], chosen["freedu"], chosen["pottsch"] = choose_languages(
        chosen["languages"], chosen["freedu"], chosen["pottsch"], installed
    )
    setup: Setup = _CODEC.dump_python(rules_of(chosen), mode="json")
    return setup


def describe(rules: Rules) -> list[str]:
    notes = {
        "Each side hints at a secret favour.": rules.favours,
        "An audit may seize the bribes.": rules.audit,
        "A translator's budget is counted in each sentence.": rules.edit_scope == "sentence",
        f"Translators may change {rules.edit_share} of the words.": rules.edit_share != USUAL_SHARE,
        "An offer needs no message.": rules.message == "optional",
        "The countries swap for a second round.": rules.rounds == 2,
        "Each deck holds a spy.": rules.spy,
        "A Freedonian special win counts the bribes too.": rules.special_price == "country",
        f"The deck is {rules.deck.name}.": rules.deck.name != _STYLES[rules.style]["deck"],
        "Translators can be accused of mistranslation.": rules.mistranslation,
        f"A round has at most {count(rules.max_offers, 'offer')}.": rules.max_offers is not None,
    }
    return [_languages(rules), *(note for note, applies in notes.items() if applies)]


def _languages(rules: Rules) -> str:
    if rules.languages == NONE:
        return "Nothing is translated at this table (languages=none)."
    freedu, pottsch = (
        f"{TONGUES[country]} is {' then '.join(map(language_name, rules.chain(country)))}"
        for country in COUNTRIES
    )
    preset = "" if rules.languages == CUSTOM else f" (languages={rules.languages})"
    return f"{freedu}, and {pottsch}{preset}."
